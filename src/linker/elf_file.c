#include "cudacheck/linker/elf_file.h"

#include "cudacheck/linker/elf_bytes.h"
#include "cudacheck/linker/elf_dynamic.h"
#include "cudacheck/system/self.h"

#include <limits.h>
#include <stdalign.h>
#include <string.h>

#if defined(__x86_64__)
#define HOST_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define HOST_MACHINE EM_AARCH64
#else
#error "cudacheck supports x86-64 and AArch64"
#endif

enum {
    LAST_GNU_ABI_VERSION = 3,
    MOST_RESIDENT_BYTES = 28 * 1024 * 1024,
    /* Far above any real file. Past them the model's time would grow with the square. */
    MOST_SEGMENTS = 1000,
    MOST_NEEDED = 8000,
    MOST_PLACES = 1000 * 1000, /* needed libraries times the folders of its own search path */
};

static bool refuse_as(ElfFailure failure, ElfFile *file, const char *defect,
                      const char *linker_says)
{
    file->state = ELF_BROKEN;
    file->failure = failure;
    file->defect = defect;
    file->linker_says = linker_says;
    return false;
}

static bool refuse(ElfFile *file, const char *defect, const char *linker_says)
{
    return refuse_as(ELF_FAILS_TO_OPEN, file, defect, linker_says);
}

static bool is_within(ElfFile *file, size_t count, size_t limit, const char *defect)
{
    return count <= limit || refuse(file, defect, "[the linker's verdict is not known]");
}

static bool pass_over(ElfFile *file, ElfState state)
{
    file->state = state;
    return false;
}

static bool check_identification(ElfFile *file, const unsigned char ident[EI_NIDENT])
{
    static const char padding[EI_NIDENT - EI_PAD] = {0};
    if (memcmp(ident, ELFMAG, SELFMAG) != 0)
        return refuse(file, "is not an ELF file", "invalid ELF header");
    if (ident[EI_CLASS] != ELFCLASS64)
        return pass_over(file, ELF_OTHER_CLASS);
    if (ident[EI_DATA] != ELFDATA2LSB)
        return refuse(file, "is big-endian", "ELF file data encoding not little-endian");
    if (ident[EI_VERSION] != EV_CURRENT)
        return refuse(file, "has a damaged header",
                      "ELF file version ident does not match current one");
    if (ident[EI_OSABI] != ELFOSABI_SYSV && ident[EI_OSABI] != ELFOSABI_GNU)
        return refuse(file, "is for another operating system", "ELF file OS ABI invalid");
    if (ident[EI_ABIVERSION] > (ident[EI_OSABI] == ELFOSABI_GNU ? LAST_GNU_ABI_VERSION : 0))
        return refuse(file, "has a damaged header", "ELF file ABI version invalid");
    if (memcmp(ident + EI_PAD, padding, sizeof padding) != 0)
        return refuse(file, "has a damaged header", "nonzero padding in e_ident");
    return true;
}

/* The tests of glibc's open_verify, in its order, since the first decides between skip and fail. */
static bool check_header(ElfFile *file, Elf64_Ehdr header)
{
    if (!check_identification(file, header.e_ident))
        return false;
    if (header.e_version != EV_CURRENT)
        return refuse(file, "has a damaged header", "ELF file version does not match current one");
    if (header.e_machine != HOST_MACHINE)
        return pass_over(file, ELF_OTHER_MACHINE);
    if (header.e_type != ET_DYN && header.e_type != ET_EXEC)
        return refuse(file, "is not a shared library", "only ET_DYN and ET_EXEC can be loaded");
    if (header.e_phentsize != sizeof(Elf64_Phdr))
        return refuse(file, "has a damaged header", "ELF file's phentsize not the expected size");
    const uint64_t table_size = (uint64_t)header.e_phnum * sizeof(Elf64_Phdr);
    if (header.e_phoff > file->info.size || table_size > file->info.size - header.e_phoff)
        return refuse(file, "is cut short", "cannot read file data");
    file->is_executable = header.e_type == ET_EXEC;
    file->is_position_independent = header.e_type == ET_DYN;
    return is_within(file, header.e_phnum, MOST_SEGMENTS,
                     "is past cudacheck's limit of 1,000 program headers");
}

static void map_program_headers(ElfFile *file, const Elf64_Ehdr *header)
{
    if (header->e_phoff % alignof(Elf64_Phdr) != 0)
        return;
    const ElfRange table = {header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)};
    file->segments.items = (const void *)elf_bytes(file, table, table.size).bytes;
    file->segments.count = header->e_phnum;
}

