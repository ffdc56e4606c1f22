#include "cudacheck/facts/facts.h"

#include "cudacheck/base/path.h"
#include "cudacheck/system/self.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

#ifdef __aarch64__
#define SYSTEM_LINKER "/lib/ld-linux-aarch64.so.1"
#else
#define SYSTEM_LINKER "/lib64/ld-linux-x86-64.so.2"
#endif

Facts *facts_create(Arena *arena, const struct Framework *const *frameworks, ProbeMode probe_mode,
                    double timeout_seconds)
{
    Facts *facts = ARENA_NEW(arena, Facts);
    *facts = (Facts){arena,      frameworks,      self_executable(arena),
                     probe_mode, timeout_seconds, {.arena = arena}};
    return facts;
}

Linker *facts_linker(Facts *facts, const char *program, const Variables *variables)
{
    const char *path = program ? elf_store_get(&facts->files, program)->interpreter : NULL;
    if (!path)
        path = elf_store_get(&facts->files, facts->self)->interpreter;
    if (!path)
        path = SYSTEM_LINKER;

    Linker *linker = map_get(&facts->linkers, path);
    if (!linker) {
        linker = linker_inspect(&facts->files, path, variables);
        map_put(facts->arena, &facts->linkers, path, linker);
    }
    return linker;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each part of the path
const char *facts_real_path(Facts *facts, const char *path)
{
    Arena *arena = facts->arena;
    const char *real = map_get(&facts->real_paths, path);
    if (real)
        return real;
    const char *name = path_name(path);
    if (path[0] != '/' || !*name || strlen(path) >= PATH_MAX || file_is_link(path)) {
        real = file_real_path(arena, path);
    } else {
        const char *folder = facts_real_path(facts, path_folder(arena, path));
        real = str_equal(name, "..")  ? path_folder(arena, folder)
               : str_equal(name, ".") ? folder
                                      : path_join(arena, folder, name);
    }
    map_put(arena, &facts->real_paths, path, (void *)real);
    return real;
}

bool facts_is_folder(Facts *facts, const char *path)
{
    return elf_store_get(&facts->files, path)->info.kind == FILE_FOLDER;
}

static const char *read_or_omit(Facts *facts, const char *path)
{
    const char *text = file_read_text(facts->arena, path);
    if (text || errno == ENOENT || errno == ENOTDIR)
        return text;
    facts_omit(facts, path,
               str_format(facts->arena, "was not read (%s)", file_read_failure(errno)));
    return NULL;
}

const char *facts_read_text(Facts *facts, const char *path)
{
    const char **text = map_get(&facts->texts, path);
    if (!text) {
        text = ARENA_NEW(facts->arena, const char *);
        *text = read_or_omit(facts, path);
        map_put(facts->arena, &facts->texts, path, (void *)text);
    }
    return *text;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each part of the path
Writers facts_writers(Facts *facts, const char *real_path)
{
    if (real_path[0] != '/' || strlen(real_path) >= PATH_MAX)
        return WRITERS_OTHER;
    if (!real_path[1])
        return WRITERS_TRUSTED;
    Writers *writers = map_get(&facts->writers, real_path);
    if (!writers) {
        writers = ARENA_NEW(facts->arena, Writers);
        const Writers above = facts_writers(facts, path_folder(facts->arena, real_path));
        *writers = above == WRITERS_OTHER ? above : file_writers(real_path);
        map_put(facts->arena, &facts->writers, real_path, writers);
    }
    return *writers;
}

void facts_omit(Facts *facts, const char *path, const char *why)
{
    LIST_EACH (omission, &facts->omissions)
        if (str_equal(omission->path, path))
            return;
    LIST_PUSH(facts->arena, &facts->omissions, (Omission){path, why});
}
