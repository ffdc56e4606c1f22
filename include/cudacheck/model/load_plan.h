/* Playing a consumer's load plan in a modelled process: its import, then its first GPU use. */
#pragma once

#include "cudacheck/model/process.h"

/* Imports the consumer, after the framework that it extends, and returns what it got. */
Outcome *load_plan_import(Process *process, const Consumer *consumer);

/* Adds to that outcome what the first use of the GPU loads. */
void load_plan_use(Process *process, Outcome *outcome);

/* For a plan that imports the framework `name` too, if that is installed. What that one loads is
 * not written to the current outcome. */
void load_plan_import_other(Process *process, const char *name);
