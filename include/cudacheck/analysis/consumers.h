/* Judges the consumers that a scenario names: each alone, then the frameworks together. */
#pragma once

#include "cudacheck/rules/rules.h"

void consumers_judge(Facts *facts, const RuleContext *context, const ConsumerList *consumers,
                     OutcomeList *outcomes, FindingList *findings);
