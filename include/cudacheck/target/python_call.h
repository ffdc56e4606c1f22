/* What an interpreter makes of its own command line. */
#pragma once

#include "cudacheck/target/launch.h"

/* The script or the module that an interpreter's command line runs; NULL if there is neither. */
const char *python_call_runs(Arena *arena, const StringList *arguments);

/* The variables under which a plain interpreter has the module path that this command line gives
 * it: -E, -I and -s are applied, and PYTHONPATH is made absolute. */
Variables python_call_variables(Arena *arena, const Launch *launch);
