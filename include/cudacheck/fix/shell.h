/* Changes of variables as lines for a shell. */
#pragma once

#include "cudacheck/system/variables.h"

typedef enum {
    SHELL_SH,
    SHELL_FISH,
} Shell;

/* One statement for each change. Running them twice does the same as once. */
StringList shell_statements(Arena *arena, Shell shell, const VariableChangeList *changes);
