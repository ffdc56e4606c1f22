#include "cudacheck/frameworks/pathfinder.h"

#include "cudacheck/nvidia/drivers.h"

enum {
    OLDEST_CUDA = 12 /* whose SONAMEs it knows */
};

static const char *last_match(Arena *arena, const char *folder, const char *pattern)
{
    const StringList paths = file_glob(arena, folder, pattern);
    return paths.count ? paths.items[paths.count - 1] : NULL;
}

/* It looks in the site folders only, not along PYTHONPATH. */
static const char *find_in_wheels(Process *process, const char *library)
{
    static const char *const layouts[] = {"nvidia/cu[0-9]*/lib", "nvidia/*/lib"};
    Arena *arena = process->arena;
    ARRAY_EACH (layout, layouts) {
        const char *pattern = str_format(arena, "%s/lib%s.so.*[0-9]", *layout, library);
        LIST_EACH (folder, &process->scenario->python->module_path) {
            const char *path =
                str_ends(*folder, "-packages") ? last_match(arena, *folder, pattern) : NULL;
            if (path)
                return path;
        }
    }
    return NULL;
}

static const char *find_below(Arena *arena, const char *root, const char *library)
{
    static const char *const folders[] = {"lib64", "lib"};
    ARRAY_EACH (folder, folders) {
        const char *pattern = str_format(arena, "%s/lib%s.so.*[0-9]", *folder, library);
        const char *path = str_is_set(root) ? file_glob_first(arena, root, pattern) : NULL;
        if (path)
            return path;
    }
    return NULL;
}

static StringList sonames_of(Arena *arena, const char *library)
{
    StringList sonames = {0};
    for (int major = driver_newest_cuda_major(); major >= OLDEST_CUDA; major--) {
        const char *soname =
            nvidia_soname(arena, nvidia_library_named(library), version_of_major(major));
        if (soname)
            strings_add(arena, &sonames, soname);
    }
    return sonames;
}

static const char *find_loaded(Process *process, const char *library)
{
    const StringList sonames = sonames_of(process->arena, library);
    LIST_EACH (soname, &sonames)
        if (link_map_find(&process->map, *soname))
            return *soname;
    return NULL;
}

static const char *search_system(Process *process, const char *library)
{
    const StringList sonames = sonames_of(process->arena, library);
    LIST_EACH (soname, &sonames)
        if (process_would_find(process, process->map.search.program, *soname))
            return *soname;
    return NULL;
}

const char *pathfinder_locate(Process *process, const char *library)
{
    Arena *arena = process->arena;
    const Variables *variables = &process->scenario->variables;
    const char *found = find_loaded(process, library);
    if (!found)
        found = find_in_wheels(process, library);
    if (!found)
        found = find_below(arena, variables_get(variables, "CONDA_PREFIX"), library);
    if (!found)
        found = search_system(process, library);
    if (found)
        return found;
    const char *root = variables_has(variables, "CUDA_PATH") ? "CUDA_PATH" : "CUDA_HOME";
    return find_below(arena, variables_get(variables, root), library);
}
