/* The edits that might fix a finding. Only a new analysis can tell whether one does. */
#pragma once

#include "cudacheck/analysis/analysis.h"
#include "cudacheck/fix/edit.h"

/* The least intrusive first: one entry of LD_LIBRARY_PATH, one other variable, then a preload. */
EditList candidates_for(Arena *arena, const Analysis *analysis, const Finding *finding);
