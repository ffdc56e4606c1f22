/* The ELF reader on a small compiled library, whole and damaged. */
#include "fixture.h"

#include "cudacheck/linker/elf_file.h"
#include "cudacheck/linker/elf_symbols.h"

#include <string.h>
#include <sys/stat.h>

static const ElfFile *read_file(Arena *arena, const char *path)
{
    return elf_file_read(arena, path, file_info(path));
}

static bool find_reference(const ElfFile *file, const char *name, ElfReference *reference)
{
    for (*reference = (ElfReference){0}; elf_next_reference(file, reference);)
        if (str_equal(reference->name, name))
            return true;
    return false;
}

static void assert_reads_like_the_sample(Arena *arena, const ElfFile *file)
{
    assert_int_equal(file->state, ELF_USABLE);
    assert_string_equal(file->soname, "libsample.so");
    assert_string_equal(file->runpath, "/sample/lib");
    assert_true(strings_contain(&file->needed, "libc.so.6"));
    assert_true(elf_defines_version(file, "libsample.so"));
    assert_false(elf_defines_version(file, "GLIBC_2.17"));
    assert_true(elf_defines(file, "sample_process"));
    assert_false(elf_defines(file, "getpid"));

    uint32_t value = 0;
    assert_true(elf_read_constant(file, "sample_constant", &value, sizeof value));
    assert_int_equal(value, 0x090100);
    assert_false(elf_read_constant(file, "sample_process", &value, sizeof value));

    ElfReference reference;
    assert_false(find_reference(file, "sample_optional", &reference));
    assert_true(find_reference(file, "sample_variable", &reference));
    assert_int_equal(elf_bindings(arena, file)[reference.index], ELF_BOUND_AT_LOAD);
    assert_true(find_reference(file, "getpid", &reference));
    assert_string_equal(reference.version->library, "libc.so.6");
    assert_int_equal(elf_bindings(arena, file)[reference.index], ELF_BOUND_AT_CALL);
}

static void a_compiled_library_is_read_in_full(void **state)
{
    Arena *arena = fixture_arena(state);
    const ElfFile *file = read_file(arena, SAMPLE_LIBRARY);
    assert_reads_like_the_sample(arena, file);
    assert_string_equal(elf_file_section(file, ".sample").bytes, "section");
    assert_null(elf_file_section(file, ".absent").bytes);
}

static void a_program_names_its_interpreter(void **state)
{
    const ElfFile *file = read_file(fixture_arena(state), "/proc/self/exe");
    assert_true(file->is_executable);
    assert_non_null(strstr(file->interpreter, "/ld-"));
}

static void what_is_no_file_says_so(void **state)
{
    Arena *arena = fixture_arena(state);
    assert_int_equal(mkfifo("fifo", 0600), 0);
    assert_int_equal(read_file(arena, "absent")->state, ELF_ABSENT);
    assert_string_equal(read_file(arena, ".")->defect, "is a folder");
    assert_string_equal(read_file(arena, "fifo")->defect, "is a device, socket or pipe");
}

static void all_names_of_a_file_share_one_record(void **state)
{
    ElfStore store = {.arena = fixture_arena(state)};
    assert_int_equal(symlink(SAMPLE_LIBRARY, "link"), 0);
    assert_ptr_equal(elf_store_get(&store, "link"), elf_store_get(&store, SAMPLE_LIBRARY));
    assert_ptr_not_equal(elf_store_get(&store, "link"), elf_store_get(&store, "absent"));
}

static size_t end_of_segments(const ElfFile *file)
{
    size_t end = 0;
    LIST_EACH (segment, &file->segments)
        if (segment->p_type == PT_LOAD && segment->p_offset + segment->p_filesz > end)
            end = segment->p_offset + segment->p_filesz;
    return end;
}

static void a_cut_breaks_a_file_exactly_if_it_reaches_a_segment(void **state)
{
    const FileBytes whole = file_read(fixture_arena(state), SAMPLE_LIBRARY, SIZE_MAX);
    const size_t needed = end_of_segments(read_file(fixture_arena(state), SAMPLE_LIBRARY));
    fixture_write("cut", whole.bytes, whole.size);
    for (size_t size = whole.size; size-- > 0;) {
        assert_int_equal(truncate("cut", (off_t)size), 0);
        Arena *arena = arena_create();
        const ElfFile *file = read_file(arena, "cut");
        if (size >= needed)
            assert_reads_like_the_sample(arena, file);
        else
            assert_true(file->state == ELF_BROKEN && file->defect && file->linker_says);
        assert_null(elf_file_section(file, ".absent").bytes);
        arena_destroy(arena);
    }
}

/* Follows every pointer that the reader hands out. None may lead to more than the file holds. */
static void assert_stays_inside(Arena *arena, const ElfFile *file)
{
    const size_t size = file->info.size;
    LIST_EACH (name, &file->needed)
        assert_true(strlen(*name) < size);
    LIST_EACH (version, &file->versions_needed)
        assert_true(strlen(version->name) < size && strlen(version->library) < size);
    const ElfBinding *bindings = elf_bindings(arena, file);
    for (ElfReference reference = {0}; elf_next_reference(file, &reference);) {
        assert_true(bindings[reference.index] <= ELF_BOUND_AT_LOAD);
        const Elf64_Sym *definition = elf_find_definition(file, &reference);
        assert_true(!definition || definition->st_shndx != SHN_UNDEF);
    }
    uint32_t value = 0;
    if (elf_read_constant(file, "sample_constant", &value, sizeof value))
        assert_true(elf_defines(file, "sample_constant"));
    assert_false(elf_defines_version(file, "no such version"));
    assert_true(elf_file_section(file, ".sample").size <= size);
}

static ElfState read_with_byte(FILE *stream, size_t at, int byte)
{
    assert_int_equal(pwrite(fileno(stream), &(char){(char)byte}, 1, (off_t)at), 1);
    Arena *arena = arena_create();
    const ElfFile *file = read_file(arena, "damaged");
    const ElfState result = file->state;
    assert_stays_inside(arena, file);
    arena_destroy(arena);
    return result;
}

static void no_flip_of_any_byte_leads_outside_the_file(void **state)
{
    static const int flips[] = {0x01, 0x08, 0x80, 0xFF};
    const FileBytes whole = file_read(fixture_arena(state), SAMPLE_LIBRARY, SIZE_MAX);
    fixture_write("damaged", whole.bytes, whole.size);
    FILE *stream = fopen("damaged", "r+b");
    size_t counts[ELF_BROKEN + 1] = {0};
    for (size_t at = 0; at < whole.size; at++) {
        ARRAY_EACH (flip, flips)
            counts[read_with_byte(stream, at, whole.bytes[at] ^ *flip)]++;
        assert_int_equal(pwrite(fileno(stream), whole.bytes + at, 1, (off_t)at), 1);
    }
    fclose(stream);
    assert_true(counts[ELF_USABLE] && counts[ELF_BROKEN]);
    assert_true(counts[ELF_OTHER_CLASS] && counts[ELF_OTHER_MACHINE]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_compiled_library_is_read_in_full),
        TEST(a_program_names_its_interpreter),
        TEST(what_is_no_file_says_so),
        TEST(all_names_of_a_file_share_one_record),
        TEST(a_cut_breaks_a_file_exactly_if_it_reaches_a_segment),
        TEST(no_flip_of_any_byte_leads_outside_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
