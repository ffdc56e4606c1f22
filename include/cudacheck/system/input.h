/* Standard input, and other streams that are worth waiting for. */
#pragma once

#include "cudacheck/system/file.h"

#include <sys/types.h>

/* All of it. `bytes` is NULL and errno set on failure: EFBIG if there is more than `limit`. */
FileBytes input_read(Arena *arena, size_t limit);

/* The same from a descriptor, which is closed unless it is a standard one. For the -1 of a failed
 * open, errno stays. */
FileBytes input_take(Arena *arena, int descriptor, size_t limit);

/* Fills `block` from a file or a pipe, short only at the end. Returns -1 and errno on failure. */
ssize_t input_fill(int descriptor, void *block, size_t size);

bool input_is_terminal(void);

/* A descriptor of `path`, or a copy of standard input for NULL; -1 and errno on failure.
 * Unlike file_open, this waits for a pipe, as in <(ssh node17 cudacheck --json). */
int input_open(const char *path);
