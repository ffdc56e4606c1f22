#include "cudacheck/linker/elf_dynamic.h"

#include <libelf.h>
#include <stdalign.h>

FileBytes elf_bytes_in_file(const ElfFile *file, uint64_t offset, uint64_t size)
{
    size_t file_size = 0;
    const char *image = elf_rawfile(file->handle, &file_size);
    if (!image || offset > file_size || size > file_size - offset)
        return (FileBytes){0};
    return (FileBytes){.bytes = image + offset, .size = size};
}

/* patchelf can leave one table across two segments that adjoin in memory and in the file. */
static uint64_t length_with_adjoining(const ElfFile *file, const Elf64_Phdr *first)
{
    uint64_t length = first->p_filesz;
    LIST_EACH (next, &file->segments)
        if (next > first && next->p_type == PT_LOAD && next->p_vaddr == first->p_vaddr + length &&
            next->p_offset == first->p_offset + length)
            length += next->p_filesz;
    return length;
}

FileBytes elf_bytes_at(const ElfFile *file, uint64_t address, size_t alignment)
{
    LIST_EACH (segment, &file->segments) {
        const uint64_t skipped = address - segment->p_vaddr;
        if (segment->p_type != PT_LOAD || address < segment->p_vaddr ||
            skipped >= segment->p_filesz)
            continue;
        const uint64_t offset = segment->p_offset + skipped;
        if (offset % alignment == 0)
            return elf_bytes_in_file(file, offset, length_with_adjoining(file, segment) - skipped);
    }
    return (FileBytes){0};
}

const char *elf_string(const ElfFile *file, uint64_t offset)
{
    return offset < file->strings.count ? file->strings.items + offset : "";
}

#ifndef DF_1_PIE /* glibc 2.17's elf.h lacks it */
#define DF_1_PIE 0x08000000
#endif

enum {
    MOST_VERSIONS = 0x7fff /* the width of a version index; also ends a looping chain */
};

typedef ELF_TABLE(Elf64_Dyn) Entries;

/* Points `table` at `address`, and lets it run to the end of the segment. */
#define VIEW(table, file, address)                                                                 \
    do {                                                                                           \
        const FileBytes view_ =                                                                    \
            elf_bytes_at((file), (address), alignof(__typeof__(*(table)->items)));                 \
        (table)->items = (const void *)view_.bytes;                                                \
        (table)->count = view_.size / sizeof *(table)->items;                                      \
    } while (0)

static const Elf64_Dyn *find(const Entries *entries, Elf64_Sxword tag)
{
    const Elf64_Dyn *last = NULL;
    LIST_EACH (entry, entries)
        if (entry->d_tag == tag)
            last = entry;
    return last;
}

static uint64_t value_of(const Entries *entries, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = find(entries, tag);
    return entry ? entry->d_un.d_val : 0;
}

/* An absent tag gives an address that no segment maps. */
static uint64_t address_of(const Entries *entries, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = find(entries, tag);
    return entry ? entry->d_un.d_ptr : UINT64_MAX;
}

static const char *string_of(const ElfFile *file, const Entries *entries, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = find(entries, tag);
    return entry ? elf_string(file, entry->d_un.d_val) : NULL;
}

static const void *record_at(const ElfFile *file, uint64_t address, size_t size)
{
    const FileBytes bytes = elf_bytes_at(file, address, alignof(Elf64_Word));
    return bytes.size >= size ? bytes.bytes : NULL;
}

static bool read_strings(ElfFile *file, const Entries *entries)
{
    VIEW(&file->strings, file, address_of(entries, DT_STRTAB));
    const uint64_t stated_size = value_of(entries, DT_STRSZ);
    if (stated_size && stated_size < file->strings.count)
        file->strings.count = stated_size;
    /* Ending on a NUL makes every offset inside the table a safe string. */
    while (file->strings.count && file->strings.items[file->strings.count - 1])
        file->strings.count--;
    return file->strings.count > 0;
}

