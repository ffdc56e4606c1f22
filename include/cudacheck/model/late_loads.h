/* What NVIDIA's libraries open for themselves at first use: the driver, cuDNN's parts and NVRTC's
 * builtins. They search their own RUNPATH, so a framework's RPATH does not shield them. */
#pragma once

#include "cudacheck/model/process.h"

/* For each such library that the current consumer has loaded. */
void late_loads_at_use(Process *process);

/* Only what they open while they are being loaded. */
void late_loads_at_start(Process *process);
