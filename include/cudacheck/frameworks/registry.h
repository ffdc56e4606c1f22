/* The frameworks that cudacheck knows. Each is a file beside torch.c and a row in registry.c. */
#pragma once

#include "cudacheck/model/consumer.h"

extern const Framework framework_torch, framework_tensorflow, framework_jax, framework_keras,
    framework_onnxruntime, framework_cupy, framework_ctranslate2, framework_tensorrt,
    framework_numba, framework_bitsandbytes;

/* Their import names. */
StringList registry_names(Arena *arena);

/* Ends with NULL. */
extern const Framework *const registry_frameworks[];

/* What the scenario asks to have judged: its files, its imports, or all that is installed, with
 * the extensions last. An import brings its host or backend before it, and one that is absent or
 * unknown gives a consumer that says so. */
ConsumerList registry_consumers(Facts *facts, const Scenario *scenario);
