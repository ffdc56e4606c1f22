/* Reading JSON with cJSON, into trees that live as long as the arena. Each function takes NULL,
 * and gives NULL for what is absent or of another type. */
#pragma once

#include "cudacheck/base/arena.h"

#include <cjson/cJSON.h>

/* The value at the start of `text`. What follows it is not looked at. */
const cJSON *json_read(Arena *arena, const char *text);
const cJSON *json_member(const cJSON *object, const char *key);
const char *json_string(const cJSON *object, const char *key);

/* Declares `item`, each element of an array or member of an object in turn. */
#define JSON_EACH(item, parent)                                                                    \
    for (const cJSON *item = cJSON_GetArrayItem((parent), 0); item; item = item->next)
