/* The scenario in which a change of variables is tried. */
#pragma once

#include "cudacheck/facts/facts.h"
#include "cudacheck/facts/scenario.h"

/* The same job, started afresh with other variables. */
Scenario scenario_restarted(Facts *facts, const Scenario *scenario, const Variables *variables);
