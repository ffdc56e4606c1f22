#include "fixture.h"

#include "cudacheck/base/path.h"
#include "cudacheck/system/file.h"
#include "cudacheck/system/self.h"
#include "cudacheck/system/variables.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* Each word that ends in a slash becomes a folder, and any other a file that holds its name. */
static void create(Arena *arena, const char *words)
{
    const StringList paths = str_words(arena, words, " ");
    LIST_EACH (path, &paths) {
        if (str_ends(*path, "/"))
            assert_int_equal(mkdir(*path, 0755), 0);
        else
            fixture_write(*path, *path, strlen(*path));
    }
}

static void links_share_an_identity_and_copies_do_not(void **state)
{
    Arena *arena = fixture_arena(state);
    create(arena, "file other");
    assert_int_equal(symlink("file", "soft") | link("file", "hard") | symlink("loop", "loop"), 0);
    assert_true(file_is_same("soft", "hard"));
    assert_false(file_is_same("file", "other"));
    assert_false(file_is_same("absent", "absent"));
    assert_string_equal(file_identity(arena, file_info("soft")),
                        file_identity(arena, file_info("hard")));
    assert_string_equal(file_real_path(arena, "soft"),
                        path_join(arena, fixture_folder(state), "file"));
    assert_string_equal(file_real_path(arena, "loop"), "loop");
    assert_int_equal(file_info("loop").error, ELOOP);
}

static void only_regular_files_are_read(void **state)
{
    assert_int_equal(mkfifo("fifo", 0600), 0);
    assert_int_equal(file_info("fifo").kind, FILE_SPECIAL);
    static const char *const paths[] = {"fifo", ".", "/dev/zero", "absent"};
    ARRAY_EACH (path, paths)
        assert_null(file_read_text(fixture_arena(state), *path));
}

static void reading_stops_at_the_limit(void **state)
{
    Arena *arena = fixture_arena(state);
    fixture_write("file", "ab\0d", 4);
    fixture_write("empty", "", 0);
    assert_string_equal(file_read(arena, "file", 1).bytes, "a");
    assert_string_equal(file_read(arena, "file", 0).bytes, "");
    assert_int_equal(file_read(arena, "file", 4).size, 4);
    assert_memory_equal(file_read(arena, "file", SIZE_MAX).bytes, "ab\0d", 5);
    assert_string_equal(file_read_text(arena, "empty"), "");
}

static void a_long_file_of_unstated_size_is_read_whole(void **state)
{
    /* Pages of alternating access are a line each in the list of mappings. */
    const size_t page = (size_t)getpagesize();
    const size_t count = 2000;
    char *pages = mmap(NULL, count * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < count; i += 2)
        assert_int_equal(mprotect(pages + i * page, page, PROT_READ), 0);
    const char *text = file_read_text(fixture_arena(state), "/proc/self/maps");
    munmap(pages, count * page);
    assert_true(str_words(fixture_arena(state), text, "\n").count >= count);
}

static void only_a_leading_byte_order_mark_is_dropped(void **state)
{
    static const char content[] = "\xEF\xBB\xBFx\xEF\xBB\xBF";
    fixture_write("marked", content, strlen(content));
    assert_string_equal(file_read_text(fixture_arena(state), "marked"), content + 3);
    assert_string_equal(file_read(fixture_arena(state), "marked", 100).bytes, content);
}

static void listings_are_sorted(void **state)
{
    Arena *arena = fixture_arena(state);
    create(arena, "b .hidden c/ a");
    ASSERT_STRINGS(arena, file_list(arena, "."), ".hidden|a|b|c");
    assert_int_equal(file_list(arena, "a").count, 0);
}

static void globs_match_component_by_component(void **state)
{
    Arena *arena = fixture_arena(state);
    create(arena, "b/ b/lib/ b/lib/x.so a/ a/lib/ a/lib/y.so a/lib/y.a a/lib/.z.so c/ file");
    ASSERT_STRINGS(arena, file_glob(arena, ".", "*/lib/*.so"), "./a/lib/y.so|./b/lib/x.so");
    ASSERT_STRINGS(arena, file_glob(arena, ".", "[bc]/li?"), "./b/lib");
    assert_string_equal(file_glob_first(arena, ".", "*/lib"), "./a/lib");
    assert_null(file_glob_first(arena, ".", "c/lib"));
}

static void wildcards_in_the_folder_are_literal(void **state)
{
    Arena *arena = fixture_arena(state);
    create(arena, "[a]/ [a]/right a/ a/wrong");
    ASSERT_STRINGS(arena, file_glob(arena, "[a]", "*"), "[a]/right");
}

