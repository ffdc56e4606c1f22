#include "fixture.h"

#include "cudacheck/scan/modulefile.h"

/* As "PATH+/a|CUDA_HOME", followed by "?" if the file was not wholly understood. */
static void assert_reads(Arena *arena, bool is_lua, const char *text, const char *expected)
{
    const Variables variables = variables_with(arena, &(Variables){0}, "HOME", "/home/me");
    const Modulefile file = is_lua ? modulefile_parse_lua(arena, text, "cuda/12.0", &variables)
                                   : modulefile_parse_tcl(arena, text, &variables);
    StringList found = {0};
    LIST_EACH (entry, &file.entries)
        LIST_PUSH(arena, &found, str_format(arena, "%s+%s", entry->name, entry->value));
    strings_append(arena, &found, &file.variables);
    if (!file.is_complete)
        LIST_PUSH(arena, &found, "?");
    ASSERT_STRINGS(arena, found, expected);
}

static void lua_is_followed_through_locals_and_joins(void **state)
{
    assert_reads(fixture_arena(state), true,
                 "-- load('x')\n--[[ load('y')\n]] help([==[ a ]] load('z') ]==])\n"
                 "whatis \"it's \\\"CUDA\\\"\"; family('cuda')\n"
                 "local root = pathJoin('/apps', myModuleName(), myModuleVersion())\n"
                 "prepend_path(\"A\", root .. \"/lib:\" .. os.getenv('HOME'), \":\")\n"
                 "append_path('B', pathJoin('/x', myModuleFullName()))\nsetenv('C', unknown)",
                 "A+/apps/cuda/12.0/lib|A+/home/me|B+/x/cuda/12.0|C");
}

static void tcl_is_followed_through_variables_and_quotes(void **state)
{
    assert_reads(fixture_arena(state), false,
                 "#%Module\nproc ModulesHelp { } {\n puts stderr { {a}; module load x }\n}\n"
                 "module-whatis \"a; \\\"b\\\"\"\nset v 12.0; set root /apps/cuda-$v\r\n"
                 "prepend-path\tA \\\n ${root}/lib \"$::env(HOME)/my lib\"\n"
                 "append-path --delim {:} B\\\r\n {/x/$y}\nsetenv C [file dirname $root]\n",
                 "A+/apps/cuda-12.0/lib|A+/home/me/my lib|B+/x/$y|C");
}

static void what_is_not_followed_is_admitted(void **state)
{
    static const char *const lua[] = {
        "depends_on('gcc')",    "if mode() == 'load' then end",
        "prepend_path('A', x)", "prepend_path{'A', '/a', priority=1}",
        "pushenv('A', 'b')",    "local a = b and 'c'",
        "help([[ endless",      "help(help(help(help(help(help(help(help(help(help(a))))))))))"};
    static const char *const tcl[] = {"module load gcc",         "prereq gcc",
                                      "if {1} {setenv A b}",     "prepend-path A $x/lib",
                                      "prepend-path A [exec a]", "set env(A) b",
                                      "setenv --set-if-undef A", "source common.tcl",
                                      "module-whatis { endless"};
    ARRAY_EACH (text, lua)
        assert_reads(fixture_arena(state), true, *text, "?");
    ARRAY_EACH (text, tcl)
        assert_reads(fixture_arena(state), false, *text, "?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(lua_is_followed_through_locals_and_joins),
        TEST(tcl_is_followed_through_variables_and_quotes),
        TEST(what_is_not_followed_is_admitted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
