/* Puts questions to packages/ for test_oracle.py: a JSON array on each line, and a JSON answer.
 *
 *   ["compare", VERSION, VERSION]          -1, 0 or 1
 *   ["allows", SPECIFIER, VERSION]         true or false
 *   ["marker", MARKER, EXTRA, VARIABLES]   true or false; VARIABLES is a list of NAME=value
 *   ["requirement", TEXT]                  [name, extras, specifiers, url, whether it has a marker]
 *   ["installed", SITE, NAME, PYTHON]      [the packages that it requires, its shared objects]
 *
 * The answer is null for invalid text. */
#include "cudacheck/base/json_read.h"
#include "cudacheck/packages/marker.h"
#include "cudacheck/packages/record.h"
#include "cudacheck/report/json_build.h"

#include <stdio.h>
#include <stdlib.h>

static const char *word(const cJSON *question, int index)
{
    return cJSON_GetStringValue(cJSON_GetArrayItem(question, index));
}

static cJSON *compare(Arena *arena, const cJSON *question)
{
    Pep440 left;
    Pep440 right;
    if (!pep440_parse(arena, word(question, 1), &left) ||
        !pep440_parse(arena, word(question, 2), &right))
        return cJSON_CreateNull();
    const int order = pep440_compare(&left, &right);
    return cJSON_CreateNumber((order > 0) - (order < 0));
}

static cJSON *allows(Arena *arena, const cJSON *question)
{
    Specifier specifier;
    return specifier_parse(arena, word(question, 1), &specifier)
               ? cJSON_CreateBool(specifier_allows(arena, &specifier, word(question, 2)))
               : cJSON_CreateNull();
}

static cJSON *marker(Arena *arena, const cJSON *question)
{
    Variables variables = {0};
    JSON_EACH (entry, cJSON_GetArrayItem(question, 3))
        LIST_PUSH(arena, &variables.entries, entry->valuestring);
    const MarkerResult result =
        marker_evaluate(arena, word(question, 1), &variables, word(question, 2));
    return result == MARKER_INVALID ? cJSON_CreateNull() : cJSON_CreateBool(result == MARKER_TRUE);
}

static cJSON *requirement(Arena *arena, const cJSON *question)
{
    Requirement parsed;
    if (!requirement_parse(arena, word(question, 1), &parsed))
        return cJSON_CreateNull();
    cJSON *answer = cJSON_CreateArray();
    json_add_string(arena, answer, NULL, parsed.name);
    json_add_strings(arena, answer, NULL, &parsed.extras);
    json_add_string(arena, answer, NULL, specifiers_text(arena, &parsed.specifiers));
    json_add_string(arena, answer, NULL, parsed.url);
    json_add_bool(answer, NULL, parsed.marker != NULL);
    return answer;
}

static cJSON *installed(Arena *arena, const cJSON *question)
{
    Facts *facts = facts_create(arena, NULL, PROBE_NONE, 1);
    const PackageSet set = {
        .facts = facts,
        .markers = marker_variables(arena, version_parse(word(question, 3)), "CPython")};
    const Package *package =
        packages_find(facts, PACKAGE_PIP, word(question, 1), word(question, 2));
    if (!package)
        return cJSON_CreateNull();
    cJSON *answer = cJSON_CreateArray();
    const StringList names = package_set_dependencies(&set, package, NO_EXTRA);
    json_add_strings(arena, answer, NULL, &names);
    cJSON *sizes = json_add_object(answer, NULL);
    const RecordedFileList *files = record_files(facts, package);
    LIST_EACH (file, files)
        json_add_number(sizes, file->relative_path, (double)file->size);
    return answer;
}

int main(void)
{
    static const struct {
        const char *name;
        cJSON *(*answer)(Arena *arena, const cJSON *question);
    } kinds[] = {{"compare", compare},
                 {"allows", allows},
                 {"marker", marker},
                 {"requirement", requirement},
                 {"installed", installed}};

    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        Arena *arena = arena_create();
        const cJSON *question = json_read(arena, line);
        ARRAY_EACH (kind, kinds) {
            if (!str_equal(kind->name, word(question, 0)))
                continue;
            cJSON *answer = kind->answer(arena, question);
            char *text = cJSON_PrintUnformatted(answer);
            puts(text);
            cJSON_free(text);
            cJSON_Delete(answer);
        }
        arena_destroy(arena);
    }
    free(line);
    return 0;
}
