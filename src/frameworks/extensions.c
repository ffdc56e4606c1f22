#include "cudacheck/frameworks/extensions.h"

#include "cudacheck/base/path.h"
#include "cudacheck/base/text.h"
#include "cudacheck/packages/record.h"

#include <fnmatch.h>
#include <string.h>

/* What a file needs, by itself or through the libraries of installed packages. */
enum {
    NEEDS_FRAMEWORK = 1 << 0,
    NEEDS_CUDA = 1 << 1,
    NEEDS_OTHER_GPU = 1 << 2,
};

typedef struct {
    const RecordedFile *file;
    bool is_visited;
    unsigned needs;
} Library;

typedef struct {
    Facts *facts;
    const Python *python;
    Map libraries; /* by file name */
} Finder;

/* These are nearly everywhere and hold hundreds of modules, of which none links to CUDA. */
static const char large_packages[] =
    "numpy scipy pandas pillow scikit-learn scikit-image matplotlib cuda-bindings";

static unsigned need_of_name(const Facts *facts, const char *name)
{
    if (str_starts(name, "libamdhip") || str_ends(name, "_hip.so") || str_ends(name, "_xpu.so"))
        return NEEDS_OTHER_GPU;
    if (framework_with_library(facts, name))
        return NEEDS_FRAMEWORK | (strstr(name, "_cuda") ? NEEDS_CUDA : 0);
    return nvidia_library_of_file(name) ? NEEDS_CUDA : 0;
}

// NOLINTNEXTLINE(misc-no-recursion): each library is entered once
static unsigned needs_of(Finder *finder, const char *path)
{
    unsigned needs = 0;
    const ElfFile *file = facts_elf(finder->facts, path);
    LIST_EACH (name, &file->needed) {
        const unsigned direct = need_of_name(finder->facts, *name);
        Library *library = direct ? NULL : map_get(&finder->libraries, *name);
        if (library && !library->is_visited) {
            library->is_visited = true;
            library->needs = needs_of(finder, library->file->path);
        }
        needs |= library ? library->needs : direct;
    }
    return needs;
}

static bool is_tagged_for_python(const char *name)
{
    return strstr(name, ".cpython-") || str_ends(name, ".abi3.so");
}

static bool lies_beside_nvidias(const RecordedFileList *files, const RecordedFile *file)
{
    const size_t length = (size_t)(path_name(file->path) - file->path);
    LIST_EACH (other, files)
        if (path_name(other->path) == other->path + length &&
            strncmp(other->path, file->path, length) == 0 && nvidia_library_of_file(other->path))
            return true;
    return false;
}

/* What Python code opens, as opposed to what a package bundles for its modules' sake. */
static bool is_module(const Python *python, const RecordedFileList *files, const RecordedFile *file)
{
    const char *name = path_name(file->path);
    if (!str_ends(name, ".so") || str_starts(file->relative_path, ".."))
        return false;
    if (strstr(name, ".cpython-"))
        return !python->extension_suffix || str_ends(name, python->extension_suffix);
    if (is_tagged_for_python(name) || !str_starts(name, "lib"))
        return true;
    return !strstr(file->relative_path, ".libs/") && !str_starts(file->relative_path, "nvidia/") &&
           !lies_beside_nvidias(files, file);
}

static char *replaced(Arena *arena, const char *string, char old, char new)
{
    char *result = str_copy(arena, string);
    for (char *at = result; (at = strchr(at, old));)
        *at = new;
    return result;
}

static bool is_regular_package(Arena *arena, const char *site, const char *folder)
{
    /* Some of NVIDIA's wheels put an empty __init__.py into their common namespace. */
    return !str_equal(folder, "nvidia") &&
           file_is_regular(str_format(arena, "%s/%s/__init__.py", site, folder));
}

/* Below site-packages: the package named as the distribution is, or the one around `module`. */
static const char *find_home(Arena *arena, const Package *package, const char *module)
{
    const char *namesake = replaced(arena, package->name, '-', '_');
    if (is_regular_package(arena, package->folder, namesake))
        return namesake;
    const char *relative = path_below(module, package->folder);
    for (const char *slash = relative; (slash = strchr(slash, '/')); slash++) {
        const char *folder = str_slice(arena, relative, (size_t)(slash - relative));
        if (is_regular_package(arena, package->folder, folder))
            return folder;
    }
    return str_until(arena, relative, "/");
}

