/* JAX's CUDA code is a plugin in two folders: jax_cudaNN_plugin and jax_plugins/xla_cudaNN.
 * Up to 0.4.29 it could also be inside jaxlib. */
#include "cudacheck/base/path.h"
#include "cudacheck/frameworks/xla.h"
#include "cudacheck/model/process.h"
#include "cudacheck/nvidia/drivers.h"
#include "cudacheck/nvidia/packed.h"
#include "cudacheck/nvidia/wheels.h"
#include "cudacheck/scan/source_text.h"

#include <string.h>

typedef struct {
    const char *jaxlib;
    int cuda_major;      /* 0 for a build without CUDA */
    const char *modules; /* the folder of _versions.so and the kernels */
    const char *backend; /* XLA itself */
    const char *startup; /* the plugin's Python source; NULL inside jaxlib */
} Layout;

/* From .bazelrc in https://github.com/jax-ml/jax, for the releases whose pip floors are not what
 * they were built with. */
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
            (MinimumVersion){
                .library = nvidia_library_named("cudart"),
                .lowest = jax->cuda,
                .symptom = "Found CUDA version [...], but JAX was built against version [...]"});
        return;
    }
    ARRAY_EACH (floor, minimums)
        LIST_PUSH(arena, &jax->minimums,
                  (MinimumVersion){.library = nvidia_library_named(floor->library),
                                   .lowest = version_parse(floor->lowest),
                                   .symptom = str_format(arena, "Outdated %s installation found.",
                                                         floor->title)});
}

/* From _check_cuda_versions in its CUDA plugin. If that source tests for a bad cuDNN by its number,
 * such as 91000, this release of JAX refuses to start with it. */
static void add_defects(Arena *arena, Consumer *jax, const Layout *layout, bool is_checking)
{
    const KnownDefect reordered = {
        .is_refused = is_checking && str_after(layout->startup, "== 91000"),
        .component = "cudnn",
        .versions = {"9.10.0", "9.10.1"},
        .defect = "broke binary compatibility",
        .symptom = "cuDNN 9.10.0 had a binary backward-compatibility issue",
        .message = "cudnn-defect"};
    const KnownDefect multi_gpu = {
        .is_refused = is_checking && str_after(layout->startup, "< 91001"),
        .component = "cudnn",
        .versions = {"9.0", "9.10.1"},
        .defect = "multiplies wrongly across GPUs with cuBLAS 12.9 or later",
        .symptom =
            "had an issue that caused some multi-GPU matmuls [...] to be functionally incorrect",
        .message = "cudnn-defect",
        .needs_several_gpus = true,
        .beside = "cublas",
        .beside_versions = {"12.9"}};
    const bool has_fixed_release = jax->cuda.part[0] >= 13; /* no cuBLAS for CUDA 12 has the fix */
    const KnownDefect double_free = {
        .component = "cublas",
        .versions = {"12.8", "13.2"},
        .defect = "can corrupt data when kernels run side by side",
        .symptom = "has a known issue where many kernels free TMEM buffers multiple times",
        .message = "cublas-defect",
        .gpus = {"10.0", "12.0"},
        .is_in_fresh_install = !has_fixed_release,
        .advice = has_fixed_release ? NULL : "move to JAX's build for CUDA 13"};

    xla_add_defects(arena, jax, false);
    if (!version_is_in(jax->cudnn, reordered.versions))
        LIST_PUSH(arena, &jax->defects, reordered);
    LIST_PUSH(arena, &jax->defects, multi_gpu);
    if (str_after(layout->startup, "TMEM"))
        LIST_PUSH(arena, &jax->defects, double_free);
}

static void describe(Facts *facts, const Scenario *scenario, Consumer *jax)
{
    Arena *arena = facts->arena;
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
        const bool is_checking = checks_versions(scenario, jax, &layout);
        add_defects(arena, jax, &layout, is_checking);
        if (is_checking)
            add_minimums(arena, jax);
    }
}

