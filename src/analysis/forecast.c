#include "cudacheck/analysis/forecast.h"

#include "cudacheck/base/path.h"
#include "cudacheck/inspect/compilers.h"
#include "cudacheck/inspect/gpu_code.h"
#include "cudacheck/inspect/leftovers.h"
#include "cudacheck/inspect/package_audit.h"
#include "cudacheck/nvidia/wheels.h"
#include "cudacheck/rules/rules.h"

#include <fnmatch.h>
#include <string.h>

/* The published build that would take the consumer's place, or NULL. */
static const PublishedBuild *find_new_build(const Future *future, const Consumer *consumer)
{
    const char *own = consumer->package ? consumer->package->name : NULL;
    const char *published = consumer->framework->published_as;
    const StringList names = str_words(future->facts->arena, published ? published : own, " ");
    LIST_EACH (name, &names) {
        const PublishedBuild *build = map_get(&future->resolution.builds, *name);
        const Package *staying = package_set_find(&future->resolution.set, *name);
        /* What is on disk now is another distribution, which has overwritten this one. */
        if (!build && staying && !str_equal(*name, own) && future_rewrites(future, staying))
            build = resolution_build_of(future->facts, &future->platform, staying);
        if (build)
            return build;
    }
    return NULL;
}

static Consumer *consumer_from(const Future *future, const Consumer *old,
                               const PublishedBuild *build)
{
    Consumer *consumer = ARENA_NEW(future->facts->arena, Consumer);
    *consumer = (Consumer){.framework = old->framework,
                           .name = old->name,
                           .path = old->path,
                           .program = old->program,
                           .extends = old->extends,
                           .is_extension = old->is_extension,
                           .opens_wheels = old->opens_wheels,
                           .package = package_set_find(&future->resolution.set, build->name)};
    consumer_take_build(future->facts->arena, consumer, build);
    return consumer;
}

const GpuCode *forecast_gpu_code(Arena *arena, const Consumer *consumer,
                                 const PublishedBuild *build)
{
    GpuCode *code = ARENA_NEW(arena, GpuCode);
    GpuModule module = {.path = consumer->path, .group = consumer->path};
    const GpuTargetList targets = gpu_targets_parse(arena, build->targets, consumer->cuda);
    LIST_PUSH(arena, &module.fatbins, targets);
    if (targets.count)
        LIST_PUSH(arena, &code->modules, module);
    code->is_unknown = !targets.count;
    code->oldest_gpu = version_parse(build->oldest_gpu);
    return code;
}

/* If the consumer gets a new build that the table of published builds lacks, its CUDA major;
 * otherwise 0. */
static int find_unknown_build(const Future *future, const Consumer *consumer, const Consumer *base)
{
    LIST_EACH (retarget, &future->changes.retargets)
        if (str_equal(retarget->name, consumer->name))
            return retarget->cuda_major;
    const Package *package = consumer->package;
    const Package *successor = package && package->kind == PACKAGE_PIP
                                   ? package_set_find(&future->resolution.set, package->name)
                                   : NULL;
    return successor && !package_is_installed(successor) ? (base ? base : consumer)->cuda.part[0]
                                                         : 0;
}

/* Whether a module is linked against the framework. One that is named for a release, such as
 * addon_NAME28.so, does not count: the package chooses among several of those. */
static bool is_tied_to(Facts *facts, const Consumer *extension, const Framework *framework)
{
    const char *for_a_release = str_format(facts->arena, "*%s[0-9]*", framework->name);
    LIST_EACH (module, &extension->modules)
        if (fnmatch(for_a_release, path_name(module->path), 0) != 0 &&
            framework_needed_by(facts, facts_elf(facts, module->path)) == framework)
            return true;
    return false;
}

/* A framework's C++ interface changes with each minor release, but not with a patch. */
static const char *check_listed(Arena *arena, const Consumer *extension, const Requirement *wanted)
{
    const Consumer *base = extension->extends;
    if (base->build == BUILD_CPU && extension->build == BUILD_CUDA)
        return str_format(arena, "is built for CUDA, but %s is a CPU build", base->name);
    if (!wanted || !str_is_set(base->version) || requirement_allows(arena, wanted, base->version) ||
        version_compare(requirement_lowest(wanted), version_parse(base->version), VERSION_MINOR) ==
            0)
        return NULL;
    return str_format(arena, "needs %s%s, but %s is %s", base->name,
                      specifiers_text(arena, &wanted->specifiers), base->name, base->version);
}

