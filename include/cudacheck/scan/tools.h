/* The versions of the toolkit's programs, such as ptxas and nvcc. */
#pragma once

#include "cudacheck/facts/facts.h"

/* From the package or toolkit that holds the program. Unknown if nothing says. */
Version tool_recorded_version(Facts *facts, const char *path);

/* The same, or else from the program's own text; failing that, and if probes are allowed and no
 * other user could have written it, it is run. Only for a program that the job would run too. */
Version tool_version(Facts *facts, const char *path, const Variables *variables);

/* The same, or else its toolkit's release, but it is never run. */
Version tool_version_from_files(Facts *facts, const char *path);

/* The release of a libnvvm, which has no call that tells it. */
Version tool_nvvm_version(Facts *facts, const char *path);

/* The major of a gcc or clang, from the names of its files. Unknown for a wrapper. */
Version tool_host_compiler_version(Facts *facts, const char *path);
