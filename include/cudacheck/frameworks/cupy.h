/* The part of cupy.c that is large enough for a file of its own. */
#pragma once

#include "cudacheck/inspect/compilers.h"

bool cupy_uses_pathfinder(Arena *arena, const Consumer *cupy);

/* CuPy compiles nearly every operation with NVRTC, against CUDA's headers. */
void cupy_find_compilers(Facts *facts, const Scenario *scenario, const Consumer *cupy,
                         Compilers *compilers);
