#include "cudacheck/frameworks/listed.h"

#include "cudacheck/frameworks/extensions.h"
#include "cudacheck/lists/listed_build.h"
#include "cudacheck/nvidia/packed.h"
#include "cudacheck/packages/name.h"

#include <fnmatch.h>
#include <string.h>

static const ListedBuild *build_of(const ListedSet *set, const Package *package)
{
    return map_get(&set->builds, package->name);
}

/* The members that match one of the patterns, in the order of those. */
static PackageRefs find_members(Arena *arena, const ListedSet *set, const char *patterns)
{
    PackageRefs found = {0};
    const StringList words = str_words(arena, patterns, " ");
    LIST_EACH (pattern, &words) {
        const Package *exact = package_set_find(&set->packages, *pattern);
        if (exact)
            LIST_PUSH(arena, &found, exact);
        else if (strpbrk(*pattern, "*["))
            LIST_EACH (package, &set->packages.members)
                if (fnmatch(*pattern, (*package)->name, 0) == 0)
                    LIST_PUSH(arena, &found, *package);
    }
    return found;
}

static Consumer *consumer_of(Arena *arena, const Framework *framework, const char *name,
                             const Package *package, const ListedBuild *build)
{
    Consumer *consumer = ARENA_NEW(arena, Consumer);
    *consumer = (Consumer){.framework = framework,
                           .name = name,
                           .path = package->record,
                           .version = package->version,
                           .package = package};
    if (build) {
        consumer_take_build(arena, consumer, build->build);
        consumer->built_for_source = build->source;
        consumer->is_inferred = !build->is_in_table;
    }
    return consumer;
}

/* Tells the kind of build from the name and the local tag, where the list shows no CUDA version. */
static void judge_by_name(const ListedSet *set, Consumer *consumer)
{
    const char *name = consumer->package->name;
    const char *tag = str_after(consumer->version, "+");
    const bool is_for_cpu = str_after(tag, "cpu") || str_ends(name, "-cpu");
    /* CuPy has no CPU build: its bare name is that of its source, and of conda's build. */
    const bool may_be_for_cuda =
        str_equal(name, "cupy") || str_is_among(name, consumer->framework->published_as) ||
        str_after(name, "-gpu") || str_after(name, "-nightly") || str_after(name, "-training") ||
        str_after(name, "-cuda") ||
        listed_build_is_expected(consumer->package, set->platform.processor);
    if (str_after(tag, "rocm") || str_after(tag, "xpu") || str_after(name, "rocm"))
        consumer->build = BUILD_OTHER_GPU;
    else if (is_for_cpu || !may_be_for_cuda)
        consumer->build = BUILD_CPU;
    else
        consumer_give_up(consumer, "is a build that cudacheck's table lacks, and the list does not "
                                   "show its CUDA");
}

/* Of its own distributions and those that belong to it, the one that is built for the newest CUDA.
 */
static const ListedBuild *find_cuda_build(Arena *arena, const ListedSet *set,
                                          const Framework *framework)
{
    const char *const lists[] = {framework->published_as, framework->distributions,
                                 framework->other_distributions};
    const ListedBuild *best = NULL;
    ARRAY_EACH (patterns, lists) {
        const PackageRefs members = best ? (PackageRefs){0} : find_members(arena, set, *patterns);
        LIST_EACH (package, &members) {
            const ListedBuild *build = build_of(set, *package);
            if (build && build->build->cuda &&
                (!best || version_compare(version_parse(build->build->cuda),
                                          version_parse(best->build->cuda), VERSION_MAJOR) > 0))
                best = build;
        }
    }
    return best;
}

static bool is_for_gpu(const ListedSet *set, const Package *package)
{
    return str_ends(package->name, "-gpu") ||
           listed_build_is_expected(package, set->platform.processor);
}

/* Whether a list can tell this framework's CUDA. It cannot for Triton, which compiles as it runs,
 * or Keras, which has no CUDA of its own. */
static bool list_tells_cuda(const ListedSet *set, const Framework *framework,
                            const Package *package, const ListedBuild *build)
{
    return build || framework->published_as || is_for_gpu(set, package);
}

