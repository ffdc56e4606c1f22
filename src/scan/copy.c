#include "cudacheck/scan/copy.h"

#include "cudacheck/base/path.h"
#include "cudacheck/linker/elf_symbols.h"
#include "cudacheck/nvidia/cudnn.h"
#include "cudacheck/nvidia/packed.h"
#include "cudacheck/nvidia/wheels.h"
#include "cudacheck/packages/record.h"
#include "cudacheck/scan/source_text.h"

#include <stdlib.h>
#include <string.h>

enum {
    HEADER_HEAD = 32 * 1024,
    FIRST_YEAR = 2000, /* CUPTI's files are named by date */
};

static Version constant_in(const ElfFile *file, const NvidiaLibrary *library)
{
    uint32_t value = 0;
    if (file->state == ELF_USABLE && library->version_constant)
        elf_read_constant(file, library->version_constant, &value, sizeof value);
    return packed_bytes(value);
}

/* A file's name counts only if it has more numbers than its SONAME: libcudart.so.11.0 is the name
 * in every CUDA 11.x. */
static Version from_file_name(const LibraryCopy *copy)
{
    const Version version = nvidia_file_suffix(copy->path);
    /* A wheel that bundles a library makes the file's whole name its SONAME. */
    const bool says_more = version.depth > nvidia_file_suffix(copy->file->soname).depth ||
                           version.depth >= VERSION_PATCH ||
                           nvidia_library_is(copy->library, "nvrtc-builtins");
    /* libcuda.so.1.1, on WSL and Jetson, is no driver version. */
    const bool is_plausible = version.depth >= VERSION_MINOR && version.part[0] < FIRST_YEAR &&
                              (copy->library->role != ROLE_DRIVER || version.part[0] > 1);
    return says_more && is_plausible ? version : (Version){0};
}

/* cuDNN's front library, and several of its parts, have no constant of their own. */
static Version from_cudnn_sibling(Facts *facts, const LibraryCopy *copy)
{
    if (copy->library->family != FAMILY_CUDNN)
        return (Version){0};
    const int major = copy_major(copy);
    const NvidiaLibrary *part = cudnn_first_part(major);
    const char *path = str_format(facts->arena, "%s/lib%s.so.%d",
                                  path_folder(facts->arena, copy->path), part->name, major);
    return constant_in(facts_elf(facts, path), part);
}

static Version in_header(Arena *arena, const char *path, const char *prefix)
{
    const char *header = file_read(arena, path, HEADER_HEAD).bytes;
    const char *packed = source_macro(arena, header, "CUDART_VERSION");
    if (str_equal(prefix, "CUDART_"))
        return packed_cuda(packed ? strtol(packed, NULL, 10) : 0);
    return source_version_macros(arena, header, prefix);
}

static Version from_header(Arena *arena, const LibraryCopy *copy)
{
    const NvidiaLibrary *library =
        copy->library->header ? copy->library : nvidia_family_head(copy->library);
    if (!library->header || copy->is_bundled)
        return (Version){0};
    const char *folder =
        copy->origin == ORIGIN_SYSTEM ? "/usr/lib" : path_folder(arena, copy->path);
    const bool is_old_cudnn = library->family == FAMILY_CUDNN && copy_major(copy) < 8;
    const char *path =
        str_format(arena, "%s/../include/%s", folder, is_old_cudnn ? "cudnn.h" : library->header);
    const Version version = in_header(arena, path, library->macro_prefix);
    /* One folder can hold two majors, but only one header. */
    return version.part[0] == copy_major(copy) ? version : (Version){0};
}

static bool take_version(LibraryCopy *copy, Version version, VersionSource source)
{
    if (!version_known(version))
        return false;
    /* cuDNN's packages add a build number that the library itself does not know. */
    copy->version =
        version_cut(version, copy->library->family == FAMILY_CUDNN ? VERSION_PATCH : VERSION_FULL);
    copy->version_source = source;
    return true;
}

