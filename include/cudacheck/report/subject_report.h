/* Which process or kernel was judged, and where its environment differs from this shell's. */
#pragma once

#include "cudacheck/facts/scenario.h"
#include "cudacheck/report/page.h"

#include <cjson/cJSON.h>

/* Lines of the report's header, with their values in `column`. None if `subject` is NULL. */
void subject_lines(Page *page, const Subject *subject, size_t column);

/* Adds the key "subject", which is null for this shell. */
void subject_json(Arena *arena, cJSON *root, const Subject *subject);
