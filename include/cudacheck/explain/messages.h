/* The error messages that cudacheck knows. A new one is a row in one of the messages_*.c tables. */
#pragma once

#include "cudacheck/explain/pattern.h"
#include "cudacheck/findings/finding.h"
#include "cudacheck/scan/driver_file.h"

#include <stdint.h>

/* The findings that can lie behind a message. */
typedef CodeSet Causes;
#define CAUSE CODE_SET

#define CAUSES_NO_DRIVER                                                                           \
    (CAUSE(DRIVER_MISSING) | CAUSE(DRIVER_STUB) | CAUSE(DRIVER_TOO_OLD) | CAUSE(DRIVER_MISMATCH) | \
     CAUSE(DRIVER_COMPAT) | CAUSE(DRIVER_WSL) | CAUSE(DRIVER_ERROR) | CAUSE(GPU_HIDDEN))
#define CAUSES_NO_LIBRARY                                                                          \
    (CAUSE(LIBRARY_MISSING) | CAUSE(LIBRARY_BROKEN) | CAUSE(SYMBOL_MISSING) |                      \
     CAUSE(PACKAGE_DAMAGED))

typedef struct Match Match;

typedef struct {
    const char *name; /* public: one may be added, but none renamed */
    const char
        *wordings; /* patterns, separated by "|". Of two that start together the earlier wins */
    const char *meaning;
    const char *advice; /* NULL if it is harmless, or driver_error has the cure */
    Causes causes;

    const char *consumers; /* who prints it, separated by spaces; NULL for anybody */
    const char *library;   /* which of NVIDIA's it is about, unless the message says */
    int error, old_error;  /* its CUDA error number, and the one in runtimes before 10.1 */
    bool is_harmless;
    bool is_follow_on; /* it only frames another message, and is left out if there is one */
    bool names_file;   /* a finding is its cause only if it concerns the file that is named */
    void (*decode)(Arena *arena, Match *match); /* may be NULL */
} Message;

typedef struct {
    const Message *items;
    size_t count;
} MessageTable;

extern const MessageTable messages_harmless, messages_frameworks, messages_linker, messages_cuda;

/* The message of a CUDA error number, or NULL. */
const Message *message_of_error(int number);

/* A message as it was met in a text. */
struct Match {
    const Message *message;
    Values values;
    StringList surroundings; /* the letters around some of its places, if it names a file */

    /* The message's own, until its `decode` knows better. */
    const char *meaning, *advice;
    Causes causes;
    const NvidiaLibrary *library; /* may be NULL */

    /* From `decode`; each may be unknown. */
    const char *file;   /* the library that was asked for */
    const char *needed; /* what would do, in words */
    Version loaded, built;
    Version lowest, below; /* the versions of `library` that would do */

    /* From causes_find. */
    FindingList findings;
    LibraryCopyList loaded_copies, fitting_copies;
};
