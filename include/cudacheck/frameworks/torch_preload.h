/* The step of `import torch` that opens libtorch_global_deps and pip's NVIDIA wheels by path.
 * It changes from release to release, so it is read from the installed torch/__init__.py. */
#pragma once

#include "cudacheck/model/process.h"

void torch_preload(Process *process, const Consumer *torch);
