#include "cudacheck/rules/judge.h"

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
        judge_show_winner(judge, finding, cudnn->request, cudnn->copy);
    }
}

void rule_not_checked(Judge *judge)
{
    const Consumer *consumer = judge->consumer;
    if (consumer->build != BUILD_UNKNOWN) {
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

static void report_alone(const RuleContext *context, FindingList *findings, Severity severity,
                         const char *path, const char *summary)
{
    findings_add(context->arena, findings,
                 finding_new(context->arena, CODE_NOT_CHECKED, severity, path, summary));
}

void rules_judge_setting(const RuleContext *context, FindingList *findings)
{
    Arena *arena = context->arena;
    const Python *python = context->scenario->python;
    const Subject *subject = context->scenario->subject;
    const bool was_asked = !subject || !subject->is_foreign;
    if (python && python->problem && was_asked && !context->scenario->files.count)
        report_alone(context, findings, SEVERITY_WARNING, python->executable,
                     str_format(arena,
                                "the interpreter %s %s; its packages were found by its layout",
                                python->executable, python->problem));
    LIST_EACH (copy, &context->facts->copies)
        if ((*copy)->probe_problem)
            report_alone(context, findings, SEVERITY_NOTE, (*copy)->path,
                         str_format(arena, "%s %s", (*copy)->path, (*copy)->probe_problem));
    LIST_EACH (omission, &context->facts->omissions) {
        const char *summary = str_format(arena, "%s %s", omission->path, omission->why);
        report_alone(context, findings, SEVERITY_NOTE, summary, summary);
    }
}
