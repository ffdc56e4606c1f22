/* The search for the best destination. First the frameworks stay as they are, and each finding is
 * repaired with single packages. Where that leaves a finding or breaks a bound, each framework's
 * other builds are tried, the cheapest first. After each such move, the other frameworks are moved
 * to match, and the repairs are tried again. */
#include "cudacheck/fix/destination.h"

#include "cudacheck/lists/listed_set.h"

enum {
    MOST_MOVES = 40,      /* builds tried for one framework */
    MOST_OTHER_MOVES = 4, /* builds tried for each other framework, after each of those */
};

/* From .cpython-311-x86_64-linux-gnu.so */
static const char *processor_of(Arena *arena, const Python *python, const PackageSet *packages)
{
    const StringList parts = str_words(arena, python->extension_suffix, "-");
    return parts.count > 3 ? parts.items[parts.count - 3]
                           : variables_get(&packages->markers, "platform_machine");
}

static WheelPlatform platform_of(Facts *facts, const Scenario *scenario)
{
    const Python *python = scenario->python;
    const Linker *linker =
        facts_linker(facts, consumer_python_program(facts, scenario), &scenario->variables);
    return (WheelPlatform){.processor =
                               processor_of(facts->arena, python, python_packages(facts, python)),
                           .python = python->version,
                           .glibc = linker->glibc};
}

void planner_start(Planner *planner, Facts *facts, const Analysis *analysis,
                   const IgnoreList *ignored, const Finding *only)
{
    const Scenario *scenario = analysis->scenario;
    const ListedSet *list = scenario->list;
    *planner =
        (Planner){.only = only,
                  .installed = list ? &list->packages : python_packages(facts, scenario->python),
                  .ignored = ignored,
                  .installer = (list ? installer_of_list : installer_of_wheels)(facts, analysis)};
    planner->unchanged = (Future){.facts = facts,
                                  .present = analysis,
                                  .platform = list ? list->platform : platform_of(facts, scenario),
                                  .site = planner->installer.site};
    destination_judge(planner, &(Proposal){0}, &planner->start);
}

static bool is_better(const Destination *candidate, const Destination *known)
{
    if (candidate->penalty != known->penalty)
        return candidate->penalty < known->penalty;
    return !candidate->obstacle != !known->obstacle ? !candidate->obstacle
                                                    : candidate->cost < known->cost;
}

/* Adds repairs to `from` for as long as they lower the penalty. With `is_strict`, it takes none
 * that has an obstacle. */
// NOLINTNEXTLINE(misc-no-recursion): one level, from a harmless proposal to a harmful one
static Destination repair(const Planner *planner, Destination from, bool is_strict)
{
    for (bool has_improved = true; has_improved;) {
        Destination best = from;
        LIST_EACH (finding, &from.forecast.findings) {
            if (!planner_must_fix(planner, *finding) || best.penalty < from.penalty)
                continue;
            const ProposalList proposals = repairs_for(planner, &from, *finding);
            LIST_EACH (proposal, &proposals) {
                Destination candidate;
                if (!destination_judge(planner, proposal, &candidate))
                    continue;
                /* A repair may cause a new finding, which a further repair fixes. */
                if (candidate.harmed && !from.harmed)
                    candidate = repair(planner, candidate, is_strict);
                if (!(is_strict && candidate.obstacle) && is_better(&candidate, &best))
                    best = candidate;
            }
        }
        has_improved = best.penalty < from.penalty;
        from = has_improved ? best : from;
    }
    return from;
}

/* Whether another build of `framework` might fix something that `destination` leaves. */
static bool is_worth_moving(const Planner *planner, const Destination *destination,
                            const Consumer *framework)
{
    LIST_EACH (item, &destination->forecast.findings) {
        const Finding *finding = *item;
        if (!planner_must_fix(planner, finding) || !finding->hints.wants_other_build)
            continue;
        const Consumer *base = finding->hints.consumer->extends;
        const bool shares_wheels =
            framework->framework->loads_wheels &&
            (finding->hints.wanted.count || finding->hints.packages.uninstall.count);
        if (strings_contain(&finding->consumers, framework->name) || shares_wheels ||
            (base && str_equal(base->name, framework->name)))
            return true;
    }
    return false;
}

static bool is_framework(const Consumer *consumer)
{
    return !consumer->extends && !consumer->is_extension && consumer->package &&
           (consumer->build == BUILD_CUDA || consumer->build == BUILD_CPU);
}

static int major_after(const Destination *destination, const char *name)
{
    const Outcome *outcome = outcomes_find(&destination->forecast.outcomes, name);
    return outcome ? outcome->consumer->cuda.part[0] : 0;
}

