/* The circumstances that are judged. Nothing below cli/ looks at this process's own variables or
 * folder, so another scenario is just another value. */
#pragma once

#include "cudacheck/facts/subject.h"
#include "cudacheck/linker/link_mapped.h"
#include "cudacheck/nvidia/gpus.h"
#include "cudacheck/system/variables.h"

typedef struct {
    Variables variables;
    const char *working_folder;
    const struct Python *python; /* NULL if there is none */
    StringList imports;          /* if any: only these modules, in this order, in one process */
    StringList files;   /* if any: these programs and libraries instead of the frameworks */
                        /* Another machine's, in place of this one's. */
    const char *driver; /* as "535" or "535.183.06"; or NULL */
    GpuList gpus;
    bool requires_gpu;

    const Subject *subject;   /* NULL for this shell */
    const char *where_to_set; /* completes "set it in ..."; NULL for this shell */
    LinkMappedList mapped;    /* what a running process holds; without it, that process restarted */
} Scenario;

static inline bool scenario_declares_machine(const Scenario *scenario)
{
    return scenario->driver || scenario->gpus.count;
}
