/* What only a running process or a kernel can have wrong. */
#pragma once

#include "cudacheck/rules/rules.h"

/* What could not be learned of the subject, and the libraries that it holds but are gone. */
void rules_judge_subject(const RuleContext *context, const OutcomeList *outcomes,
                         FindingList *findings);

/* Warns if a kernel fares differently without the variables in `from_shell`.
 * `without_shell` holds its findings for that case. */
void rule_borrowed_variables(const RuleContext *context, const StringList *from_shell,
                             const FindingList *without_shell, FindingList *findings);
