/* The views of what explain has read. `analysis` is NULL if no message called for one. */
#pragma once

#include "cudacheck/analysis/analysis.h"
#include "cudacheck/explain/recognise.h"
#include "cudacheck/report/page.h"

void text_explain(Page *page, const Recognition *reading, const Analysis *analysis);

/* As docs/explain.schema.json describes it. */
const char *json_explain(Arena *arena, const Recognition *reading, const Analysis *analysis);
