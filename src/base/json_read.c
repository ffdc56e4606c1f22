#include "cudacheck/base/json_read.h"

static void delete_tree(void *root)
{
    cJSON_Delete(root);
}

const cJSON *json_read(Arena *arena, const char *text)
{
    cJSON *root = cJSON_Parse(text);
    arena_defer(arena, delete_tree, root);
    return root;
}

const cJSON *json_member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

const char *json_string(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_member(object, key));
}