/* Several SONAMEs, libcudnn.so.9 among them, are the same for two CUDA majors. */
static Version cuda_built_for(const LibraryCopy *copy, bool package_matches_file)
{
    if (copy->library->role == ROLE_DRIVER)
        return (Version){0};
    if (copy->library->follows_cuda)
        return version_of_major(copy_major(copy));
    LIST_EACH (name, &copy->file->needed) {
        const NvidiaLibrary *needed = nvidia_library_of_file(*name);
        if (needed && needed->follows_cuda)
            return version_cut(nvidia_file_suffix(*name), VERSION_MAJOR);
    }
    Version cuda =
        version_of_major(package_matches_file ? wheel_cuda_major(copy->package->name) : 0);
    if (!version_known(cuda))
        cuda = version_parse(str_after(copy->path, "/" WHEEL_SHARED_FOLDER));
    if (!version_known(cuda) && copy->toolkit && copy->library->role == ROLE_TOOLKIT)
        cuda = version_cut(copy->toolkit->version, VERSION_MAJOR);
    return cuda;
}

/* Sets `version`, `version_source` and `cuda` of a copy whose origin is known. */
static void read_version(Facts *facts, LibraryCopy *copy, bool package_matches_file)
{
    const char *recorded = package_matches_file ? copy->package->version : NULL;
    (void)(take_version(copy, constant_in(copy->file, copy->library), SOURCE_SYMBOL) ||
           take_version(copy, from_file_name(copy), SOURCE_FILE_NAME) ||
           take_version(copy, version_parse(recorded), SOURCE_PACKAGE) ||
           take_version(copy, from_cudnn_sibling(facts, copy), SOURCE_SYMBOL) ||
           take_version(copy, from_header(facts->arena, copy), SOURCE_HEADER));
    copy->cuda = cuda_built_for(copy, package_matches_file);
}

/* The folder that pip installed into, judged from a path below it. */
static const char *site_folder_of(Arena *arena, const char *path)
{
    static const char *const names[] = {"/site-packages/", "/dist-packages/"};
    ARRAY_EACH (name, names) {
        const char *below = str_after(path, *name);
        if (below)
            return str_slice(arena, path, (size_t)(below - 1 - path));
    }
    /* pip --target leaves no such name, but still <folder>/nvidia/<component>/lib. */
    const char *folder = path_folder(arena, path);
    const char *vendor = path_grandparent(arena, folder);
    const bool is_wheel = str_equal(path_name(folder), "lib") &&
                          str_equal(path_name(vendor), "nvidia") && !str_starts(path, "/usr/lib");
    return is_wheel ? path_folder(arena, vendor) : NULL;
}

static const char *conda_prefix_of(Facts *facts, const char *path)
{
    Arena *arena = facts->arena;
    const char *folder = path_folder(arena, path);
    for (; folder[0] == '/' && folder[1]; folder = path_folder(arena, folder))
        if (facts_is_folder(facts, path_join(arena, folder, "conda-meta")))
            return folder;
    return NULL;
}

/* Builds for two CUDA majors can list one path; the size tells whose file is there.
 * Returns whether a wheel's record matches the file. */
static bool find_wheel(Facts *facts, LibraryCopy *copy)
{
    const char *relative = path_below(copy->path, copy->root);
    const PackageList *packages = packages_in(facts, PACKAGE_PIP, copy->root);
    LIST_EACH (package, packages) {
        if (!copy->library->wheel || !str_starts(package->name, copy->library->wheel))
            continue;
        const RecordedFileList *files = record_files(facts, package);
        LIST_EACH (file, files) {
            if (!str_equal(file->relative_path, relative))
                continue;
            copy->package = package;
            if (file->size <= 0 || (uint64_t)file->size == copy->file->info.size)
                return true;
        }
    }
    if (!copy->package) {
        const char *top_folder = str_until(facts->arena, relative, "./");
        copy->package = packages_find(facts, PACKAGE_PIP, copy->root, top_folder);
        copy->is_bundled = !str_equal(top_folder, "nvidia");
    }
    return false;
}

