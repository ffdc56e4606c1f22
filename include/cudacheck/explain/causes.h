/* Connecting the messages in a text with what the check finds on this machine. */
#pragma once

#include "cudacheck/analysis/analysis.h"
#include "cudacheck/explain/recognise.h"

/* Whether any finding could be the cause of any of the messages. */
bool causes_need_analysis(const Recognition *recognition);

/* Gives each match the findings that would produce it, and the copies that it speaks of. */
void causes_find(Arena *arena, const Analysis *analysis, const Recognition *recognition);
