/* How the driver's libraries take part in a modelled process. */
#pragma once

#include "cudacheck/facts/facts.h"
#include "cudacheck/facts/scenario.h"
#include "cudacheck/linker/link_map.h"

#define LIBCUDA "libcuda.so.1"

/* The driver comes with the machine, and its absence must not hide the other faults. A declared
 * driver also takes the place of this machine's own. */
LinkStandInList driver_link_stand_ins(Facts *facts, const Scenario *scenario);
