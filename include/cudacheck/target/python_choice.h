/* Which Python environment the user means. */
#pragma once

#include "cudacheck/facts/facts.h"

typedef struct {
    const char *executable; /* NULL if there is none */
    const char *reason;
} PythonChoice;

/* The default. cudacheck's own environment counts only if it has a framework. */
PythonChoice python_choice_default(Facts *facts, const Variables *variables,
                                   const char *working_folder);