static void add_framework(Arena *arena, const ListedSet *set, const Framework *framework,
                          ListedConsumerList *found)
{
    const PackageRefs own = find_members(arena, set, framework->distributions);
    const ListedBuild *build = own.count ? find_cuda_build(arena, set, framework) : NULL;
    if (!own.count || !list_tells_cuda(set, framework, own.items[0], build))
        return;
    const Package *package = own.items[0];
    LIST_EACH (each, &own)
        if (build && str_equal((*each)->name, build->build->name))
            package = *each;
    if (!build && str_is_among(package->name, framework->published_as))
        build = build_of(set, package);
    Consumer *consumer = consumer_of(arena, framework, framework->name, package, build);
    if (!build)
        judge_by_name(set, consumer);
    const PackageRefs plugins = find_members(arena, set, framework->other_distributions);
    LIST_EACH (plugin, &plugins)
        if (!build && str_after((*plugin)->name, "rocm"))
            consumer->build = BUILD_OTHER_GPU;
    LIST_PUSH(arena, found,
              (ListedConsumer){
                  .consumer = consumer,
                  .build = build ? build->build : NULL,
                  .rivals = own.count > 1 && framework->published_as ? own : (PackageRefs){0}});
}

/* The release of a framework in a local tag: +cu12torch2.5cxx11abiFALSE, or +pt25cu124. */
static Version base_in_tag(const char *version, const char *base)
{
    const char *tag = str_after(version, "+");
    if (tag && str_equal(base, "torch") && str_starts(tag, "pt")) {
        const int number = version_parse(tag + strlen("pt")).part[0];
        return number >= 100 ? version_of(number / 100, number % 100) : packed_tenths(number);
    }
    const Version named = version_cut(version_parse(str_after(tag, base)), VERSION_MINOR);
    return named.depth == VERSION_MINOR ? named : (Version){0};
}

/* Sets the framework that it extends. A bound on that framework is added to its requirements if
 * only its local tag gives one, or if it is known to pin torch. */
static void find_base(Arena *arena, const ListedSet *set, const ListedConsumerList *found,
                      Consumer *extension)
{
    LIST_EACH (each, found) {
        const Consumer *base = each->consumer;
        if (!base->framework->interface || base->build == BUILD_UNKNOWN)
            continue;
        const bool is_pinned =
            str_equal(base->name, "torch") && listed_build_pins_torch(extension->package);
        const Version named =
            is_pinned ? version_parse(base->version) : base_in_tag(extension->version, base->name);
        Requirement bound;
        if (version_known(named) &&
            requirement_parse(arena,
                              str_format(arena, "%s==%s%s", base->name, version_text(arena, named),
                                         is_pinned ? "" : ".*"),
                              &bound)) {
            Package *package = (Package *)extension->package;
            package->requirements = (RequirementList){0};
            LIST_PUSH(arena, &package->requirements, bound);
        }
        if (package_set_requirement(&set->packages, extension->package, base->name, NO_EXTRA) &&
            (version_known(named) || !extension->is_inferred))
            extension->extends = base;
    }
}

static bool is_of_a_framework(Arena *arena, const ListedConsumerList *found, const Package *package)
{
    LIST_EACH (each, found)
        if (framework_owns(arena, each->consumer->framework, package->name))
            return true;
    return false;
}

/* Whether NAME-cu12 is listed beside NAME-cu13. A package such as nixl installs both, and picks one
 * at run time. */
static bool has_build_for_older_major(Arena *arena, const ListedSet *set, const char *name,
                                      int major)
{
    const char *mark = str_format(arena, "-cu%d", major);
    const char *rest = str_after(name, mark);
    return rest && package_set_find(&set->packages, str_format(arena, "%.*s-cu%d%s",
                                                               (int)(strstr(name, mark) - name),
                                                               name, major - 1, rest));
}

static void add_extension(Arena *arena, const ListedSet *set, const Package *package,
                          ListedConsumerList *found)
{
    const ListedBuild *build = build_of(set, package);
    if (!(build || is_for_gpu(set, package)) || is_of_a_framework(arena, found, package))
        return;
    Consumer *consumer = consumer_of(arena, &framework_extension,
                                     package_module_name(arena, package->name), package, build);
    consumer->is_extension = true;
    if (!build)
        judge_by_name(set, consumer);
    find_base(arena, set, found, consumer);
    if ((consumer->build != BUILD_CPU || consumer->extends) &&
        !has_build_for_older_major(arena, set, package->name, consumer->cuda.part[0]))
        LIST_PUSH(arena, found,
                  (ListedConsumer){.consumer = consumer, .build = build ? build->build : NULL});
}

ListedConsumerList listed_consumers(Facts *facts, const ListedSet *set)
{
    ListedConsumerList found = {0};
    FRAMEWORK_EACH (framework, facts)
        add_framework(facts->arena, set, *framework, &found);
    LIST_EACH (package, &set->packages.members)
        add_extension(facts->arena, set, *package, &found);
    return found;
}
