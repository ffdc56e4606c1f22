#include "fixture.h"

#include "cudacheck/packages/marker.h"
#include "cudacheck/packages/record.h"
#include "cudacheck/packages/sha256.h"

#include <string.h>
#include <sys/stat.h>

static Sha256Text digest_of(void **state, const char *bytes, size_t count)
{
    fixture_write("file", bytes, count);
    return sha256_of_file(fixture_arena(state), "file");
}

/* The examples of FIPS 180. The second needs one more block for its padding. */
static void sha256_gives_the_known_answers(void **state)
{
    static const char *const cases[][2] = {
        {"abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
        {"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
         "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"},
        {"", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
    };
    ARRAY_EACH (pair, cases)
        assert_string_equal(digest_of(state, (*pair)[0], strlen((*pair)[0])).hexadecimal,
                            (*pair)[1]);
    assert_string_equal(digest_of(state, "", 0).base64,
                        "47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU");
    assert_null(sha256_of_file(fixture_arena(state), "absent").hexadecimal);
}

static void sha256_goes_on_from_one_read_to_the_next(void **state)
{
    const size_t million = 1000000;
    const char *letters = memset(arena_alloc(fixture_arena(state), million), 'a', million);
    assert_string_equal(digest_of(state, letters, million).hexadecimal,
                        "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
    assert_string_equal(digest_of(state, letters, 65536).hexadecimal,
                        "bf718b6f653bebc184e1479f1935b8da974d701b893afcf49e701f3e2f9f9c5a");
    assert_string_equal(digest_of(state, letters, 65535).hexadecimal,
                        "6e1bebca6a8229364a162a72ef064826c4cd7457bf54f190ef782bd9deff3e42");
}

static PackageSet empty_set(void **state)
{
    Arena *arena = fixture_arena(state);
    return (PackageSet){.facts = facts_create(arena, NULL, PROBE_NONE, 1),
                        .markers = marker_variables(arena, version_parse("3.12.1"), "CPython")};
}

/* A package that is not on disk. Its requirements are separated by "|". */
static const Package *add(PackageSet *set, const char *name, const char *requirements)
{
    Arena *arena = set->facts->arena;
    Package *package = ARENA_NEW(arena, Package);
    *package = (Package){.name = name, .version = "1.0"};
    const StringList lines = str_words(arena, requirements, "|");
    LIST_EACH (line, &lines) {
        Requirement requirement;
        assert_true(requirement_parse(arena, *line, &requirement));
        LIST_PUSH(arena, &package->requirements, requirement);
    }
    package_set_add(set, package);
    return package;
}

static StringList closure_names(const PackageSet *set, const Package *package, const char *extra)
{
    StringList names = {0};
    const PackageRefs closure = package_set_closure(set, package, extra);
    LIST_EACH (member, &closure)
        LIST_PUSH(set->facts->arena, &names, (*member)->name);
    return names;
}

static void extras_are_followed_from_package_to_package(void **state)
{
    Arena *arena = fixture_arena(state);
    PackageSet set = empty_set(state);
    const Package *jax = add(
        &set, "jax", "numpy|plugin[with_cuda]; extra == 'cuda12'|absent|colorama; os_name == 'nt'");
    add(&set, "plugin", "jax|cudnn; extra == 'with-cuda'|pytest; extra == 'test'");
    const char *const leaves[] = {"numpy", "cudnn", "pytest", "colorama"};
    ARRAY_EACH (name, leaves)
        add(&set, *name, "");

    ASSERT_STRINGS(arena, closure_names(&set, jax, NO_EXTRA), "jax|numpy");
    ASSERT_STRINGS(arena, closure_names(&set, jax, "cuda12"), "jax|numpy|plugin|cudnn");
    ASSERT_STRINGS(arena, closure_names(&set, jax, ANY_EXTRA), "jax|numpy|plugin|cudnn|pytest");
    assert_int_equal(record_on_disk(set.facts, jax)->count, 0);
}

static void a_requirement_for_another_platform_is_passed_over(void **state)
{
    Arena *arena = fixture_arena(state);
    PackageSet set = empty_set(state);
    const Package *package = add(&set, "a",
                                 "cudnn-frontend>=1|cudnn-cu12==8.9; sys_platform == "
                                 "'darwin'|cudnn-cu12<10,>=9.1,>=9; python_version >= '3.9'");
    const Requirement *cudnn = package_set_requirement(&set, package, "cudnn", NO_EXTRA);
    assert_string_equal(version_text(arena, requirement_lowest(cudnn)), "9.1");
    assert_false(requirement_is_pin(cudnn));
    assert_true(requirement_allows(arena, cudnn, "9.10.2.21"));
    assert_false(requirement_allows(arena, cudnn, "10.0"));
}

static void what_is_unknown_rules_no_requirement_out(void **state)
{
    Arena *arena = fixture_arena(state);
    const Variables unknown = marker_variables(arena, (Version){0}, NULL);
    assert_int_equal(marker_evaluate(arena, "python_version < '3'", &unknown, ""), MARKER_TRUE);
    assert_int_equal(
        marker_evaluate(arena, "python_version < '3' and os_name == 'nt'", &unknown, ""),
        MARKER_FALSE);
}

static void condas_bounds_are_read(void **state)
{
    static const char *const cases[][2] = {
        {"libcudnn >=9.10.2.21,<10.0a0", ">=9.10.2.21,<10.0a0"},
        {"libcudnn 8.9.7.29 h092f7fd_3", "==8.9.7.29"},
        {"libcudnn 9.* *cuda*", "==9.*"},
        {"libcudnn 8.*|9.*", ""},
        {"libcudnn =9.1", "==9.1"},
        {"libcudnn", ""},
    };
    Arena *arena = fixture_arena(state);
    ARRAY_EACH (pair, cases) {
        const Requirement requirement = requirement_from_conda(arena, (*pair)[0]);
        assert_string_equal(requirement.name, "libcudnn");
        assert_string_equal(specifiers_text(arena, &requirement.specifiers), (*pair)[1]);
    }
}

static void write_text(const char *path, const char *text)
{
    fixture_write(path, text, strlen(text));
}

static void records_are_read_as_installers_write_them(void **state)
{
    Arena *arena = fixture_arena(state);
    const PackageSet set = empty_set(state);
    assert_int_equal(mkdir("My_Pkg-1.0.dist-info", 0755), 0);
    write_text("My_Pkg-1.0.dist-info/RECORD",
               "a/x.source.py,,\r\n\"a,\"\"b\"\"/libx.so.1\",sha256=AA,12\r\na/y.so,,");
    write_text("My_Pkg-1.0.dist-info/METADATA",
               "\xEF\xBB\xBFRequires-Dist: old (>=1.*)\r\nrequires-dist: win;\r\n os_name == "
               "'nt'\r\n\r\nRequires-Dist: prose\r\n");

    const Package *package = packages_find(set.facts, PACKAGE_PIP, ".", "my-pkg");
    const RecordedFileList *files = record_files(set.facts, package);
    assert_int_equal(files->count, 2);
    assert_string_equal(files->items[0].relative_path, "a,\"b\"/libx.so.1");
    assert_string_equal(files->items[0].digest, "AA");
    assert_int_equal(files->items[0].size, 12);
    assert_true(files->items[1].size == -1);
    ASSERT_STRINGS(arena, package_set_dependencies(&set, package, ANY_EXTRA), "old");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(sha256_gives_the_known_answers),
        TEST(sha256_goes_on_from_one_read_to_the_next),
        TEST(extras_are_followed_from_package_to_package),
        TEST(a_requirement_for_another_platform_is_passed_over),
        TEST(what_is_unknown_rules_no_requirement_out),
        TEST(condas_bounds_are_read),
        TEST(records_are_read_as_installers_write_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