static bool read_segments(Arena *arena, ElfFile *file)
{
    const Elf64_Phdr *dynamic = NULL;
    bool is_loadable = false;
    LIST_EACH (segment, &file->segments) {
        const ElfRange range = {segment->p_offset, segment->p_filesz};
        if (segment->p_type == PT_LOAD && segment->p_filesz && !elf_has_range(file, range))
            return refuse_as(ELF_KILLS_PROCESS, file, "is cut short", "Bus error");
        is_loadable = is_loadable || segment->p_type == PT_LOAD;
        const FileBytes name = elf_bytes(file, range, segment->p_type == PT_INTERP ? PATH_MAX : 0);
        if (name.bytes)
            file->interpreter = str_slice(arena, name.bytes, name.size);
        if (segment->p_type == PT_DYNAMIC && segment->p_filesz)
            dynamic = segment;
    }
    if (!is_loadable)
        return refuse_as(ELF_FAILS_TO_MAP, file, "has no usable program headers",
                         "object file has no loadable segments");
    if (!dynamic)
        return file->is_executable || refuse_as(ELF_FAILS_TO_MAP, file, "has no dynamic section",
                                                "object file has no dynamic section");
    return elf_dynamic_read(arena, file, dynamic) ||
           refuse_as(ELF_KILLS_PROCESS, file, "has a damaged dynamic section",
                     "Segmentation fault");
}

static bool check_needs(ElfFile *file)
{
    size_t folders = 0;
    for (const char *at = file->runpath ? file->runpath : file->rpath; at; at = str_after(at, ":"))
        folders++;
    return is_within(file, file->needed.count, MOST_NEEDED,
                     "is past cudacheck's limit of 8,000 needed libraries") &&
           is_within(file, file->needed.count * folders, MOST_PLACES,
                     "is past cudacheck's limit of a million places to search");
}

static bool read_regular_file(Arena *arena, ElfFile *file, const char *path)
{
    FILE_SCOPED const int descriptor = file_open(path);
    if (descriptor < 0)
        return pass_over(file, ELF_UNREADABLE);
    Elf64_Ehdr header;
    if (file_fill(path, descriptor, &header, sizeof header) != (ssize_t)sizeof header)
        return refuse(file, file->info.size ? "is too short to be a library" : "is empty",
                      "file too short");
    if (!check_header(file, header))
        return false;
    elf_bytes_begin(arena, file, path, descriptor);
    map_program_headers(file, &header);
    const bool is_usable = read_segments(arena, file) && check_needs(file);
    elf_bytes_end(file);
    return is_usable;
}

const ElfFile *elf_file_read(Arena *arena, const char *path, FileInfo info)
{
    ElfFile *file = ARENA_NEW(arena, ElfFile);
    file->info = info;
    switch (info.kind) {
    case FILE_ABSENT:
        pass_over(file, ELF_ABSENT);
        break;
    case FILE_FOLDER:
        refuse(file, "is a folder", "cannot read file data: Is a directory");
        break;
    case FILE_SPECIAL:
        refuse(file, "is a device, socket or pipe", "file too short");
        break;
    case FILE_REGULAR:
        read_regular_file(arena, file, path);
        break;
    }
    return file;
}

bool elf_file_ends_search(const ElfFile *file)
{
    return file->state == ELF_USABLE || file->state == ELF_BROKEN;
}

FileBytes elf_file_section(const ElfFile *file, const char *name)
{
    return elf_bytes(file, elf_range_of_section(file, name), UINT64_MAX);
}

const ElfFile *elf_store_get(ElfStore *store, const char *path)
{
    const ElfFile *file = map_get(&store->by_path, path);
    if (file)
        return file;

    const FileInfo info = file_info(path);
    /* Most paths that a search tries are absent; one record serves all with the same error. */
    const char *identity = info.kind == FILE_ABSENT ? str_format(store->arena, "%d", info.error)
                                                    : file_identity(store->arena, info);
    file = map_get(&store->by_identity, identity);
    if (!file) {
        file = elf_file_read(store->arena, path, info);
        map_put(store->arena, &store->by_identity, identity, (void *)file);
        LIST_PUSH(store->arena, &store->all, file);
    }
    map_put(store->arena, &store->by_path, path, (void *)file);
    return file;
}

void elf_store_limit_memory(const ElfStore *store)
{
    if (self_resident_file_bytes(store->arena) > MOST_RESIDENT_BYTES)
        LIST_EACH (file, &store->all)
            elf_bytes_release(*file);
}
