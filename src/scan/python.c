#include "cudacheck/scan/python.h"

#include "cudacheck/base/path.h"
#include "cudacheck/packages/marker.h"
#include "cudacheck/scan/interpreter.h"
#include "cudacheck/scan/python_build.h"

#include <string.h>
#include <strings.h>

void python_add_module_folder(Arena *arena, Python *python, const char *folder)
{
    const FileInfo info = file_info(folder);
    const char *identity = file_identity(arena, info);
    if (info.kind != FILE_FOLDER || map_get(&python->module_folders, identity))
        return;
    map_put(arena, &python->module_folders, identity, python);
    LIST_PUSH(arena, &python->module_path, folder);
}

const char *python_venv_setting(Arena *arena, const char *settings, const char *name)
{
    const StringList lines = str_words(arena, settings, "\r\n");
    LIST_EACH (line, &lines)
        if (strchr(*line, '=') && !strcasecmp(str_trim(arena, str_until(arena, *line, "=")), name))
            return str_trim(arena, strchr(*line, '=') + 1);
    return NULL;
}

Python *python_new(Arena *arena, const char *executable)
{
    Python *python = ARENA_NEW(arena, Python);
    python->command = python->executable = executable;
    python->prefix = path_grandparent(arena, executable);
    return python;
}

Python *python_finish(Arena *arena, Python *python)
{
    if (!python->command)
        python->command = python->executable;
    if (!python->program || file_is_same(python->program, python->executable))
        python->program = python->executable;
    if (!strings_contain(&python->module_path, python->user_site))
        python->user_site = NULL;
    if (interpreter_prefix_is_conda(arena, python->prefix))
        python->conda_prefix = python->prefix;
    return python;
}

bool scenario_python_timed_out(const Scenario *scenario)
{
    return scenario->python && scenario->python->has_timed_out && !scenario->files.count;
}

Variables python_linker_variables(Arena *arena, const Python *python, const Variables *variables)
{
    Variables result = *variables;
    LIST_EACH (item, &python->wrapped) {
        const char *value = item->received;
        const char *kept = *item->given ? strstr(value, item->given) : NULL;
        if (kept)
            value =
                str_format(arena, "%.*s%s%s", (int)(kept - value), value,
                           variables_get_or(variables, item->name, ""), kept + strlen(item->given));
        result = variables_with(arena, &result, item->name, *value ? value : NULL);
    }
    return result;
}

const char *scenario_conda_prefix(const Scenario *scenario)
{
    return scenario->conda_prefix || !scenario->python ? scenario->conda_prefix
                                                       : scenario->python->conda_prefix;
}

const PackageSet *python_packages(Facts *facts, const Python *python)
{
    const Memo memo = facts_memo(facts, sizeof(PackageSet), "package set %p %p", (void *)facts,
                                 (const void *)python);
    PackageSet *set = memo.value;
    if (!memo.is_new)
        return set;
    const char *implementation =
        str_after(python->extension_suffix, ".cpython-") ? "CPython" : NULL;
    set->facts = facts;
    set->markers = marker_variables(facts->arena, python->version, implementation);
    LIST_EACH (folder, &python->module_path) {
        const PackageList *packages = packages_in(facts, PACKAGE_PIP, *folder);
        LIST_EACH (package, packages)
            package_set_add(set, package);
    }
    return set;
}

const char *python_find_package(Arena *arena, const Python *python, const char *name)
{
    LIST_EACH (entry, &python->module_path) {
        const char *folder = path_join(arena, *entry, name);
        if (file_is_regular(path_join(arena, folder, "__init__.py")))
            return folder;
    }
    return NULL;
}

bool python_has_plain_module(Arena *arena, const Python *python, const char *name)
{
    LIST_EACH (entry, &python->module_path)
        if (file_is_regular(str_format(arena, "%s/%s.py", *entry, name)))
            return true;
    return false;
}

const char *python_find_extension(Arena *arena, const Python *python, const char *folder,
                                  const char *name)
{
    const char *const suffixes[] = {python->extension_suffix ? python->extension_suffix : ".*.so",
                                    ".abi3.so", ".so"};
    ARRAY_EACH (suffix, suffixes) {
        const char *path = file_glob_first(arena, folder, str_format(arena, "%s%s", name, *suffix));
        if (path)
            return path;
    }
    return NULL;
}

const char *python_base_prefix(Arena *arena, const Python *python)
{
    const char *settings = file_read_text(arena, path_join(arena, python->prefix, "pyvenv.cfg"));
    if (!settings)
        return python->prefix;
    /* Its interpreter is a link to the installation's, unless it was made with --copies. */
    const char *real_path = file_real_path(arena, python->executable);
    const char *home = python_venv_setting(arena, settings, "home");
    if (home && path_below(real_path, file_real_path(arena, python->prefix)))
        real_path = file_real_path(arena, path_join(arena, home, "python3"));
    return path_grandparent(arena, real_path);
}

const Package *python_package_requiring(Facts *facts, const Python *python, const char *name,
                                        const char *family)
{
    const PackageSet *packages = python_packages(facts, python);
    LIST_EACH (member, &packages->members) {
        const StringList names = package_set_dependencies(packages, *member, NO_EXTRA);
        if (strings_contain(&names, name) && !str_starts((*member)->name, family))
            return *member;
    }
    return NULL;
}