/* What is wrong with an extension that stays while its framework changes, or NULL. Its files are
 * for one CUDA major and, unless it says otherwise, for one minor release of the framework. */
static const char *check_extension(const Future *future, const Consumer *extension,
                                   const Consumer *old_base)
{
    Arena *arena = future->facts->arena;
    const Consumer *base = extension->extends;
    /* The table knows which releases a companion accepts, even where the companion does not say. */
    const PublishedBuild *build =
        resolution_build_of(future->facts, &future->platform, extension->package);
    const Requirement *wanted = package_set_requirement(
        &future->resolution.set,
        build ? resolution_package_of(future->facts, build) : extension->package, base->name,
        NO_EXTRA);
    if (!version_agrees(extension->cuda, base->cuda, VERSION_MAJOR))
        return str_format(arena, "is built for CUDA %d, but %s for CUDA %d",
                          extension->cuda.part[0], base->name, base->cuda.part[0]);
    if (future->present->scenario->list)
        return check_listed(arena, extension, wanted);
    /* The present framework is normally proof that the extension works with that release. If their
     * CUDA majors differ it never loaded, so only its pin tells. */
    const bool goes_by_pin = wanted && requirement_is_pin(wanted) &&
                             !version_agrees(extension->cuda, old_base->cuda, VERSION_MAJOR);
    const Version known_good =
        goes_by_pin ? requirement_lowest(wanted) : version_parse(old_base->version);
    const bool is_same_minor =
        version_compare(known_good, version_parse(base->version), VERSION_MINOR) == 0;
    const bool is_accepted = base->version && wanted && (build || requirement_is_pin(wanted)) &&
                             requirement_allows(arena, wanted, base->version);
    if (is_same_minor || is_accepted || !is_tied_to(future->facts, extension, base->framework))
        return NULL;
    return str_format(arena, "is compiled against %s %s", base->name,
                      wanted && requirement_is_pin(wanted) ? wanted->specifiers.items[0].text
                                                           : old_base->version);
}

Finding *forecast_mismatch(const Future *future, const Consumer *extension,
                           const Consumer *old_base)
{
    Arena *arena = future->facts->arena;
    const char *problem = check_extension(future, extension, old_base);
    if (!problem)
        return NULL;
    Finding *finding = package_audit_mismatch(arena, extension, problem, NULL);
    finding->hints.wants_other_build = true;
    finding_advise(arena, finding,
                   str_format(arena,
                              "install a build of %s that is made for this %s, or rebuild it",
                              extension->name, extension->extends->name),
                   NULL);
    return finding;
}

static bool is_about(const Finding *mismatch, const Consumer *framework)
{
    LIST_EACH (evidence, &mismatch->evidence)
        if (str_equal(evidence->path, framework->path))
            return true;
    return false;
}

static FindingList forecast_mismatches(const Future *future, const Outcome *before,
                                       const Consumer *consumer)
{
    Arena *arena = future->facts->arena;
    const Consumer *old_base = before->consumer->extends;
    FindingList mismatches = {0};
    LIST_EACH (known, &before->audit->mismatches) {
        if (consumer->extends != old_base && is_about(*known, old_base))
            continue;
        Finding *finding =
            ARENA_COPY(arena, *known); /* the rules write to the findings that they adopt */
        LIST_UNSHARE(arena, &finding->consumers);
        LIST_PUSH(arena, &mismatches, finding);
    }
    if (consumer->extends == old_base)
        return mismatches;
    const FindingList own =
        package_audit_companions(future->facts, future->present->scenario, consumer);
    LIST_EACH (finding, &own)
        LIST_PUSH(arena, &mismatches, *finding);
    Finding *finding = own.count ? NULL : forecast_mismatch(future, consumer, old_base);
    if (finding)
        LIST_PUSH(arena, &mismatches, finding);
    return mismatches;
}

