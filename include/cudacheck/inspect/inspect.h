/* Gathers what the rules need to know of an outcome besides its loads. */
#pragma once

#include "cudacheck/rules/rules.h"

void inspect_outcome(Facts *facts, const RuleContext *context, Outcome *outcome);
