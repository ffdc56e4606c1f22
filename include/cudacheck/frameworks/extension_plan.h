/* The load plan of an extension. Which of its modules a package really opens is not known, so it
 * is at fault only if none of them loads. */
#pragma once

#include "cudacheck/model/consumer.h"

extern const Framework framework_extension;

/* Adds what an extension's `modules` tell of how it was built. */
void extension_plan_describe(Facts *facts, Consumer *extension);
