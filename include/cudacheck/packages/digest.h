/* SHA-256, as package records write it. */
#pragma once

#include "cudacheck/base/arena.h"

#include <stdbool.h>

/* Whether the file has `digest`, given in conda's hexadecimal or in pip's URL-safe base64.
 * This reads the whole file. */
bool digest_matches(Arena *arena, const char *path, const char *digest);
