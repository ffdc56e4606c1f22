/* The shared objects that pip packages have installed, as their records list them. */
#pragma once

#include "cudacheck/scan/python.h"

typedef struct {
    const Package *package;
    const char *path;
    const char *relative_path; /* below the package's site-packages folder */
} NativeFile;

typedef LIST(NativeFile) NativeFileList;

/* Reads the record once in a run, and not at all if the wheel is for any platform. */
const NativeFileList *native_files_of(Facts *facts, const Package *package);

/* The path of the file `name` that `package` or one of its installed dependencies ships, however
 * indirect the dependency; the nearest wins. NULL if none does. */
const char *native_files_find_shipped(Facts *facts, const Python *python, const Package *package,
                                      const char *name);
