#include "cudacheck/frameworks/pathfinder.h"

#include "cudacheck/base/path.h"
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
    static const char *const layouts[] = {"nvidia/cu[0-9]*/lib", "nvidia/*/lib", "cutensor/lib"};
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

static const char *toolkit_variable(const Variables *variables)
{
    return variables_has(variables, "CUDA_PATH") ? "CUDA_PATH" : "CUDA_HOME";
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
    return find_below(arena, variables_get(variables, toolkit_variable(variables)), library);
}

/* In a wheel, or else in the conda environment. That need not be active yet. */
static Tool find_packaged(Arena *arena, const Scenario *scenario, const char *in_wheels,
                          const char *in_root)
{
    LIST_EACH (site, &scenario->python->module_path) {
        const Tool found = compilers_first_below(arena, str_ends(*site, "-packages") ? *site : NULL,
                                                 in_wheels, "its search of pip's packages");
        if (found.path)
            return found;
    }
    const char *conda = scenario->python->conda_prefix;
    return compilers_first_below(
        arena, conda ? conda : variables_get(&scenario->variables, "CONDA_PREFIX"), in_root,
        "its conda environment");
}

/* In the toolkit that a variable names, or else in the one whose runtime the linker finds. */
static Tool find_in_toolkit(Facts *facts, const Scenario *scenario, const char *in_root)
{
    Arena *arena = facts->arena;
    const char *variable = toolkit_variable(&scenario->variables);
    const Tool named = compilers_first_below(arena, variables_get(&scenario->variables, variable),
                                             in_root, variable);
    if (named.path)
        return named;
    const StringList runtimes = sonames_of(arena, "cudart");
    LIST_EACH (soname, &runtimes) {
        const char *path = compilers_find_library(facts, scenario, *soname);
        if (!path)
            continue;
        const char *root = path_grandparent(arena, facts_real_path(facts, path));
        if (str_equal(path_name(path_folder(arena, root)), "targets"))
            root = path_grandparent(arena, root);
        return compilers_first_below(arena, root, in_root, "the CUDA runtime in reach");
    }
    return (Tool){0};
}

Tool pathfinder_find_nvvm(Facts *facts, const Scenario *scenario)
{
    static const char in_root[] = "nvvm/lib64/libnvvm.so*";
    Tool nvvm = find_packaged(
        facts->arena, scenario,
        "nvidia/cu[0-9]*/lib/libnvvm.so* nvidia/cuda_nvcc/nvvm/lib64/libnvvm.so*", in_root);
    if (!nvvm.path)
        nvvm = (Tool){.path = compilers_find_library(facts, scenario, "libnvvm.so.4")};
    return nvvm.path ? nvvm : find_in_toolkit(facts, scenario, in_root);
}

Tool pathfinder_find_headers(Facts *facts, const Scenario *scenario)
{
    static const char in_root[] = "targets/*/include/cuda_runtime.h include/cuda_runtime.h";
    Arena *arena = facts->arena;
    Tool headers = find_packaged(
        arena, scenario,
        "nvidia/cu[0-9]*/include/cuda_runtime.h nvidia/cuda_runtime/include/cuda_runtime.h",
        in_root);
    if (!headers.path)
        headers = find_in_toolkit(facts, scenario, in_root);
    if (headers.path) {
        headers.path = path_folder(arena, headers.path);
        headers.version = toolkit_headers_version(arena, headers.path);
    }
    return headers;
}
