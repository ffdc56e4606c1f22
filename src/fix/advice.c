#include "cudacheck/fix/advice.h"

#include "cudacheck/base/path.h"

enum {
    MOST_NAMED = 4
};

const char *advice_describe(Arena *arena, const VariableFix *change)
{
    StringList names = {0};
    LIST_EACH (outcome, &change->analysis->outcomes)
        if ((*outcome)->loads.count)
            LIST_PUSH(arena, &names, (*outcome)->consumer->name);
    const char *whom = names.count > MOST_NAMED ? str_format(arena, "all %zu packages", names.count)
                                                : strings_enumerate(arena, &names);
    return str_format(arena, "%s; checked%s%s", edits_describe(arena, &change->edits),
                      names.count ? " for " : "", whom);
}

static const char *where_to_keep(Arena *arena, const Scenario *scenario)
{
    const Python *python = scenario->python;
    if (scenario->where_to_set)
        return scenario->where_to_set;
    if (python && python->conda_prefix)
        return str_format(arena, "a script in %s/etc/conda/activate.d", python->conda_prefix);
    const char *activate = python ? path_join(arena, python->prefix, "bin/activate") : NULL;
    return activate && file_is_regular(activate) ? activate
                                                 : "your shell's profile, or the job's script";
}

static void add_checked_fix(FixSearch *search, const Finding *finding, FixList *fixes)
{
    Arena *arena = search->facts->arena;
    const VariableFix *change = finding_counts(finding) ? fix_search_one(search, finding) : NULL;
    if (!change)
        return;
    const VariableChangeList changes = fix_search_changes(search, change);
    const StringList statements = shell_statements(arena, SHELL_SH, &changes);
    LIST_PUSH(arena, fixes,
              (Fix){.summary = advice_describe(arena, change),
                    .command = strings_join(arena, &statements, "; "),
                    .variables = changes,
                    .is_checked = true,
                    .keep_in = where_to_keep(arena, search->unchanged.analysis->scenario)});
}

/* For a finding that no change of ours is known to fix. */
static void add_last_resort(Arena *arena, const Finding *finding, FixList *fixes)
{
    const FixHints *hints = &finding->hints;
    LIST_EACH (change, &hints->variables) {
        const StringList statements =
            shell_statements(arena, SHELL_SH, &(VariableChangeList){.items = change, .count = 1});
        LIST_PUSH(arena, fixes,
                  (Fix){.summary = str_format(arena, "%s %s", change->value ? "set" : "unset",
                                              change->name),
                        .command = strings_join(arena, &statements, ""),
                        .variables = {change, 1}});
    }
    if (!fixes->count && hints->better_copies.count)
        LIST_PUSH(arena, fixes,
                  (Fix){.summary = str_format(
                            arena,
                            "have it load %s; no change of variables was found that does so safely",
                            file_tidy_path(arena, hints->better_copies.items[0]))});
}

void advice_add(Facts *facts, const Analysis *analysis, const IgnoreList *ignored)
{
    Arena *arena = facts->arena;
    FixSearch search = fix_search_new(facts, analysis, ignored);
    LIST_EACH (item, &analysis->findings) {
        Finding *finding = *item;
        FixList fixes = {0};
        add_checked_fix(&search, finding, &fixes);
        package_advice_add(search.facts, analysis, finding, &fixes);
        LIST_EACH (own, &finding->fixes)
            LIST_PUSH(arena, &fixes, *own);
        if (!fixes.count)
            add_last_resort(arena, finding, &fixes);
        finding->fixes = fixes;
    }
}
