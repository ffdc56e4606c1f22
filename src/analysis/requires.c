#include "cudacheck/analysis/requires.h"

#include "cudacheck/analysis/forecast.h"
#include "cudacheck/inspect/compilers.h"
#include "cudacheck/model/process.h"
#include "cudacheck/nvidia/drivers.h"
#include "cudacheck/scan/container.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The analysis with one libcuda. A machine affects what loads only through which libcuda is found,
 * so drivers that get the same one share an analysis. */
typedef struct {
    const LibraryCopy *libcuda;
    Analysis analysis;
} LibcudaAnalysis;

/* A driver at which a verdict can change. */
typedef struct {
    const char *driver;
    size_t analysis; /* an index into Survey.analyses */
} Threshold;

/* The drivers to try for one scenario, and the analyses that they need. */
typedef struct {
    Arena *arena;
    Facts *facts;
    const IgnoreList *ignored;
    LIST(LibcudaAnalysis) analyses; /* the first is with no driver declared */
    LIST(Threshold) thresholds;     /* the oldest first */
    bool may_have_gaps; /* otherwise a later driver passes too, until it drops the GPU */
} Survey;

/* What the rules say of one machine. */
typedef struct {
    StringList failing; /* consumers, and variables of the image */
    bool fails_all;     /* as when the driver does not know the GPU */
} Verdict;

static Scenario *declare(Arena *arena, const Scenario *scenario, const char *driver, Gpu gpu)
{
    Scenario *declared = ARENA_COPY(arena, scenario);
    declared->driver = driver;
    declared->gpus = (GpuList){0};
    declared->requires_gpu = false;
    LIST_PUSH(arena, &declared->gpus, gpu);
    return declared;
}

/* Turns "550" into "550.0.0". The rules would let a bare branch pass if any release of it does. */
static const char *first_release_of(Arena *arena, const char *driver)
{
    return driver && !strchr(driver, '.') ? str_format(arena, "%s.0.0", driver) : driver;
}

static int compare_drivers(const void *left, const void *right)
{
    return version_compare(version_parse(*(const char *const *)left),
                           version_parse(*(const char *const *)right), VERSION_FULL);
}

/* A verdict may change at a version that the image names, or right after it. */
static StringList drivers_to_try(const Survey *survey, const Scenario *scenario)
{
    Arena *arena = survey->arena;
    StringList drivers = driver_thresholds(arena);
    if (!survey->may_have_gaps)
        return drivers;
    StringList named = scenario_runtime(scenario) ? container_drivers_named(survey->facts, scenario)
                                                  : (StringList){0};
    LIST_EACH (copy, &survey->facts->copies) {
        if (!nvidia_library_is((*copy)->library, "cuda") || !version_known((*copy)->version))
            continue;
        strings_add(arena, &named, version_text(arena, (*copy)->version));
        const BranchList accepted = driver_file_branches(arena, *copy);
        LIST_EACH (branch, &accepted)
            strings_add(arena, &named, str_format(arena, "%ld", *branch + 1L));
    }
    const Version oldest = version_parse(drivers.items[0]);
    LIST_EACH (text, &named) {
        Version version = version_cut(version_parse(*text), VERSION_PATCH);
        if (version_compare(version, oldest, VERSION_FULL) < 0 || version.part[2] == INT_MAX)
            continue;
        strings_add(arena, &drivers, version_text(arena, version));
        version.depth = VERSION_PATCH;
        version.part[2]++;
        strings_add(arena, &drivers, version_text(arena, version));
    }
    qsort(drivers.items, drivers.count, sizeof *drivers.items, compare_drivers);
    return drivers;
}

static size_t find_analysis(Survey *survey, const Scenario *scenario)
{
    const LibraryCopy *libcuda = process_plain_load(survey->facts, scenario, LIBCUDA);
    for (size_t i = 0; i < survey->analyses.count; i++)
        if (survey->analyses.items[i].libcuda == libcuda)
            return i;
    LIST_PUSH(survey->arena, &survey->analyses,
              (LibcudaAnalysis){libcuda, analyse(survey->facts, scenario)});
    return survey->analyses.count - 1;
}

static Survey survey_of(Facts *facts, const Analysis *base, const IgnoreList *ignored)
{
    Arena *arena = facts->arena;
    const Scenario *scenario = base->scenario;
    Survey survey = {arena, facts, ignored, .may_have_gaps = scenario_runtime(scenario)};
    LIST_EACH (outcome, &base->outcomes)
        survey.may_have_gaps |= (*outcome)->driver && (*outcome)->driver->copy;
    LIST_PUSH(arena, &survey.analyses, (LibcudaAnalysis){base->driver.copy, *base});
    const StringList drivers = drivers_to_try(&survey, scenario);
    LIST_EACH (driver, &drivers) {
        const Scenario *declared =
            declare(arena, scenario, first_release_of(arena, *driver), (Gpu){0});
        const size_t analysis = scenario_runtime(scenario) ? find_analysis(&survey, declared) : 0;
        LIST_PUSH(arena, &survey.thresholds, (Threshold){*driver, analysis});
    }
    return survey;
}

