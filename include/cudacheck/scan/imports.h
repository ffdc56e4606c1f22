/* The modules that importing a Python package surely imports, read from its source. */
#pragma once

#include "cudacheck/facts/facts.h"

/* The dotted names that `import package` reaches through statements at the top level of its own
 * modules: none inside a function, an `if` or a `try`. `root` is the folder that holds the package.
 * Only the nearest modules are read. The map's values mean nothing. */
const Map *imports_unconditional(Facts *facts, const char *root, const char *package);
