#include "cudacheck/fix/route.h"

static bool asks_for_packages(const Finding *finding)
{
    const FixHints *hints = &finding->hints;
    return hints->wants_other_build || hints->packages.install.count ||
           hints->packages.uninstall.count || hints->packages.reinstall.count;
}

/* With --import only some consumers are judged, but the others must come to no harm. They join the
 * analysis, and what is wrong with them already is ignored. */
static const Analysis *with_all_consumers(FixSearch *search, const Analysis *analysis,
                                          IgnoreList *ignored)
{
    Arena *arena = search->facts->arena;
    if (!analysis->scenario->imports.count)
        return analysis;
    Scenario *scenario = ARENA_NEW(arena, Scenario);
    *scenario = *analysis->scenario;
    scenario->imports = (StringList){0};
    const Analysis whole = analyse(search->facts, scenario);
    Analysis *joined = ARENA_NEW(arena, Analysis);
    *joined = *analysis;
    LIST_UNSHARE(arena, &joined->outcomes);
    LIST_EACH (outcome, &whole.outcomes) {
        const char *name = (*outcome)->consumer->name;
        if (outcomes_find(&analysis->outcomes, name))
            continue;
        LIST_PUSH(arena, &joined->outcomes, *outcome);
        LIST_PUSH(arena, ignored, (IgnoreRule){.code = CODE_COUNT, .consumer = name});
    }
    LIST_PUSH(arena, ignored, (IgnoreRule){.code = CODE_PACKAGE_LEFTOVER});
    return joined;
}

static FindingList those_that_count(Arena *arena, const Analysis *analysis)
{
    FindingList findings = {0};
    LIST_EACH (finding, &analysis->findings)
        if (finding_counts(*finding))
            LIST_PUSH(arena, &findings, *finding);
    return findings;
}

/* The folders of wheels that are yet to come cannot be checked like the rest of the change. */
static Fix step_with_folders(const FixSearch *search, const VariableFix *checked,
                             const StringList *folders)
{
    Arena *arena = search->facts->arena;
    Scenario scenario = *checked->analysis->scenario;
    Analysis analysis = *checked->analysis;
    analysis.scenario = &scenario;
    VariableFix change = {.edits = checked->edits, .analysis = &analysis};
    const Edit edit = {.kind = EDIT_PUT_FIRST, .variable = LIBRARY_PATH, .entries = *folders};
    LIST_UNSHARE(arena, &change.edits);
    LIST_PUSH(arena, &change.edits, edit);
    scenario.variables = edit_apply(arena, &edit, &scenario.variables, scenario.working_folder);
    Fix step = variable_step(search, &change);
    step.summary = edits_describe(arena, &change.edits);
    step.is_checked = false;
    return step;
}

static void note_obstructed(Route *route, const Destination *chosen, const Destination *better)
{
    Arena *arena = chosen->future.facts->arena;
    route->obstructed =
        better->harmed
            ? str_format(arena, "install %s in an environment of its own: here that would break %s",
                         better->proposal.titles.items[0], better->harmed)
            : str_format(arena, "%s; there is no safe command for that, because %s",
                         destination_in_words(route->planner, better), better->obstacle);
    LIST_EACH (finding, &chosen->forecast.findings) {
        bool stays = false;
        LIST_EACH (left, &better->forecast.findings)
            stays |= finding_has_cause_of(*left, *finding) &&
                     (*left)->consumers.count >= (*finding)->consumers.count;
        if (!stays)
            LIST_PUSH(arena, &route->obstructed_causes, (*finding)->cause);
    }
}

/* The packages are chosen for the variables as `change` leaves them. */
static Route route_after(FixSearch *search, const VariableFix *change, const Finding *only)
{
    Arena *arena = search->facts->arena;
    const Scenario *scenario = change->analysis->scenario;
    Route route = {.after = change->analysis,
                   .remaining = those_that_count(arena, change->analysis)};
    bool is_worth_it = only && asks_for_packages(only);
    LIST_EACH (finding, &route.remaining)
        is_worth_it |= !only && asks_for_packages(*finding);
    StringList folders = {0};
    if (is_worth_it && (scenario->list || (scenario->python && !scenario->files.count))) {
        IgnoreList *ignored = ARENA_NEW(arena, IgnoreList);
        *ignored = *search->ignored;
        LIST_UNSHARE(arena, ignored);
        Planner *planner = ARENA_NEW(arena, Planner);
        planner_start(planner, search->facts, with_all_consumers(search, change->analysis, ignored),
                      ignored, only);
        route.planner = planner;

        Destination *chosen = ARENA_NEW(arena, Destination);
        Destination better;
        *chosen = destination_choose(planner, &better);
        route.penalty = chosen->penalty;
        route.cost = chosen->cost;
        if (destination_is_change(&better))
            note_obstructed(&route, chosen, &better);
        if (destination_is_change(chosen)) {
            route.package_steps = destination_steps(planner, chosen);
            route.after = &chosen->forecast;
            route.remaining = those_that_count(arena, route.after);
            folders = chosen->future.changes.folders;
        }
    }
    if (change->edits.count || folders.count) {
        Fix *step = ARENA_NEW(arena, Fix);
        *step = folders.count ? step_with_folders(search, change, &folders)
                              : variable_step(search, change);
        route.variable_step = step;
    }
    return route;
}

/* A change of variables suits the packages that are there now. If those change too, it may become
 * needless or even harmful, so the way without it is tried as well. */
static Route route_for_present_faults(FixSearch *search)
{
    const VariableFix *change = fix_search_all(search);
    const Route route = route_after(search, change, NULL);
    if (!change->edits.count || !route.planner)
        return route;
    const Route other = route_after(search, &search->unchanged, NULL);
    const bool is_better =
        other.penalty != route.penalty ? other.penalty < route.penalty : other.cost <= route.cost;
    return other.package_steps.count && is_better ? other : route;
}

static bool is_unchecked(const Route *route)
{
    return route->variable_step && !route->variable_step->is_checked;
}

/* A library that the variables offer may do no harm today, and yet break the build that would help.
 * So the way without such libraries is tried too. It is surer than outranking them by folders that
 * do not exist yet. */
Route route_for_all(FixSearch *search)
{
    const Route route = route_for_present_faults(search);
    const bool falls_short = route.planner && (route.remaining.count || is_unchecked(&route));
    const VariableFix *cleared =
        falls_short ? fix_search_cleared(search, fix_search_all(search)) : NULL;
    if (!cleared)
        return route;
    const Route other = route_after(search, cleared, NULL);
    const bool is_better = other.penalty != route.penalty
                               ? other.penalty < route.penalty
                               : is_unchecked(&route) && !is_unchecked(&other);
    return other.package_steps.count && is_better ? other : route;
}

Route route_for_one(FixSearch *search, const Finding *finding)
{
    return route_after(search, &search->unchanged, finding);
}
