#include "cudacheck/model/late_loads.h"

#include "cudacheck/base/path.h"
#include "cudacheck/nvidia/drivers.h"
#include "cudacheck/probe/probe.h"
#include "cudacheck/scan/cuda_signs.h"

static Version probed_version(Process *process, const LinkObject *object)
{
    LibraryCopy *copy = copy_at(process->facts, object->path);
    if (!copy)
        return (Version){0};
    probe_used(process->facts, &(LibraryCopyList){.items = &copy, .count = 1});
    return copy->version;
}

/* cuDNN 9 asks for .so.9.1.0, .so.9.1, .so.9 and .so in turn, so a fully versioned file anywhere
 * on the path beats the .so.9 beside it. Returns the first name that opens, else the SONAME. */
static const char *choose_name(Process *process, const LinkObject *caller,
                               const NvidiaLibrary *part, int major)
{
    Arena *arena = process->arena;
    const char *stem = str_format(arena, "lib%s.so", part->name);
    const char *soname = str_format(arena, "%s.%d", stem, major);
    if (major < 9)
        return soname;
    const Version version = probed_version(process, caller);
    StringList names = {0};
    for (int depth = version.depth; depth > VERSION_MAJOR; depth--)
        LIST_PUSH(
            arena, &names,
            str_format(arena, "%s.%s", stem, version_text(arena, version_cut(version, depth))));
    LIST_PUSH(arena, &names, soname);
    LIST_PUSH(arena, &names, stem);

    LIST_EACH (name, &names)
        if (link_map_find(&process->map, *name) || process_would_find(process, caller, *name))
            return *name;
    return soname;
}

/* Releases differ in their optional parts, and a trimmed install lacks some. One that the caller
 * names is opened wherever the search finds it, even in another release. */
static bool is_opened(Process *process, const LinkObject *caller, const NvidiaLibrary *part,
                      int major)
{
    Facts *facts = process->facts;
    const char *stem = str_format(process->arena, "lib%s.so", part->name);
    const char *folder = path_folder(process->arena, facts_real_path(facts, caller->path));
    if (!part->is_optional_part ||
        file_is_regular(str_format(process->arena, "%s/%s.%d", folder, stem, major)))
        return true;
    return process_would_find(process, caller, choose_name(process, caller, part, major)) &&
           strings_contain(cuda_signs_names(facts, caller->file), stem);
}

/* A release that is newer than our table names parts that the table lacks. */
static void load_unlisted_parts(Process *process, const LinkObject *caller, int major)
{
    const StringList *names = cuda_signs_names(process->facts, caller->file);
    LIST_EACH (name, names)
        if (nvidia_library_of_file(*name) == &nvidia_unlisted_cudnn_part && str_ends(*name, ".so"))
            process_require_if_found(process, caller,
                                     str_format(process->arena, "%s.%d", *name, major));
}

/* The cnn part needs ops by SONAME, and may find a foreign ops unless the right one is loaded by
 * then. The order depends on the program, so each part is also tried right after the first. */
static void try_as_second(Process *process, const Process *checkpoint, const LinkObject *front,
                          const char *name)
{
    Process fork = process_fork(checkpoint);
    process_require(&fork, front, name, LINK_LAZY);
    LIST_EACH (load, &fork.outcome->loads)
        if ((*load)->library->family == FAMILY_CUDNN && (*load)->copy)
            LIST_PUSH(process->arena, &process->outcome->order_dependent, *load);
}

static void load_cudnn_parts(Process *process, const LinkObject *front, int major)
{
    const NvidiaLibrary *part = cudnn_first_part(major);
    const LinkObject *first =
        process_require(process, front, choose_name(process, front, part, major), LINK_LAZY);
    const Process checkpoint = process_fork(process);
    while ((part = cudnn_next_part(part, major))) {
        const LinkObject *caller = part->is_opened_by_first_part ? first : front;
        if (!caller || !is_opened(process, caller, part, major))
            continue;
        const char *name = choose_name(process, caller, part, major);
        process_require(process, caller, name, LINK_LAZY);
        if (!part->is_optional_part)
            try_as_second(process, &checkpoint, front, name);
    }
    load_unlisted_parts(process, front, major);
    if (first)
        load_unlisted_parts(process, first, major);
}

static void load_nvrtc_builtins(Process *process, const Load *nvrtc)
{
    const LinkObject *caller = nvrtc->request->object;
    const Version version = probed_version(process, caller);
    if (version.depth < VERSION_MINOR)
        return;
    const char *name =
        str_format(process->arena, "libnvrtc-builtins.so.%d.%d", version.part[0], version.part[1]);
    /* auditwheel renames the builtins out of NVRTC's reach, so such a copy never compiles. Packages
     * that ship one work without it, and no install would mend it. */
    if (nvrtc->is_optional || !str_starts(path_name(caller->path), "libnvrtc.so"))
        process_try(process, caller, name, LINK_LAZY);
    else
        process_require(process, caller, name, LINK_LAZY);
}

/* cuDNN 8.5 aborts unless the driver also answers to its unversioned name. */
static void load_unversioned_driver(Process *process, const Load *cudnn)
{
    if (version_compare(cudnn->copy->version, version_parse("8.5"), VERSION_MINOR) == 0)
        process_require(process, cudnn->request->object, "libcuda.so", LINK_LAZY);
}

/* The cuBLASLt of CUDA 11.8 opens NVRTC, of any major, if it can. */
void late_loads_at_start(Process *process)
{
    const Load *load = outcome_find(process->outcome, "cublasLt");
    if (load && load->request->object &&
        version_compare(load_version(load), version_parse("11.11"), VERSION_MINOR) == 0)
        process_try(process, load->request->object, "libnvrtc.so", LINK_LAZY);
}

/* cuBLASLt opens the driver as it loads; otherwise the runtime does, at its first call. */
static const LinkObject *first_caller(const Process *process)
{
    static const char *const names[] = {"cublasLt", "cudart"};
    ARRAY_EACH (name, names) {
        const Load *load = outcome_find(process->outcome, *name);
        if (load && load->request->object)
            return load->request->object;
    }
    return NULL;
}

static void load_driver(Process *process)
{
    /* What merely can use a GPU does not need the driver until it has found the rest of CUDA. */
    const bool is_needed = !process->outcome->consumer->is_gpu_optional || first_caller(process);
    if (is_needed && !outcome_find(process->outcome, "cuda"))
        process_require(process, first_caller(process), LIBCUDA, LINK_LAZY);
}

void late_loads_at_use(Process *process)
{
    late_loads_at_start(process);
    load_driver(process);
    const LoadList loads = process->outcome->loads; /* as it is before the late loads join it */
    LIST_EACH (item, &loads) {
        const Load *load = *item;
        if (!load->request->object || !load->copy)
            continue;
        if (nvidia_library_is(load->library, "nvrtc")) {
            load_nvrtc_builtins(process, load);
        } else if (nvidia_library_is(load->library, "cudnn") && !load->is_optional &&
                   copy_major(load->copy) >= 8) {
            load_cudnn_parts(process, load->request->object, copy_major(load->copy));
            load_unversioned_driver(process, load);
        }
    }
}
