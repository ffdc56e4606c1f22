#include "cudacheck/scan/interpreter.h"

#include "cudacheck/base/path.h"
#include "cudacheck/scan/source_text.h"
#include "cudacheck/system/exec.h"
#include "cudacheck/system/file.h"

#include <string.h>

enum {
    SCRIPT_HEAD = 4096
};

bool interpreter_has_usual_name(const char *path)
{
    const char *name = path_name(path);
    if (!str_starts(name, "python"))
        return false;
    name += strlen("python");
    name += strspn(name, "0123456789.");
    return !name[strspn(name, "dmt")];
}

const char *interpreter_of_environment(Arena *arena, const char *folder)
{
    static const char *const names[] = {"bin/python", "bin/python3"};
    ARRAY_EACH (name, names)
        if (file_is_regular(path_join(arena, folder, *name)))
            return path_join(arena, folder, *name);
    /* A venv outlives the Python that it was made from, and its packages can still be judged. */
    if (file_is_regular(path_join(arena, folder, "pyvenv.cfg")))
        return path_join(arena, folder, names[0]);
    return NULL;
}

bool interpreter_prefix_is_conda(Arena *arena, const char *prefix)
{
    return file_is_folder(path_join(arena, prefix, "conda-meta"));
}

bool interpreter_is_in_venv(Arena *arena, const char *executable)
{
    const char *prefix = path_grandparent(arena, executable);
    return file_is_regular(path_join(arena, prefix, "pyvenv.cfg"));
}

const char *interpreter_around(Arena *arena, const char *path)
{
    const char *site = strstr(path, "/site-packages/");
    if (!site)
        return NULL;
    const char *release = str_slice(arena, path, (size_t)(site - path));
    return interpreter_of_environment(arena, path_grandparent(arena, release));
}

/* The words of a #! line from the program on: the first, or what env is to run. None if env
 * first changes where things are found. */
static StringList named_call(Arena *arena, const char *line)
{
    const StringList words = str_words(arena, line, " \t");
    StringList call = {0};
    LIST_EACH (word, &words) {
        if (!call.count && (strstr(*word, "PATH=") || strstr(*word, "LD_PRELOAD=")))
            break;
        if (call.count ||
            (!str_equal(path_name(*word), "env") && **word != '-' && !strchr(*word, '=')))
            LIST_PUSH(arena, &call, *word);
    }
    return call;
}

StringList interpreter_call_of_script(Arena *arena, const Variables *variables, const char *script)
{
    const char *head = file_read(arena, script, SCRIPT_HEAD).bytes;
    if (!head || !str_starts(head, "#!"))
        return (StringList){0};
    /* For a long path, or one with spaces, pip and uv use sh:  '''exec' "PYTHON" "$0" "$@" */
    const char *line = str_after(head, "\n'''exec' ");
    StringList call = source_strings(arena, line && strchr("'\"", *line) ? line : NULL);
    if (!call.count)
        call = named_call(arena, str_until(arena, line ? line : head + 2, "\r\n"));
    if (!call.count || !interpreter_has_usual_name(call.items[0]))
        return (StringList){0};
    call.items[0] = exec_find_program(arena, variables, call.items[0]);
    return call.items[0] ? call : (StringList){0};
}

const char *interpreter_of_program(Arena *arena, const Variables *variables, const char *program)
{
    if (interpreter_has_usual_name(program))
        return program;
    const StringList call = interpreter_call_of_script(arena, variables, program);
    return call.count ? call.items[0] : NULL;
}
