/* A running process or a Jupyter kernel that is judged instead of this shell. */
#pragma once

#include "cudacheck/base/list.h"

#include <stdbool.h>

/* Either value is NULL where it is unset. */
typedef struct {
    const char *name; /* a variable, or the program python, nvcc or ptxas */
    const char *there, *in_shell;
} Difference;

typedef LIST(Difference) DifferenceList;

/* Something about the subject that could not be learned. */
typedef struct {
    const char *summary;
    const char *advice; /* may be NULL */
} Caveat;

/* A variable that a kernel has as it is only if its server is started from this shell. */
typedef struct {
    const char *name;
    const char *with_shell, *without_shell; /* either may be NULL */
} ShellVariable;

typedef struct {
    const char *kernel;    /* NULL for a process */
    const char *spec_path; /* NULL for a process, and for the kernel that needs no spec */
    int pid;               /* the process, or the kernel's server; 0 if none is running */
    const char *program;   /* what `pid` runs; may be NULL */

    bool is_foreign;     /* another user's, so nothing of it may be executed */
    bool is_unreachable; /* nothing of it could be judged; a doubt says why */
    bool is_caller;      /* it runs cudacheck; `in_shell` is then what its os.environ says */
    bool had_imports;    /* --import named modules, which being out of sight leaves unjudged */

    /* If it is started through `cudacheck run`: what that changes, or "". Else NULL. */
    const char *fix_at_start;

    DifferenceList differences;
    LIST(Caveat) caveats;
    LIST(ShellVariable) from_shell;
} Subject;