static void a_program_is_the_first_executable_file_of_its_name(void **state)
{
    Arena *arena = fixture_arena(state);
    create(arena, "a/ a/tool/ b/ b/tool c/ c/tool tool");
    assert_int_equal(chmod("c/tool", 0755) | chmod("tool", 0755), 0);
    assert_string_equal(file_find_program(arena, "absent:a:b:c:", "tool"), "c/tool");
    assert_string_equal(file_find_program(arena, "a::c", "tool"), "./tool");
    assert_null(file_find_program(arena, "a:b", "tool"));
    assert_null(file_find_program(arena, NULL, "tool"));
}

static void what_others_could_replace_is_not_trusted(void **state)
{
    Arena *arena = fixture_arena(state);
    if (!file_is_trusted(arena, fixture_folder(state)))
        skip(); /* the temporary folder itself is open to others */
    create(arena, "folder/ folder/file");
    const char *path = file_real_path(arena, "folder/file");
    static const struct {
        mode_t folder, file;
        bool is_trusted;
    } cases[] = {{0755, 0644, true}, {0755, 0646, false}, {0757, 0644, false}, {01777, 0644, true}};
    ARRAY_EACH (modes, cases) {
        assert_int_equal(chmod("folder", modes->folder) | chmod(path, modes->file), 0);
        assert_int_equal(file_is_trusted(arena, path), modes->is_trusted);
    }
    assert_int_equal(file_path_writers(arena, &(Map){0}, "folder/file"), WRITERS_OTHER);
    assert_false(file_is_trusted(arena, path_join(arena, fixture_folder(state), "absent")));
}

static void what_belongs_to_others_is_not_trusted(void **state)
{
    Arena *arena = fixture_arena(state);
    create(arena, "theirs shared");
    if (chown("theirs", 12345, 0) != 0 || chown("shared", 0, 12345) != 0)
        skip(); /* only root can give files away */
    assert_false(file_is_trusted(arena, "theirs"));
    assert_int_equal(chmod("shared", 0664), 0);
    assert_false(file_is_trusted(arena, "shared"));
}

static void changing_a_variable_leaves_the_original(void **state)
{
    Arena *arena = fixture_arena(state);
    const Variables original = {str_words(arena, "AB=1 A=x=y EMPTY= A=again", " ")};
    ASSERT_STRINGS(arena, variables_with(arena, &original, "A", "2").entries, "AB=1|EMPTY=|A=2");
    ASSERT_STRINGS(arena, variables_with(arena, &original, "A", NULL).entries, "AB=1|EMPTY=");
    assert_string_equal(variables_get(&original, "A"), "x=y");
    assert_string_equal(variables_get(&original, "EMPTY"), "");
    assert_false(variables_has(&original, "EMPTY"));
    assert_null(variables_get(&original, "B"));
}

static void the_process_knows_itself(void **state)
{
    Arena *arena = fixture_arena(state);
    assert_string_equal(path_name(self_executable(arena)), "test_system");
    assert_string_equal(self_working_folder(arena), fixture_folder(state));
    assert_int_equal(mkdir("gone", 0700), 0);
    assert_int_equal(chdir("gone"), 0);
    assert_int_equal(rmdir("../gone"), 0);
    assert_string_equal(self_working_folder(arena), ".");
}

static void printing_waits_for_a_full_non_blocking_pipe(void **state)
{
    const size_t size = 4000000;
    char *bytes = arena_alloc(fixture_arena(state), size);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t printer = fork();
    if (printer == 0) {
        dup2(ends[1], STDOUT_FILENO);
        fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
        _exit(!self_print(bytes, size));
    }
    close(ends[1]);
    size_t total = 0;
    for (ssize_t count; (count = read(ends[0], bytes, 512)) > 0;)
        total += (size_t)count;
    close(ends[0]);
    waitpid(printer, NULL, 0);
    assert_int_equal(total, size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(links_share_an_identity_and_copies_do_not),
        TEST(only_regular_files_are_read),
        TEST(reading_stops_at_the_limit),
        TEST(a_long_file_of_unstated_size_is_read_whole),
        TEST(only_a_leading_byte_order_mark_is_dropped),
        TEST(listings_are_sorted),
        TEST(globs_match_component_by_component),
        TEST(wildcards_in_the_folder_are_literal),
        TEST(a_program_is_the_first_executable_file_of_its_name),
        TEST(what_others_could_replace_is_not_trusted),
        TEST(what_belongs_to_others_is_not_trusted),
        TEST(changing_a_variable_leaves_the_original),
        TEST(the_process_knows_itself),
        TEST(printing_waits_for_a_full_non_blocking_pipe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
