/* The .nv_fatbin section, where nvcc puts a file's GPU code. Only its headers are read. */
#pragma once

#include "cudacheck/nvidia/gpu_targets.h"
#include "cudacheck/system/file.h"

/* One container: the code of one source file, once for each target. */
typedef LIST(GpuTargetList) FatbinList;

/* Stops at the first header that makes no sense, and keeps what came before. */
FatbinList fatbin_read(Arena *arena, FileBytes section);
