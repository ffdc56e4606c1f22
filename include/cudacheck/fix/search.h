/* The search for the smallest change of variables that fixes a finding. Each candidate is put
 * through the whole analysis, and passes only if the finding is gone and no consumer is worse off.
 * Failing that, a consumer that has an error already may get another: it stays broken either way.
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
    VariableFix *all; /* the result of fix_search_all; NULL before */
} FixSearch;

FixSearch fix_search_new(Facts *facts, const Analysis *analysis, const IgnoreList *ignored);

/* The part of fix_search_all that fixes this finding of the first analysis; NULL if that does not.
 * Each variable has the value that it has there, so no finding's change undoes another's. */
const VariableFix *fix_search_one(FixSearch *search, const Finding *finding);

/* The checked change that fixes as many errors and warnings as can be; it may have no edits. Its
 * analysis may have findings that the first had not, of consumers that stay broken. */
const VariableFix *fix_search_all(FixSearch *search);

/* `change`, and then the edits of candidates_to_clear. NULL if there are none, or they do harm. */
const VariableFix *fix_search_cleared(FixSearch *search, const VariableFix *change);

/* Whether `finding`, of the first analysis, is gone for a consumer that gets no other in its place.
 */
bool fix_search_cures(const FixSearch *search, const VariableFix *change, const Finding *finding);

/* The analysis with `variables`, if nothing is worse in it than with `change`; else NULL. */
const Analysis *fix_search_try_instead(const FixSearch *search, const VariableFix *change,
                                       const Variables *variables);

/* The variables that a change sets or unsets. */
VariableChangeList fix_search_changes(const FixSearch *search, const VariableFix *change);

/* The edits that might fix a finding, the least intrusive first: one entry of LD_LIBRARY_PATH, one
 * other variable, then a preload. */
EditList candidates_for(Arena *arena, const Analysis *analysis, const Finding *finding);

/* The edits that take all of NVIDIA's libraries but the driver's out of LD_LIBRARY_PATH and
 * LD_PRELOAD. */
EditList candidates_to_clear(const Facts *facts, const Scenario *scenario);
