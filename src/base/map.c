#include "cudacheck/base/map.h"

#include <stdint.h>
#include <string.h>

struct MapEntry {
    const char *key;
    uint32_t hash;
    void *value;
};

static uint32_t fnv1a(const char *key)
{
    uint32_t hash = 2166136261U;
    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * 16777619U;
    return hash;
}

/* The entry that holds `key`, or the free one where it belongs. */
static struct MapEntry *find_slot(const Map *map, const char *key, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && strcmp(entry->key, key) == 0))
            return entry;
    }
}

static void grow(Arena *arena, Map *map)
{
    const Map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 32;
    map->entries = arena_alloc(arena, map->capacity * sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find_slot(map, old.entries[i].key, old.entries[i].hash) = old.entries[i];
}

void *map_get(const Map *map, const char *key)
{
    return map->capacity ? find_slot(map, key, fnv1a(key))->value : NULL;
}

void map_put(Arena *arena, Map *map, const char *key, void *value)
{
    if (map->count * 2 >= map->capacity)
        grow(arena, map);
    const uint32_t hash = fnv1a(key);
    struct MapEntry *entry = find_slot(map, key, hash);
    map->count += !entry->key;
    *entry = (struct MapEntry){key, hash, value};
}

Map map_clone(Arena *arena, const Map *map)
{
    Map clone = *map;
    const size_t size = map->capacity * sizeof *map->entries;
    if (size)
        clone.entries = memcpy(arena_alloc(arena, size), map->entries, size);
    return clone;
}
