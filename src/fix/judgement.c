/* Scores a proposal: forecasts its findings, and weighs what it would fix and what it would
 * break. */
#include "cudacheck/fix/destination.h"

#include "cudacheck/nvidia/wheels.h"

/* What a finding weighs, for each consumer that it concerns. */
enum {
    WEIGHT_WARNING = 1,
    WEIGHT_ERROR = 10,
    WEIGHT_HARM = 100,
};

/* Whether it reports a missing library that no finding named before the plan. Without a GPU that is
 * only a note, but a plan must still not cause it. */
static bool is_newly_missing_library(const Planner *planner, const Finding *finding)
{
    Map missed = {0};
    LIST_EACH (known, &planner->start.forecast.findings)
        LIST_EACH (name, &(*known)->data.files)
            map_put(planner->unchanged.facts->arena, &missed, *name, &missed);
    LIST_EACH (name, &finding->data.files)
        if (finding->code == CODE_LIBRARY_MISSING && !map_get(&missed, *name))
            return true;
    return false;
}

bool planner_must_fix(const Planner *planner, const Finding *finding)
{
    if (planner->only ? finding_has_cause_of(finding, planner->only) : finding_counts(finding))
        return true;
    /* The plan must fix what it causes itself, even for a consumer that is ignored. */
    return (finding->severity > SEVERITY_NOTE || is_newly_missing_library(planner, finding)) &&
           !findings_find(&planner->start.forecast.findings, finding);
}

/* Whether the proposal gives `consumer` a finding that it did not have. Trading an error for a
 * warning or a companion-mismatch does not count, unless the warning is a mix of CUDA majors.
 * Ignored findings count too: --ignore hides a problem, but does not allow a plan to cause one. */
static bool is_new_for(const Planner *planner, const Finding *finding, const char *consumer)
{
    const FindingList *before = &planner->start.forecast.findings;
    LIST_EACH (known, before)
        if ((*known)->code == finding->code && (*known)->severity >= finding->severity &&
            strings_contain(&(*known)->consumers, consumer))
            return false;
    const bool is_milder =
        (finding->severity == SEVERITY_WARNING && finding->code != CODE_RUNTIME_MISMATCH) ||
        finding->code == CODE_COMPANION_MISMATCH;
    return !(is_milder && findings_first_error(before, consumer));
}

/* Whether this extension, such as vLLM, pins a framework that the proposal moves. An error that it
 * keeps then counts as harm: the user wants vLLM to work, not only the framework. */
static bool pins_moved_framework(const Planner *planner, const Destination *destination,
                                 const char *name)
{
    LIST_EACH (outcome, &destination->forecast.outcomes) {
        const Consumer *consumer = (*outcome)->consumer;
        if (!str_equal(consumer->name, name) || !consumer->extends ||
            !strings_contain(&destination->proposal.moved, consumer->extends->name))
            continue;
        const Requirement *need = package_set_requirement(planner->installed, consumer->package,
                                                          consumer->extends->name, NO_EXTRA);
        return need && requirement_is_pin(need);
    }
    return false;
}

/* Whether a wheel that is to be installed would overwrite files. Its evidence has no path, since it
 * has no record on disk yet. */
static bool is_new_conflict(const Finding *finding)
{
    LIST_EACH (evidence, &finding->evidence)
        if (finding->code == CODE_PACKAGE_OVERWRITTEN && !evidence->path)
            return true;
    return false;
}

/* The consumer that `finding` harms, or NULL. Of several, it prefers one that the proposal does not
 * move. */
static const char *find_harmed(const Planner *planner, const Destination *destination,
                               const Finding *finding)
{
    const bool harms_all = is_newly_missing_library(planner, finding) || is_new_conflict(finding);
    const char *harmed = NULL;
    LIST_EACH (name, &finding->consumers) {
        const bool is_harmed =
            harms_all ||
            (finding->severity > SEVERITY_NOTE && is_new_for(planner, finding, *name)) ||
            (finding->severity == SEVERITY_ERROR &&
             pins_moved_framework(planner, destination, *name));
        if (is_harmed && (!harmed || strings_contain(&destination->proposal.moved, harmed)))
            harmed = *name;
    }
    return harmed;
}

static void weigh(const Planner *planner, Destination *destination, const Finding *finding)
{
    const char *harmed =
        destination == &planner->start ? NULL : find_harmed(planner, destination, finding);
    if (harmed && finding->code == CODE_COMPANION_MISMATCH) {
        /* The user can fix this by rebuilding, so the destination is still worth naming. */
        destination->obstacle = finding->summary;
        destination->penalty += WEIGHT_WARNING;
    } else if (harmed) {
        destination->harmed = harmed;

        destination->penalty += WEIGHT_HARM;
    } else if (planner_must_fix(planner, finding) || finding_counts(finding)) {
        const size_t consumers = finding->consumers.count ? finding->consumers.count : 1;
        destination->penalty +=
            (int)consumers * (finding->severity == SEVERITY_ERROR ? WEIGHT_ERROR : WEIGHT_WARNING);
    }
}

