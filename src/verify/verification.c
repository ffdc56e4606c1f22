#include "cudacheck/verify/verification.h"

#include "cudacheck/verify/comparison.h"
#include "cudacheck/verify/failures.h"

#define OLDEST_PYTHON "3.7"

static Verdict worse(Verdict left, Verdict right)
{
    return left > right ? left : right;
}

static Verdict verdict_of(const Verification *verification)
{
    Verdict verdict = verification->is_imported ? VERDICT_AGREES : VERDICT_UNVERIFIED;
    if (verification->unverified.count || verification->untested.count)
        verdict = worse(verdict, VERDICT_PARTLY);
    LIST_EACH (file, &verification->files)
        verdict =
            worse(verdict, file->verdict == VERDICT_UNVERIFIED ? VERDICT_PARTLY : file->verdict);
    LIST_EACH (failure, &verification->failures)
        verdict = worse(verdict, failure->verdict);
    return verification->false_alarms.count ? VERDICT_DIFFERS : verdict;
}

static void take_step(Arena *arena, const Step *step, Verification *verification)
{
    const bool has_worked = !step->failures.count && !step->was_skipped;
    if (step->stage == STAGE_IMPORT)
        verification->is_imported = has_worked;
    if (step->stage == STAGE_COMPUTE)
        verification->has_computed = has_worked;
    LIST_EACH (reason, &step->unforced)
        strings_add(arena, &verification->unverified, *reason);
}

static void say_what_is_left(Arena *arena, const Observation *observation,
                             Verification *verification)
{
    const Consumer *consumer = verification->consumer;
    const Step *last = observation->steps.items[observation->steps.count - 1];
    const bool has_use = consumer->build == BUILD_CUDA && !consumer->backend;
    if (!observation_step(observation, has_use ? STAGE_USE : STAGE_IMPORT, consumer->name) &&
        !str_equal(last->consumer, consumer->name))
        strings_add(arena, &verification->unverified,
                    str_format(arena, "the process ended early, at %s", last->consumer));
    if (consumer->build == BUILD_UNKNOWN)
        strings_add(arena, &verification->unverified,
                    str_format(arena, "there is no prediction: %s %s", consumer->name,
                               consumer->unknown_because));
}

static void verify_together(Facts *facts, const Analysis *analysis, const Experiment *experiment,
                            const VerificationList *verifications)
{
    Arena *arena = facts->arena;
    ConsumerList consumers = {0};
    LIST_EACH (verification, verifications)
        LIST_PUSH(arena, &consumers, (*verification)->consumer);
    const Observation observation = observe(arena, experiment, &consumers);
    comparison_run(facts, analysis->scenario, &observation, verifications);

    LIST_EACH (item, verifications) {
        Verification *verification = *item;
        verification->log = observation.log;
        for (Stage stage = STAGE_IMPORT; stage <= STAGE_COMPUTE; stage++) {
            const Step *step = observation_step(&observation, stage, verification->consumer->name);
            if (step) {
                take_step(arena, step, verification);
                failures_match(arena, analysis, experiment, step, verification);
            }
        }
        say_what_is_left(arena, &observation, verification);
        failures_review_findings(arena, analysis, verification);
    }
}

/* NULL if it can be run. */
static const char *obstacle_to(const Scenario *scenario, const Consumer *consumer)
{
    if (strings_contain(&scenario->files, consumer->name))
        return "a FILE is not run: only Python packages are";
    if (consumer->package && consumer->package->kind == PACKAGE_CONDA)
        return "a program or library is not run: only Python packages are";
    if (!scenario->python)
        return "there is no Python to run it";
    const Version version = scenario->python->version;
    if (version_known(version) && !version_at_least(version, OLDEST_PYTHON))
        return "it is not run: that needs Python " OLDEST_PYTHON " or later";
    return NULL;
}

VerificationList verify(Facts *facts, const Analysis *analysis, Experiment experiment)
{
    Arena *arena = facts->arena;
    const Scenario *scenario = analysis->scenario;
    experiment.scenario = scenario;
    experiment.has_driver = analysis->driver.copy != NULL;
    experiment.wants_gpu = analysis->machine.has_gpu || scenario->requires_gpu;

    VerificationList all = {0};
    VerificationList runnable = {0};
    LIST_EACH (outcome, &analysis->outcomes) {
        Verification *verification = ARENA_NEW(arena, Verification);
        verification->consumer = (*outcome)->consumer;
        LIST_PUSH(arena, &all, verification);
        const char *obstacle = obstacle_to(scenario, verification->consumer);
        if (obstacle)
            LIST_PUSH(arena, &verification->unverified, obstacle);
        else
            LIST_PUSH(arena, &runnable, verification);
    }

    const size_t together = scenario->imports.count ? runnable.count : 1;
    for (size_t first = 0; first < runnable.count; first += together)
        verify_together(facts, analysis, &experiment,
                        &(VerificationList){.items = runnable.items + first, .count = together});
    LIST_EACH (verification, &all)
        (*verification)->verdict = verdict_of(*verification);
    return all;
}

Verdict verdict_overall(const VerificationList *verifications)
{
    Verdict worst = VERDICT_AGREES;
    bool has_run = false;
    LIST_EACH (verification, verifications) {
        const Verdict verdict = (*verification)->verdict;
        has_run = has_run || verdict != VERDICT_UNVERIFIED;
        worst = worse(worst, verdict == VERDICT_UNVERIFIED ? VERDICT_PARTLY : verdict);
    }
    return has_run ? worst : VERDICT_UNVERIFIED;
}

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {"agrees", "partly-verified", "unverified",
                                        "fails",  "confirmed",       "differs"};
    return names[verdict];
}

size_t verification_count_files(const Verification *verification, Stage stage, Verdict verdict)
{
    size_t count = 0;
    LIST_EACH (file, &verification->files)
        count += file->stage == stage && file->verdict == verdict;
    return count;
}
