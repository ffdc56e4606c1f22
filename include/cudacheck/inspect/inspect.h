/* Gathers what the rules need to know of an outcome besides its loads. */
#pragma once

#include "cudacheck/model/outcome.h"
#include "cudacheck/scan/machine.h"

void inspect_outcome(Facts *facts, const Scenario *scenario, const Machine *machine,
                     Outcome *outcome);