/* Uninstalling a wheel deletes the files that it shares with another major's. */
static void restore_shared_files(const Planner *planner, Future *future)
{
    Arena *arena = future->facts->arena;
    PackageChange *wheels = &future->changes.wheels;
    LIST_EACH (name, &wheels->uninstall)
        LIST_EACH (package, &planner->installed->members)
            if (wheels_share_folder(arena, *name, (*package)->name) &&
                package_set_find(&future->resolution.set, (*package)->name) == *package)
                strings_add(arena, &wheels->reinstall, (*package)->name);
}

static bool resolve(const Planner *planner, Destination *destination)
{
    Future *future = &destination->future;
    const PackageChange *wheels = &future->changes.wheels;
    const PublishedBuild *from_index = future->changes.from_index;
    future->resolution = resolution_of(planner->installed, wheels, &future->platform,
                                       from_index ? from_index->index : NULL);
    LIST_EACH (name, &wheels->uninstall)
        if (map_get(&future->resolution.asked, *name))
            return false;
    if (future->resolution.is_impossible)
        return false;
    restore_shared_files(planner, future);
    destination->forecast = forecast(future);
    ignore_apply(planner->ignored, &destination->forecast.findings);
    return true;
}

/* Only the wheels that this move makes unneeded are removed. One that was unneeded before may be
 * there for the user's own code. */
static bool is_orphaned_by_move(const Planner *planner, const Package *wheel)
{
    LIST_EACH (old, &planner->start.forecast.leftovers)
        if (*old == wheel)
            return false;
    return str_equal(wheel->folder, planner->installer.site);
}

/* Whether pip cannot replace a package from another folder of sys.path. It cannot remove it there,
 * and a new version hides it only if site-packages comes first. */
static bool is_outside_site(const Future *future, const Package *package)
{
    if (str_equal(package->folder, future->site))
        return false;
    const Package *successor = package_set_find(&future->resolution.set, package->name);
    LIST_EACH (folder, &future->present->scenario->python->module_path)
        if (str_equal(*folder, future->site) || str_equal(*folder, package->folder))
            return !successor || package_is_installed(successor) ||
                   str_equal(*folder, package->folder);
    return true;
}

/* Why a package that the changes rewrite must be left alone, as a clause; or NULL. It may be
 * conda's, lie outside the environment, or be on no index from which it could be restored. */
static const char *why_irreplaceable(const Planner *planner, const Future *future)
{
    Facts *facts = future->facts;
    LIST_EACH (item, &planner->installed->members) {
        const Package *package = *item;
        /* A list's framework brings wheels whose versions only the installer will choose. */
        const bool is_unchosen =
            package_is_listed(package) && !*package->version && !package->is_from_address;
        if (is_unchosen || !future_rewrites(future, package))
            continue;
        if (package_is_from_conda(facts, package))
            return str_format(facts->arena, "conda has installed %s", package->name);
        if (is_outside_site(future, package))
            return str_format(facts->arena, "%s comes from %s, outside this environment",
                              package->name, package->folder);
        const bool needs_index =
            strings_contain(&future->changes.wheels.reinstall, package->name) &&
            str_after(package->version, "+") && !future->changes.from_index;
        if (!package_is_published(facts, package) || needs_index)
            return str_format(
                facts->arena,
                "%s %s is on no index that cudacheck knows, and could not be put back",
                package->name, package->version);
    }
    return NULL;
}

bool destination_judge(const Planner *planner, const Proposal *proposal, Destination *destination)
{
    Arena *arena = planner->unchanged.facts->arena;
    *destination = (Destination){.proposal = *proposal, .future = planner->unchanged};
    Changes *changes = &destination->future.changes;
    *changes = proposal_from(arena, proposal).changes;
    if (!resolve(planner, destination))
        return false;
    if (proposal->moved.count && destination->forecast.leftovers.count) {
        LIST_EACH (package, &destination->forecast.leftovers)
            if (is_orphaned_by_move(planner, *package))
                strings_add(arena, &changes->wheels.uninstall, (*package)->name);
        if (!resolve(planner, destination))
            return false;
    }
    LIST_EACH (finding, &destination->forecast.findings)
        weigh(planner, destination, *finding);
    if (!destination_is_change(destination))
        return true;

    const char *irreplaceable = why_irreplaceable(planner, &destination->future);
    const char *refusal =
        installer_obstacle(&planner->installer, &changes->wheels, changes->from_index != NULL,
                           changes->conda.install.count || changes->conda.reinstall.count);
    /* In a new venv, nothing of the system's is replaced. */
    if (irreplaceable && planner->installer.kind != INSTALLER_SYSTEM)
        destination->obstacle = irreplaceable;
    else if (refusal)
        destination->obstacle = refusal;
    const BrokenBoundList broken =
        resolution_broken_bounds(planner->installed, &destination->future.resolution);
    int bounds_cost = 0;
    LIST_EACH (bound, &broken) {
        if (installer_rewrites_bounds_of(&planner->installer, bound->owner))
            continue;
        LIST_PUSH(arena, &destination->broken, *bound);
        bounds_cost = !bound->is_removed ? COST_OVERRIDE : bounds_cost ? bounds_cost : COST_REMOVAL;
    }
    destination->cost = proposal->cost + bounds_cost;
    return true;
}

bool destination_is_change(const Destination *destination)
{
    const Changes *changes = &destination->future.changes;
    return changes->wheels.install.count || changes->wheels.uninstall.count ||
           changes->wheels.reinstall.count || changes->conda.install.count ||
           changes->conda.reinstall.count;
}