static void read_defined_versions(Arena *arena, ElfFile *file, uint64_t address)
{
    const Elf64_Verdef *definition = NULL;
    while (file->versions_defined.count < MOST_VERSIONS &&
           (definition = record_at(file, address, sizeof *definition))) {
        const Elf64_Verdaux *name = record_at(file, address + definition->vd_aux, sizeof *name);
        if (!name)
            return;
        LIST_PUSH(
            arena, &file->versions_defined,
            (ElfVersion){.name = elf_string(file, name->vda_name), .index = definition->vd_ndx});
        if (!definition->vd_next)
            return;
        address += definition->vd_next;
    }
}

static void read_versions_needed_of(Arena *arena, ElfFile *file, const char *library,
                                    uint64_t address)
{
    const Elf64_Vernaux *version = NULL;
    while (file->versions_needed.count < MOST_VERSIONS &&
           (version = record_at(file, address, sizeof *version))) {
        LIST_PUSH(arena, &file->versions_needed,
                  (ElfVersion){.name = elf_string(file, version->vna_name),
                               .library = library,
                               .index = version->vna_other & MOST_VERSIONS,
                               .weak = version->vna_flags & VER_FLG_WEAK});
        if (!version->vna_next)
            return;
        address += version->vna_next;
    }
}

static void read_needed_versions(Arena *arena, ElfFile *file, uint64_t address)
{
    for (const Elf64_Verneed *need; (need = record_at(file, address, sizeof *need));) {
        read_versions_needed_of(arena, file, elf_string(file, need->vn_file),
                                address + need->vn_aux);
        if (!need->vn_next)
            return;
        address += need->vn_next;
    }
}

static ElfRelocations read_relocations(const ElfFile *file, uint64_t address, uint64_t size)
{
    ElfRelocations table;
    VIEW(&table, file, address);
    if (size / sizeof *table.items < table.count)
        table.count = size / sizeof *table.items;
    return table;
}

static void read_tables(ElfFile *file, const Entries *entries)
{
    VIEW(&file->symbols, file, address_of(entries, DT_SYMTAB));
    VIEW(&file->symbol_versions, file, address_of(entries, DT_VERSYM));
    VIEW(&file->gnu_hash, file, address_of(entries, DT_GNU_HASH));
    VIEW(&file->sysv_hash, file, address_of(entries, DT_HASH));
    file->relocations =
        read_relocations(file, address_of(entries, DT_RELA), value_of(entries, DT_RELASZ));
    file->call_relocations =
        read_relocations(file, address_of(entries, DT_JMPREL), value_of(entries, DT_PLTRELSZ));
}

static void read_flags(ElfFile *file, const Entries *entries)
{
    const uint64_t flags = value_of(entries, DT_FLAGS_1);
    file->binds_now = (flags & DF_1_NOW) || (value_of(entries, DT_FLAGS) & DF_BIND_NOW) ||
                      find(entries, DT_BIND_NOW);
    file->skips_default_folders = flags & DF_1_NODEFLIB;
    file->refuses_dlopen = flags & DF_1_NOOPEN;
    file->is_executable = file->is_executable || (flags & DF_1_PIE);
}

bool elf_dynamic_read(Arena *arena, ElfFile *file, const Elf64_Phdr *segment)
{
    Entries entries;
    VIEW(&entries, file, segment->p_vaddr);
    size_t count = 0;
    while (count < entries.count && entries.items[count].d_tag != DT_NULL)
        count++;
    entries.count = count;
    if (!read_strings(file, &entries))
        return false;

    LIST_EACH (entry, &entries)
        if (entry->d_tag == DT_NEEDED)
            LIST_PUSH(arena, &file->needed, elf_string(file, entry->d_un.d_val));
    file->soname = string_of(file, &entries, DT_SONAME);
    file->runpath = string_of(file, &entries, DT_RUNPATH);
    file->rpath = file->runpath ? NULL : string_of(file, &entries, DT_RPATH);
    read_flags(file, &entries);
    read_tables(file, &entries);
    read_defined_versions(arena, file, address_of(&entries, DT_VERDEF));
    read_needed_versions(arena, file, address_of(&entries, DT_VERNEED));
    return true;
}
