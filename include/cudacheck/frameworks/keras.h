/* Keras 3 has no native code: it imports the framework that it is set to use. */
#pragma once

#include "cudacheck/facts/scenario.h"

/* That framework's import name, installed or not. */
const char *keras_backend_name(Arena *arena, const Scenario *scenario);
