/* What a running process has loaded, and which Python environment it runs in. */
#pragma once

#include "cudacheck/facts/facts.h"
#include "cudacheck/linker/link_mapped.h"
#include "cudacheck/system/running.h"

/* Its shared libraries, oldest first, with those that have been deleted or replaced since. */
LinkMappedList running_mapped(Facts *facts, const Running *process);

bool running_is_python(const Running *process);

/* The interpreter under the name that it was started by, which is what makes it a venv's. The
 * kernel keeps only the file behind the links. */
const char *running_interpreter(Arena *arena, const Running *process);
