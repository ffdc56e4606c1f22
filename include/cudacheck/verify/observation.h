/* What really happens when consumers are imported and used: observe.py, run in a child. */
#pragma once

#include "cudacheck/model/consumer.h"

typedef enum {
    STAGE_IMPORT,
    STAGE_USE,     /* the loads of the first use of the GPU are forced */
    STAGE_COMPUTE, /* one matrix product and one convolution on the GPU */
} Stage;

typedef struct {
    Stage stage;
    const char *consumer;
    StringList files; /* all that were first seen mapped in this step, NVIDIA's or not */
    StringList failures;
    StringList unforced; /* why some of it, or all, could not be done */
    bool was_skipped;    /* none of it was done */
    bool is_finished;
    bool has_crashed; /* the last of its failures says how */
} Step;

typedef struct {
    LIST(Step *) steps; /* those that began: at least the first import */
    const char *log;    /* all that the frameworks printed */
} Observation;

typedef void ProgressHandler(void *context, const Step *step, double seconds_spent);

typedef struct {
    const Scenario *scenario;
    bool has_driver;
    bool wants_gpu; /* one is present or required, so using it must work */
    double timeout_seconds;
    ProgressHandler *on_progress; /* called many times a second; may be NULL */
    void *context;
} Experiment;

/* Imports each consumer in turn into one process, then uses each, then lets each compute.
 * A failed import or a crash ends it. */
Observation observe(Arena *arena, const Experiment *experiment, const ConsumerList *consumers);

/* NULL if it never began. */
const Step *observation_step(const Observation *observation, Stage stage, const char *consumer);

const char *stage_name(Stage stage);
