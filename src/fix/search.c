#include "cudacheck/fix/search.h"

#include "cudacheck/scan/python.h"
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
                       .analyses_left =
                           scenario_python_timed_out(analysis->scenario) ? 0 : MOST_ANALYSES};
}

static const char *key_of(Arena *arena, const Variables *variables)
{
    StringList entries = variables->entries;
    LIST_UNSHARE(arena, &entries);
    strings_sort(&entries);
    return strings_join(arena, &entries, "\n");
}

static Analysis *analyse_with(const FixSearch *search, const Variables *variables)
{
    Arena *arena = search->facts->arena;
    Scenario *scenario = ARENA_NEW(arena, Scenario);
    *scenario = scenario_restarted(search->facts, search->unchanged.analysis->scenario, variables);
    Analysis *analysis = ARENA_NEW(arena, Analysis);
    *analysis = analyse(search->facts, scenario);
    ignore_apply(search->ignored, &analysis->findings);
    return analysis;
}

/* NULL once the search has used up its analyses. */
static const Analysis *analyse_once(FixSearch *search, const Variables *variables, const char *key)
{
    Analysis *analysis = map_get(&search->analyses, key);
    if (analysis || search->analyses_left == 0)
        return analysis;
    search->analyses_left--;
    analysis = analyse_with(search, variables);
    map_put(search->facts->arena, &search->analyses, key, analysis);
    return analysis;
}

/* Whether it reports a missing library, or a missing driver where `before` had a real one. Without
 * a GPU those are only notes, but a fix must not cause them. The caller checks that it is new. */
static bool may_be_lost_library(const Analysis *before, const Finding *finding)
{
    const LibraryCopy *driver = before->driver.copy;
    if (finding->code == CODE_DRIVER_MISSING)
        return driver && driver->file->state == ELF_USABLE && before->driver.kind != DRIVER_STUB;
    return finding->code == CODE_LIBRARY_MISSING;
}

static bool is_worse(const Analysis *before, const Finding *finding)
{
    if (finding->is_ignored ||
        (finding->severity == SEVERITY_NOTE && !may_be_lost_library(before, finding)))
        return false;
    return finding_is_worse_than(finding, findings_find(&before->findings, finding));
}

/* The first that is worse than before: for `consumer`, or for any if that is NULL. */
static const Finding *find_worse(const Analysis *before, const Analysis *after,
                                 const char *consumer)
{
    LIST_EACH (finding, &after->findings)
        if (is_worse(before, *finding) &&
            (!consumer || strings_contain(&(*finding)->consumers, consumer)))
            return *finding;
    return NULL;
}

static bool is_cured(const Analysis *before, const Analysis *after, const Finding *finding)
{
    if (!finding_counts(finding) || findings_find_counting(&after->findings, finding))
        return false;
    LIST_EACH (consumer, &finding->consumers)
        if (!find_worse(before, after, *consumer))
            return true;
    return !finding->consumers.count;
}

static bool starts(const Outcome *outcome)
{
    LIST_EACH (fault, &outcome->faults)
        if (fault->when == WHEN_START && fault->problem.is_fatal && !fault->is_partial)
            return false;
    return true;
}

/* One that cannot use the GPU may still be in use on the CPU, so its import must keep working. */
static bool is_broken_either_way(const Analysis *before, const Analysis *after, const char *name)
{
    const Outcome *old = outcomes_find(&before->outcomes, name);
    const Outcome *new = outcomes_find(&after->outcomes, name);
    return old && new &&analysis_status(before, old->consumer) == STATUS_ERROR &&
           (starts(new) || !starts(old));
}

/* Whether all that is worse falls on consumers that are broken either way. What an earlier step has
 * cured must not come back, or two of them could take turns for ever. */
static bool harms_only_the_broken(const Analysis *before, const Analysis *after,
                                  const FindingList *cured)
{
    LIST_EACH (earlier, cured)
        if (findings_find_counting(&after->findings, *earlier))
            return false;
    LIST_EACH (finding, &after->findings) {
        if (!is_worse(before, *finding))
            continue;
        if (!(*finding)->consumers.count)
            return false;
        LIST_EACH (consumer, &(*finding)->consumers)
            if (!is_broken_either_way(before, after, *consumer))
                return false;
    }
    return true;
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

typedef struct {
    const VariableFix *change; /* NULL if there is none */
    bool is_harmless;          /* even for the consumers that are broken either way */
} Found;

static Found search_from(FixSearch *search, const VariableFix *start, const Finding *target,
                         const FindingList *cured)
{
    Arena *arena = search->facts->arena;
    const Analysis *before = start->analysis;
    Found second_best = {0};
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
        if (!(change->analysis = analyse_once(search, &variables, key)))
            break;

        const Analysis *after = change->analysis;
        const Finding *worse = find_worse(before, after, NULL);
        const Finding *obstacle = worse ? worse : findings_find_counting(&after->findings, target);
        if (!obstacle)
            return (Found){.change = change, .is_harmless = true};
        if (!second_best.change && is_cured(before, after, target) &&
            harms_only_the_broken(before, after, cured))
            second_best.change = change;
        if (change->edits.count - start->edits.count < MOST_EDITS)
            queue_candidates(arena, &queue, change, obstacle);
    }
    return second_best;
}

