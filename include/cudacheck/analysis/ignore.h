/* The user's list of findings that should not count. */
#pragma once

#include "cudacheck/findings/finding.h"

typedef struct {
    FindingCode code;     /* CODE_COUNT for any */
    const char *consumer; /* NULL for any */
} IgnoreRule;

typedef LIST(IgnoreRule) IgnoreList;

/* Adds the comma-separated CODE, CONSUMER and CODE:CONSUMER items of `text`, which may be NULL.
 * Returns the first word that should be a code and is none, or NULL. */
const char *ignore_parse(Arena *arena, const char *text, IgnoreList *rules);

/* Marks each finding that is ignored for all its consumers. */
void ignore_apply(const IgnoreList *rules, const FindingList *findings);
