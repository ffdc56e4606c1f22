#include "cudacheck/base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef __has_feature
#define __has_feature(feature) 0 // NOLINT(*-reserved-identifier,cert-dcl*): Clang's own name
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum {
    GUARD_SIZE = 16,
    BLOCK_SIZE = 32 * 1024, /* ASan maps each larger block anew, which slows fuzzing */
};
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
enum {
    GUARD_SIZE = 0,
    BLOCK_SIZE = 256 * 1024,
};
#endif

typedef struct Block {
    struct Block *older;
    size_t used, capacity;
    alignas(max_align_t) unsigned char bytes[];
} Block;

typedef struct Deferred {
    struct Deferred *older;
    void (*release)(void *);
    void *resource;
} Deferred;

struct Arena {
    Block *newest;
    Deferred *deferred;
};

void *arena_require(void *pointer)
{
    if (!pointer) {
        fputs("cudacheck: out of memory\n", stderr);
        exit(2);
    }
    return pointer;
}

Arena *arena_create(void)
{
    return arena_require(calloc(1, sizeof(Arena)));
}

void arena_destroy(Arena *arena)
{
    for (const Deferred *call = arena->deferred; call; call = call->older)
        call->release(call->resource);
    while (arena->newest) {
        Block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    free(arena);
}

static Block *add_block(Arena *arena, size_t capacity)
{
    Block *block = arena_require(calloc(1, sizeof(Block) + capacity));
    block->capacity = capacity;
    block->older = arena->newest;
    arena->newest = block;
    ASAN_POISON_MEMORY_REGION(block->bytes, capacity);
    return block;
}

void *arena_alloc(Arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return arena_require(NULL);
    const size_t mask = alignof(max_align_t) - 1;
    const size_t padded = (size + GUARD_SIZE + mask) & ~mask;

    Block *block = arena->newest;
    if (!block || block->capacity - block->used < padded)
        block = add_block(arena, padded > BLOCK_SIZE ? padded : BLOCK_SIZE);
    void *memory = block->bytes + block->used;
    block->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void arena_defer(Arena *arena, void (*release)(void *), void *resource)
{
    Deferred *call = ARENA_NEW(arena, Deferred);
    *call = (Deferred){.older = arena->deferred, .release = release, .resource = resource};
    arena->deferred = call;
}