/* Cures one finding more than `best` does, and adds it to `cured`. NULL if none can be. */
static const VariableFix *improve(FixSearch *search, const VariableFix *best, FindingList *cured)
{
    Found chosen = {0};
    Finding *target = NULL;
    LIST_EACH (finding, &best->analysis->findings) {
        if (chosen.is_harmless || !finding_counts(*finding))
            continue;
        const Found found = search_from(search, best, *finding, cured);
        if (found.is_harmless || !chosen.change) {
            chosen = found;
            target = *finding;
        }
    }
    if (chosen.change)
        LIST_PUSH(search->facts->arena, cured, target);
    return chosen.change;
}

/* The first analysis with these edits. The result's is NULL if the search has used them up. */
static const VariableFix *try_edits(FixSearch *search, EditList edits)
{
    Arena *arena = search->facts->arena;
    const Scenario *scenario = search->unchanged.analysis->scenario;
    Variables variables = scenario->variables;
    LIST_EACH (edit, &edits)
        variables = edit_apply(arena, edit, &variables, scenario->working_folder);
    VariableFix *change = ARENA_NEW(arena, VariableFix);
    *change = (VariableFix){
        .edits = edits, .analysis = analyse_once(search, &variables, key_of(arena, &variables))};
    return change;
}

/* A later edit can make an earlier one needless, as when it drops the folder that was outranked. */
static const VariableFix *prune(FixSearch *search, const VariableFix *change)
{
    for (size_t skipped = 0; skipped + 1 < change->edits.count;) {
        EditList others = {0};
        for (size_t i = 0; i < change->edits.count; i++)
            if (i != skipped)
                LIST_PUSH(search->facts->arena, &others, change->edits.items[i]);
        const VariableFix *shorter = try_edits(search, others);
        if (shorter->analysis && !find_worse(change->analysis, shorter->analysis, NULL))
            change = shorter;
        else
            skipped++;
    }
    return change;
}

/* What is cured stays cured, so no state comes twice; and the analyses are limited. So this ends.
 */
const VariableFix *fix_search_all(FixSearch *search)
{
    if (search->unchanged.analysis->scenario->list)
        return &search->unchanged;
    if (!search->all) {
        FindingList cured = {0};
        const VariableFix *best = &search->unchanged;
        for (const VariableFix *better; (better = improve(search, best, &cured));)
            best = better;
        search->all = ARENA_NEW(search->facts->arena, VariableFix);
        *search->all = *prune(search, best);
    }
    return search->all;
}

const VariableFix *fix_search_one(FixSearch *search, const Finding *finding)
{
    const VariableFix *all = fix_search_all(search);
    if (!fix_search_cures(search, all, finding))
        return NULL;
    const VariableChangeList changes = fix_search_changes(search, all);
    LIST_EACH (variable, &changes) {
        EditList edits = {0};
        LIST_EACH (edit, &all->edits)
            if (str_equal(edit->variable, variable->name))
                LIST_PUSH(search->facts->arena, &edits, *edit);
        const VariableFix *part = try_edits(search, edits);
        if (part->analysis && fix_search_cures(search, part, finding) &&
            !find_worse(search->unchanged.analysis, part->analysis, NULL))
            return part;
    }
    return all;
}

const VariableFix *fix_search_cleared(FixSearch *search, const VariableFix *change)
{
    Arena *arena = search->facts->arena;
    const EditList more = candidates_to_clear(search->facts, change->analysis->scenario);
    if (!more.count || change->analysis->scenario->list)
        return NULL;
    EditList edits = change->edits;
    LIST_UNSHARE(arena, &edits);
    LIST_EACH (edit, &more)
        LIST_PUSH(arena, &edits, *edit);
    const VariableFix *cleared = try_edits(search, edits);
    return cleared->analysis && !find_worse(change->analysis, cleared->analysis, NULL) ? cleared
                                                                                       : NULL;
}

bool fix_search_cures(const FixSearch *search, const VariableFix *change, const Finding *finding)
{
    return is_cured(search->unchanged.analysis, change->analysis, finding);
}

const Analysis *fix_search_try_instead(const FixSearch *search, const VariableFix *change,
                                       const Variables *variables)
{
    const Analysis *analysis = analyse_with(search, variables);
    return find_worse(change->analysis, analysis, NULL) ? NULL : analysis;
}

VariableChangeList fix_search_changes(const FixSearch *search, const VariableFix *change)
{
    return edits_changes(search->facts->arena, &change->edits,
                         &search->unchanged.analysis->scenario->variables,
                         &change->analysis->scenario->variables);
}
