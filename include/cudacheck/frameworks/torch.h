/* The parts of torch.c that are large enough for a file of their own. */
#pragma once

#include "cudacheck/inspect/compilers.h"
#include "cudacheck/model/process.h"

#define TRITON_VARIABLES "TRITON_PTXAS_PATH TRITON_LIBCUDA_PATH LIBRARY_PATH"

/* The step of `import torch` that opens libtorch_global_deps and pip's NVIDIA wheels by path. It
 * changes from release to release, so it is read from the installed torch/__init__.py. */
void torch_preload(Process *process, const Consumer *torch);

/* Triton compiles the kernels of torch.compile, and looks for libcuda in its own way. Adds a
 * finding if it is installed, and will not find a driver that other programs do. */
void triton_check(Facts *facts, const Scenario *scenario, const Consumer *torch,
                  Compilers *compilers);

/* The packages that have a rule about the torch beside them. */
extern const Companion torch_companions[];
Finding *bitsandbytes_check(Facts *facts, const Scenario *scenario, const Consumer *bnb);

extern const NativeInterface libtorch_interface;
