/* The views of an analysis for people. */
#pragma once

#include "cudacheck/report/page.h"
#include "cudacheck/report/searches.h"

/* Notes and every load are shown only if `is_verbose`. The verdict is the last line. */
void text_report(Page *page, const Analysis *analysis, bool is_verbose);

/* Every toolkit and copy. */
void text_list(Page *page, const Analysis *analysis);

/* The searches for one library. */
void text_why(Page *page, const Analysis *analysis, const char *library,
              const SearchList *searches);
