#include "cudacheck/packages/packages.h"

#include "cudacheck/base/path.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NAME_END " \t[(<>=!~;"

enum {
    CONDA_RECORD_HEAD = 64 * 1024
};

static const char *normalise(Arena *arena, const char *name)
{
    char *normal = str_copy(arena, name);
    for (char *at = normal; *at; at++)
        *at = (char)(*at == '_' || *at == '.' ? '-' : tolower((unsigned char)*at));
    return normal;
}

/* name-version.dist-info, or name-version-py3.11.egg-info */
static bool parse_pip_entry(Arena *arena, const char *entry, Package *package)
{
    if (!str_ends(entry, ".dist-info") && !str_ends(entry, ".egg-info"))
        return false;
    const char *stem = str_slice(arena, entry, (size_t)(strrchr(entry, '.') - entry));
    const char *dash = strchr(stem, '-');
    while (dash && !isdigit((unsigned char)dash[1]))
        dash = strchr(dash + 1, '-');
    if (!dash)
        return false;
    package->name = normalise(arena, str_slice(arena, stem, (size_t)(dash - stem)));
    package->version = str_until(arena, dash + 1, "-");
    return true;
}

/* name-version-build.json, where only the name may have dashes */
static bool parse_conda_entry(Arena *arena, const char *entry, Package *package)
{
    if (!str_ends(entry, ".json"))
        return false;
    char *name = str_slice(arena, entry, strlen(entry) - strlen(".json"));
    const char **fields[] = {&package->build, &package->version};
    ARRAY_EACH (field, fields) {
        char *dash = strrchr(name, '-');
        if (!dash)
            return false;
        *dash = '\0';
        **field = dash + 1;
    }
    package->name = name;
    return true;
}

const PackageList *packages_in(Facts *facts, PackageKind kind, const char *folder)
{
    Arena *arena = facts->arena;
    const char *records = kind == PACKAGE_CONDA ? path_join(arena, folder, "conda-meta") : folder;
    PackageList *packages = map_get(&facts->memos, records);
    if (packages)
        return packages;
    packages = ARENA_NEW(arena, PackageList);
    map_put(arena, &facts->memos, records, packages);

    const StringList entries = file_list(arena, records);
    LIST_EACH (entry, &entries) {
        Package package = {.kind = kind, .folder = folder};
        if (!(kind == PACKAGE_CONDA ? parse_conda_entry : parse_pip_entry)(arena, *entry, &package))
            continue;
        package.record = path_join(arena, records, *entry);
        LIST_PUSH(arena, packages, package);
    }
    return packages;
}

const Package *packages_find(Facts *facts, PackageKind kind, const char *folder, const char *name)
{
    if (!folder)
        return NULL;
    const PackageList *packages = packages_in(facts, kind, folder);
    LIST_EACH (package, packages)
        if (str_equal(package->name, name))
            return package;
    return NULL;
}

/* Reads "name (==9.1.0.70) ; marker", "name<10,>=9.1" and conda's "name >=9.1,<10.0a0". */
static bool parse_requirement(Arena *arena, const char *text, const char *name,
                              Requirement *requirement)
{
    const char *written_name = str_until(arena, text, NAME_END);
    const char *suffix = normalise(arena, written_name);
    if (!str_starts(suffix, name))
        return false;
    suffix += strlen(name);
    if (*suffix && !(str_starts(suffix, "-cu") && isdigit((unsigned char)suffix[3])))
        return false;

    const char *marker = strchr(text, ';');
    *requirement = (Requirement){.is_extra = marker && strstr(marker, "extra")};
    const StringList clauses =
        str_words(arena, str_until(arena, text + strlen(written_name), ";"), ",()");
    LIST_EACH (written, &clauses) {
        const char *clause = str_trim(arena, *written);
        const Version bound = version_parse(clause + strspn(clause, "=>~ "));
        if (version_known(bound)) {
            requirement->lowest = bound;
            requirement->is_pin = clause[0] != '>' && clause[0] != '~';
        }
    }
    return true;
}

