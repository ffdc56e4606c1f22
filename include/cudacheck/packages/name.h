/* The names of Python packages and of their extras. */
#pragma once

#include "cudacheck/base/arena.h"

/* In lower case, with one dash for each run of dashes, dots and underscores. */
const char *package_normal_name(Arena *arena, const char *name);

/* The length of the name that `text` starts with; 0 if there is none. */
size_t package_name_length(const char *text);

/* What a package is usually imported as: flash_attn for flash-attn. */
const char *package_module_name(Arena *arena, const char *name);
