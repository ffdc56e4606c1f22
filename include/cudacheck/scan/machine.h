/* The driver and the GPUs that the job will meet: this machine's, or those that were declared. */
#pragma once

#include "cudacheck/facts/scenario.h"

typedef enum {
    PLATFORM_NATIVE,
    PLATFORM_CONTAINER,
    PLATFORM_APPTAINER,
} Platform;

typedef struct {
    Platform platform;
    bool is_wsl, is_jetson; /* either can hold a container */

    bool has_gpu; /* present or declared, whether or not it is usable */
    bool is_declared;
    GpuList gpus; /* those that are known; there may be a GPU though this is empty */

    const char *module_version; /* of the loaded or declared kernel module, as written; or NULL */
} Machine;

/* What the kernel shows, with the scenario's declarations in its place. */
Machine machine_inspect(Arena *arena, const Scenario *scenario);

/* The kernel's list of GPUs, judged by their names. Reading it can wake a sleeping GPU, so it is
 * for when the driver cannot be asked. */
GpuList machine_listed_gpus(Arena *arena);
