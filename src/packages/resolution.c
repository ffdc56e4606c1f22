#include "cudacheck/packages/resolution.h"

enum {
    LATE = 99 /* stands for the last minor or patch that a range allows */
};

static bool is_installable(const PublishedBuild *build, const WheelPlatform *platform)
{
    return (!version_known(platform->python) || version_is_in(platform->python, build->pythons)) &&
           (!version_known(platform->glibc) || !build->glibc ||
            version_at_least(platform->glibc, build->glibc));
}

const PublishedBuildList *resolution_builds(Facts *facts, const WheelPlatform *platform,
                                            const char *name)
{
    const Memo memo =
        facts_memo(facts, sizeof(PublishedBuildList), "builds %s %s %d %d", name,
                   platform->processor, platform->python.part[1], platform->glibc.part[1]);
    PublishedBuildList *installable = memo.value;
    if (memo.is_new) {
        const PublishedBuildList all = builds_of(facts->arena, name, platform->processor);
        LIST_EACH (build, &all)
            if (is_installable(*build, platform))
                LIST_PUSH(facts->arena, installable, *build);
    }
    return installable;
}

const Package *resolution_package_of(Facts *facts, const PublishedBuild *build)
{
    const Memo memo = facts_memo(facts, sizeof(Package), "package of %p", (const void *)build);
    if (memo.is_new)
        *(Package *)memo.value = *build_as_package(facts->arena, build);
    return memo.value;
}

const PublishedBuild *resolution_build_of(Facts *facts, const WheelPlatform *platform,
                                          const Package *package)
{
    if (!package)
        return NULL;
    const PublishedBuildList *builds = resolution_builds(facts, platform, package->name);
    LIST_EACH (build, builds)
        if (str_equal((*build)->version, package->version))
            return *build;
    return NULL;
}

typedef struct {
    Arena *arena;
    const PackageSet *installed;
    const PackageChange *change;
    const WheelPlatform *platform;
    const char *index;
    RequirementRefs queue;
    Map chosen;           /* by name: the new Package */
    StringList new_names; /* its keys */
    Map followed;         /* name==version[extra] */
    Resolution result;
} Resolver;

static bool allow_all(Arena *arena, const RequirementRefs *bounds, const char *version)
{
    LIST_EACH (bound, bounds)
        if (*version && !requirement_allows(arena, *bound, version))
            return false;
    return true;
}

static const PublishedBuild *choose_build(const Resolver *resolver, const char *name,
                                          const RequirementRefs *bounds)
{
    const PublishedBuildList *builds =
        resolution_builds(resolver->installed->facts, resolver->platform, name);
    const char *const indexes[] = {resolver->index, NULL};
    ARRAY_EACH (index, indexes)
        LIST_EACH (build, builds)
            if (str_equal((*build)->index, *index) &&
                allow_all(resolver->arena, bounds, (*build)->version))
                return *build;
    return NULL;
}

/* The highest version that `bounds` could lead to. "" if there are none, or only < and >; otherwise
 * NULL if they collide. */
static const char *guess_version(Arena *arena, const RequirementRefs *bounds)
{
    const char *best = NULL;
    bool has_inclusive_bound = false;
    LIST_EACH (bound, bounds) {
        LIST_EACH (specifier, &(*bound)->specifiers) {
            const Version named = version_parse(specifier->text);
            const int major = named.part[0];
            const int minor = named.part[1];
            const char *const near[] = {
                specifier->is_prefix ? version_text(arena, named) : specifier->text,
                str_format(arena, "%d.%d.%d", major, minor, LATE),
                str_format(arena, "%d.%d", major, LATE),
                minor ? str_format(arena, "%d.%d.%d", major, minor - 1, LATE) : NULL};
            has_inclusive_bound |=
                specifier->comparison != OPERATOR_BELOW && specifier->comparison != OPERATOR_ABOVE;
            ARRAY_EACH (version, near)
                if (*version && allow_all(arena, bounds, *version) &&
                    version_compare(version_parse(*version), version_parse(best), VERSION_FULL) >=
                        0)
                    best = *version;
        }
    }
    return has_inclusive_bound ? best : "";
}

static const Package *choose(Resolver *resolver, const char *name, const RequirementRefs *bounds)
{
    Arena *arena = resolver->arena;
    const PublishedBuild *build = choose_build(resolver, name, bounds);
    map_put(arena, &resolver->result.builds, name, (void *)build);
    if (build)
        return resolution_package_of(resolver->installed->facts, build);
    Package *package = ARENA_NEW(arena, Package);
    *package = (Package){.name = name, .version = guess_version(arena, bounds)};
    return package->version ? package : NULL;
}

static const Package *find_staying(const Resolver *resolver, const char *name)
{
    return strings_contain(&resolver->change->uninstall, name)
               ? NULL
               : package_set_find(resolver->installed, name);
}