void forecast_conflicts(const Future *future, bool is_for_all, PackageAudit *audit)
{
    Arena *arena = future->facts->arena;
    const PackageRefs *members = &future->resolution.set.members;
    LIST_EACH (wheel, members) {
        if ((package_is_installed(*wheel) && !is_for_all) || !wheel_library(arena, (*wheel)->name))
            continue;
        LIST_EACH (other, members) {
            if ((is_for_all && other < wheel) ||
                !wheels_share_files(arena, (*wheel)->name, (*other)->name) ||
                (package_is_installed(*other) && !str_equal((*other)->folder, future->site)))
                continue;
            FileConflict *conflict = ARENA_NEW(arena, FileConflict);
            conflict->is_required = true;
            LIST_PUSH(arena, &conflict->owners, (FileOwner){.package = *wheel, .is_on_disk = true});
            LIST_PUSH(arena, &conflict->owners,
                      (FileOwner){.package = *other, .is_on_disk = is_for_all});
            LIST_PUSH(arena, &audit->conflicts, conflict);
        }
    }
}

/* Taking one owner away deletes the files of all, unless another is written again. */
static bool is_settled(const Future *future, const FileConflict *conflict)
{
    LIST_EACH (owner, &conflict->owners)
        if (future_rewrites(future, owner->package))
            return true;
    return false;
}

static const PackageAudit *forecast_audit(const Future *future, const Outcome *before,
                                          const Outcome *after, bool is_new_build)
{
    Arena *arena = future->facts->arena;
    if (!before->audit)
        return NULL;
    PackageAudit *audit = ARENA_NEW(arena, PackageAudit);
    audit->shadowed = before->audit->shadowed;
    LIST_EACH (conflict, &before->audit->conflicts)
        if (!is_settled(future, *conflict))
            LIST_PUSH(arena, &audit->conflicts, *conflict);
    if (after->loads.count && !after->consumer->is_extension)
        forecast_conflicts(future, false, audit);
    if (is_new_build)
        return audit;
    audit->damaged = before->audit->damaged;
    audit->mismatches = forecast_mismatches(future, before, after->consumer);
    return audit;
}

typedef struct {
    const Future *future;
    ConsumerList consumers;
    StringList changed; /* the consumers that fare differently, by name */
    StringList renewed; /* those that get another build */
} Forecaster;

static const Consumer *successor_of(const Forecaster *forecaster, const Consumer *base)
{
    LIST_EACH (consumer, &forecaster->consumers)
        if (base && str_equal((*consumer)->name, base->name) &&
            strings_contain(&forecaster->renewed, base->name))
            return *consumer;
    return base;
}

static Outcome *forecast_outcome(Forecaster *forecaster, const Outcome *before)
{
    const Future *future = forecaster->future;
    Arena *arena = future->facts->arena;
    const Consumer *old = before->consumer;
    const PublishedBuild *build = find_new_build(future, old);
    Consumer *consumer = build ? consumer_from(future, old, build) : ARENA_COPY(arena, old);
    consumer->extends = successor_of(forecaster, old->extends);
    const int unknown_major = build ? 0 : find_unknown_build(future, old, consumer->extends);
    if (build || unknown_major)
        LIST_PUSH(arena, &forecaster->renewed, old->name);

    Outcome *after = unknown_major ? ARENA_NEW(arena, Outcome) : ARENA_COPY(arena, before);
    after->consumer = consumer;
    if (unknown_major) {
        consumer->build = BUILD_CUDA;
        consumer->version = NULL;
        consumer->cuda = version_of_major(unknown_major);
    } else if (!old->backend) {
        LIST_UNSHARE(arena, &after->faults);
        if (forecast_loads(future, before, build, after))
            LIST_PUSH(arena, &forecaster->changed, old->name);
        after->audit = forecast_audit(future, before, after, build != NULL);
        if (!build && consumer->extends != old->extends && !future->present->scenario->list)
            after->compilers = compilers_find(future->facts, future->present->scenario,
                                              &future->present->machine, after);
        after->compilers = forecast_compilers(future, after, build != NULL);
    }
    if (build) {
        after->failed_modules.count = after->unknowns.count = 0;
        after->driver = before->driver ? before->driver : &future->present->driver;
        after->gpu_code = forecast_gpu_code(arena, consumer, build);
    }
    return after;
}

/* Whether the changes install or reinstall all that the finding asks for. It is then taken to be
 * gone, since the new files are not here to check. */
