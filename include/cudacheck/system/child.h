/* Running other programs safely: no input, bounded output, and a deadline. All that a child has
 * started is killed when it ends, or when cudacheck does. */
#pragma once

#include "cudacheck/base/text.h"
#include "cudacheck/system/variables.h"

enum {
    CHILD_OUTPUT_LIMIT = 1024 * 1024
};

typedef enum {
    CHILD_EXITED, /* `code` is its status */
    CHILD_KILLED, /* `code` is the signal */
    CHILD_TIMED_OUT,
    CHILD_NOT_STARTED, /* `code` is errno. A lack of processes or memory ends the run instead */
} ChildEnd;

typedef struct Child {
    /* Set by the caller. */
    StringList arguments; /* the first is the program's path */
    Variables variables;
    double timeout_seconds;
    const char *working_folder; /* this process's own if NULL or out of reach */
    /* Called many times a second while it runs, with its output so far; may be NULL. */
    void (*on_wait)(const struct Child *child, double seconds_spent);
    void *context; /* for on_wait */

    /* Set by the functions below. */
    ChildEnd end;
    int code;
    Text output, errors;    /* standard output and error, each up to the limit */
    struct ChildSlot *slot; /* between child_begin and child_wait */
} Child;

typedef LIST(Child *) ChildList;

/* Runs the children side by side, and returns when all have ended. */
void child_run_all(Arena *arena, const ChildList *children);
void child_run(Arena *arena, Child *child);

/* child_run in two halves, with other work between. Its output must fit a pipe until the wait. */
void child_begin(Arena *arena, Child *child);
void child_wait(Child *child);

bool child_succeeded(const Child *child);

/* How it ended: "crashed (Aborted)", "exited with status 3". */
const char *child_describe_end(Arena *arena, const Child *child);

/* The same, followed by the first line of its standard error. */
const char *child_describe_failure(Arena *arena, const Child *child);

/* A close-on-exec pipe whose ends stay clear of 0 to 2, which may be closed or replaced. */
bool child_open_pipe(int ends[2]);
