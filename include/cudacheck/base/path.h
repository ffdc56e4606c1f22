/* Paths as text. Nothing here touches the file system. Only path_folded folds ".." away,
 * because only the kernel knows where it leads after a symlink. */
#pragma once

#include "cudacheck/base/arena.h"

#include <stdbool.h>

/* `name` below `folder`; an absolute `name` stands alone. */
const char *path_join(Arena *arena, const char *folder, const char *name);
/* All before the last slash; "." if there is none, and "/" for a name in the root. */
const char *path_folder(Arena *arena, const char *path);
/* All after the last slash. It points into `path`. */
const char *path_name(const char *path);
const char *path_without_trailing_slashes(Arena *arena, const char *path);

/* The rest of `path` below `folder`, or NULL if it is not inside. */
const char *path_below(const char *path, const char *folder);

/* Two folders up: the prefix of PREFIX/bin/python. */
const char *path_grandparent(Arena *arena, const char *path);

/* An absolute path with ".", ".." and "//" folded away as text, whatever its symlinks. */
const char *path_folded(Arena *arena, const char *path);
