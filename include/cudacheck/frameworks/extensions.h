/* Installed packages that no table knows, but whose native modules need torch or CUDA. */
#pragma once

#include "cudacheck/model/consumer.h"

typedef LIST(Consumer *) ExtensionList;

/* Each is filled in as far as its own files tell: the caller adds `program` and `extends`. */
ExtensionList extensions_find(Facts *facts, const Python *python);

/* The framework that one of its modules needs, or that its package requires; or NULL. */
const Framework *extension_framework(const PackageSet *packages, const Consumer *extension);

/* Whether "import name" means this extension. */
bool extension_answers_to(Arena *arena, const Consumer *extension, const char *name);

/* Which modules a package really opens is not known, so it is at fault only if none loads. */
extern const Framework framework_extension;

/* Adds what an extension's `modules` tell of how it was built. */
void extension_plan_describe(Facts *facts, Consumer *extension);
