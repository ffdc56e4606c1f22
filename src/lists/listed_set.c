#include "cudacheck/lists/listed_set.h"

#include "cudacheck/lists/listed_build.h"
#include "cudacheck/nvidia/wheels.h"
#include "cudacheck/packages/marker.h"

#include <fnmatch.h>
#include <string.h>

static bool is_address(const char *source)
{
    return source && (!str_starts(source, "http") || str_after(source, ".whl") ||
                      str_after(source, ".tar.gz") || str_after(source, ".zip") ||
                      fnmatch("*.git", source, 0) == 0 || fnmatch("*.git[@#/]*", source, 0) == 0);
}

/* With --index-url .../whl/cu118, torch==2.5.1 means 2.5.1+cu118. */
static const char *version_on_index(Arena *arena, const ListedPackage *entry)
{
    const Package *package = &entry->package;
    const char *variant = listed_build_variant_of_index(arena, entry->source);
    if (!variant || !*package->version || strchr(package->version, '+'))
        return package->version;
    const char *tagged = str_format(arena, "%s+%s", package->version, variant);
    return listed_build_may_exist(arena, package->name, tagged) ? tagged : package->version;
}

/* The table has the bounds that a lock leaves out, and the list has the rest. */
static void adopt_row(ListedSet *set, Package *package, const PublishedBuild *row)
{
    Arena *arena = set->packages.facts->arena;
    RequirementList requirements = build_as_package(arena, row)->requirements;
    Map named = {0};
    LIST_EACH (requirement, &requirements)
        map_put(arena, &named, requirement->name, &named);
    LIST_EACH (requirement, &package->requirements)
        if (!map_get(&named, requirement->name))
            LIST_PUSH(arena, &requirements, *requirement);
    package->requirements = requirements;
    package->version = row->version;

    ListedBuild *build = ARENA_NEW(arena, ListedBuild);
    *build = (ListedBuild){.build = row, .source = "the release table", .is_in_table = true};
    map_put(arena, &set->builds, package->name, build);
}

static Package *add_member(ListedSet *set, const Package *listed, int line)
{
    Arena *arena = set->packages.facts->arena;
    Package *package = ARENA_COPY(arena, listed);
    package->line = line;
    package->folder = set->name;
    package->record = str_format(arena, "%s:%d %s", set->name, line, package->name);
    package_set_add(&set->packages, package);
    map_put(arena, &set->by_record, package->record, package);
    return package;
}

/* Whether the list's frameworks are not PyPI's builds, though they have the same versions. `pip
 * list` shows everything, so if it has none of the wheels that PyPI's build needs, the build is
 * conda's or an image's. */
static bool has_other_builds(const ListedSet *set)
{
    Arena *arena = set->packages.facts->arena;
    const Listing *listing = set->listing;
    if (listing->format != LISTING_PIP_LIST)
        return listing->is_from_conda;
    bool needs_wheels = false;
    LIST_EACH (entry, &listing->packages) {
        const Package *package = &entry->package;
        if (wheel_runtime_major(arena, package->name, package->version))
            return false;
        const PublishedBuild *row =
            listed_build_in_table(arena, package->name, package->version, listing->processor);
        if (!row || strchr(package->version, '+'))
            continue;
        const StringList needs =
            package_set_dependencies(&set->packages, build_as_package(arena, row), NO_EXTRA);
        needs_wheels |= str_after(strings_join(arena, &needs, " "), "nvidia-cudnn") != NULL;
    }
    return needs_wheels;
}

static void add_listed(ListedSet *set, const ListedPackage *entry, bool is_other_build)
{
    Arena *arena = set->packages.facts->arena;
    Package *package = add_member(set, &entry->package, entry->line);
    package->is_from_address = is_address(entry->source);
    package->version = version_on_index(arena, entry);
    const PublishedBuild *row =
        listed_build_in_table(arena, package->name, package->version, set->platform.processor);
    if (row && !is_other_build)
        adopt_row(set, package, row);
    if (set->listing->knows_extras || entry->extras.count)
        map_put(arena, &set->packages.extras, package->name, (void *)&entry->extras);
}

