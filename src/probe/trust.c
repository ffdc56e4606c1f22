#include "cudacheck/probe/trust.h"

#include "cudacheck/base/path.h"
#include "cudacheck/linker/search.h"
#include "cudacheck/nvidia/cudnn.h"

#include <string.h>

typedef struct {
    Facts *facts;
    SearchContext search;
    LinkObjectList objects;
    Map requested;       /* names that a search has found */
    const char *suspect; /* a file or folder that another user could have written */
} Walk;

const char *trust_library_path(Arena *arena, const LibraryCopy *copy)
{
    const char *folder = path_folder(arena, copy->path);
    return strpbrk(folder, ":;$") || file_writers(folder) == WRITERS_ADD_ONLY ? NULL : folder;
}

static void add_object(Walk *walk, const char *path, const LinkObject *parent)
{
    Arena *arena = walk->facts->arena;
    const ElfFile *file = facts_elf(walk->facts, path);
    LIST_EACH (known, &walk->objects)
        if ((*known)->file == file)
            return;
    LinkObject *object = ARENA_NEW(arena, LinkObject);
    *object = (LinkObject){.file = file, .path = path, .parent = parent};
    object->rpath = search_path_parse(&walk->search, file->rpath, ":", object);
    object->runpath = search_path_parse(&walk->search, file->runpath, ":", object);
    LIST_PUSH(arena, &walk->objects, object);
}

/* A folder counts even where the file is absent: it could be there by the time of the probe. */
static void take_file(Walk *walk, const char *path, bool exists, const LinkObject *parent)
{
    Facts *facts = walk->facts;
    const char *folder = facts_real_path(facts, path_folder(facts->arena, path));
    if (walk->suspect)
        return;
    if (facts_is_folder(facts, folder) && facts_writers(facts, folder) != WRITERS_TRUSTED)
        walk->suspect = folder;
    else if (exists && facts_writers(facts, facts_real_path(facts, path)) != WRITERS_TRUSTED)
        walk->suspect = path;
    else if (exists)
        add_object(walk, path, parent);
}

static void request(Walk *walk, const LinkObject *requester, const char *name)
{
    if (map_get(&walk->requested, name))
        return;
    LinkRequest search = {.name = name, .requester = requester};
    search_resolve(&walk->search, &search);
    LIST_EACH (step, &search.trail)
        if (step->path)
            take_file(walk, step->path, elf_file_ends_search(step->file), requester);
    if (search.found.file)
        map_put(walk->facts->arena, &walk->requested, name, walk);
}

/* The version call opens the first part, and releases differ in the names that they try. */
static void request_cudnn_parts(Walk *walk, const LinkObject *front, int major)
{
    Arena *arena = walk->facts->arena;
    const StringList beside = file_glob(arena, path_folder(arena, front->path), "libcudnn_*.so*");
    for (int layout = 9; layout >= 8; layout--) {
        const char *stem = str_format(arena, "lib%s.so", cudnn_first_part(layout)->name);
        request(walk, front, str_format(arena, "%s.%d", stem, major));
        LIST_EACH (path, &beside)
            if (str_starts(path_name(*path), stem))
                request(walk, front, path_name(*path));
    }
}

static const char *find_suspect(Facts *facts, const LibraryCopy *copy)
{
    Linker *linker = facts_linker(facts, NULL, &(Variables){.entries = {0}});
    Walk walk = {.facts = facts, .search = {.linker = linker, .working_folder = "."}};
    walk.search.library_path =
        search_path_parse(&walk.search, trust_library_path(facts->arena, copy), ":", NULL);
    /* The search path holds for the libraries of the probe's own program too. */
    add_object(&walk, facts->self, NULL);
    take_file(&walk, copy->path, true, NULL);
    if (!walk.suspect && nvidia_library_is(copy->library, "cudnn"))
        request_cudnn_parts(&walk, walk.objects.items[walk.objects.count - 1], copy_major(copy));

    for (size_t i = 0; i < walk.objects.count && !walk.suspect; i++) {
        const LinkObject *object = walk.objects.items[i];
        LIST_EACH (name, &object->file->needed)
            request(&walk, object, search_expand_tokens(&walk.search, *name, object));
    }
    return walk.suspect;
}

const char *trust_objection(Facts *facts, const LibraryCopy *copy)
{
    if (facts_writers(facts, copy->path) != WRITERS_TRUSTED)
        return "was not loaded, because another user could have written it";
    const char *suspect = find_suspect(facts, copy);
    if (!suspect)
        return NULL;
    return str_format(facts->arena,
                      "was not loaded, because another user could have written to %s, which "
                      "loading it involves",
                      suspect);
}