static Consumer *describe(Finder *finder, const Package *package)
{
    Arena *arena = finder->facts->arena;
    Consumer *extension = ARENA_NEW(arena, Consumer);
    *extension = (Consumer){.framework = &framework_extension,
                            .version = package->version,
                            .package = package,
                            .build = BUILD_CPU,
                            .is_extension = true};
    bool has_other_gpu = false;
    const RecordedFileList *files = record_native_files(finder->facts, package);
    LIST_EACH (file, files) {
        if (!is_module(finder->python, files, file))
            continue;
        const unsigned needs = needs_of(finder, file->path);
        has_other_gpu = has_other_gpu || (needs & NEEDS_OTHER_GPU);
        if (!needs || (needs & NEEDS_OTHER_GPU))
            continue;
        LIST_PUSH(arena, &extension->modules, file->path);
        if (needs & NEEDS_CUDA)
            extension->build = BUILD_CUDA;
    }
    if (!extension->modules.count || (has_other_gpu && extension->build != BUILD_CUDA))
        return NULL;

    strings_sort(&extension->modules);
    const char *home = find_home(arena, package, extension->modules.items[0]);
    extension->path = path_join(arena, package->folder, home);
    extension->name = replaced(arena, str_until(arena, home, "."), '/', '.');
    extension_plan_describe(finder->facts, extension);
    return extension;
}

static void index_libraries(Finder *finder, const Package *package)
{
    Arena *arena = finder->facts->arena;
    const RecordedFileList *files = record_native_files(finder->facts, package);
    LIST_EACH (file, files) {
        const char *name = path_name(file->path);
        if (is_tagged_for_python(name) || map_get(&finder->libraries, name))
            continue;
        Library *library = ARENA_NEW(arena, Library);
        library->file = file;
        map_put(arena, &finder->libraries, name, library);
    }
}

/* Several distributions can fill one package. */
static void add(Arena *arena, ExtensionList *extensions, Consumer *extension)
{
    LIST_EACH (known, extensions)
        if (str_equal((*known)->name, extension->name))
            extension->name = extension->package->name;
    LIST_PUSH(arena, extensions, extension);
}

static StringList distributions_of_frameworks(const Facts *facts)
{
    Text patterns = text_new(facts->arena);
    FRAMEWORK_EACH (framework, facts) {
        const char *others = (*framework)->other_distributions;
        text_format(&patterns, "%s %s ", (*framework)->distributions, others ? others : "");
    }
    return str_words(facts->arena, patterns.bytes, " ");
}

static bool matches_any(const StringList *patterns, const char *name)
{
    LIST_EACH (pattern, patterns)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

ExtensionList extensions_find(Facts *facts, const Python *python)
{
    Arena *arena = facts->arena;
    Finder finder = {.facts = facts, .python = python};
    PackageRefs candidates = {0};
    const StringList known = distributions_of_frameworks(facts);
    const PackageSet *packages = python_packages(facts, python);
    LIST_EACH (package, &packages->members) {
        if (matches_any(&known, (*package)->name) || str_is_among((*package)->name, large_packages))
            continue;
        LIST_PUSH(arena, &candidates, *package);
        index_libraries(&finder, *package);
    }

    ExtensionList extensions = {0};
    LIST_EACH (package, &candidates) {
        Consumer *extension = describe(&finder, *package);
        if (extension)
            add(arena, &extensions, extension);
    }
    return extensions;
}

const Framework *extension_framework(const PackageSet *packages, const Consumer *extension)
{
    Facts *facts = packages->facts;
    const Framework *needed = NULL;
    const RecordedFileList *files = record_native_files(facts, extension->package);
    for (size_t i = 0; i < files->count && !needed; i++)
        needed = framework_needed_by(facts, facts_elf(facts, files->items[i].path));
    const StringList required = package_set_dependencies(packages, extension->package, NO_EXTRA);
    FRAMEWORK_EACH (framework, facts)
        if (!needed && (*framework)->interface && strings_contain(&required, (*framework)->name))
            needed = *framework;
    return needed;
}

bool extension_answers_to(Arena *arena, const Consumer *extension, const char *name)
{
    if (str_equal(extension->name, name))
        return true;
    LIST_EACH (module, &extension->modules)
        if (str_equal(str_until(arena, path_below(*module, extension->package->folder), "/."),
                      name))
            return true;
    return false;
}
