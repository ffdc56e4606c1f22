/* Finds the toolkits and the copies of NVIDIA's libraries, used or not. It lists known folders
 * only, and never walks a tree. */
#pragma once

#include "cudacheck/facts/facts.h"
#include "cudacheck/facts/scenario.h"

/* Adds what it finds to the facts. */
void scanner_run(Facts *facts, const Scenario *scenario);