/* When a framework goes from a CPU build to a CUDA build, its companions must go too. Their CPU
 * builds would still load, but could not use the GPU. */
static Destination move_companions(const Planner *planner, Destination from)
{
    const OutcomeList outcomes = from.forecast.outcomes;
    LIST_EACH (outcome, &outcomes) {
        const Consumer *extension = (*outcome)->consumer;
        if (!extension->extends || !strings_contain(&from.proposal.moved, extension->extends->name))
            continue;
        const ProposalList moves = moves_of_extension(planner, &from, extension);
        Destination candidate;
        if (moves.count && destination_judge(planner, moves.items, &candidate) &&
            candidate.penalty <= from.penalty)
            from = candidate;
    }
    return from;
}

/* Brings each other framework that needs it to the CUDA major of the one that has moved. */
static Destination move_others_and_repair(const Planner *planner, Destination from,
                                          const Consumer *moved)
{
    if (moved->build == BUILD_CPU)
        from = move_companions(planner, from);
    Destination best = repair(planner, from, false);
    LIST_EACH (outcome, &planner->start.forecast.outcomes) {
        const Consumer *other = (*outcome)->consumer;
        if (other == moved || !is_framework(other) || !is_worth_moving(planner, &from, other))
            continue;
        const ProposalList moves =
            moves_of_framework(planner, &from, other, major_after(&from, moved->name));
        const Destination before = from;
        for (size_t i = 0; i < moves.count && i < MOST_OTHER_MOVES; i++) {
            Destination candidate;
            if (!destination_judge(planner, &moves.items[i], &candidate))
                continue;
            const Destination repaired = repair(planner, candidate, false);
            if (is_better(&repaired, &best)) {
                best = repaired;
                from = candidate.penalty <= before.penalty ? candidate : from;
            }
        }
    }
    return best;
}

typedef struct {
    const Planner *planner;
    Destination best, obstructed;
    Destination harmful; /* the first that fixes one framework, but breaks another */
} Choice;

/* Whether the first framework that `destination` moves has no error there, but has one in
 * `other`. */
static bool fixes_first_moved(const Destination *destination, const Destination *other)
{
    const StringList *moved = &destination->proposal.moved;
    return moved->count && !str_equal(moved->items[0], destination->harmed) &&
           findings_first_error(&other->forecast.findings, moved->items[0]) &&
           !findings_first_error(&destination->forecast.findings, moved->items[0]);
}

static void consider(Choice *choice, const Destination *candidate)
{
    if (!candidate->harmed) {
        Destination *known = candidate->obstacle ? &choice->obstructed : &choice->best;
        if (candidate->penalty < choice->planner->start.penalty && is_better(candidate, known))
            *known = *candidate;
    } else if (!choice->harmful.harmed && fixes_first_moved(candidate, &choice->planner->start)) {
        choice->harmful = *candidate;
    }
}

static void try_moves(Choice *choice, const Consumer *consumer)
{
    const Planner *planner = choice->planner;
    const bool is_from_conda = package_is_from_conda(planner->unchanged.facts, consumer->package);
    const ProposalList moves = is_from_conda ? moves_in_conda(planner, consumer)
                               : is_framework(consumer)
                                   ? moves_of_framework(planner, &planner->start, consumer, 0)
                                   : (ProposalList){0};
    for (size_t i = 0; i < moves.count && i < MOST_MOVES; i++) {
        Destination moved;
        if (moves.items[i].cost >= choice->best.cost &&
            !is_worth_moving(planner, &choice->best, consumer))
            return;
        if (destination_judge(planner, &moves.items[i], &moved)) {
            const Destination followed = move_others_and_repair(planner, moved, consumer);
            consider(choice, &followed);
        }
    }
}

Destination destination_choose(const Planner *planner, Destination *better)
{
    Choice choice = {.planner = planner,
                     .best = planner->start,
                     .obstructed = planner->start,
                     .harmful = planner->start};
    Destination repaired = repair(planner, planner->start, false);
    consider(&choice, &repaired);
    if (repaired.obstacle) {
        repaired = repair(planner, planner->start, true);
        consider(&choice, &repaired);
    }
    LIST_EACH (outcome, &planner->start.forecast.outcomes)
        if (is_worth_moving(planner, &planner->start, (*outcome)->consumer))
            try_moves(&choice, (*outcome)->consumer);
    *better = choice.obstructed.penalty < choice.best.penalty    ? choice.obstructed
              : fixes_first_moved(&choice.harmful, &choice.best) ? choice.harmful
                                                                 : planner->start;
    return choice.best;
}
