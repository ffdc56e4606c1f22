/* Dotted version numbers. A zeroed version is unknown. */
#pragma once

#include "cudacheck/base/arena.h"

#include <stdbool.h>

enum {
    VERSION_MAJOR = 1, /* depths for version_compare and version_cut */
    VERSION_MINOR = 2,
    VERSION_PATCH = 3,
    VERSION_FULL = 4,
};

typedef struct {
    int depth; /* how many of the parts are known */
    int part[VERSION_FULL];
    bool is_padded[VERSION_FULL]; /* written with a leading zero, as in driver 535.183.06 */
} Version;

/* The numbers at the start of `text`: "2.5.1+cu124" is 2.5.1. Unknown for NULL or no number. */
Version version_parse(const char *text);

Version version_of(int major, int minor);

/* Unknown unless `major` is positive. */
Version version_of_major(int major);

bool version_known(Version version);

/* Orders the first `depth` parts, as strcmp does. A part that is not known counts as 0. */
int version_compare(Version left, Version right, int depth);

/* Whether the parts that both know are equal, down to `depth`. */
bool version_agrees(Version left, Version right, int depth);

/* Whether `version` is `floor` or later. */
bool version_at_least(Version version, const char *floor);

/* Forgets the parts below `depth`. */
Version version_cut(Version version, int depth);

/* NULL if unknown. */
const char *version_text(Arena *arena, Version version);

/* From one version up to, but not including, another. `below` may be NULL. */
typedef struct {
    const char *from, *below;
} VersionRange;

/* False for an unknown version. */
bool version_is_in(Version version, VersionRange range);