static StringList pip_requirements(Facts *facts, const Package *package)
{
    static const char field[] = "Requires-Dist:";
    Arena *arena = facts->arena;
    StringList requirements = {0};
    const char *line = facts_read_text(facts, path_join(arena, package->record, "METADATA"));
    /* The fields end at the first empty line. */
    for (; line && *line && *line != '\n' && *line != '\r'; line = str_after(line, "\n"))
        if (strncasecmp(line, field, strlen(field)) == 0)
            LIST_PUSH(arena, &requirements,
                      str_trim(arena, str_until(arena, line + strlen(field), "\n")));
    return requirements;
}

static cJSON *parse_depends(const char *record)
{
    const char *list = str_after(str_after(record, "\"depends\""), ":");
    return list ? cJSON_ParseWithOpts(list, NULL, false) : NULL;
}

/* A record lists every file and runs to megabytes, but its keys are sorted: "depends" is early. */
static StringList conda_requirements(Facts *facts, const Package *package)
{
    Arena *arena = facts->arena;
    cJSON *depends = parse_depends(file_read(arena, package->record, CONDA_RECORD_HEAD).bytes);
    const char *record = depends ? NULL : facts_read_text(facts, package->record);
    if (record && !(depends = parse_depends(record)) && strstr(record, "\"depends\""))
        facts_omit(facts, package->record, "was not read (its JSON is damaged or nested too deep)");
    StringList requirements = {0};
    for (const cJSON *item = depends ? depends->child : NULL; item; item = item->next)
        if (cJSON_IsString(item))
            LIST_PUSH(arena, &requirements, str_copy(arena, item->valuestring));
    cJSON_Delete(depends);
    return requirements;
}

Requirement package_requirement(Facts *facts, const Package *package, const char *name)
{
    Requirement requirement = {0};
    if (!package)
        return requirement;
    const StringList requirements = package->kind == PACKAGE_CONDA
                                        ? conda_requirements(facts, package)
                                        : pip_requirements(facts, package);
    LIST_EACH (text, &requirements)
        if (parse_requirement(facts->arena, *text, name, &requirement) &&
            version_known(requirement.lowest))
            break;
    return requirement;
}

StringList package_dependencies(Facts *facts, const Package *package, bool with_extras)
{
    Arena *arena = facts->arena;
    StringList names = {0};
    Map seen = {0};
    const StringList requirements = pip_requirements(facts, package);
    LIST_EACH (text, &requirements) {
        const char *name = normalise(arena, str_until(arena, *text, NAME_END));
        if (map_get(&seen, name) || (!with_extras && str_after(str_after(*text, ";"), "extra")))
            continue;
        map_put(arena, &seen, name, &seen);
        LIST_PUSH(arena, &names, name);
    }
    return names;
}

const char *package_installer(Arena *arena, const Package *package)
{
    const char *installer = file_read_text(arena, path_join(arena, package->record, "INSTALLER"));
    return installer ? str_trim(arena, installer) : "";
}

long long package_recorded_size(Facts *facts, const Package *package, const char *relative_path)
{
    Arena *arena = facts->arena;
    const char *start = str_format(arena, "%s,", relative_path);
    const char *line = facts_read_text(facts, path_join(arena, package->record, "RECORD"));
    for (; line; line = str_after(line, "\n"))
        if (str_starts(line, start))
            return strtoll(strrchr(str_until(arena, line + strlen(relative_path), "\r\n"), ',') + 1,
                           NULL, 10);
    return -1;
}

bool package_is_from_conda(Arena *arena, const Package *package)
{
    return package && str_equal(package_installer(arena, package), "conda");
}

const char *package_pin(Arena *arena, const Package *package)
{
    return str_format(arena, "%s==%s", package->name, package->version);
}
