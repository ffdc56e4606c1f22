/* cuda-pathfinder, the Python package through which CuPy 14 opens NVIDIA's libraries. It is not
 * told the CUDA major, and takes the newest that it finds. */
#pragma once

#include "cudacheck/model/process.h"

/* The name or path with which it would open the library, such as "cublas"; or NULL. */
const char *pathfinder_locate(Process *process, const char *library);
