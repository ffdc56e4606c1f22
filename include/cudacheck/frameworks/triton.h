/* Triton, which compiles the kernels of torch.compile, and those that other packages write in it.
 */
#pragma once

#include "cudacheck/inspect/compilers.h"

#define TRITON_VARIABLES "TRITON_PTXAS_PATH TRITON_PTXAS_BLACKWELL_PATH " TRITON_DRIVER_VARIABLES
#define TRITON_DRIVER_VARIABLES "TRITON_LIBCUDA_PATH LIBRARY_PATH " HOST_COMPILER_VARIABLES

/* Adds its toolchain, if it is installed and there is a GPU. */
void triton_add_chain(Compilers *compilers);

/* Adds the need for libcuda, if Triton will not find a driver that other programs do. */
void triton_need_driver(Compilers *compilers, Toolchain *chain);
