/* JAX's CUDA code is a plugin in two folders: jax_cudaNN_plugin and jax_plugins/xla_cudaNN.
 * Up to 0.4.29 it could also be inside jaxlib. */
#include "cudacheck/base/path.h"
#include "cudacheck/frameworks/registry.h"
#include "cudacheck/frameworks/xla.h"
#include "cudacheck/model/process.h"
#include "cudacheck/nvidia/packed.h"
#include "cudacheck/scan/source_text.h"

#include <string.h>

typedef struct {
    const char *jaxlib;
    int cuda_major;      /* 0 for a build without CUDA */
    const char *modules; /* the folder of _versions.so and the kernels */
    const char *backend; /* XLA itself */
    const char *startup; /* the plugin's Python source; NULL inside jaxlib */
} Layout;

/* From JAX's .bazelrc, for the releases whose pip floors are not what they were built with. */
static const struct {
    const char *from, *cuda, *cudnn;
} cuda12_releases[] = {
    {"0.7.1", "12.9", NULL},   {"0.6.0", "12.8", NULL},   {"0.4.29", "12.3", "9.1"},
    {"0.4.24", "12.3", "8.9"}, {"0.4.17", "12.2", "8.9"}, {"0.4.7", "12.0", "8.8"},
};

/* What _check_cuda_versions enforces from 0.4.26 on. All of CUDA 12 meets its other floors. */
static const struct {
    const char *library, *title, *lowest;
} minimums[] = {
    {"cudart", "CUDA", "12.1"}, {"cublas", "cuBLAS", "12.1"}, {"cusparse", "cuSPARSE", "12.1"}};

static bool find_plugin(Arena *arena, const Python *python, Layout *layout)
{
    LIST_EACH (entry, &python->module_path) {
        const StringList backends =
            file_glob(arena, *entry, "jax_plugins/xla_cuda*/xla_cuda_plugin.so");
        if (!backends.count)
            continue;
        /* With two plugins, JAX takes the modules of the newer. */
        layout->backend = backends.items[backends.count - 1];
        const char *folder = path_folder(arena, layout->backend);
        layout->cuda_major = version_parse(str_after(path_name(folder), "xla_cuda")).part[0];
        layout->modules = str_format(arena, "%s/jax_cuda%d_plugin", *entry, layout->cuda_major);
        layout->startup = file_read_text(arena, path_join(arena, folder, "__init__.py"));
        return true;
    }
    return false;
}

static Layout find_layout(Facts *facts, const Python *python)
{
    Arena *arena = facts->arena;
    Layout layout = {.jaxlib = python_find_package(arena, python, "jaxlib")};
    if (!layout.jaxlib || find_plugin(arena, python, &layout))
        return layout;
    layout.modules = path_join(arena, layout.jaxlib, "cuda");
    layout.backend = path_join(arena, layout.jaxlib, "xla_extension.so");
    if (!file_glob_first(arena, layout.modules, "*.so"))
        return layout;

    const Package *wheel =
        packages_find(facts, PACKAGE_PIP, path_folder(arena, layout.jaxlib), "jaxlib");
    const Package *conda = packages_find(facts, PACKAGE_CONDA, python->conda_prefix, "jaxlib");
    layout.cuda_major = version_parse(str_after(wheel ? wheel->version : NULL, "+cuda")).part[0];
    if (!layout.cuda_major && conda) /* cuda118py311... */
        layout.cuda_major = version_parse(str_after(conda->build, "cuda")).part[0] / 10;
    return layout;
}

static void learn_versions(Facts *facts, const Scenario *scenario, Consumer *jax,
                           const Layout *layout)
{
    const Python *python = scenario->python;
    Arena *arena = facts->arena;
    const char *site = path_folder(arena, layout->jaxlib);
    const char *name = str_format(arena, "jax-cuda%d-plugin", layout->cuda_major);
    const Package *plugin = packages_find(facts, PACKAGE_PIP, site, name);
    const Package *jaxlib = packages_find(facts, PACKAGE_PIP, site, "jaxlib");
    const Package *native = plugin ? plugin : jaxlib;
    const Version release = version_parse(native ? native->version : jax->version);

    jax->cuda = version_of_major(layout->cuda_major);
    consumer_learn_cudnn_from_conda(facts, python, jax, "jaxlib");
    if (version_known(jax->cudnn))
        return;
    /* A local version such as +cuda12.cudnn89 */
    const int packed = version_parse(str_after(jaxlib ? jaxlib->version : NULL, ".cudnn")).part[0];
    if (packed)
        consumer_learn_cudnn(arena, jax, packed_tenths(packed), "METADATA");
    ARRAY_EACH (row, cuda12_releases) {
        if (layout->cuda_major == 12 && version_at_least(release, row->from)) {
            jax->cuda = version_parse(row->cuda);
            consumer_learn_cudnn(arena, jax, version_parse(row->cudnn), "the release table");
            break;
        }
    }
    consumer_learn_cudnn(arena, jax, consumer_cudnn_wheel(facts, scenario, plugin), "METADATA");
    if (plugin)
        jax->install_spec = str_format(arena, "%s[with-cuda]==%s", name, plugin->version);
}

static bool checks_versions(const Scenario *scenario, const Consumer *jax, const Layout *layout)
{
    if (variables_has(&scenario->variables, "JAX_SKIP_CUDA_CONSTRAINTS_CHECK"))
        return false;
    return layout->startup ? strstr(layout->startup, "_check_cuda_versions(") != NULL
                           : version_at_least(version_parse(jax->version), "0.4.17");
}

