#include "cudacheck/rules/rules.h"

#include "cudacheck/rules/judge.h"

enum {
    PER_CONSUMER = 1 << 0,
    PER_FAILED_ORDER = 1 << 1,
    PER_SCENARIO = 1 << 2,
};

static const struct {
    void (*rule)(Judge *judge);
    int when;
} rules[] = {
#define CODE(constant, name, rule, when, ...) {(rule), (when)},
#include "cudacheck/findings/codes.def"
#undef CODE
};

static void run(Judge judge, int when, FindingList *findings)
{
    judge.arena = judge.context->arena;
    judge.earlier = findings;
    ARRAY_EACH (row, rules)
        if (row->when & when)
            row->rule(&judge);
    LIST_EACH (finding, &judge.findings)
        findings_add(judge.arena, findings, *finding);
}

void rules_judge_consumer(const RuleContext *context, const Outcome *outcome, FindingList *findings)
{
    run((Judge){.context = context, .outcome = outcome, .consumer = outcome->consumer},
        PER_CONSUMER, findings);
}

void rules_judge_order(const RuleContext *context, const FailedOrder *failed, FindingList *findings)
{
    run((Judge){.context = context, .failed_order = failed}, PER_FAILED_ORDER, findings);
}

void rules_judge_scenario(const RuleContext *context, const OutcomeList *outcomes,
                          FindingList *findings)
{
    run((Judge){.context = context, .outcomes = outcomes}, PER_SCENARIO, findings);
}
