/* Playing consumers in one process and judging what each gets. */
#pragma once

#include "cudacheck/linker/link_map.h"
#include "cudacheck/rules/rules.h"

/* What the trials of one scenario share. */
typedef struct {
    Facts *facts;
    const RuleContext *context;
    Map checkpoints; /* by name: the process just after that consumer's import, as its first */
} TrialCache;

typedef struct {
    ConsumerList consumers;     /* in import order */
    const Consumer *used_first; /* uses the GPU right after its import, before the next; or NULL */
    OutcomeList outcomes;
    FindingList findings;
    LinkMap map; /* at the end */
} Trial;

typedef LIST(Trial) TrialList;

/* Imports each consumer in turn, then lets each use the GPU. */
Trial trial_run(TrialCache *cache, ConsumerList consumers, const Consumer *used_first);
