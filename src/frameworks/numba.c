#include "cudacheck/frameworks/registry.h"
#include "cudacheck/model/process.h"

static void describe(Facts *facts, const Scenario *scenario, Consumer *numba)
{
    consumer_find_package(facts, numba, "numba");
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
        process_require(process, NULL, variables_get(variables, "NUMBA_CUDA_DRIVER"), LINK_NOW);
        return;
    }
    const bool opens = process_would_find(process, process->map.search.program, "libcuda.so");
    process_require(process, NULL, opens ? "libcuda.so" : "libcuda.so.1", LINK_NOW);
}

const Framework framework_numba = {
    .name = "numba",
    .describe = describe,
    .use = use,
};
