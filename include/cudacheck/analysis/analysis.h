/* The one function that carries the product: link, probe the winners, judge. */
#pragma once

#include "cudacheck/findings/finding.h"
#include "cudacheck/inspect/driver_use.h"
#include "cudacheck/model/outcome.h"

typedef struct {
    const Facts *facts;
    const Scenario *scenario;
    Machine machine;
    DriverUse driver; /* as a plain program meets it */
    BuildSettingList build_settings;
    OutcomeList outcomes;
    FindingList findings; /* gravest first */
} Analysis;

typedef enum {
    STATUS_OK,
    STATUS_UNKNOWN,
    STATUS_WARNING,
    STATUS_ERROR,
} Status;

/* Finds and probes what is installed, then judges the consumers alone and together. */
Analysis analyse(Facts *facts, const Scenario *scenario);

/* By the findings that are not ignored: of one consumer, or of all if `consumer` is NULL. */
Status analysis_status(const Analysis *analysis, const Consumer *consumer);

const char *status_name(Status status);
