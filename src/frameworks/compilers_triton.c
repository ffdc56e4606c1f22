/* Triton's libcuda_dirs(), behind torch.compile. */
#include "cudacheck/base/path.h"
#include "cudacheck/frameworks/compilers.h"
#include "cudacheck/model/driver_link.h"
#include "cudacheck/scan/driver_file.h"
#include "cudacheck/scan/source_text.h"

static bool any_holds(Arena *arena, const StringList *folders, const char *name)
{
    LIST_EACH (folder, folders)
        if (file_is_regular(path_join(arena, *folder, name)))
            return true;
    return false;
}

/* LD_LIBRARY_PATH counts only if the cache has nothing, and the default folders never do. */
static StringList searched_folders(Arena *arena, const Variables *variables, const Linker *linker,
                                   const char *search, const char *name)
{
    StringList folders = {0};
    LIST_EACH (entry, &linker->cache)
        if (str_starts(entry->name, name))
            LIST_PUSH(arena, &folders, path_folder(arena, entry->path));
    if (folders.count || !str_after(search, "LD_LIBRARY_PATH"))
        return folders;
    const StringList entries = str_words(arena, variables_get(variables, "LD_LIBRARY_PATH"), ":");
    LIST_EACH (entry, &entries)
        if (file_is_regular(path_join(arena, *entry, name)))
            LIST_PUSH(arena, &folders, *entry);
    return folders;
}

/* Whether the C compiler can make sense of -lcuda. */
static bool can_link(Arena *arena, const Variables *variables, const Linker *linker,
                     const StringList *folders)
{
    const StringList more = str_words(arena, variables_get(variables, "LIBRARY_PATH"), ":");
    return any_holds(arena, folders, "libcuda.so") || any_holds(arena, &more, "libcuda.so") ||
           any_holds(arena, &linker->default_folders, "libcuda.so");
}

/* What Triton would say; NULL if all goes well. */
static const char *find_failure(Arena *arena, const Variables *variables, const Linker *linker,
                                const char *source, TritonGap *gap)
{
    const char *search = source_between(arena, source, "def libcuda_dirs", "\ndef ");
    if (!str_after(search, "/sbin/ldconfig"))
        return NULL;
    const char *name = str_after(search, "'libcuda.so.1'") ? "libcuda.so.1" : "libcuda.so";
    const bool links_by_name = !str_after(source, "libraries = ['libcuda.so.1']");
    gap->heeds_variable = str_after(search, "env_libcuda_path");
    gap->lacks_link = links_by_name;

    StringList folders = {0};
    if (gap->heeds_variable && variables_has(variables, "TRITON_LIBCUDA_PATH")) {
        LIST_PUSH(arena, &folders, variables_get(variables, "TRITON_LIBCUDA_PATH"));
    } else {
        if (!file_is_executable("/sbin/ldconfig"))
            return "FileNotFoundError: [Errno 2] No such file or directory: '/sbin/ldconfig'";
        folders = searched_folders(arena, variables, linker, search, name);
        if (!any_holds(arena, &folders, name))
            return "AssertionError: libcuda.so cannot found!";
    }
    return links_by_name && !can_link(arena, variables, linker, &folders)
               ? "/usr/bin/ld: cannot find -lcuda"
               : NULL;
}

TritonGap compilers_of_triton(Facts *facts, const Scenario *scenario, const Outcome *torch)
{
    static const char *const modules[] = {"backends/nvidia/driver.py", "common/build.py"};
    Arena *arena = facts->arena;
    const char *triton = python_find_package(arena, scenario->python, "triton");
    if (!triton || scenario_declares_machine(scenario))
        return (TritonGap){0};

    /* Where no program finds a driver, that is the finding. */
    const LibraryCopy *driver = process_plain_load(facts, scenario, LIBCUDA);
    if (!driver || driver->file->state != ELF_USABLE || driver_file_kind(driver) == DRIVER_STUB)
        return (TritonGap){0};
    TritonGap gap = {.driver = driver->path};

    ARRAY_EACH (module, modules) {
        gap.source = path_join(arena, triton, *module);
        gap.symptom = find_failure(arena, &scenario->variables, torch->search.linker,
                                   file_read_text(arena, gap.source), &gap);
        if (gap.symptom) {
            const char *link = path_join(arena, path_folder(arena, gap.driver), "libcuda.so");
            gap.lacks_link = gap.lacks_link && !file_is_regular(link);
            return gap;
        }
    }
    return (TritonGap){0};
}
