/* What `run` and `env` share: finding the checked change, and telling the user of it. */
#pragma once

#include "cudacheck/cli/commands.h"

typedef struct {
    VariableChangeList changes;
    Status remaining; /* the status once they are made */
} CheckedFix;

/* Says on standard error what the change does and what it leaves. */
CheckedFix checked_fix_find(const Invocation *invocation);

/* For Target.apply_run, which states the contract. */
const char *checked_fix_apply_run(Facts *facts, const StringList *command_line, Scenario *scenario);
