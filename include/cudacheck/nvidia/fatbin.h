/* The .nv_fatbin section, where nvcc puts a file's GPU code. Only its headers are read. */
#pragma once

#include "cudacheck/nvidia/gpu_targets.h"
#include "cudacheck/system/file.h"

/* One container: the code of one source file, once for each target. */
typedef LIST(GpuTargetList) FatbinList;

/* Stops at the first header that makes no sense, and keeps what came before. */
FatbinList fatbin_read(Arena *arena, FileBytes section);

typedef enum {
    FIT_NONE,
    FIT_BUT_PTX_TOO_NEW,
    FIT_RUNS,
} Fit;

typedef struct {
    Fit fit;
    Version ptx; /* for FIT_BUT_PTX_TOO_NEW: what the driver would have to compile */
} GpuFit;

/* Whether a file's code runs on a GPU, under a driver that compiles PTX up to `newest_ptx`. */
GpuFit fatbin_fit(const FatbinList *fatbins, Version capability, Version newest_ptx);
