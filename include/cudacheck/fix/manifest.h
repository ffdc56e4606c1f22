/* Where a project's pyproject.toml asks for a package. */
#pragma once

#include "cudacheck/base/json_read.h"
#include "cudacheck/packages/package_set.h"

typedef struct {
    const cJSON *toml;          /* NULL if it cannot be read */
    const PackageSet *packages; /* that are judged */
    StringList extras, groups;  /* that were chosen by name, normalised */
} Manifest;

typedef struct {
    bool is_declared;
    bool has_extras;
    const char *extra, *group; /* that holds it; both are NULL for a plain dependency */
    const char *marker;        /* may be NULL */
    StringList for_others;     /* its other entries there, whose markers do not hold here */
} Declaration;

/* The declaration that brought the package of this normalised name. There may be several: one in
 * each extra, and one for each platform. */
Declaration manifest_find(Arena *arena, const Manifest *manifest, const char *name);

/* Whether [tool.uv.sources] gives it a source for only some extras, groups or machines. */
bool manifest_has_conditional_source(Arena *arena, const Manifest *manifest, const char *name);

/* Whether `poetry add` would lose something of its declaration: an entry for another platform, a
 * condition in Poetry's own tables, or its place in the old table dev-dependencies. */
bool manifest_is_beyond_poetry_add(Arena *arena, const Manifest *manifest, const char *name);
