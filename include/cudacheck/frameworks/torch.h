/* The parts of torch.c that are large enough for a file of their own. */
#pragma once

#include "cudacheck/inspect/compilers.h"
#include "cudacheck/model/process.h"

/* The step of `import torch` that opens libtorch_global_deps and pip's NVIDIA wheels by path. It
 * changes from release to release, so it is read from the installed torch/__init__.py. */
void torch_preload(Process *process, const Consumer *torch);

/* Makes `consumer` one that imports torch, and is of its build. Returns false, having given the
 * consumer up, if there is no usable torch. */
bool torch_extend(Facts *facts, const Scenario *scenario, Consumer *consumer);

/* Its extension builder as torch's own toolchain; and, for a package that cannot do without the
 * builder, all that it needs besides `nvcc`. */
void torch_add_builder_chain(Compilers *compilers, const Consumer *torch);
void torch_need_builder_tools(Compilers *compilers, Toolchain *chain, const ToolNeed *nvcc);

/* The packages that have a rule about the torch beside them. */
extern const Companion torch_companions[];
Finding *bitsandbytes_check(Facts *facts, const Scenario *scenario, const Consumer *bnb);

extern const NativeInterface libtorch_interface;
