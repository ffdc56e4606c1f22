/* From the options and this process's surroundings to the scenario that is judged. */
#pragma once

#include "cudacheck/cli/options.h"

/* Returns a one-line complaint, or NULL. */
const char *target_resolve(Facts *facts, const Options *options, const Variables *variables,
                           Scenario *scenario);
