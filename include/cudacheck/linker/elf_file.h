/* What the dynamic linker reads from a file. It comes from the program headers, as the linker's
 * own view does, so a file without sections is read in full. */
#pragma once

#include "cudacheck/system/file.h"

#include <elf.h>

typedef enum {
    ELF_USABLE,
    /* The linker passes over these. */
    ELF_ABSENT,
    ELF_UNREADABLE,
    ELF_OTHER_CLASS,
    ELF_OTHER_MACHINE,
    /* This one ends the search and fails the load. */
    ELF_BROKEN,
} ElfState;

/* How the linker comes to grief with a broken file. */
typedef enum {
    ELF_FAILS_TO_OPEN, /* its message has the file's path */
    ELF_FAILS_TO_MAP,  /* its message has the name asked for */
    ELF_KILLS_PROCESS, /* it crashes, even over a preload */
} ElfFailure;

typedef struct {
    const char *name;
    const char *library; /* the file that must define it; NULL for a definition */
    uint16_t index;
    bool weak;
} ElfVersion;

/* A table in the mapped file. */
#define ELF_TABLE(Type)                                                                            \
    struct {                                                                                       \
        const Type *items;                                                                         \
        size_t count;                                                                              \
    }

typedef ELF_TABLE(Elf64_Rela) ElfRelocations;

typedef struct {
    ElfState state;
    FileInfo info;
    const char *defect;      /* for ELF_BROKEN: "is empty" */
    const char *linker_says; /* and glibc's words for it */
    ElfFailure failure;

    bool is_executable; /* so it cannot be loaded as a library */
    bool is_position_independent;
    bool binds_now, skips_default_folders, refuses_dlopen;
    const char *interpreter, *soname;
    const char *rpath, *runpath; /* NULL if absent. A RUNPATH makes `rpath` NULL */
    StringList needed;
    LIST(ElfVersion) versions_defined, versions_needed;

    /* For elf_symbols.h. A table whose length the file does not state runs to the next table. */
    ELF_TABLE(char) strings;
    ELF_TABLE(Elf64_Sym) symbols;
    ELF_TABLE(Elf64_Half) symbol_versions;
    ELF_TABLE(Elf32_Word) gnu_hash, sysv_hash;
    ElfRelocations relocations, call_relocations;

    struct ElfSource *source; /* for elf_bytes.h; NULL if the header is unusable */
    ELF_TABLE(Elf64_Phdr) segments;
} ElfFile;

/* Never NULL: an unusable file says why in `state`. Its tables live as long as the arena. */
const ElfFile *elf_file_read(Arena *arena, const char *path, FileInfo info);

/* Whether the search ends at this file, for good or ill. */
bool elf_file_ends_search(const ElfFile *file);

/* The contents of a named section; none if it is absent. They stay mapped, so read a section that
 * may be large in pieces, with elf_bytes.h. */
FileBytes elf_file_section(const ElfFile *file, const char *name);

/* Files by path and by inode, each read at most once in a run. */
typedef struct {
    Arena *arena;
    Map by_path, by_identity;
    LIST(const ElfFile *) all;
} ElfStore;

/* Never NULL. All names of one file give the same pointer. */
const ElfFile *elf_store_get(ElfStore *store, const char *path);

/* Call it before a framework is linked. Each reads some 25 MB of symbol tables, and this keeps them
 * from adding up in memory. Every pointer stays valid. */
void elf_store_limit_memory(const ElfStore *store);
