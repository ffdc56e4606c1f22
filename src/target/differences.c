#include "cudacheck/cli/target_subject.h"

static const char *const names[] = {
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "LD_BIND_NOW",
    "CUDA_VISIBLE_DEVICES",
    "CUDA_DEVICE_ORDER",
    "NVIDIA_VISIBLE_DEVICES",
    "CUDA_HOME",
    "CUDA_PATH",
    "CONDA_PREFIX",
    "PYTHONPATH",
    "PYTHONHOME",
    "PYTHONUSERBASE",
    "PYTHONNOUSERSITE",
    "XLA_FLAGS",
    "TRITON_PTXAS_PATH",
    "TRITON_LIBCUDA_PATH",
    "NUMBA_CUDA_DRIVER",
    "BNB_CUDA_VERSION",
    "KERAS_BACKEND",
    "TORCH_USE_RTLD_GLOBAL",
    "PYTORCH_SKIP_CUDNN_COMPATIBILITY_CHECK",
    "JAX_SKIP_CUDA_CONSTRAINTS_CHECK",
};

/* PATH nearly always differs, and matters only for these. */
static const char *const programs[] = {"nvcc", "ptxas"};

DifferenceList target_differences(Arena *arena, const Variables *there, const Variables *in_shell)
{
    DifferenceList differences = {0};
    ARRAY_EACH (name, names) {
        const Difference pair = {*name, variables_get(there, *name),
                                 variables_get(in_shell, *name)};
        if (!str_equal(pair.there, pair.in_shell))
            LIST_PUSH(arena, &differences, pair);
    }
    ARRAY_EACH (name, programs) {
        const Difference pair = {*name,
                                 file_find_program(arena, variables_get(there, "PATH"), *name),
                                 file_find_program(arena, variables_get(in_shell, "PATH"), *name)};
        if (!str_equal(pair.there, pair.in_shell))
            LIST_PUSH(arena, &differences, pair);
    }
    return differences;
}
