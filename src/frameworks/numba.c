#include "cudacheck/base/path.h"
#include "cudacheck/inspect/compilers.h"
#include "cudacheck/model/process.h"

static void describe(Facts *facts, const Scenario *scenario, Consumer *numba)
{
    /* Most people have it for the CPU. Its GPU half has become a package of its own. */
    numba->is_incidental = !python_find_package(facts->arena, scenario->python, "numba_cuda");
}

/* Its built-in target tries the unversioned name first, which is the one that toolkits give their
 * stub. numba-cuda goes through cuda-bindings, which asks for the usual name. */
static void use(Process *process, const Consumer *numba)
{
    const Variables *variables = &process->scenario->variables;
    if (!numba->is_incidental) {
        process_require(process, NULL, "libcuda.so.1", LINK_NOW);
        return;
    }
    if (variables_has(variables, "NUMBA_CUDA_DRIVER")) {
        /* It is a path even without a slash. */
        const char *chosen = variables_get(variables, "NUMBA_CUDA_DRIVER");
        process_require(process, NULL,
                        path_join(process->arena, process->scenario->working_folder, chosen),
                        LINK_NOW);
        return;
    }
    const bool opens = process_would_find(process, process->map.search.program, "libcuda.so");
    process_require(process, NULL, opens ? "libcuda.so" : "libcuda.so.1", LINK_NOW);
}

static bool has_file(Arena *arena, const char *folder, const char *pattern)
{
    return folder && file_glob_first(arena, folder, pattern);
}

static bool has_wheel_file(Arena *arena, const Python *python, const char *pattern)
{
    LIST_EACH (site, &python->module_path)
        if (has_file(arena, *site, pattern))
            return true;
    return false;
}

/* As numba/cuda/cuda_paths.py: conda's, or else the toolkit's. Only numba-cuda knows of wheels. */
static void find_compilers(Facts *facts, const Scenario *scenario, const Consumer *numba,
                           Compilers *compilers)
{
    Arena *arena = facts->arena;
    const Python *python = scenario->python;
    const char *conda = python->conda_prefix;
    const char *variable = compilers_toolkit_variable(&scenario->variables);
    const char *root = variable ? variables_get(&scenario->variables, variable) : DEFAULT_TOOLKIT;
    const bool has_root = variable || file_is_folder(root);
    const bool knows_wheels = !numba->is_incidental;

    const bool has_nvvm =
        has_file(arena, conda, "lib/libnvvm.so*") ||
        has_file(arena, conda, "nvvm/lib64/libnvvm.so*") ||
        has_file(arena, root, "nvvm/lib64/libnvvm.so*") ||
        has_file(arena, "/usr/lib", "*/libnvvm.so*") ||
        (knows_wheels && (has_wheel_file(arena, python, "nvidia/*/nvvm/lib64/libnvvm.so*") ||
                          has_wheel_file(arena, python, "nvidia/*/lib/libnvvm.so*")));
    const bool has_libdevice =
        has_file(arena, conda, "lib/libdevice*.bc") ||
        has_file(arena, conda, "nvvm/libdevice/*.bc") ||
        has_file(arena, root, "nvvm/libdevice/*.bc") ||
        (!has_root && has_file(arena, "/usr/lib/nvidia-cuda-toolkit", "libdevice/*.bc")) ||
        (knows_wheels && has_wheel_file(arena, python, "nvidia/*/nvvm/libdevice/*.bc"));
    if (has_nvvm && has_libdevice)
        return;

    const char *missing = has_nvvm ? "libdevice" : has_libdevice ? "NVVM" : "NVVM and libdevice";
    Finding *finding = compilers_report_missing(
        arena, compilers, numba, numba->path,
        str_format(arena, "cannot compile for the GPU: it will not find %s%s%s", missing,
                   has_root ? " in " : "", has_root ? root : ""));
    finding->symptom = has_nvvm ? "Missing libdevice file" : "libNVVM cannot be found";
    LIST_PUSH(arena, &finding->hints.packages.install,
              package_is_from_conda(facts, numba->package) ? "numba-cuda" : "numba-cuda[cu12]");
}

const Framework framework_numba = {
    .name = "numba",
    .distributions = "numba",
    .describe = describe,
    .use = use,
    .other_distributions = "numba-cuda",
    .variables = "NUMBA_CUDA_DRIVER",
    .runs_from_cuda_home = true,
    .is_auxiliary = true,
    .find_compilers = find_compilers,
};
