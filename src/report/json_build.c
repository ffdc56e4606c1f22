#include "cudacheck/report/json_build.h"

#include "cudacheck/analysis/analysis.h"
#include "cudacheck/base/escape.h"

#include <stdlib.h>

static cJSON *add(cJSON *parent, const char *key, cJSON *item)
{
    const bool is_added =
        key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item);
    return arena_require(is_added ? item : NULL);
}

cJSON *json_add_object(cJSON *parent, const char *key)
{
    return add(parent, key, cJSON_CreateObject());
}

cJSON *json_add_array(cJSON *parent, const char *key)
{
    return add(parent, key, cJSON_CreateArray());
}

void json_add_bool(cJSON *parent, const char *key, bool value)
{
    add(parent, key, cJSON_CreateBool(value));
}

void json_add_number(cJSON *parent, const char *key, double value)
{
    add(parent, key, cJSON_CreateNumber(value));
}

void json_add_string(Arena *arena, cJSON *parent, const char *key, const char *value)
{
    add(parent, key, value ? cJSON_CreateString(escape_utf8(arena, value)) : cJSON_CreateNull());
}

void json_add_strings(Arena *arena, cJSON *parent, const char *key, const StringList *values)
{
    cJSON *array = json_add_array(parent, key);
    LIST_EACH (value, values)
        json_add_string(arena, array, NULL, *value);
}

void json_add_version(Arena *arena, cJSON *parent, const char *key, Version version)
{
    json_add_string(arena, parent, key, version_text(arena, version));
}

cJSON *json_begin(Arena *arena)
{
    cJSON *root = arena_require(cJSON_CreateObject());
    json_add_number(root, "schema", JSON_SCHEMA_VERSION);
    json_add_string(arena, root, "cudacheck", CUDACHECK_VERSION);
    return root;
}

const char *json_finish(Arena *arena, cJSON *root)
{
    char *printed = arena_require(cJSON_Print(root));
    const char *text = str_format(arena, "%s\n", printed);
    cJSON_free(printed);
    cJSON_Delete(root);
    return text;
}
