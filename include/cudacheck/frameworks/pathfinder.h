/* cuda-pathfinder, the Python package through which CuPy 14 and numba-cuda find NVIDIA's files.
 * It is not told the CUDA major, and takes the newest that it finds.
 * https://github.com/NVIDIA/cuda-python/tree/main/cuda_pathfinder */
#pragma once

#include "cudacheck/inspect/compilers.h"
#include "cudacheck/model/process.h"

/* The name or path with which it would open the library, such as "cublas"; or NULL. */
const char *pathfinder_locate(Process *process, const char *library);

/* The path is NULL if it finds none. Only the headers come with their version. */
Tool pathfinder_find_nvvm(Facts *facts, const Scenario *scenario);
Tool pathfinder_find_headers(Facts *facts, const Scenario *scenario);