static void describe_release(Arena *arena, Consumer *jax)
{
    add_defects(arena, jax, &(Layout){0}, true);
    add_minimums(arena, jax);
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

static void start(Process *process, const Consumer *jax)
{
    /* The first of the modules with kernels opens the runtime as it registers them. */
    static const char *const modules[] = {"_math", "_blas", "_solver", "_versions"};
    const Layout layout = find_layout(process->facts, process->scenario->python);
    if (!process_require_extension(process, layout.jaxlib, "_jax"))
        process_require_extension(process, layout.jaxlib, "xla_extension");
    const char *runtime = layout.cuda_major ? soname(process->arena, jax, &layout, "cudart") : NULL;
    ARRAY_EACH (name, modules) {
        const LinkObject *module =
            runtime ? process_require_extension(process, layout.modules, *name) : NULL;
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
    const Layout layout = find_layout(process->facts, process->scenario->python);
    /* cuSOLVER loads a cuSPARSE by its own search path, so their order matters. It is first in most
     * programs, and in JAX's check of the versions, unless that release has it commented out. */
    const bool has_check = jax->minimums.count > 0;
    const bool skips_solver =
        has_check && str_after(layout.startup, "# _version_check(\"cuSOLVER\"");
    const char *first = skips_solver ? "cusparse" : "cusolver";
    const char *second = skips_solver ? "cusolver" : "cusparse";
    const char *const libraries[] = {"cudart", "cudnn",    "cufft", "cupti",
                                     "cublas", "cublasLt", first,   second};
    preload_wheels(process, &layout);
    const LinkObject *backend = process_require(process, NULL, layout.backend, LINK_LAZY);
    const LinkObject *checker =
        has_check ? process_require_extension(process, layout.modules, "_versions") : NULL;

    ARRAY_EACH (library, libraries) {
        const char *name = soname(process->arena, jax, &layout, *library);
        const bool is_checked =
            checker && !str_equal(*library, "cublasLt") && !str_equal(*library, "cusolver");
        if (!name)
            process_cannot_tell(process, "is for a CUDA whose libraries cudacheck cannot name");
        if (!name || !backend)
            continue;
        if (!checker && str_equal(*library, "cupti")) /* then only the profiler wants it */
            process_try(process, backend, name, LINK_NOW);
        else
            process_require(process, is_checked ? checker : backend, name, LINK_NOW);
    }
}

/* Its Python code sets XLA's data folder. It takes the first of the packages that exists, even one
 * without ptxas, such as the nvidia.cu13 that another framework brought. */
static XlaPlace find_data_folder(Arena *arena, const Scenario *scenario, const Consumer *jax)
{
    const char *source = consumer_read(arena, jax, "_src/lib/__init__.py");
    const char *root = variables_get(&scenario->variables, "CUDA_ROOT");
    if (root && str_after(source, "CUDA_ROOT"))
        return (XlaPlace){.folder = root, .found_by = "CUDA_ROOT"};

    XlaPlace place = {.found_by = "JAX, among pip's packages"};
    for (int major = driver_newest_cuda_major(); major >= 12 && !place.folder; major--) {
        const char *package = wheel_compiler_folder(arena, major);
        LIST_EACH (site, &scenario->python->module_path) {
            const char *folder = path_join(arena, *site, package);
            if (str_after(source, path_name(package)) && file_is_folder(folder) &&
                !(place.folder && file_is_regular(path_join(arena, place.folder, "bin/ptxas"))))
                place.folder = folder;
        }
    }
    return place;
}

static void find_compilers(Facts *facts, const Scenario *scenario, const Consumer *jax,
                           Compilers *compilers)
{
    /* Of jaxlib. From XLA's history, and from tracing the wheels. */
    static const char *const first_releases[XLA_TRAIT_COUNT] = {
        [XLA_ALWAYS_USED] = "0",
        [XLA_KNOWS_WHEEL] = "0.4.14",
        [XLA_FOLDER_BEFORE_PATH] = "0.4.24",
        [XLA_REFUSES_BAD_PTXAS] = "0.4.28",
        [XLA_ADAPTS_PTX] = "0.4.32",
        [XLA_KNOWS_OPT] = "0.5.0",
        [XLA_KNOWS_CONDA] = "0.5.1",
        [XLA_HAS_ASSEMBLER] = "0.12",
    };
    Arena *arena = facts->arena;
    const char *site = path_folder(arena, jax->path);
    const Package *jaxlib = packages_find(facts, PACKAGE_PIP, site, "jaxlib");
    const Version release = version_parse(jaxlib ? jaxlib->version : jax->version);
    const XlaBuild build = {
        .release = release,
        .first_releases = first_releases,
        .bundled_toolkit = path_join(arena, site, "jaxlib/cuda"),
        .data_folder = find_data_folder(arena, scenario, jax),
        .ignores_data_folder =
            version_is_in(release, (VersionRange){.from = "0.4.38", .below = "0.4.39"}),
    };
    xla_find_compilers(facts, scenario, jax, &build, compilers);
}

static const char *request_for(Arena *arena, int cuda_major)
{
    return str_format(arena, "jax[cuda%d]", cuda_major);
}

const Framework framework_jax = {
    .name = "jax",
    .distributions = "jax",
    .describe = describe,
    .describe_release = describe_release,
    .start = start,
    .use = use,
    .first_use = "jax.devices()",
    .cudnn_symptom = xla_cudnn_symptom,
    .other_distributions = "jaxlib jax-cuda* jax-rocm*",
    .variables = "JAX_SKIP_CUDA_CONSTRAINTS_CHECK CUDA_ROOT " XLA_VARIABLES,
    .find_compilers = find_compilers,
    .published_as = "jax-cuda12-plugin jax-cuda13-plugin",
    .conda_package = "jaxlib",
    .request_for = request_for,
    .cpu_build_symptom =
        "An NVIDIA GPU may be present on this machine, but a CUDA-enabled jaxlib is not installed",
};