static bool is_fixed_by_changes(const Future *future, const Finding *finding)
{
    Arena *arena = future->facts->arena;
    const PackageChange *asked = &finding->hints.packages;
    const PackageChange *conda = &future->changes.conda;
    if (asked->uninstall.count)
        return false;
    LIST_EACH (name, &asked->reinstall)
        if (!future_rewrites(future, package_set_find(&future->resolution.set, *name)) &&
            !strings_contain(&conda->reinstall, *name))
            return false;
    LIST_EACH (text, &asked->install) {
        Requirement wanted;
        requirement_parse(arena, *text, &wanted);
        const Package *package = package_set_find(&future->resolution.set, wanted.name);
        const bool is_brought = package && !package_is_installed(package) &&
                                requirement_allows(arena, &wanted, package->version);
        if (!is_brought && !strings_contain(&future->changes.wheels.install, *text) &&
            !strings_contain(&conda->install, *text))
            return false;
    }
    return asked->install.count || asked->reinstall.count;
}

static bool is_touched(const Forecaster *forecaster, const Finding *finding)
{
    LIST_EACH (name, &finding->consumers)
        if (strings_contain(&forecaster->changed, *name) ||
            strings_contain(&forecaster->renewed, *name))
            return true;
    return false;
}

/* The forecast findings, with the present ones kept for consumers that the changes do not touch.
 * Import orders are not tried again, so only such consumers keep an import-order finding. */
static FindingList merge_with_present(const Forecaster *forecaster, const FindingList *judged)
{
    Arena *arena = forecaster->future->facts->arena;
    const FindingList *present = &forecaster->future->present->findings;
    FindingList findings = {0};
    LIST_EACH (item, judged) {
        Finding *finding = *item;

        LIST_EACH (known, present)
            if (finding_has_cause_of(*known, finding) && !is_touched(forecaster, finding) &&
                (*known)->consumers.count == finding->consumers.count)
                finding = *known;
        if (!is_fixed_by_changes(forecaster->future, finding))
            LIST_PUSH(arena, &findings, finding);
    }
    LIST_EACH (item, present) {
        Finding *finding = *item;
        if (finding->code == CODE_IMPORT_ORDER && !is_touched(forecaster, finding))
            LIST_PUSH(arena, &findings, finding);
    }
    findings_sort(&findings);
    return findings;
}

/* The rules suggest copies on disk as fixes, so leave out those that the changes would remove. */
static const Facts *facts_without_rewritten(const Future *future)
{
    Arena *arena = future->facts->arena;
    Facts *facts = ARENA_COPY(arena, future->facts);
    facts->copies.items = NULL;
    facts->copies.count = facts->copies.capacity = 0;
    LIST_EACH (copy, &future->present->facts->copies)
        if (!future_rewrites(future, (*copy)->package))
            LIST_PUSH(arena, &facts->copies, *copy);
    return facts;
}

FindingList forecast_judge(const Analysis *analysis)
{
    Arena *arena = analysis->facts->arena;
    ConsumerList consumers = {0};
    LIST_EACH (outcome, &analysis->outcomes)
        LIST_PUSH(arena, &consumers, (*outcome)->consumer);
    const RuleContext context = {.arena = arena,
                                 .facts = analysis->facts,
                                 .scenario = analysis->scenario,
                                 .machine = &analysis->machine,
                                 .consumers = &consumers,
                                 .driver = &analysis->driver,
                                 .leftovers = &analysis->leftovers};
    FindingList findings = {0};
    LIST_EACH (outcome, &analysis->outcomes)
        if (!(*outcome)->consumer->backend)
            rules_judge_consumer(&context, *outcome, &findings);
    rules_judge_scenario(&context, &analysis->outcomes, &findings);
    return findings;
}

Analysis forecast(const Future *future)
{
    Arena *arena = future->facts->arena;
    const Analysis *present = future->present;
    Forecaster forecaster = {.future = future};
    Analysis analysis = {.facts = facts_without_rewritten(future),
                         .scenario = present->scenario,
                         .machine = present->machine,
                         .driver = present->driver};
    /* Frameworks come first among the outcomes, and so before their extensions. */
    LIST_EACH (outcome, &present->outcomes) {
        Outcome *after = forecast_outcome(&forecaster, *outcome);
        LIST_PUSH(arena, &analysis.outcomes, after);
        LIST_PUSH(arena, &forecaster.consumers, after->consumer);
    }
    analysis.leftovers = leftovers_find(&future->resolution.set, &analysis.outcomes);

    const FindingList judged = forecast_judge(&analysis);
    analysis.findings = merge_with_present(&forecaster, &judged);
    return analysis;
}
