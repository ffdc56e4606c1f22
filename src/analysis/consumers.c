#include "cudacheck/analysis/consumers.h"

#include "cudacheck/analysis/import_order.h"

static void judge_imports(TrialCache *cache, const ConsumerList *consumers, OutcomeList *outcomes,
                          FindingList *findings)
{
    const Trial trial = trial_run(cache, *consumers, NULL);
    import_order_offer_torch(cache, &trial);
    *outcomes = trial.outcomes;
    *findings = import_order_explain(cache, &trial);
}

static void judge_each(TrialCache *cache, const ConsumerList *consumers, OutcomeList *outcomes,
                       FindingList *findings)
{
    Arena *arena = cache->facts->arena;
    TrialList alone = {0};
    LIST_EACH (consumer, consumers) {
        Outcome *outcome = NULL;
        if ((*consumer)->backend) {
            outcome = ARENA_NEW(arena, Outcome);
            outcome->consumer = *consumer;
        } else {
            LIST_PUSH(arena, &alone, trial_run(cache, (ConsumerList){consumer, 1}, NULL));
            outcome = alone.items[alone.count - 1].outcomes.items[0];
        }
        LIST_PUSH(arena, outcomes, outcome);
    }
    FindingList of_pairs = {0};
    if (!cache->context->scenario->files.count)
        import_order_try_pairs(cache, &alone, &of_pairs);
    LIST_EACH (trial, &alone) {
        import_order_offer_torch(cache, trial);
        LIST_EACH (finding, &trial->findings)
            findings_add(arena, findings, *finding);
    }
    LIST_EACH (finding, &of_pairs)
        findings_add(arena, findings, *finding);
}

static void share_backends_loads(const OutcomeList *outcomes)
{
    LIST_EACH (front, outcomes) {
        const Consumer *backend = (*front)->consumer->backend;
        LIST_EACH (outcome, outcomes) {
            if (backend && str_equal((*outcome)->consumer->name, backend->name)) {
                (*front)->loads = (*outcome)->loads;
                (*front)->search = (*outcome)->search;
            }
        }
    }
}

void consumers_judge(Facts *facts, const RuleContext *context, const ConsumerList *consumers,
                     OutcomeList *outcomes, FindingList *findings)
{
    TrialCache cache = {facts, context};
    (context->scenario->imports.count ? judge_imports : judge_each)(&cache, consumers, outcomes,
                                                                    findings);
    share_backends_loads(outcomes);
}
