#include "cudacheck/rules/judge.h"

#include "cudacheck/base/path.h"

static void check_cudnn_is_known(Judge *judge)
{
    const Consumer *consumer = judge->consumer;
    const Load *cudnn = outcome_cudnn(judge->outcome);
    if (consumer->cudnn_rule == CUDNN_ANY || !cudnn || !cudnn->copy ||
        judge_is_blamed(judge, cudnn->copy->file))
        return;
    if (consumer->cudnn.depth < VERSION_MINOR) {
        judge_report(judge, CODE_NOT_CHECKED, SEVERITY_NOTE, consumer->name,
                     "does not record which cuDNN it was built for, so only the major was checked");
    } else if (load_version(cudnn).depth < VERSION_MINOR) {
        const char *problem = cudnn->copy->probe_problem;
        Finding *finding =
            judge_report(judge, CODE_NOT_CHECKED, SEVERITY_WARNING, cudnn->path,
                         "will load a cuDNN whose version no file gives, and which %s",
                         problem ? problem : "did not tell it");
        judge_show_loaded(judge, finding, cudnn->request, cudnn->copy);
    }
}

/* The modules of an extension that do not load, though that need not harm the package. */
static void check_failed_modules(Judge *judge)
{
    Arena *arena = judge->arena;
    const Consumer *consumer = judge->consumer;
    const size_t count = judge->outcome->failed_modules.count;
    if (!count)
        return;
    const FailedModule *first = judge->outcome->failed_modules.items;
    const char *purpose =
        consumer->extends ? str_format(arena, "%s or CUDA", consumer->extends->name) : "CUDA";
    const char *cause = str_format(arena, "failed modules of %s", consumer->name);
    Finding *finding =
        count == consumer->modules.count
            ? judge_report(judge, CODE_NOT_CHECKED, SEVERITY_NOTE, cause,
                           "has no module for %s that loads by itself; they may be "
                           "optional, or the package may load more for them",
                           purpose)
            : judge_report(judge, finding_code_of(&first->problem), SEVERITY_NOTE, cause,
                           "cannot load %zu of its %zu modules for %s, such as %s; "
                           "they may be optional, or builds for another set-up",
                           count, consumer->modules.count, purpose, path_name(first->path));
    finding_add_evidence(arena, finding, (Evidence){.role = EVIDENCE_NEEDS, .path = first->path});
    finding_set_link_problem(arena, finding, &first->problem);
}

static void check_inventory(Judge *judge)
{
    const Scenario *scenario = judge->context->scenario;
    const Python *python = scenario->python;
    const bool was_asked = !scenario->subject || !scenario->subject->is_foreign;
    if (python && python->problem && was_asked && !scenario->files.count)
        judge_report(judge, CODE_NOT_CHECKED, SEVERITY_WARNING, python->executable,
                     "the interpreter %s %s; its packages were found by its layout",
                     python->executable, python->problem);
    LIST_EACH (copy, &judge->context->facts->copies)
        if ((*copy)->probe_problem)
            judge_report(judge, CODE_NOT_CHECKED, SEVERITY_NOTE, (*copy)->path, "%s %s",
                         (*copy)->path, (*copy)->probe_problem);
    LIST_EACH (omission, &judge->context->facts->omissions) {
        const char *summary = str_format(judge->arena, "%s %s", omission->path, omission->why);
        judge_report(judge, CODE_NOT_CHECKED, SEVERITY_NOTE, summary, "%s", summary);
    }
}

void rule_not_checked(Judge *judge)
{
    const Consumer *consumer = judge->consumer;
    if (!consumer) {
        check_inventory(judge);
        judge_subject(judge);
        return;
    }
    if (consumer->build != BUILD_UNKNOWN) {
        check_failed_modules(judge);
        check_cudnn_is_known(judge);
        return;
    }
    const Scenario *scenario = judge->context->scenario;
    const Severity severity = scenario->imports.count ? SEVERITY_ERROR
                              : scenario->files.count ? SEVERITY_NOTE
                                                      : SEVERITY_WARNING;
    judge_report(judge, CODE_NOT_CHECKED, severity, consumer->name, "%s",
                 consumer->unknown_because);
}
