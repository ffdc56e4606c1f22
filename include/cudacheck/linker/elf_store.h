/* Files by path and by inode, each read at most once in a run. */
#pragma once

#include "cudacheck/linker/elf_file.h"

typedef struct {
    Arena *arena;
    Map by_path, by_identity;
} ElfStore;

/* Never NULL. All names of one file give the same pointer. */
const ElfFile *elf_store_get(ElfStore *store, const char *path);
