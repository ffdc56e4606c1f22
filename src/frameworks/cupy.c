#include "cudacheck/base/path.h"
#include "cudacheck/frameworks/pathfinder.h"

#include <string.h>

#define BACKENDS "../cupy_backends/cuda/"

/* Each is named after its library, and is imported when a function first needs it. cuDNN, NCCL and
 * cuTENSOR are optional. */
static const struct {
    const char *folder, *name;
    const char *dependency; /* what cuda-pathfinder opens before the library; may be NULL */
} math_modules[] = {
    {BACKENDS "libs", "cublas", "cublasLt"},
    {BACKENDS "libs", "curand"},
    {BACKENDS "libs", "cusparse", "nvJitLink"},
    {BACKENDS "libs", "cusolver"},
    {"cuda", "cufft"},
};

static const char *find_module(Arena *arena, const Scenario *scenario, const Consumer *cupy,
                               const char *folder, const char *name)
{
    const char *site = path_folder(arena, cupy->path);
    const char *path = str_starts(folder, "../") ? path_join(arena, site, folder + strlen("../"))
                                                 : path_join(arena, cupy->path, folder);
    return python_find_extension(arena, scenario->python, path, name);
}

static bool uses_pathfinder(Arena *arena, const Consumer *cupy)
{
    return str_after(consumer_read(arena, cupy, "cuda/__init__.py"), "pathfinder") != NULL;
}

static void describe(Facts *facts, const Scenario *scenario, Consumer *cupy)
{
    Arena *arena = facts->arena;
    const char *jitify = find_module(arena, scenario, cupy, "cuda", "jitify");
    const char *runtime = find_module(arena, scenario, cupy, BACKENDS "api", "runtime");
    if (jitify)
        consumer_learn_from_needs(cupy, facts_elf(facts, jitify));
    const char *wheel = str_after(consumer_read(arena, cupy, ".data/_wheel.json"), "\"cuda\": \"");
    if (!version_known(cupy->cuda) && wheel) {
        cupy->cuda = version_cut(version_parse(wheel), VERSION_MAJOR);
        cupy->built_for_source = "_wheel.json";
    }
    consumer_find_package(facts, cupy, str_format(arena, "cupy-cuda%dx", cupy->cuda.part[0]));
    if (cupy->package && str_ends(cupy->package->name, "x") && uses_pathfinder(arena, cupy))
        cupy->install_spec =
            str_format(arena, "%s[ctk]==%s", cupy->package->name, cupy->package->version);

    if (!runtime) {
        consumer_give_up(cupy, "has no native modules for this Python");
        return;
    }
    LIST_EACH (name, &facts_elf(facts, runtime)->needed)
        if (str_starts(*name, "libamdhip"))
            cupy->build = BUILD_OTHER_GPU;
    if (cupy->build == BUILD_CUDA && !version_known(cupy->cuda))
        consumer_give_up(cupy, "does not say which CUDA it was built for");
}

static void require_module(Process *process, const Consumer *cupy, const char *folder,
                           const char *name)
{
    const char *path = find_module(process->arena, process->scenario, cupy, folder, name);
    if (path)
        process_require(process, NULL, path, LINK_NOW);
}

static void preload_dependency(Process *process, const char *library)
{
    const char *name = library ? pathfinder_locate(process, library) : NULL;
    if (name)
        process_try(process, NULL, name, LINK_GLOBAL);
}

static void start(Process *process, const Consumer *cupy)
{
    Arena *arena = process->arena;
    /* Looking for cuTENSOR loads its dependency, whether or not cuTENSOR is there. */
    if (uses_pathfinder(arena, cupy) &&
        str_after(consumer_read(arena, cupy, ".data/_wheel.json"), "\"pip\""))
        preload_dependency(process, "cublasLt");
    /* Up to 12 these link the runtime and more. Later ones have it built in. */
    require_module(process, cupy, BACKENDS "api", "runtime");
    require_module(process, cupy, BACKENDS "libs", "nvrtc");
    require_module(process, cupy, "_core", "core");
}

/* A library that pathfinder does not find is asked for by its SONAME, so that the linker model
 * records it as missing. */
static const char *locate(Process *process, const Consumer *cupy, const char *library,
                          bool has_pathfinder)
{
    const char *found = has_pathfinder ? pathfinder_locate(process, library) : NULL;
    return found ? found : nvidia_soname(process->arena, nvidia_library_named(library), cupy->cuda);
}

static void use(Process *process, const Consumer *cupy)
{
    Arena *arena = process->arena;
    const bool has_pathfinder = uses_pathfinder(arena, cupy);
    /* Even the simplest operation compiles a kernel. */
    const char *nvrtc = locate(process, cupy, "nvrtc", has_pathfinder);
    if (nvrtc)
        process_require(process, NULL, nvrtc, LINK_NOW);

    ARRAY_EACH (row, math_modules) {
        if (has_pathfinder) {
            preload_dependency(process, row->dependency);
            const char *library = locate(process, cupy, row->name, true);
            if (library)
                process_require_for_feature(process, NULL, library);
        }
        const char *module = find_module(arena, process->scenario, cupy, row->folder, row->name);
        if (module)
            process_require_for_feature(process, NULL, module);
    }
}

const Framework framework_cupy = {
    .name = "cupy",
    .distributions = "cupy cupy-*",
    .describe = describe,
    .start = start,
    .use = use,
    .needs_wheels_loaded = true,
    .first_use = "cupy.arange(1)",
    .runs_from_cuda_home = true,
    .overwritten_symptom =
        "CuPy may not function correctly because multiple CuPy packages are installed",
};