static void follow(Resolver *resolver, const Package *package, const char *extra)
{
    Arena *arena = resolver->arena;
    const char *key = str_format(arena, "%s[%s]", package_pin(arena, package), extra);
    if (map_get(&resolver->followed, key))
        return;
    map_put(arena, &resolver->followed, key, resolver);
    const RequirementRefs more = package_set_requirements(resolver->installed, package, extra);
    LIST_EACH (requirement, &more)
        LIST_PUSH(arena, &resolver->queue, *requirement);
}

/* It does not backtrack: a choice that a later bound rules out is made again, under all of them. */
static void meet(Resolver *resolver, const Requirement *requirement)
{
    Arena *arena = resolver->arena;
    const char *name = requirement->name;
    RequirementRefs *bounds = map_get(&resolver->result.asked, name);
    if (!bounds)
        map_put(arena, &resolver->result.asked, name, bounds = ARENA_NEW(arena, RequirementRefs));
    LIST_PUSH(arena, bounds, requirement);

    const Package *package = map_get(&resolver->chosen, name);
    package = package ? package : find_staying(resolver, name);
    if (!package || !*package->version || !allow_all(arena, bounds, package->version)) {
        if (!(package = choose(resolver, name, bounds))) {
            resolver->result.is_impossible = true;
            return;
        }
        map_put(arena, &resolver->chosen, name, (void *)package);
        strings_add(arena, &resolver->new_names, name);
    }
    follow(resolver, package, NO_EXTRA);
    LIST_EACH (extra, &requirement->extras) {
        const PublishedBuild *build =
            resolution_build_of(resolver->installed->facts, resolver->platform, package);
        resolver->result.is_impossible |= build && str_is_among(*extra, build->broken_extras);
        follow(resolver, package, *extra);
    }
    if (requirement->extras.count)
        map_put(arena, &resolver->result.set.extras, name, (void *)&requirement->extras);
}

Resolution resolution_of(const PackageSet *installed, const PackageChange *change,
                         const WheelPlatform *platform, const char *index)
{
    Arena *arena = installed->facts->arena;
    Resolver resolver = {.arena = arena,
                         .installed = installed,
                         .change = change,
                         .platform = platform,
                         .index = index,
                         .result.set = {.facts = installed->facts, .markers = installed->markers}};
    LIST_EACH (text, &change->install) {
        Requirement *requirement = ARENA_NEW(arena, Requirement);
        resolver.result.is_impossible |= !requirement_parse(arena, *text, requirement);
        LIST_PUSH(arena, &resolver.queue, requirement);
    }
    for (size_t i = 0; i < resolver.queue.count && !resolver.result.is_impossible; i++)
        meet(&resolver, resolver.queue.items[i]);

    LIST_EACH (name, &resolver.new_names)
        package_set_add(&resolver.result.set, map_get(&resolver.chosen, *name));
    LIST_EACH (package, &installed->members)
        if (find_staying(&resolver, (*package)->name))
            package_set_add(&resolver.result.set, *package);
    return resolver.result;
}

static bool is_met(Arena *arena, const Requirement *requirement, const Package *package)
{
    return package &&
           (!*package->version || requirement_allows(arena, requirement, package->version));
}

static bool concerns_a_change(const PackageSet *installed, const Resolution *resolution,
                              const Package *owner)
{
    const RequirementList *declared = package_requirements(installed->facts, owner);
    LIST_EACH (requirement, declared)
        if (package_set_find(installed, requirement->name) !=
            package_set_find(&resolution->set, requirement->name))
            return true;
    return false;
}

/* The version may be a guess, so this is what was asked for last. */
static const char *bound_of_successor(Arena *arena, const Resolution *resolution,
                                      const Package *package)
{
    const RequirementRefs *bounds = map_get(&resolution->asked, package->name);
    return str_format(arena, "%s%s", package->name,
                      specifiers_text(arena, &bounds->items[bounds->count - 1]->specifiers));
}

BrokenBoundList resolution_broken_bounds(const PackageSet *installed, const Resolution *resolution)
{
    Arena *arena = installed->facts->arena;
    BrokenBoundList broken = {0};
    PackageSet before_set = *installed;
    before_set.extras = resolution->set.extras;
    LIST_EACH (owner, &resolution->set.members) {
        if (!package_is_installed(*owner) || !concerns_a_change(installed, resolution, *owner))
            continue;
        const RequirementRefs demands = package_set_demands(&before_set, *owner);
        LIST_EACH (demand, &demands) {
            const Package *before = package_set_find(installed, (*demand)->name);
            const Package *after = package_set_find(&resolution->set, (*demand)->name);
            /* Nobody has asked for the extras of NVIDIA's own bindings: their wheels are a
             * neighbour's. */
            const bool is_guessed = str_starts((*owner)->name, "cuda-") &&
                                    str_after((*demand)->marker, "extra") &&
                                    !str_equal((*owner)->name, "cuda-toolkit");
            if (before != after && !is_guessed && !is_met(arena, *demand, after) &&
                (!before || is_met(arena, *demand, before)))
                LIST_PUSH(
                    arena, &broken,
                    (BrokenBound){.owner = *owner,
                                  .requirement = *demand,
                                  .is_removed = !after,
                                  .successor =
                                      after ? bound_of_successor(arena, resolution, after) : NULL});
        }
    }
    return broken;
}
