/* The edits of variables that might fix a finding. search.c tries them. */
#include "cudacheck/fix/search.h"

#include "cudacheck/base/path.h"

#include <string.h>

enum {
    MOST_ALTERNATIVES = 3
};

typedef LIST(StringList) Choices;

typedef struct {
    Arena *arena;
    const Analysis *analysis;
    SearchStep wrong_step; /* VIA_NOTHING if a library is missing rather than wrong */
    EditList edits;
} Candidates;

static void propose(Candidates *candidates, EditKind kind, const char *variable, StringList entries)
{
    LIST_PUSH(candidates->arena, &candidates->edits,
              (Edit){.kind = kind, .variable = variable, .entries = entries});
}

static StringList only(Arena *arena, const char *entry)
{
    StringList entries = {0};
    if (entry)
        LIST_PUSH(arena, &entries, entry);
    return entries;
}

/* Such a folder is never proposed for LD_LIBRARY_PATH, where all its other libraries would override
 * those of every program. */
static bool is_system_folder(const Candidates *candidates, const char *folder)
{
    LIST_EACH (outcome, &candidates->analysis->outcomes) {
        const Linker *linker = (*outcome)->search.linker;
        for (size_t i = 0; linker && i < linker->default_folders.count; i++)
            if (file_is_same(linker->default_folders.items[i], folder))
                return true;
    }
    static const char *const others[] = {"/usr/lib64", "/usr/local/lib", "/usr/local/lib64"};
    ARRAY_EACH (other, others)
        if (file_is_same(*other, folder))
            return true;
    return str_equal(path_name(folder), "lib") &&
           file_is_folder(path_join(candidates->arena, folder, "../conda-meta"));
}

/* The linker has no way to escape its separators and tokens. */
static bool can_be_offered(Arena *arena, const char *path)
{
    return !strpbrk(path, ":;$") && file_is_trusted(arena, path);
}

/* The sets of copies to try, the likeliest first: one at a time to replace a wrong library, and all
 * together to supply missing ones. */
static Choices choices_of(const Candidates *candidates, const StringList *copies)
{
    Arena *arena = candidates->arena;
    Choices choices = {0};
    StringList all = {0};
    LIST_EACH (copy, copies)
        if (can_be_offered(arena, *copy))
            strings_add(arena, &all, file_tidy_path(arena, *copy));
    if (all.count > 1 && candidates->wrong_step.via == VIA_NOTHING)
        LIST_PUSH(arena, &choices, all);
    for (size_t i = 0; i < all.count && i < MOST_ALTERNATIVES; i++)
        LIST_PUSH(arena, &choices, only(arena, all.items[i]));
    if (all.count > 1 && candidates->wrong_step.via != VIA_NOTHING)
        LIST_PUSH(arena, &choices, all);
    return choices;
}

static void propose_removal(Candidates *candidates)
{
    const SearchStep *wrong_step = &candidates->wrong_step;
    if (wrong_step->via == VIA_PRELOAD) {
        StringList names = only(candidates->arena, wrong_step->path);
        propose(candidates, EDIT_DROP, PRELOAD, names);
    } else if (wrong_step->via == VIA_LIBRARY_PATH) {
        propose(candidates, EDIT_DROP, LIBRARY_PATH, only(candidates->arena, wrong_step->folder));
        propose(candidates, EDIT_PUT_LAST, LIBRARY_PATH,
                only(candidates->arena, wrong_step->folder));
    }
}

static void propose_folders(Candidates *candidates, const StringList *copies)
{
    const Via via = candidates->wrong_step.via;
    StringList folders = {0};
    LIST_EACH (copy, copies) {
        const char *folder = path_folder(candidates->arena, *copy);
        if (is_system_folder(candidates, folder))
            return;
        strings_add(candidates->arena, &folders, folder);
    }
    if (via == VIA_RPATH || via == VIA_PATH || via == VIA_PRELOAD)
        return; /* these beat LD_LIBRARY_PATH */
    propose(candidates, via == VIA_LIBRARY_PATH ? EDIT_PUT_FIRST : EDIT_PUT_LAST, LIBRARY_PATH,
            folders);
}

static void propose_preload(Candidates *candidates, const StringList *copies)
{
    LIST_EACH (copy, copies)
        if (strchr(*copy, ' '))
            return;
    propose(candidates, EDIT_PUT_FIRST, PRELOAD, *copies);
}

EditList candidates_for(Arena *arena, const Analysis *analysis, const Finding *finding)
{
    const FixHints *hints = &finding->hints;
    Candidates candidates = {.arena = arena, .analysis = analysis};
    if (hints->wrong_request)
        candidates.wrong_step = request_deciding(hints->wrong_request)->found;
    const Choices choices = choices_of(&candidates, &hints->better_copies);

    propose_removal(&candidates);
    LIST_EACH (choice, &choices)
        propose_folders(&candidates, choice);
    LIST_EACH (change, &hints->variables)
        propose(&candidates, EDIT_SET, change->name, only(arena, change->value));
    LIST_EACH (choice, &choices)
        propose_preload(&candidates, choice);
    return candidates.edits;
}

static bool holds_a_copy(const Facts *facts, const char *folder)
{
    LIST_EACH (copy, &facts->copies)
        if ((*copy)->library->role != ROLE_DRIVER &&
            file_is_same(path_folder(facts->arena, (*copy)->found_as), folder))
            return true;
    return false;
}

EditList candidates_to_clear(const Facts *facts, const Scenario *scenario)
{
    Arena *arena = facts->arena;
    Candidates candidates = {.arena = arena};
    const StringList folders =
        str_words(arena, variables_get(&scenario->variables, LIBRARY_PATH), ":;");
    LIST_EACH (folder, &folders)
        if (holds_a_copy(facts, path_join(arena, scenario->working_folder, *folder)))
            propose(&candidates, EDIT_DROP, LIBRARY_PATH, only(arena, *folder));
    const StringList files = str_words(arena, variables_get(&scenario->variables, PRELOAD), ": ");
    LIST_EACH (file, &files) {
        const NvidiaLibrary *library = nvidia_library_of_file(*file);
        if (library && library->role != ROLE_DRIVER)
            propose(&candidates, EDIT_DROP, PRELOAD, only(arena, *file));
    }
    return candidates.edits;
}
