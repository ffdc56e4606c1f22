#include "cudacheck/frameworks/registry.h"

#include "cudacheck/frameworks/elf_consumer.h"
#include "cudacheck/frameworks/extensions.h"

/* The frameworks, in the order of the report. X(name) stands for framework_name, in name.c. */
// clang-format off
#define FRAMEWORKS(X) \
    X(torch) \
    X(tensorflow) \
    X(jax) \
    X(paddle) \
    X(keras) \
    X(onnxruntime) \
    X(cupy) \
    X(ctranslate2) \
    X(tensorrt) \
    X(numba) \
    X(bitsandbytes) \
    X(triton) \
    X(deepspeed) \
    X(flashinfer)
// clang-format on

#define DECLARE(name) extern const Framework framework_##name;
#define ADDRESS(name) &framework_##name,
FRAMEWORKS(DECLARE)
const Framework *const registry_frameworks[] = {FRAMEWORKS(ADDRESS) NULL};
