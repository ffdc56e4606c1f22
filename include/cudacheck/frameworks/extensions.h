/* Installed packages that no table knows, but whose native modules need torch or CUDA. */
#pragma once

#include "cudacheck/model/consumer.h"

/* Those in the scenario's Python, which must be there. `is_known` tells the packages that belong
 * to a framework. Each consumer is filled in as far as its own files tell: the caller adds
 * `program` and `extends`. */
typedef LIST(Consumer *) ExtensionList;
ExtensionList extensions_find(Facts *facts, const Python *python,
                              bool (*is_known)(const char *package));

/* Whether one of its modules needs torch itself, or its package requires torch. */
bool extension_needs_torch(const PackageSet *packages, const Consumer *extension);

/* Whether "import name" means this extension. */
bool extension_answers_to(Arena *arena, const Consumer *extension, const char *name);
