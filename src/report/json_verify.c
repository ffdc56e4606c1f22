/* The result of `cudacheck verify`, as docs/verify.schema.json describes it. */
#include "cudacheck/report/json.h"
#include "cudacheck/report/json_build.h"

#include <string.h>

enum {
    LOG_TAIL_BYTES = 8 * 1024,
};

/* The report's word for the same moment. */
static const char *when_name(Stage stage)
{
    return stage == STAGE_IMPORT ? "start" : stage_name(stage);
}

static void add_files(Arena *arena, cJSON *parent, const Verification *verification)
{
    cJSON *files = json_add_array(parent, "files");
    LIST_EACH (file, &verification->files) {
        cJSON *object = json_add_object(files, NULL);
        json_add_string(arena, object, "when", when_name(file->stage));
        json_add_string(arena, object, "predicted", file->predicted);
        json_add_string(arena, object, "mapped", file->mapped);
        json_add_string(arena, object, "verdict", verdict_name(file->verdict));
        json_add_string(arena, object, "remark", file->remark);
    }
}

static void add_failures(Arena *arena, cJSON *parent, const Verification *verification)
{
    cJSON *failures = json_add_array(parent, "failures");
    LIST_EACH (failure, &verification->failures) {
        cJSON *object = json_add_object(failures, NULL);
        json_add_string(arena, object, "when", when_name(failure->stage));
        json_add_string(arena, object, "message", failure->message);
        json_add_string(arena, object, "verdict", verdict_name(failure->verdict));
        json_add_string(arena, object, "code",
                        failure->finding ? code_name(failure->finding->code) : NULL);
    }
}

static const char *tail_of(const char *log)
{
    const size_t length = log ? strlen(log) : 0;
    return length > LOG_TAIL_BYTES ? log + length - LOG_TAIL_BYTES : log;
}

static void add_consumer(Arena *arena, cJSON *parent, const Verification *verification)
{
    cJSON *object = json_add_object(parent, NULL);
    json_add_string(arena, object, "name", verification->consumer->name);
    json_add_string(arena, object, "version", verification->consumer->version);
    json_add_string(arena, object, "verdict", verdict_name(verification->verdict));
    json_add_bool(object, "imported", verification->is_imported);
    json_add_bool(object, "computed", verification->has_computed);
    add_files(arena, object, verification);
    add_failures(arena, object, verification);
    json_add_strings(arena, object, "false_alarms", &verification->false_alarms);
    json_add_strings(arena, object, "unverified", &verification->unverified);
    const StringList codes = findings_code_names(arena, &verification->untested);
    json_add_strings(arena, object, "untested", &codes);
    json_add_string(arena, object, "log", tail_of(verification->log));
}

const char *json_verify(Arena *arena, const Analysis *analysis,
                        const VerificationList *verifications)
{
    cJSON *root = json_begin(arena);
    json_add_string(arena, root, "verdict", verdict_name(verdict_overall(verifications)));
    cJSON *consumers = json_add_array(root, "consumers");
    LIST_EACH (verification, verifications)
        add_consumer(arena, consumers, *verification);

    /* With the prediction inside, this one object is a whole bug report. */
    cJSON *report = arena_require(cJSON_Parse(json_report(arena, analysis)));
    arena_require(cJSON_AddItemToObject(root, "report", report) ? report : NULL);
    return json_finish(arena, root);
}
