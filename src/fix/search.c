#include "cudacheck/fix/search.h"

#include "cudacheck/target/variants.h"

enum {
    MOST_EDITS = 3, /* for one finding */
    MOST_TRIES = 24,
    MOST_ANALYSES = 96, /* for all findings together */
};

typedef LIST(VariableFix) VariableFixList;

FixSearch fix_search_new(Facts *facts, const Analysis *analysis, const IgnoreList *ignored)
{
    Facts *fork = copy_inventory_fork(facts);
    fork->is_trying_fix = true;
    return (FixSearch){.facts = fork,
                       .ignored = ignored,
                       .unchanged = {.analysis = analysis},
                       .analyses_left = MOST_ANALYSES};
}

static const char *key_of(Arena *arena, const Variables *variables)
{
    StringList entries = variables->entries;
    LIST_UNSHARE(arena, &entries);
    strings_sort(&entries);
    return strings_join(arena, &entries, "\n");
}

/* NULL once the search has used up its analyses. */
static const Analysis *analyse_with(FixSearch *search, const Variables *variables, const char *key)
{
    Arena *arena = search->facts->arena;
    Analysis *analysis = map_get(&search->analyses, key);
    if (analysis || search->analyses_left == 0)
        return analysis;
    search->analyses_left--;

    Scenario *scenario = ARENA_NEW(arena, Scenario);
    *scenario = scenario_restarted(search->facts, search->unchanged.analysis->scenario, variables);
    analysis = ARENA_NEW(arena, Analysis);
    *analysis = analyse(search->facts, scenario);

    ignore_apply(search->ignored, &analysis->findings);
    map_put(arena, &search->analyses, key, analysis);
    return analysis;
}

static const Finding *find_same(const Analysis *analysis, const Finding *finding)
{
    LIST_EACH (other, &analysis->findings)
        if (finding_has_cause_of(*other, finding))
            return *other;
    return NULL;
}

/* Without a GPU an absent library is only a note, but a fix must not be what takes it away. */
static bool is_loss(const Analysis *before, const Finding *finding)
{
    const LibraryCopy *driver = before->driver.copy;
    if (finding->code == CODE_DRIVER_MISSING)
        return driver && driver->file->state == ELF_USABLE && before->driver.kind != DRIVER_STUB;
    return finding->code == CODE_LIBRARY_MISSING;
}

static bool is_worse(const Analysis *before, const Finding *finding)
{
    if (finding->is_ignored || (finding->severity == SEVERITY_NOTE && !is_loss(before, finding)))
        return false;
    return finding_is_worse_than(finding, find_same(before, finding));
}

/* Why `after` is no fix yet: a new finding, or the old one still. NULL if it is one. */
static const Finding *find_obstacle(const Analysis *before, const Analysis *after,
                                    const Finding *target)
{
    LIST_EACH (finding, &after->findings)
        if (is_worse(before, *finding))
            return *finding;
    const Finding *remaining = find_same(after, target);
    return remaining && finding_counts(remaining) ? remaining : NULL;
}

/* Queues `from` extended by each candidate for `obstacle`. A queued change still has the analysis
 * from before its last edit. */
static void queue_candidates(Arena *arena, VariableFixList *queue, const VariableFix *from,
                             const Finding *obstacle)
{
    const EditList candidates = candidates_for(arena, from->analysis, obstacle);
    LIST_EACH (edit, &candidates) {
        VariableFix longer = *from;
        LIST_UNSHARE(arena, &longer.edits);
        LIST_PUSH(arena, &longer.edits, *edit);
        LIST_PUSH(arena, queue, longer);
    }
}

static const VariableFix *search_from(FixSearch *search, const VariableFix *start,
                                      const Finding *target)
{
    Arena *arena = search->facts->arena;
    VariableFixList queue = {0};
    Map tried = {0};
    map_put(arena, &tried, key_of(arena, &start->analysis->scenario->variables), search);
    queue_candidates(arena, &queue, start, target);

    for (size_t next = 0; next < queue.count && tried.count <= MOST_TRIES; next++) {
        VariableFix *change = ARENA_NEW(arena, VariableFix);
        *change = queue.items[next];
        const Scenario *scenario = change->analysis->scenario;
        const Variables variables = edit_apply(arena, &change->edits.items[change->edits.count - 1],
                                               &scenario->variables, scenario->working_folder);
        const char *key = key_of(arena, &variables);
        if (map_get(&tried, key))
            continue;
        map_put(arena, &tried, key, search);
        if (!(change->analysis = analyse_with(search, &variables, key)))
            break;

        const Finding *obstacle = find_obstacle(start->analysis, change->analysis, target);
        if (!obstacle)
            return change;
        if (change->edits.count - start->edits.count < MOST_EDITS)
            queue_candidates(arena, &queue, change, obstacle);
    }
    return NULL;
}

const VariableFix *fix_search_one(FixSearch *search, const Finding *finding)
{
    return search_from(search, &search->unchanged, finding);
}

/* Each step removes a finding and adds none, so this ends. */
const VariableFix *fix_search_all(FixSearch *search)
{
    const VariableFix *best = &search->unchanged;
    for (const VariableFix *better = best; better;) {
        best = better;
        better = NULL;
        LIST_EACH (finding, &best->analysis->findings)
            if (!better && finding_counts(*finding))
                better = search_from(search, best, *finding);
    }
    return best;
}

VariableChangeList fix_search_changes(const FixSearch *search, const VariableFix *change)
{
    return edits_changes(search->facts->arena, &change->edits,
                         &search->unchanged.analysis->scenario->variables,
                         &change->analysis->scenario->variables);
}
