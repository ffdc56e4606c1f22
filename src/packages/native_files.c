#include "cudacheck/packages/native_files.h"

#include "cudacheck/base/path.h"

#include <string.h>

typedef LIST(const Package *) PackageRefs;

static bool is_pure_python(Arena *arena, const Package *package)
{
    const char *wheel = file_read_text(arena, path_join(arena, package->record, "WHEEL"));
    return wheel && strstr(wheel, "-none-any");
}

/* `suffix` points at a ".so" in a row such as "pkg/libx.so.1,sha256=...,1234". */
static const char *path_in_row(Arena *arena, const char *record, const char *suffix)
{
    const char *end = suffix + strlen(".so");
    end += *end == '.' ? strspn(end, ".0123456789") : 0;
    if (*end != ',')
        return NULL;
    const char *start = suffix;
    while (start > record && start[-1] != '\n')
        start--;
    return str_slice(arena, start, (size_t)(end - start));
}

const NativeFileList *native_files_of(Facts *facts, const Package *package)
{
    Arena *arena = facts->arena;
    const char *key = str_format(arena, "native files %s", package->record);
    NativeFileList *files = map_get(&facts->memos, key);
    if (files)
        return files;
    files = ARENA_NEW(arena, NativeFileList);
    map_put(arena, &facts->memos, key, files);
    if (is_pure_python(arena, package))
        return files;

    const char *record = facts_read_text(facts, path_join(arena, package->record, "RECORD"));
    for (const char *at = record; at && (at = strstr(at, ".so"));) {
        const char *relative = path_in_row(arena, record, at);
        if (relative)
            LIST_PUSH(arena, files,
                      (NativeFile){package, path_join(arena, package->folder, relative), relative});
        at = relative ? strchr(at, '\n') : at + 1;
    }
    return files;
}

static const Package *find_installed(Facts *facts, const Python *python, const char *name)
{
    LIST_EACH (folder, &python->module_path) {
        const Package *package = packages_find(facts, PACKAGE_PIP, *folder, name);
        if (package)
            return package;
    }
    return NULL;
}

/* Which extras were asked for is not recorded, so every one that is installed counts. */
static const PackageRefs *with_dependencies(Facts *facts, const Python *python,
                                            const Package *package)
{
    Arena *arena = facts->arena;
    const char *key = str_format(arena, "dependencies %s", package->record);
    PackageRefs *closure = map_get(&facts->memos, key);
    if (closure)
        return closure;
    closure = ARENA_NEW(arena, PackageRefs);
    map_put(arena, &facts->memos, key, closure);

    Map seen = {0};
    map_put(arena, &seen, package->name, &seen);
    LIST_PUSH(arena, closure, package);
    for (size_t i = 0; i < closure->count; i++) {
        const StringList names = package_dependencies(facts, closure->items[i], true);
        LIST_EACH (name, &names) {
            const Package *dependency =
                map_get(&seen, *name) ? NULL : find_installed(facts, python, *name);
            map_put(arena, &seen, *name, &seen);
            if (dependency)
                LIST_PUSH(arena, closure, dependency);
        }
    }
    return closure;
}

static const char *find_in(Facts *facts, const Package *package, const char *name)
{
    const NativeFileList *files = native_files_of(facts, package);
    LIST_EACH (file, files)
        if (str_equal(path_name(file->path), name))
            return file->path;
    return NULL;
}

const char *native_files_find_shipped(Facts *facts, const Python *python, const Package *package,
                                      const char *name)
{
    const char *path = find_in(facts, package, name);
    if (path)
        return path;
    const PackageRefs *closure = with_dependencies(facts, python, package);
    LIST_EACH (dependency, closure)
        if ((path = find_in(facts, *dependency, name)))
            return path;
    return NULL;
}