/* As much of a new member's version as a pin gives: 12.1 for ==12.1.*, and "" without one. */
static const char *pinned_version(Arena *arena, const Resolution *resolution,
                                  const Package *package)
{
    const RequirementRefs *bounds = map_get(&resolution->asked, package->name);
    if (!bounds)
        return "";
    Version longest = {0};
    LIST_EACH (bound, bounds)
        if (requirement_is_pin(*bound) && requirement_lowest(*bound).depth > longest.depth)
            longest = requirement_lowest(*bound);
    return version_known(longest) ? version_text(arena, longest) : "";
}

/* The build, without its need for other builds that the list has chosen itself. */
static const Package *without_listed_builds(const ListedSet *set, const PublishedBuild *build)
{
    Arena *arena = set->packages.facts->arena;
    const RequirementList *all = &build_as_package(arena, build)->requirements;
    Package *package = ARENA_NEW(arena, Package);
    *package = (Package){.name = build->name, .version = build->version};
    LIST_EACH (requirement, all)
        if (!map_get(&set->builds, requirement->name))
            LIST_PUSH(arena, &package->requirements, *requirement);
    return package;
}

/* What an installer would bring along with one entry, if the list does not have it. */
static void add_dependencies(ListedSet *set, const ListedPackage *entry)
{
    Arena *arena = set->packages.facts->arena;
    const ListedBuild *known = map_get(&set->builds, entry->package.name);
    if (!known || !*entry->package.version)
        return;
    /* Resolve it in a set of its own, so that the list's other packages do not influence the
     * result. */
    PackageSet alone = {.facts = set->packages.facts, .markers = set->packages.markers};
    package_set_add(&alone, without_listed_builds(set, known->build));
    PackageChange change = {0};
    const char *extras = strings_join(arena, &entry->extras, ",");
    LIST_PUSH(arena, &change.install, str_format(arena, "%s[%s]", entry->package.name, extras));
    const Resolution resolution =
        resolution_of(&alone, &change, &set->platform, known->build->index);
    LIST_EACH (item, &resolution.set.members) {
        const Package *brought = *item;
        const PublishedBuild *row = map_get(&resolution.builds, brought->name);
        const char *version = pinned_version(arena, &resolution, brought);
        Package *package = (Package *)package_set_find(&set->packages, brought->name);
        if (package && !*package->version && !package->is_from_address)
            package->version = version;
        if (package || !(row || wheel_runtime_major(arena, brought->name, brought->version)))
            continue;
        package = add_member(set, brought, entry->line);
        package->version = version;
        if (row)
            adopt_row(set, package, row);
    }
}

const ListedSet *listed_set_of(Facts *facts, const Listing *listing)
{
    Arena *arena = facts->arena;
    ListedSet *set = ARENA_NEW(arena, ListedSet);
    const Variables markers = marker_variables(arena, listing->python, "CPython");
    *set = (ListedSet){.listing = listing,
                       .name = str_equal(listing->path, "-") ? "stdin" : listing->path,
                       .packages = {.facts = facts,
                                    .markers = variables_with(arena, &markers, "platform_machine",
                                                              listing->processor)},
                       .platform = {.processor = listing->processor, .python = listing->python}};
    const bool are_other_builds = has_other_builds(set);
    LIST_EACH (entry, &listing->packages)
        add_listed(set, entry, are_other_builds);
    LIST_EACH (package, &set->packages.members)
        if (!map_get(&set->builds, (*package)->name))
            map_put(arena, &set->builds, (*package)->name,
                    (void *)listed_build_infer(&set->packages, *package, listing->processor));
    if (listing->format == LISTING_REQUIREMENTS ||
        (listing->format == LISTING_COLLECT_ENV && !listing->is_from_conda))
        LIST_EACH (entry, &listing->packages)
            add_dependencies(set, entry);
    return set;
}

const Package *listed_set_at(const ListedSet *set, const char *record)
{
    return set && record ? map_get(&set->by_record, record) : NULL;
}
