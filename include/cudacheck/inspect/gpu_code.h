/* The GPU code that a consumer brings itself. NVIDIA's libraries are judged by table instead. */
#pragma once

#include "cudacheck/model/outcome.h"
#include "cudacheck/nvidia/fatbin.h"

typedef struct {
    const char *path;
    FatbinList fatbins; /* a framework's own record counts as one */
} GpuModule;

typedef struct GpuCode {
    LIST(GpuModule) modules;
} GpuCode;

/* From the consumer's own record if it has one, because large fatbins are slow to walk. */
const GpuCode *gpu_code_find(Facts *facts, const Outcome *outcome);

/* The CUDA major that its newest PTX shows it was compiled with: the only trace that a static
 * runtime leaves. Unknown if it has no PTX of CUDA 11 or later, or `code` is NULL. */
Version gpu_code_cuda(const GpuCode *code);
