#include "cudacheck/base/path.h"
#include "cudacheck/model/shipped.h"
#include "cudacheck/nvidia/wheels.h"

/* The wheels on PyPI keep it in a package of its own; those in NVIDIA's archives do not. */
static const char *find_module(Arena *arena, const Python *python, const Consumer *tensorrt)
{
    const char *own = python_find_extension(arena, python, tensorrt->path, "tensorrt");
    const char *bindings = own ? NULL : python_find_package(arena, python, "tensorrt_bindings");
    return bindings ? python_find_extension(arena, python, bindings, "tensorrt") : own;
}

static void describe(Facts *facts, const Scenario *scenario, Consumer *tensorrt)
{
    Arena *arena = facts->arena;
    if (tensorrt->package)
        tensorrt->cuda = version_of_major(wheel_cuda_major(tensorrt->package->name));
    if (version_known(tensorrt->cuda))
        tensorrt->built_for_source = "the package's name";
    if (tensorrt->package)
        tensorrt->install_spec = package_pin(arena, tensorrt->package);
    if (!find_module(arena, scenario->python, tensorrt))
        consumer_give_up(tensorrt, "has no native module for this Python");
}

static void open_with_needs(Process *process, const Consumer *tensorrt, const char *path)
{
    if (tensorrt->package)
        shipped_open(process, tensorrt->package, path, true);
    else
        process_require(process, NULL, path, LINK_NOW);
}

/* Importing tensorrt_libs opens all its files. Only those that the module needs matter. */
static void start(Process *process, const Consumer *tensorrt)
{
    Arena *arena = process->arena;
    const Python *python = process->scenario->python;
    const char *module = find_module(arena, python, tensorrt);
    const char *libraries = python_find_package(arena, python, "tensorrt_libs");
    LIST_EACH (name, &facts_elf(process->facts, module)->needed)
        if (libraries && file_is_regular(path_join(arena, libraries, *name)))
            open_with_needs(process, tensorrt, path_join(arena, libraries, *name));
    process_require(process, NULL, module, LINK_NOW);
}

const Framework framework_tensorrt = {
    .name = "tensorrt",
    .distributions = "tensorrt-cu[0-9][0-9] tensorrt",
    .describe = describe,
    .start = start,
    .other_distributions = "tensorrt-*bindings tensorrt-*libs",
};
