#include "cudacheck/fix/edit.h"

#include "cudacheck/base/path.h"
#include "cudacheck/system/file.h"

static bool is_named(Arena *arena, const Edit *edit, const char *entry, const char *working_folder)
{
    const char *path = path_join(arena, working_folder, entry);
    const bool takes_bare_names = edit->kind == EDIT_DROP && str_equal(edit->variable, PRELOAD);
    LIST_EACH (named, &edit->entries)
        if (str_equal(*named, entry) || file_is_same(*named, path) ||
            (takes_bare_names && str_equal(path_name(*named), entry)))
            return true;
    return false;
}

Variables edit_apply(Arena *arena, const Edit *edit, const Variables *variables,
                     const char *working_folder)
{
    if (edit->kind == EDIT_SET)
        return variables_with(arena, variables, edit->variable,
                              edit->entries.count ? edit->entries.items[0] : NULL);

    /* An empty entry of LD_LIBRARY_PATH is the working folder, and stays. */
    const char *value = variables_get(variables, edit->variable);
    const StringList before = str_equal(edit->variable, PRELOAD) ? str_words(arena, value, ": ")
                                                                 : str_split(arena, value, ":;");
    StringList after = {0};
    if (edit->kind == EDIT_PUT_FIRST)
        strings_append(arena, &after, &edit->entries);
    LIST_EACH (entry, &before)
        if (!is_named(arena, edit, *entry, working_folder))
            LIST_PUSH(arena, &after, *entry);
    if (edit->kind == EDIT_PUT_LAST)
        strings_append(arena, &after, &edit->entries);

    const char *joined = strings_join(arena, &after, ":");
    return variables_with(arena, variables, edit->variable, *joined ? joined : NULL);
}

static const char *describe(Arena *arena, const Edit *edit)
{
    const bool is_preload = str_equal(edit->variable, PRELOAD);
    const bool is_counted = edit->entries.count > 2 && edit->kind != EDIT_DROP;
    const char *what = is_counted ? str_format(arena, "%zu %s", edit->entries.count,
                                               is_preload ? "libraries" : "folders")
                                  : strings_enumerate(arena, &edit->entries);
    if (edit->kind == EDIT_SET)
        return str_format(arena, "%s %s", edit->entries.count ? "set" : "unset", edit->variable);
    if (edit->kind == EDIT_DROP)
        return str_format(arena, "take %s out of %s", what, edit->variable);
    if (is_preload)
        return str_format(arena, "preload %s", what);
    return str_format(arena, "put %s %s in %s", what,
                      edit->kind == EDIT_PUT_FIRST ? "first" : "last", edit->variable);
}

const char *edits_describe(Arena *arena, const EditList *edits)
{
    StringList phrases = {0};
    for (size_t next = 0; next < edits->count;) {
        /* Like edits in a row make one phrase. */
        Edit like = edits->items[next++];
        LIST_UNSHARE(arena, &like.entries);
        while (like.kind != EDIT_SET && next < edits->count &&
               edits->items[next].kind == like.kind &&
               str_equal(edits->items[next].variable, like.variable))
            strings_append(arena, &like.entries, &edits->items[next++].entries);
        LIST_PUSH(arena, &phrases, describe(arena, &like));
    }
    return strings_join(arena, &phrases, ", and ");
}

VariableChangeList edits_changes(Arena *arena, const EditList *edits, const Variables *before,
                                 const Variables *after)
{
    VariableChangeList changes = {0};
    StringList names = {0};
    LIST_EACH (edit, edits)
        strings_add(arena, &names, edit->variable);
    LIST_EACH (name, &names)
        if (!str_equal(variables_get(before, *name), variables_get(after, *name)))
            LIST_PUSH(arena, &changes,
                      (VariableChange){.name = *name, .value = variables_get(after, *name)});
    return changes;
}
