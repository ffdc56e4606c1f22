/* Environment variables as a value, so that a changed or foreign environment can be judged. */
#pragma once

#include "cudacheck/base/str.h"

typedef struct {
    StringList entries; /* NAME=value */
} Variables;

typedef struct {
    const char *name;
    const char *value; /* NULL unsets it */
} VariableChange;

typedef LIST(VariableChange) VariableChangeList;

/* Those that this process was given. */
Variables variables_of_process(Arena *arena);

/* NULL if unset. */
const char *variables_get(const Variables *variables, const char *name);

/* Whether it is set and not empty. */
bool variables_has(const Variables *variables, const char *name);

/* A copy in which `name` has `value`, or is unset if `value` is NULL. */
Variables variables_with(Arena *arena, const Variables *variables, const char *name,
                         const char *value);

/* The same for NAME=value, or for a bare NAME to unset. */
Variables variables_with_entry(Arena *arena, const Variables *variables, const char *entry);

/* Its value, or `fallback` unless variables_has it. */
const char *variables_get_or(const Variables *variables, const char *name, const char *fallback);

/* Whether `text`, which may be NULL, mentions LD_LIBRARY_PATH or LD_PRELOAD. */
bool variables_of_linker_occur_in(const char *text);
