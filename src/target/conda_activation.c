#include "cudacheck/target/conda_activation.h"

#include "cudacheck/base/json_read.h"
#include "cudacheck/base/path.h"
#include "cudacheck/base/version.h"
#include "cudacheck/scan/interpreter.h"
#include "cudacheck/system/file.h"

static StringList find_roots(Arena *arena, const Variables *variables, const char *tool)
{
    StringList roots = str_words(arena, variables_get(variables, "MAMBA_ROOT_PREFIX"), ":");
    const char *const programs[] = {tool, variables_get(variables, "CONDA_EXE")};
    ARRAY_EACH (program, programs)
        if (*program && **program == '/')
            LIST_PUSH(arena, &roots, path_grandparent(arena, file_real_path(arena, *program)));
    return roots;
}

/* The folders that hold environments by name. */
static StringList find_parents(Arena *arena, const Variables *variables, const StringList *roots)
{
    static const char *const usual[] = {".conda/envs", "micromamba/envs",
                                        ".local/share/mamba/envs"};
    StringList parents = str_words(arena, variables_get(variables, "CONDA_ENVS_PATH"), ":");
    LIST_EACH (root, roots)
        LIST_PUSH(arena, &parents, path_join(arena, *root, "envs"));
    const char *home = variables_get(variables, "HOME");
    if (home)
        ARRAY_EACH (folder, usual)
            LIST_PUSH(arena, &parents, path_join(arena, home, *folder));
    return parents;
}

/* conda and mamba note each environment that they make, wherever it is. */
static StringList recorded_prefixes(Arena *arena, const Variables *variables)
{
    const char *home = variables_get(variables, "HOME");
    const char *record =
        home ? file_read_text(arena, path_join(arena, home, ".conda/environments.txt")) : NULL;
    return str_words(arena, record, "\r\n");
}

const char *conda_find_environment(Arena *arena, const Variables *variables, const char *tool,
                                   const char *name)
{
    const StringList roots = find_roots(arena, variables, tool);
    LIST_EACH (root, &roots)
        if (str_equal(name, "base") && interpreter_prefix_is_conda(arena, *root))
            return *root;
    StringList parents = find_parents(arena, variables, &roots);
    const StringList known = recorded_prefixes(arena, variables);
    LIST_EACH (prefix, &known)
        if (str_equal(path_name(*prefix), name))
            LIST_PUSH(arena, &parents, path_folder(arena, *prefix));
    LIST_EACH (parent, &parents)
        if (interpreter_prefix_is_conda(arena, path_join(arena, *parent, name)))
            return path_join(arena, *parent, name);
    return NULL;
}

StringList conda_list_environments(Arena *arena, const Variables *variables)
{
    const char *tool = file_find_program(arena, variables_get(variables, "PATH"), "conda");
    StringList folders = find_roots(arena, variables, tool);
    const StringList parents = find_parents(arena, variables, &folders);
    LIST_EACH (parent, &parents) {
        const StringList inside =
            file_io_error(*parent) ? (StringList){0} : file_glob(arena, *parent, "*");
        strings_append(arena, &folders, &inside);
    }
    const StringList known = recorded_prefixes(arena, variables);
    strings_append(arena, &folders, &known);
    if (variables_has(variables, "CONDA_PREFIX"))
        LIST_PUSH(arena, &folders, variables_get(variables, "CONDA_PREFIX"));

    StringList prefixes = {0};
    LIST_EACH (folder, &folders)
        if (**folder == '/' &&
            (file_io_error(*folder) || interpreter_prefix_is_conda(arena, *folder)))
            LIST_PUSH(arena, &prefixes, path_without_trailing_slashes(arena, *folder));
    return prefixes;
}

static const cJSON *stored_variables(Arena *arena, const char *prefix)
{
    const char *state = file_read_text(arena, path_join(arena, prefix, "conda-meta/state"));
    return json_member(json_read(arena, state), "env_vars");
}

Variables conda_deactivate(Arena *arena, const Variables *variables)
{
    if (!variables_has(variables, "CONDA_PREFIX"))
        return *variables;
    /* conda keeps each value that it has replaced, under the depth that it had before. */
    const int depth = version_parse(variables_get(variables, "CONDA_SHLVL")).part[0] - 1;
    Variables result = variables_with(arena, variables, "CONDA_PREFIX", NULL);
    JSON_EACH (item, stored_variables(arena, variables_get(variables, "CONDA_PREFIX")))
        if (item->string && cJSON_IsString(item) &&
            str_equal(item->valuestring, variables_get(variables, item->string)))
            result =
                variables_with(arena, &result, item->string,
                               variables_get(variables, str_format(arena, "__CONDA_SHLVL_%d_%s",
                                                                   depth, item->string)));
    return result;
}

Variables conda_activate(Arena *arena, const Variables *variables, const char *prefix)
{
    const Variables inherited = variables_with(arena, variables, "CONDA_PREFIX", prefix);
    Variables active = {0};
    Map is_stored = {0};
    JSON_EACH (item, stored_variables(arena, prefix)) {
        if (!item->string || !cJSON_IsString(item) || str_equal(item->valuestring, "***unset***"))
            continue;
        map_put(arena, &is_stored, item->string, &is_stored);
        LIST_PUSH(arena, &active.entries,
                  str_format(arena, "%s=%s", item->string, item->valuestring));
    }
    LIST_EACH (entry, &inherited.entries)
        if (!map_get(&is_stored, str_until(arena, *entry, "=")))
            LIST_PUSH(arena, &active.entries, *entry);

    return active;
}

const char *conda_script_for_linker(Arena *arena, const char *prefix)
{
    const StringList scripts = file_glob(arena, prefix, "etc/conda/activate.d/*.sh");
    LIST_EACH (script, &scripts)
        if (variables_of_linker_occur_in(file_read_text(arena, *script)))
            return *script;
    return NULL;
}
