#include "cudacheck/verify/failures.h"

#include <string.h>

#define ABSENCES                                                                                   \
    (CODE_SET(LIBRARY_MISSING) | CODE_SET(LIBRARY_BROKEN) | CODE_SET(PACKAGE_DAMAGED) |            \
     CODE_SET(DRIVER_MISSING))
#define MISMATCHES                                                                                 \
    (CODE_SET(SYMBOL_MISSING) | CODE_SET(COMPANION_MISMATCH) | CODE_SET(PACKAGE_OVERWRITTEN))
/* These leave no way to convolve on the GPU. */
#define GPU_STOPPERS                                                                               \
    (CODE_SET(CUDNN_MISMATCH) | CODE_SET(DRIVER_MISSING) | CODE_SET(DRIVER_STUB) |                 \
     CODE_SET(DRIVER_TOO_OLD) | CODE_SET(DRIVER_MISMATCH) | CODE_SET(DRIVER_COMPAT) |              \
     CODE_SET(DRIVER_ERROR) | CODE_SET(GPU_MISSING))

/* Messages that tell their cause, in the words of glibc and of the frameworks. */
static const struct {
    const char *words;
    CodeSet codes;
} symptoms[] = {
    {"undefined symbol", MISMATCHES | CODE_SET(FAMILY_MIXED)},
    {"not found (required by", MISMATCHES},
    {"cannot open shared object file", ABSENCES},
    {"not found in the system path", ABSENCES | MISMATCHES},
    {"cuDNN version incompatibility", CODE_SET(CUDNN_MISMATCH)},
    {"Loaded runtime CuDNN library", CODE_SET(CUDNN_MISMATCH)},
};

static const char *const library_words[] = {".so",      "cuda",  "cudnn",  "cublas",     "cusolver",
                                            "cusparse", "nvrtc", "nvidia", "DNN library"};
/* A missing Python package, or a GPU that others are using. */
static const char *const other_causes[] = {"ModuleNotFoundError", "out of memory",
                                           "RESOURCE_EXHAUSTED", "ALLOC_FAILED",
                                           "busy or unavailable"};

static CodeSet codes_told_by(const char *message)
{
    ARRAY_EACH (symptom, symptoms)
        if (strstr(message, symptom->words))
            return symptom->codes;
    return 0;
}

static bool has_other_cause(const char *message)
{
    ARRAY_EACH (words, other_causes)
        if (strstr(message, *words))
            return true;
    return false;
}

/* Whether it is the kind of failure that cudacheck claims to foresee. */
static bool concerns_libraries(const char *message)
{
    ARRAY_EACH (words, library_words)
        if (strcasestr(message, *words))
            return true;
    return codes_told_by(message) != 0;
}

static bool is_about(const Finding *finding, const Consumer *consumer)
{
    return !finding->consumers.count || strings_contain(&finding->consumers, consumer->name);
}

/* An import also fails when one of those that it makes does. */
static bool can_affect(const Finding *finding, const Consumer *consumer)
{
    const char *hidden = consumer->framework->hidden_import;
    return is_about(finding, consumer) ||
           (consumer->extends && is_about(finding, consumer->extends)) ||
           (consumer->backend && is_about(finding, consumer->backend)) ||
           (hidden && strings_contain(&finding->consumers, hidden));
}

static const Finding *find_prediction(const Analysis *analysis, const Consumer *consumer,
                                      Stage stage, const char *message)
{
    const CodeSet told = codes_told_by(message);
    const CodeSet possible = stage == STAGE_IMPORT ? ABSENCES | MISMATCHES : ~CODE_SET(NOT_CHECKED);
    /* Without a GPU, what is merely absent is only a note. */
    const Severity least = told ? SEVERITY_NOTE : SEVERITY_WARNING;
    LIST_EACH (finding, &analysis->findings)
        if ((*finding)->severity >= least && can_affect(*finding, consumer) &&
            CODE_SET_HAS((told ? told : possible) | CODE_SET(IMPORT_ORDER), (*finding)->code) &&
            ((*finding)->code != CODE_DRIVER_MISSING || (*finding)->severity > SEVERITY_NOTE))
            return *finding;
    return NULL;
}

static Failure judge_failure(const Analysis *analysis, const Consumer *consumer, const Step *step,
                             const char *message)
{
    Failure failure = {.stage = step->stage, .message = message, .verdict = VERDICT_FAILS};
    if (has_other_cause(message))
        return failure;
    const bool is_ours = step->has_crashed || concerns_libraries(message);
    /* Work on the GPU, and an extension built for another torch, fail in too many words to list. */
    if (is_ours || (step->is_finished && (step->stage == STAGE_COMPUTE || consumer->extends)))
        failure.finding = find_prediction(analysis, consumer, step->stage, message);
    if (failure.finding)
        failure.verdict = VERDICT_CONFIRMED;
    else if (is_ours && consumer->build == BUILD_CUDA)
        failure.verdict = VERDICT_DIFFERS;
    return failure;
}

static bool shows_no_driver(const char *message)
{
    return strstr(message, "libcuda.so") || strstr(message, "libnvidia-ml.so");
}

void failures_match(Arena *arena, const Analysis *analysis, const Experiment *experiment,
                    const Step *step, Verification *verification)
{
    LIST_EACH (message, &step->failures) {
        if (!experiment->has_driver && !experiment->wants_gpu && shows_no_driver(*message))
            strings_add(arena, &verification->unverified,
                        str_format(arena, "it needs a driver to go further: %s", *message));
        else
            LIST_PUSH(arena, &verification->failures,
                      judge_failure(analysis, verification->consumer, step, *message));
    }
}

static bool is_confirmed(const Verification *verification, const Finding *finding)
{
    LIST_EACH (failure, &verification->failures)
        if (failure->finding == finding)
            return true;
    return false;
}

void failures_review_findings(Arena *arena, const Analysis *analysis, Verification *verification)
{
    LIST_EACH (item, &analysis->findings) {
        Finding *finding = *item;
        if (finding->severity != SEVERITY_ERROR || finding->code == CODE_NOT_CHECKED ||
            !is_about(finding, verification->consumer) || is_confirmed(verification, finding))
            continue;
        if (verification->has_computed && CODE_SET_HAS(GPU_STOPPERS, finding->code))
            LIST_PUSH(arena, &verification->false_alarms, finding->summary);
        else if (!finding->is_ignored && !verification->false_alarms.count)
            LIST_PUSH(arena, &verification->untested, finding);
    }
}
