/* Turns each finding's hints into things for the user to do. */
#pragma once

#include "cudacheck/fix/search.h"

/* In this order: a checked change of variables, packages to install, the rule's own words. */
void advice_add(Facts *facts, const Analysis *analysis, const IgnoreList *ignored);

/* What a change does, and for which consumers it was checked. */
const char *advice_describe(Arena *arena, const VariableFix *change);

/* The part for when files must change, which cannot be checked: the new files are not here. Appends
 * to `fixes`. It also notes, in the finding's evidence, whose pin brought a wrong copy. */
void package_advice_add(Facts *facts, const Analysis *analysis, Finding *finding, FixList *fixes);
