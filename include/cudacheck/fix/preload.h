/* A fix for a running process, which cannot change its LD_LIBRARY_PATH. A library that it opens by
 * path answers to its SONAME from then on, so opening the files that the checked fix would have
 * brought can do the fix's work. Each plan is put through the whole analysis, on top of what the
 * process holds already. */
#pragma once

#include "cudacheck/analysis/analysis.h"
#include "cudacheck/analysis/ignore.h"

typedef struct {
    const Finding *finding;
    const char *obstacle; /* why opening libraries cannot fix it; NULL if the plan does */
} PreloadVerdict;

typedef struct {
    StringList files;              /* to open in this order, with RTLD_NOW and RTLD_LOCAL */
    LIST(PreloadVerdict) verdicts; /* one for each error and warning */
} PreloadPlan;

/* An obstacle quotes the finding's advice, if that has been added. */
PreloadPlan preload_plan(Facts *facts, const Analysis *analysis, const IgnoreList *ignored);