static void add_minimums(Arena *arena, Consumer *jax)
{
    if (!version_at_least(version_parse(jax->version), "0.4.26")) {
        LIST_PUSH(
            arena, &jax->minimums,
            (MinimumVersion){nvidia_library_named("cudart"), jax->cuda,
                             "Found CUDA version [...], but JAX was built against version [...]"});
        return;
    }
    ARRAY_EACH (floor, minimums)
        LIST_PUSH(
            arena, &jax->minimums,
            (MinimumVersion){nvidia_library_named(floor->library), version_parse(floor->lowest),
                             str_format(arena, "Outdated %s installation found.", floor->title)});
}

static void describe(Facts *facts, const Scenario *scenario, Consumer *jax)
{
    Arena *arena = facts->arena;
    consumer_find_package(facts, jax, "jax");
    const Layout layout = find_layout(facts, scenario->python);
    if (!layout.jaxlib) {
        consumer_give_up(jax, "is installed without jaxlib");
    } else if (!layout.cuda_major) {
        const bool is_rocm =
            file_glob_first(arena, path_folder(arena, layout.jaxlib), "jax_rocm*_plugin");
        jax->build = is_rocm ? BUILD_OTHER_GPU : BUILD_CPU;
        if (file_glob_first(arena, layout.modules, "*.so"))
            consumer_give_up(jax, "does not say which CUDA it was built for");
    } else {
        learn_versions(facts, scenario, jax, &layout);
        jax->cudnn_rule = CUDNN_MINOR_AT_LEAST;
        if (checks_versions(scenario, jax, &layout))
            add_minimums(arena, jax);
    }
}

/* The plugin's start-up has lines such as _load("cu13", ["libcudart.so.13"]). Each gives a path
 * below site-packages. */
static StringList preloads(Arena *arena, const Layout *layout)
{
    StringList paths = {0};
    for (const char *call = layout->startup; (call = str_after(call, " _load("));) {
        const StringList strings = source_strings(arena, str_until(arena, call, ")"));
        for (size_t i = 1; i < strings.count; i++)
            LIST_PUSH(arena, &paths,
                      str_format(arena, "nvidia/%s/lib/%s", strings.items[0], strings.items[i]));
    }
    return paths;
}

/* For a CUDA that is newer than our table, the preloads tell the names. */
static const char *soname(Arena *arena, const Consumer *jax, const Layout *layout, const char *name)
{
    const NvidiaLibrary *library = nvidia_library_named(name);
    if (library->family == FAMILY_CUDNN && version_known(jax->cudnn))
        return str_format(arena, "libcudnn.so.%d", jax->cudnn.part[0]);
    const Version cuda = layout->cuda_major == 11 ? version_parse("11.8") : jax->cuda;
    const char *known = nvidia_soname(arena, library, cuda);
    if (known)
        return known;
    const StringList paths = preloads(arena, layout);
    LIST_EACH (path, &paths)
        if (nvidia_library_of_file(*path) == library)
            known = path_name(*path);
    return known;
}

static const LinkObject *open_module(Process *process, const Layout *layout, const char *name)
{
    const char *path =
        python_find_extension(process->arena, process->scenario->python, layout->modules, name);
    return path ? process_require(process, NULL, path, LINK_NOW) : NULL;
}

static void start(Process *process, const Consumer *jax)
{
    /* The first of the modules with kernels opens the runtime as it registers them. */
    static const char *const modules[] = {"_math", "_blas", "_solver", "_versions"};
    const Layout layout = find_layout(process->facts, process->scenario->python);
    if (!process_require_extension(process, layout.jaxlib, "_jax"))
        process_require_extension(process, layout.jaxlib, "xla_extension");
    const char *runtime = layout.cuda_major ? soname(process->arena, jax, &layout, "cudart") : NULL;
    ARRAY_EACH (name, modules) {
        const LinkObject *module = runtime ? open_module(process, &layout, *name) : NULL;
        if (module) {
            process_try(process, module, runtime, LINK_NOW);
            return;
        }
    }
}

static void preload_wheels(Process *process, const Layout *layout)
{
    Arena *arena = process->arena;
    const StringList paths = preloads(arena, layout);
    LIST_EACH (relative, &paths) {
        const char *component = path_grandparent(arena, *relative);
        LIST_EACH (entry, &process->scenario->python->module_path) {
            if (!file_is_folder(path_join(arena, *entry, component)))
                continue;
            const char *path = path_join(arena, *entry, *relative);
            if (file_is_regular(path))
                process_try(process, NULL, path, LINK_NOW);
            break;
        }
    }
}

static void use(Process *process, const Consumer *jax)
{
    /* Left to themselves, programs use cuSOLVER, which brings a cuSPARSE, long before cuSPARSE. */
    static const char *const libraries[] = {"cudart", "cudnn",    "cufft",    "cupti",
                                            "cublas", "cublasLt", "cusolver", "cusparse"};
    const Layout layout = find_layout(process->facts, process->scenario->python);
    preload_wheels(process, &layout);
    const LinkObject *backend = process_require(process, NULL, layout.backend, LINK_LAZY);
    const LinkObject *checker =
        jax->minimums.count ? open_module(process, &layout, "_versions") : NULL;

    ARRAY_EACH (library, libraries) {
        const char *name = soname(process->arena, jax, &layout, *library);
        const bool is_checked =
            checker && !str_equal(*library, "cublasLt") && !str_equal(*library, "cusolver");
        if (!name || !backend)
            continue;
        if (!checker && str_equal(*library, "cupti")) /* then only the profiler wants it */
            process_try(process, backend, name, LINK_NOW);
        else
            process_require(process, is_checked ? checker : backend, name, LINK_NOW);
    }
}

const Framework framework_jax = {
    .name = "jax",
    .describe = describe,
    .start = start,
    .use = use,
    .first_use = "jax.devices()",
    .cudnn_symptom = xla_cudnn_symptom,
};
