/* Scenarios that differ from another in one way. */
#pragma once

#include "cudacheck/facts/facts.h"
#include "cudacheck/facts/scenario.h"

/* The same job, started afresh with other variables. */
Scenario scenario_restarted(Facts *facts, const Scenario *scenario, const Variables *variables);

/* The same Jupyter kernel, if its server is not started from this shell. `names` gets the variables
 * that this changes. */
const Scenario *scenario_without_shell(Arena *arena, const Scenario *scenario, StringList *names);

/* The same running process, once it holds these libraries. */
const Scenario *scenario_holding(Arena *arena, const Scenario *scenario, LinkMappedList mapped);
