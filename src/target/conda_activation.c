#include "cudacheck/target/conda_activation.h"

#include "cudacheck/base/json_read.h"
#include "cudacheck/base/path.h"
#include "cudacheck/system/file.h"

static bool is_environment(Arena *arena, const char *prefix)
{
    return file_is_folder(path_join(arena, prefix, "conda-meta"));
}

static StringList find_roots(Arena *arena, const Variables *variables, const char *tool)
{
    StringList roots = str_words(arena, variables_get(variables, "MAMBA_ROOT_PREFIX"), ":");
    const char *const programs[] = {tool, variables_get(variables, "CONDA_EXE")};
    ARRAY_EACH (program, programs)
        if (*program && **program == '/')
            LIST_PUSH(arena, &roots, path_grandparent(arena, file_real_path(arena, *program)));
    return roots;
}

const char *conda_find_environment(Arena *arena, const Variables *variables, const char *tool,
                                   const char *name)
{
    static const char *const usual[] = {".conda/envs", "micromamba/envs",
                                        ".local/share/mamba/envs"};
    const bool is_base = str_equal(name, "base");
    const StringList roots = find_roots(arena, variables, tool);
    StringList parents = str_words(arena, variables_get(variables, "CONDA_ENVS_PATH"), ":");
    LIST_EACH (root, &roots) {
        if (is_base && is_environment(arena, *root))
            return *root;
        LIST_PUSH(arena, &parents, path_join(arena, *root, "envs"));
    }
    const char *home = variables_get(variables, "HOME");
    if (home) {
        ARRAY_EACH (folder, usual)
            LIST_PUSH(arena, &parents, path_join(arena, home, *folder));
        const char *record =
            file_read_text(arena, path_join(arena, home, ".conda/environments.txt"));
        const StringList known = str_words(arena, record, "\r\n");
        LIST_EACH (prefix, &known)
            if (str_equal(path_name(*prefix), name))
                LIST_PUSH(arena, &parents, path_folder(arena, *prefix));
    }
    LIST_EACH (parent, &parents)
        if (is_environment(arena, path_join(arena, *parent, name)))
            return path_join(arena, *parent, name);
    return NULL;
}

Variables conda_activate(Arena *arena, const Variables *variables, const char *prefix)
{
    const Variables inherited = variables_with(arena, variables, "CONDA_PREFIX", prefix);
    const cJSON *state =
        json_read(arena, file_read_text(arena, path_join(arena, prefix, "conda-meta/state")));
    Variables active = {0};
    Map is_stored = {0};
    JSON_EACH (item, json_member(state, "env_vars")) {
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
    LIST_EACH (script, &scripts) {
        const char *text = file_read_text(arena, *script);
        if (str_after(text, "LD_LIBRARY_PATH") || str_after(text, "LD_PRELOAD"))
            return *script;
    }
    return NULL;
}
