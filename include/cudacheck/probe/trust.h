/* Whether loading a copy could run another user's code. */
#pragma once

#include "cudacheck/scan/copy.h"

/* The probe's LD_LIBRARY_PATH: the copy's folder, so that its own siblings answer for it. NULL if
 * the variable cannot name that folder, or if anyone may add files to it, as to /tmp. */
const char *trust_library_path(Arena *arena, const LibraryCopy *copy);

/* Why not to load a copy that the user's job does not: "was not loaded, because ...". NULL if only
 * root and the caller could have written it, and all that its probe would load with it. */
const char *trust_objection(Facts *facts, const LibraryCopy *copy);
