/* Finding the extensions among conda's packages of programs and libraries, such as llama.cpp. */
#include "cudacheck/frameworks/extensions.h"

#include "cudacheck/base/path.h"

static bool is_nvidias(const char *name)
{
    for (const NvidiaLibrary *library = NULL; (library = nvidia_library_after(library));)
        if ((library->conda && str_starts(name, library->conda)) ||
            str_equal(name, library->old_conda))
            return true;
    return str_starts(name, "cuda-") || str_starts(name, "libnv") || str_starts(name, "nsight-") ||
           str_starts(name, CONDA_TOOLKIT) || str_equal(name, "gds-tools");
}

/* Records run to megabytes, so only those of the packages that depend on CUDA are read whole. */
static bool depends_on_cuda(Facts *facts, const Package *package)
{
    const RequirementList *requirements = package_requirements(facts, package);
    LIST_EACH (requirement, requirements)
        if (is_nvidias(requirement->name) || str_equal(requirement->name, "__cuda"))
            return true;
    return false;
}

static bool is_python_package(Facts *facts, const Package *package)
{
    const RequirementList *requirements = package_requirements(facts, package);
    LIST_EACH (requirement, requirements)
        if (str_equal(requirement->name, "python_abi"))
            return true;
    return false;
}

/* The names of the packages that another with native files depends on. Their libraries are judged
 * as part of that one: libtorch and libmagma are, but not the libxgboost that pure Python opens. */
static Map find_linked_packages(Facts *facts, const PackageRefs *candidates)
{
    Map linked = {0};
    LIST_EACH (package, candidates) {
        if (!record_files(facts, *package)->count)
            continue;
        const RequirementList *requirements = package_requirements(facts, *package);
        LIST_EACH (requirement, requirements)
            map_put(facts->arena, &linked, requirement->name, (void *)*package);
    }
    return linked;
}

/* The programs of a package share its libraries, so the first that needs CUDA stands for all. */
static bool describe_program(ModuleFinder *finder, const Package *package, Consumer *extension)
{
    const StringList programs = record_programs(finder->facts, package);
    LIST_EACH (path, &programs) {
        const CudaUse use = modules_use_of(finder, *path);
        if (!use.needs_cuda || use.needs_framework)
            continue;
        extension->path = extension->program = *path;
        extension->build = BUILD_CUDA;
        extension->cuda = use.cuda;
        extension->built_for_source = version_known(use.cuda) ? path_name(*path) : NULL;
        return true;
    }
    return false;
}

static bool describe_libraries(ModuleFinder *finder, const Package *package, Consumer *extension)
{
    RecordedFileList relevant = {0};
    const RecordedFileList *files = record_files(finder->facts, package);
    LIST_EACH (file, files)
        if (!file_is_link(file->path) && modules_use_of(finder, file->path).needs_cuda)
            LIST_PUSH(finder->facts->arena, &relevant, *file);
    if (!relevant.count)
        return false;
    extension->path = relevant.items[0].path;
    modules_describe(finder, &relevant, extension);
    return true;
}

const ExtensionList *extensions_of_conda(Facts *facts, const char *prefix)
{
    const Memo memo = facts_memo(facts, sizeof(ExtensionList), "conda extensions %s", prefix);
    ExtensionList *extensions = memo.value;
    if (!memo.is_new || !modules_conda_cuda(facts, prefix))
        return extensions;

    PackageRefs candidates = {0};
    const PackageList *packages = packages_in(facts, PACKAGE_CONDA, prefix);
    LIST_EACH (package, packages)
        if (!is_nvidias(package->name) && depends_on_cuda(facts, package))
            LIST_PUSH(facts->arena, &candidates, package);
    const Map linked = find_linked_packages(facts, &candidates);

    LIST_EACH (item, &candidates) {
        const Package *package = *item;
        if (is_python_package(facts, package))
            continue;
        ModuleFinder finder = {.facts = facts};
        modules_index(&finder, record_files(facts, package));
        Consumer extension = modules_new_extension(package, package->name, NULL);
        if (describe_program(&finder, package, &extension) ||
            (!map_get(&linked, package->name) && describe_libraries(&finder, package, &extension)))
            LIST_PUSH(facts->arena, extensions, extension);
    }
    return extensions;
}
