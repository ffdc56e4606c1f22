/* One allocator for a whole run. Nothing is freed until the arena is, and running out of memory
 * ends the process with status 2, so callers never check an allocation. */
#pragma once

#include <stddef.h>
#include <string.h>

typedef struct Arena Arena;

Arena *arena_create(void);

/* Runs the deferred calls, newest first, and frees everything. */
void arena_destroy(Arena *arena);

/* Zeroed, and aligned for any type. */
void *arena_alloc(Arena *arena, size_t size) __attribute__((returns_nonnull));

/* Ties an outside resource to the arena's lifetime. */
void arena_defer(Arena *arena, void (*release)(void *), void *resource);

/* For other allocators' results: returns `pointer`, or exits if it is NULL. */
void *arena_require(void *pointer) __attribute__((returns_nonnull));

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc((arena), sizeof(Type)))

/* A shallow copy of what `pointer` points to. */
#define ARENA_COPY(arena, pointer)                                                                 \
    memcpy(arena_alloc((arena), sizeof *(pointer)), (pointer), sizeof *(pointer))