/* The analysis for another GPU. What loads stays the same, but the compilers are found again. */
static Analysis with_gpu(const Survey *survey, const Analysis *base, Gpu gpu)
{
    Arena *arena = survey->arena;
    Analysis analysis = *base;
    analysis.scenario = declare(arena, analysis.scenario, NULL, gpu);
    analysis.machine.gpus = analysis.scenario->gpus;
    const Machine *machine = ARENA_COPY(arena, &analysis.machine);
    analysis.outcomes = (OutcomeList){0};
    LIST_EACH (known, &base->outcomes) {
        Outcome *outcome = ARENA_COPY(arena, *known);
        if (outcome->compilers)
            outcome->compilers = compilers_find(survey->facts, analysis.scenario, machine, outcome);
        LIST_PUSH(arena, &analysis.outcomes, outcome);
    }
    return analysis;
}

/* Whether the finding is there with no machine declared, and so rules out none in particular. A
 * missing library counts even if it is only a warning because another import order would fix it. */
static bool holds_anywhere(const Survey *survey, const Finding *finding)
{
    LIST_EACH (known, &survey->analyses.items[0].analysis.findings)
        if (finding_has_cause_of(*known, finding) &&
            ((*known)->severity == SEVERITY_ERROR || finding->code == CODE_LIBRARY_MISSING))
            return true;
    return false;
}

/* `driver` may be NULL. Changes the outcomes of `analysis`, which is from with_gpu. */
static Verdict judge_with(const Survey *survey, Analysis analysis, const char *driver)
{
    Arena *arena = survey->arena;
    driver = first_release_of(arena, driver);
    analysis.scenario = declare(arena, analysis.scenario, driver, analysis.machine.gpus.items[0]);
    analysis.machine.module_version = driver;
    analysis.driver =
        driver_use_of(survey->facts, analysis.scenario, &analysis.machine, analysis.driver.copy);
    LIST_EACH (outcome, &analysis.outcomes) {
        if (!(*outcome)->driver)
            continue;
        DriverUse *use = ARENA_NEW(arena, DriverUse);
        *use = driver_use_of(survey->facts, analysis.scenario, &analysis.machine,
                             (*outcome)->driver->copy);
        (*outcome)->driver = use;
    }
    const FindingList findings = forecast_judge(&analysis);
    ignore_apply(survey->ignored, &findings);

    Verdict verdict = {0};
    LIST_EACH (item, &findings) {
        const Finding *finding = *item;
        if (finding->severity != SEVERITY_ERROR || finding->is_ignored ||
            holds_anywhere(survey, finding))
            continue;
        if (finding->code == CODE_CONTAINER_REFUSED)
            strings_add(arena, &verdict.failing, finding->cause);
        else
            verdict.fails_all |= !finding->consumers.count;
        strings_append(arena, &verdict.failing, &finding->consumers);
    }
    return verdict;
}

static StringList failing_in(Arena *arena, const Verdict *verdict, const MachineRange *range)
{
    const Consumer *consumer = range->consumer;
    consumer = consumer && consumer->backend ? consumer->backend : consumer;
    StringList names = {0};
    LIST_EACH (name, &verdict->failing)
        if (!consumer || str_equal(*name, consumer->name))
            strings_add(arena, &names, *name);
    return names;
}

/* The verdicts on one GPU, each made when it is first asked for. */
typedef struct {
    Gpu gpu;
    Analysis *by_libcuda;
    Verdict alone; /* with no driver declared */
    Verdict **by_driver;
} GpuTrial;

/* `name` is a model or a capability; NULL for any GPU. */
static GpuTrial trial_of(const Survey *survey, const char *name)
{
    Arena *arena = survey->arena;
    GpuTrial trial = {.by_driver =
                          arena_alloc(arena, survey->thresholds.count * sizeof(Verdict *))};
    if (name)
        gpu_parse(arena, name, &trial.gpu);
    trial.by_libcuda = arena_alloc(arena, survey->analyses.count * sizeof(Analysis));
    for (size_t i = 0; i < survey->analyses.count; i++)
        trial.by_libcuda[i] = with_gpu(survey, &survey->analyses.items[i].analysis, trial.gpu);
    trial.alone = judge_with(survey, trial.by_libcuda[0], NULL);
    return trial;
}

static const Verdict *verdict_at(const Survey *survey, const GpuTrial *trial, size_t at)
{
    const Threshold *threshold = &survey->thresholds.items[at];
    Verdict **verdict = &trial->by_driver[at];
    if (!*verdict) {
        *verdict = ARENA_NEW(survey->arena, Verdict);
        **verdict = judge_with(survey, trial->by_libcuda[threshold->analysis], threshold->driver);
    }
    return *verdict;
}

static bool passes(Arena *arena, const Verdict *verdict, const MachineRange *range)
{
    return !verdict->fails_all && !failing_in(arena, verdict, range).count;
}

