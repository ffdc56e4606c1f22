/* The search for the smallest change of variables that fixes a finding. Each candidate is put
 * through the whole analysis, and passes only if the finding is gone and no consumer is worse off.
 * The search is breadth first and bounded, so its result depends on nothing but the facts. */
#pragma once

#include "cudacheck/analysis/analysis.h"
#include "cudacheck/analysis/ignore.h"
#include "cudacheck/fix/edit.h"

typedef struct {
    EditList edits;
    const Analysis *analysis; /* with the edits made; its scenario has the new variables */
} VariableFix;

typedef struct {
    Facts *facts; /* a fork, so that the inventory of the first analysis stays as it is */
    const IgnoreList *ignored;
    VariableFix unchanged;
    Map analyses; /* by variables */
    int analyses_left;
} FixSearch;

FixSearch fix_search_new(Facts *facts, const Analysis *analysis, const IgnoreList *ignored);

/* A checked change that fixes this finding of the first analysis; NULL if none was found. */
const VariableFix *fix_search_one(FixSearch *search, const Finding *finding);

/* The checked change that fixes as many errors and warnings as can be; it may have no edits. */
const VariableFix *fix_search_all(FixSearch *search);

/* The variables that a change sets or unsets. */
VariableChangeList fix_search_changes(const FixSearch *search, const VariableFix *change);

/* The edits that might fix a finding, the least intrusive first: one entry of LD_LIBRARY_PATH, one
 * other variable, then a preload. */
EditList candidates_for(Arena *arena, const Analysis *analysis, const Finding *finding);
