/* Frameworks that work alone can fail together: the first copy loaded under a name serves all. */
#pragma once

#include "cudacheck/analysis/trial.h"

/* Given each consumer's trial alone, tries in both orders the pairs of frameworks that are free of
 * errors and could disturb each other, and adds a warning to `findings` for each that fails. */
void import_order_try_pairs(TrialCache *cache, const TrialList *alone, FindingList *findings);

/* The findings of a trial in the user's order, where each error that the consumer would not have
 * alone has become an import-order error. */
FindingList import_order_explain(TrialCache *cache, const Trial *trial);

/* Many frameworks do not search NVIDIA's wheels, but get them from one that is imported earlier.
 * Where that fixes a missing library, says so. Unless the imports are known, the error then becomes
 * a warning. */
void import_order_offer_import(TrialCache *cache, const Trial *trial);
