/* The frameworks that cudacheck knows. Each is a file beside torch.c and a row in registry.c. */
#pragma once

#include "cudacheck/model/consumer.h"

/* Ends with NULL. */
extern const Framework *const registry_frameworks[];

/* What the scenario asks to have judged: its files, its imports, or all that is installed, with
 * the extensions last. An import brings the consumers that it depends on, each after the framework
 * that it runs on. One that is absent or uses no CUDA gives a consumer that says so. */
ConsumerList registry_consumers(Facts *facts, const Scenario *scenario);
