#include "cudacheck/target/environments.h"

#include "cudacheck/base/path.h"
#include "cudacheck/base/toml.h"
#include "cudacheck/scan/interpreter.h"
#include "cudacheck/system/file.h"
#include "cudacheck/target/conda_activation.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Variables *variables;
    EnvironmentList found;
    Map seen; /* by identity */
} Finder;

static void add(Finder *finder, Environment environment)
{
    Arena *arena = finder->arena;
    const char *key = environment.prefix;
    if (!file_io_error(environment.prefix)) {
        if (!interpreter_prefix_is_conda(arena, environment.prefix) &&
            !interpreter_of_environment(arena, environment.prefix))
            return;
        key = file_identity(arena, file_info(environment.prefix));
    }
    if (map_get(&finder->seen, key))
        return;
    map_put(arena, &finder->seen, key, finder);
    LIST_PUSH(arena, &finder->found, environment);
}

/* `folder` may be NULL. */
static void add_each(Finder *finder, const char *manager, const char *folder, const char *pattern)
{
    const StringList prefixes =
        folder ? file_glob(finder->arena, folder, pattern) : (StringList){0};
    LIST_EACH (prefix, &prefixes)
        add(finder, (Environment){.manager = manager, .prefix = *prefix});
}

/* The folder that a variable names, or else `usual`. A relative path, or one with ~/, is taken
 * from the home folder; NULL if there is none. */
static const char *folder_of(const Finder *finder, const char *name, const char *usual)
{
    const char *home = variables_get(finder->variables, "HOME");
    const char *value = variables_get_or(finder->variables, name, usual);
    if (str_starts(value, "~/"))
        value += strlen("~/");
    if (*value == '/')
        return value;
    return str_is_set(home) ? path_join(finder->arena, home, value) : NULL;
}

static void add_workspace(Finder *finder, const char *folder)
{
    Arena *arena = finder->arena;
    if (file_io_error(folder))
        return;
    const char *manifest = path_join(arena, folder, "pixi.toml");
    if (!file_is_regular(manifest))
        manifest = path_join(arena, folder, "pyproject.toml");
    if (!file_is_regular(manifest))
        return;
    const StringList prefixes = file_glob(arena, folder, ".pixi/envs/*");
    LIST_EACH (prefix, &prefixes)
        add(finder, (Environment){.manager = "pixi", .prefix = *prefix, .pixi_manifest = manifest});
}

/* A detached environment lies in pixi's cache, and its workspace links to it. */
static void add_detached(Finder *finder, const char *cache)
{
    Arena *arena = finder->arena;
    const StringList prefixes = cache ? file_glob(arena, cache, "envs/*/envs/*") : (StringList){0};
    LIST_EACH (prefix, &prefixes) {
        const char *record = file_read_text(arena, path_join(arena, *prefix, "conda-meta/pixi"));
        const char *manifest = json_string(json_read(arena, record), "manifest_path");
        if (manifest)
            add_workspace(finder, path_folder(arena, manifest));
    }
}

/* pixi records only the workspaces that `pixi workspace register` was run in. Seen in pixi 0.69. */
static void add_pixi(Finder *finder, const char *working_folder)
{
    Arena *arena = finder->arena;
    for (const char *at = working_folder; at[0] == '/' && at[1]; at = path_folder(arena, at))
        add_workspace(finder, at);

    const char *own = folder_of(finder, "PIXI_HOME", ".pixi");
    const char *text = own ? file_read_text(arena, path_join(arena, own, "workspaces.toml")) : NULL;
    const cJSON *registry = text ? toml_read(arena, text, strlen(text)).root : NULL;
    JSON_EACH (entry, json_member(registry, "named-workspaces"))
        if (cJSON_IsString(entry))
            add_workspace(finder, entry->valuestring);

    const char *caches = folder_of(finder, "XDG_CACHE_HOME", ".cache");
    add_detached(finder, variables_get(finder->variables, "PIXI_CACHE_DIR"));
    add_detached(finder, variables_get(finder->variables, "RATTLER_CACHE_DIR"));
    add_detached(finder, caches ? path_join(arena, caches, "pixi") : NULL);
    add_detached(finder, caches ? path_join(arena, caches, "rattler/cache") : NULL);
    add_each(finder, "pixi", own, "envs/*");
}

EnvironmentList environments_find(Arena *arena, const Variables *variables,
                                  const char *working_folder)
{
    Finder finder = {.arena = arena, .variables = variables};
    /* pixi's come first, because an active one is in CONDA_PREFIX too. */
    add_pixi(&finder, working_folder);
    StringList prefixes = conda_list_environments(arena, variables);
    strings_sort(&prefixes);
    LIST_EACH (prefix, &prefixes)
        add(&finder, (Environment){.manager = "conda", .prefix = *prefix});
    add_each(&finder, "virtualenvwrapper", folder_of(&finder, "WORKON_HOME", ".virtualenvs"), "*");
    return finder.found;
}
