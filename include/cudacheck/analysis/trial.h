/* A trial: some consumers imported into one modelled process, and the findings about each. */
#pragma once

#include "cudacheck/linker/link_map.h"
#include "cudacheck/rules/rules.h"

/* What the trials of one scenario share. */
typedef struct {
    Facts *facts;
    const RuleContext *context;
    Map checkpoints; /* by name: a process that has just imported that consumer alone */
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
