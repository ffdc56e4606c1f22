/* Facts in, findings out. No rule reads a file or runs a process. */
#pragma once

#include "cudacheck/findings/finding.h"
#include "cudacheck/scan/machine.h"

/* What the rules may know besides an outcome. */
typedef struct {
    Arena *arena;
    const Facts *facts;
    const Scenario *scenario;
    const Machine *machine;
    const ConsumerList *consumers;  /* all that are judged */
    const struct DriverUse *driver; /* as a plain program meets it */
} RuleContext;

/* Judges one consumer's outcome, and adds to `findings`. */
void rules_judge(const RuleContext *context, const Outcome *outcome, FindingList *findings);

/* Judges what concerns no single consumer. */
void rules_judge_setting(const RuleContext *context, FindingList *findings);
