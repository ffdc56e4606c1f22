/* A hash table from strings to pointers. A zeroed map is empty. Keys are not copied. */
#pragma once

#include "cudacheck/base/arena.h"

typedef struct {
    struct MapEntry *entries;
    size_t count, capacity;
} Map;

/* NULL if `key` is absent. */
void *map_get(const Map *map, const char *key);
void map_put(Arena *arena, Map *map, const char *key, void *value);

/* A map with the same entries, which can be changed apart from the original. */
Map map_clone(Arena *arena, const Map *map);