/* The index of the oldest driver from `first` on that passes; the count of drivers if none does. */
static size_t find_oldest(const Survey *survey, const GpuTrial *trial, const MachineRange *range,
                          size_t first, StringList *set_by)
{
    size_t at = first;
    for (; at < survey->thresholds.count; at++) {
        const Verdict *verdict = verdict_at(survey, trial, at);
        if (passes(survey->arena, verdict, range))
            break;
        /* Drivers that have dropped the GPU fail without naming a consumer. Then keep the consumers
         * that ruled out the older drivers. */
        const StringList failing = failing_in(survey->arena, verdict, range);
        if (failing.count || at == first || !driver_last_branch_for(trial->gpu.capability))
            *set_by = failing;
    }
    return at;
}

static DriverRangeList find_ranges(const Survey *survey, const GpuTrial *trial,
                                   const MachineRange *range, size_t oldest)
{
    const int last = driver_last_branch_for(trial->gpu.capability);
    DriverRangeList ranges = {0};
    DriverRange *open = NULL;
    for (size_t at = oldest; at < survey->thresholds.count; at++) {
        const char *driver = survey->thresholds.items[at].driver;
        const int branch = version_parse(driver).part[0];
        if ((last && branch > last) ||
            (survey->may_have_gaps &&
             !passes(survey->arena, verdict_at(survey, trial, at), range))) {
            if (open)
                open->below = driver;
            open = NULL;
            continue;
        }
        if (!open) {
            LIST_PUSH(survey->arena, &ranges, (DriverRange){.from = driver});
            open = &ranges.items[ranges.count - 1];
        }
        open->last_branch = branch;
    }
    return ranges;
}

/* One row of gpu_families. */
typedef struct {
    const GpuFamily *family;
    GpuTrial gpu;
    const GpuTrial *geforce; /* NULL if it has none, or if that makes no difference */
} FamilyTrial;

static void add_gpu(const Survey *survey, const GpuTrial *any, const FamilyTrial *trial,
                    MachineRange *range)
{
    GpuSupport support = {.family = trial->family,
                          .set_by = failing_in(survey->arena, &trial->gpu.alone, range)};
    if (!support.set_by.count) {
        const size_t floor = find_oldest(survey, any, range, 0, &support.set_by);
        const size_t oldest = find_oldest(survey, &trial->gpu, range, floor, &support.set_by);
        support.is_supported = oldest < survey->thresholds.count;
        support.driver = support.is_supported ? survey->thresholds.items[oldest].driver : NULL;
        support.drivers = find_ranges(survey, &trial->gpu, range, oldest);
        support.geforce_drivers =
            trial->geforce ? find_ranges(survey, trial->geforce, range, oldest) : support.drivers;
    }
    LIST_PUSH(survey->arena, &range->gpus, support);
    if (support.is_supported &&
        (!range->driver || compare_drivers(&support.driver, &range->driver) < 0)) {
        range->driver = support.driver;
        range->set_by = support.set_by;
    }
}

/* Whether anything limits the machine: a CUDA build, or a condition such as NVIDIA_REQUIRE_CUDA,
 * which even an empty base image has. */
static bool asks_anything(Arena *arena, const Analysis *analysis)
{
    LIST_EACH (outcome, &analysis->outcomes)
        if ((*outcome)->consumer->build == BUILD_CUDA)
            return true;
    const ContainerRuntime *runtime = scenario_runtime(analysis->scenario);
    return runtime && runtime->obeys_variables &&
           container_conditions(arena, &analysis->scenario->variables).count;
}

Requires requires_find(Facts *facts, const Scenario *scenario, const IgnoreList *ignored)
{
    Arena *arena = facts->arena;
    Requires result = {.analysis = analyse(facts, declare(arena, scenario, NULL, (Gpu){0}))};
    ignore_apply(ignored, &result.analysis.findings);
    LIST_EACH (outcome, &result.analysis.outcomes)
        LIST_PUSH(arena, &result.consumers, (MachineRange){.consumer = (*outcome)->consumer});
    if (!asks_anything(arena, &result.analysis))
        return result;

    const Survey survey = survey_of(facts, &result.analysis, ignored);
    const GpuTrial any = trial_of(&survey, NULL);
    for (const GpuFamily *family = gpu_families; family->capability; family++) {
        FamilyTrial trial = {.family = family, .gpu = trial_of(&survey, family->capability)};
        GpuTrial geforce;
        if (family->geforce && survey.may_have_gaps) {
            geforce = trial_of(&survey, family->geforce);
            trial.geforce = &geforce;
        }
        add_gpu(&survey, &any, &trial, &result.all);
        LIST_EACH (range, &result.consumers)
            if (range->consumer->build == BUILD_CUDA)
                add_gpu(&survey, &any, &trial, range);
    }
    return result;
}

bool machine_range_has_any(const MachineRange *range)
{
    return range->driver || !range->gpus.count;
}
