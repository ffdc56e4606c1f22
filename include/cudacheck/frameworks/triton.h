/* Triton, which compiles the kernels of torch.compile. It links a small module against libcuda, and
 * looks for that in its own way. */
#pragma once

#include "cudacheck/inspect/compilers.h"

#define TRITON_VARIABLES "TRITON_PTXAS_PATH TRITON_LIBCUDA_PATH LIBRARY_PATH"

/* Adds a finding if Triton is installed, and will not find a driver that other programs do. */
void triton_check(Facts *facts, const Scenario *scenario, const Consumer *torch,
                  Compilers *compilers);
