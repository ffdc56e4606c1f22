#include "cudacheck/linker/search.h"

#include "cudacheck/base/path.h"
#include "cudacheck/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

typedef struct {
    const SearchContext *context;
    const char *name;
    bool goes_on; /* past the first file found */
    SearchTrail trail;
    SearchStep found;
} Search;

/* The length of "$NAME" or "${NAME}" at `text`, or 0. */
static size_t token_length(const char *text, const char *name)
{
    const size_t length = strlen(name);
    if (text[0] != '$')
        return 0;
    if (text[1] == '{')
        return str_starts(text + 2, name) && text[2 + length] == '}' ? length + 3 : 0;
    if (!str_starts(text + 1, name))
        return 0;
    const char next = text[1 + length];
    return isalnum((unsigned char)next) || next == '_' ? 0 : length + 1;
}

const char *search_expand_tokens(const SearchContext *context, const char *text,
                                 const LinkObject *owner)
{
    if (!strchr(text, '$'))
        return text;
    const Linker *linker = context->linker;
    const struct {
        const char *name, *value;
    } tokens[] = {
        {"ORIGIN", owner ? path_folder(linker->arena, owner->path) : "$ORIGIN"},
        {"LIB", linker->lib_token},
        {"PLATFORM", linker->platform_token},
    };
    Text expanded = text_new(linker->arena);
    while (*text) {
        size_t length = 0;
        ARRAY_EACH (token, tokens)
            if (!length && (length = token_length(text, token->name)))
                text_add(&expanded, token->value);
        if (!length) {
            length = 1 + strcspn(text + 1, "$");
            text_add_bytes(&expanded, text, length);
        }
        text += length;
    }
    return expanded.bytes;
}

SearchPath search_path_parse(const SearchContext *context, const char *list, const char *separators,
                             const LinkObject *owner)
{
    Arena *arena = context->linker->arena;
    SearchPath path = {0};
    Map seen = {0};
    const StringList entries = str_split(arena, list, separators);
    LIST_EACH (entry, &entries) {
        const char *expanded =
            path_without_trailing_slashes(arena, search_expand_tokens(context, *entry, owner));
        if (map_get(&seen, expanded))
            continue;
        map_put(arena, &seen, expanded, &seen);
        const char *folder = *expanded ? path_join(arena, context->working_folder, expanded)
                                       : context->working_folder;
        LIST_PUSH(arena, &path,
                  (SearchFolder){.folder = folder, .was_relative = expanded[0] != '/'});
    }
    return path;
}

static bool is_over(const Search *search)
{
    return search->found.file && !search->goes_on;
}

/* Returns errno if nothing could be opened there. */
static int try_place(Search *search, SearchStep step)
{
    Linker *linker = search->context->linker;
    if (step.path)
        step.file = elf_store_get(linker->files, step.path);
    LIST_PUSH(linker->arena, &search->trail, step);
    if (step.file && elf_file_ends_search(step.file) && !search->found.file)
        search->found = step;
    return step.file ? step.file->info.error : ENOENT;
}

/* Returns false if the linker gives up on the rest of the list. It does so, silently, at any
 * error but "no such file" and "permission denied": at a symlink loop, for one. */
static bool try_folder(Search *search, SearchFolder entry, Via via, const LinkObject *owner)
{
    Linker *linker = search->context->linker;
    SearchStep step = {.via = via, .owner = owner, .folder = entry.folder};
    const StringList *folders = linker_expand_folder(linker, entry.folder);
    int error = 0;
    if (!folders->count) {
        /* Only absolute entries are tested for being folders. */
        if (entry.was_relative)
            step.path = path_join(linker->arena, entry.folder, search->name);
        error = try_place(search, step);
    }
    for (size_t i = 0; i < folders->count && !is_over(search); i++) {
        step.path = path_join(linker->arena, folders->items[i], search->name);
        error = try_place(search, step);
    }
    return !error || error == ENOENT || error == EACCES ||
           (error == ENOTDIR && version_at_least(linker->glibc, "2.39"));
}

static void try_folders(Search *search, const SearchPath *path, Via via, const LinkObject *owner)
{
    LIST_EACH (entry, path)
        if (is_over(search) || !try_folder(search, *entry, via, owner))
            return;
}

static void try_rpath_chain(Search *search, const LinkObject *requester)
{
    const LinkObject *program = search->context->program;
    bool tried_program = false;
    for (const LinkObject *object = requester; object; object = object->parent) {
        try_folders(search, &object->rpath, VIA_RPATH, object);
        tried_program = tried_program || object == program;
    }
    if (program && !tried_program)
        try_folders(search, &program->rpath, VIA_RPATH, program);
}

static void try_system(Search *search, bool skips_default_folders)
{
    Linker *linker = search->context->linker;
    if (is_over(search))
        return;
    const char *cached = linker_cached_path(linker, search->name);
    if (cached && skips_default_folders && linker_is_below_default_folder(linker, cached))
        cached = NULL;
    try_place(search, (SearchStep){.via = VIA_CACHE, .path = cached});

    LIST_EACH (folder, &linker->default_folders)
        if (skips_default_folders || is_over(search) ||
            !try_folder(search, (SearchFolder){.folder = *folder}, VIA_DEFAULT, NULL))
            return;
}

static void try_everywhere(Search *search, const LinkObject *requester)
{
    if (!requester || !requester->file->runpath)
        try_rpath_chain(search, requester);
    try_folders(search, &search->context->library_path, VIA_LIBRARY_PATH, NULL);
    if (requester)
        try_folders(search, &requester->runpath, VIA_RUNPATH, requester);
    try_system(search, requester && requester->file->skips_default_folders);
}

void search_resolve(const SearchContext *context, LinkRequest *request)
{
    Search search = {.context = context, .name = request->name};
    if (strchr(request->name, '/')) {
        const char *expanded = search_expand_tokens(context, request->name, request->requester);
        const char *path = path_join(context->linker->arena, context->working_folder, expanded);
        try_place(&search, (SearchStep){.via = VIA_PATH, .path = path});
    } else {
        try_everywhere(&search, request->requester);
    }
    request->trail = search.trail;
    request->found = search.found;
}

SearchTrail search_hidden_copies(const SearchContext *context, const LinkRequest *request)
{
    Search search = {.context = context, .name = path_name(request->name), .goes_on = true};
    try_everywhere(&search, request->requester);

    SearchTrail hidden = {0};
    LIST_EACH (step, &search.trail) {
        bool is_new =
            step->file && step->file->state == ELF_USABLE && step->file != request->found.file;
        LIST_EACH (earlier, &hidden)
            is_new = is_new && earlier->file != step->file;
        if (is_new)
            LIST_PUSH(context->linker->arena, &hidden, *step);
    }
    return hidden;
}