/* Returns whether the package is the library's own, and so has its version. */
static bool find_conda_package(Facts *facts, LibraryCopy *copy)
{
    const NvidiaLibrary *library = copy->library;
    if (library->conda)
        copy->package = packages_find(facts, PACKAGE_CONDA, copy->root, library->conda);
    if (!copy->package && library->old_conda)
        copy->package = packages_find(facts, PACKAGE_CONDA, copy->root, library->old_conda);
    if (copy->package)
        return true;
    if (library->role == ROLE_TOOLKIT)
        copy->package = packages_find(facts, PACKAGE_CONDA, copy->root, CONDA_TOOLKIT);
    return false;
}

static bool is_system_path(const char *path)
{
    return str_starts(path, "/lib") || str_starts(path, "/usr/lib");
}

/* Returns whether the package's version is the file's. */
static bool find_origin(Facts *facts, LibraryCopy *copy)
{
    Arena *arena = facts->arena;
    if ((copy->root = site_folder_of(arena, copy->path))) {
        copy->origin = ORIGIN_PIP;
        const bool matches = find_wheel(facts, copy);
        if (copy->is_bundled && package_is_from_conda(facts, copy->package))
            copy->origin = ORIGIN_CONDA;
        return matches;
    }
    if ((copy->root = conda_prefix_of(facts, copy->path))) {
        copy->origin = ORIGIN_CONDA;
        return find_conda_package(facts, copy);
    }
    if ((copy->toolkit = toolkit_of_library_folder(facts, path_folder(arena, copy->path)))) {
        copy->origin = ORIGIN_TOOLKIT;
        copy->root = copy->toolkit->path;
    } else if (is_system_path(copy->path)) {
        copy->origin = ORIGIN_SYSTEM;
    }
    return false;
}

static LibraryCopy *copy_of(Facts *facts, const NvidiaLibrary *library, const char *path)
{
    Arena *arena = facts->arena;
    const ElfFile *file = library ? facts_elf(facts, path) : NULL;
    if (!file || !elf_file_ends_search(file))
        return NULL;

    const char *identity = file_identity(arena, file->info);
    LibraryCopy *copy = map_get(&facts->copies_by_identity, identity);
    if (copy)
        return copy;
    copy = ARENA_NEW(arena, LibraryCopy);
    *copy = (LibraryCopy){
        .library = library, .file = file, .path = facts_real_path(facts, path), .found_as = path};
    map_put(arena, &facts->copies_by_identity, identity, copy);
    LIST_PUSH(arena, &facts->copies, copy);

    const bool package_matches_file = find_origin(facts, copy);
    if (file->state == ELF_USABLE)
        read_version(facts, copy, package_matches_file);
    return copy;
}

LibraryCopy *copy_at(Facts *facts, const char *path)
{
    return copy_of(facts, nvidia_library_of_file(path), path);
}

LibraryCopy *copy_loaded_from(Facts *facts, const char *path)
{
    const char *soname = facts_elf(facts, path)->soname;
    return copy_of(facts,
                   nvidia_library_of_file(soname && !nvidia_library_of_file(path) ? soname : path),
                   path);
}

int copy_major(const LibraryCopy *copy)
{
    const Version suffix = nvidia_file_suffix(copy->file->soname ? copy->file->soname : copy->path);
    return version_known(suffix) ? suffix.part[0] : -1;
}

Facts *copy_inventory_fork(const Facts *facts)
{
    Arena *arena = facts->arena;
    Facts *fork = ARENA_NEW(arena, Facts);
    *fork = *facts;
    fork->memos = map_clone(arena, &facts->memos);
    fork->copies_by_identity = (Map){0};
    LIST_UNSHARE(arena, &fork->toolkits);
    LIST_UNSHARE(arena, &fork->omissions);
    LIST_UNSHARE(arena, &fork->copies);
    LIST_EACH (copy, &fork->copies) {
        *copy = ARENA_COPY(arena, *copy);
        map_put(arena, &fork->copies_by_identity, file_identity(arena, (*copy)->file->info), *copy);
    }
    return fork;
}
