#include "cudacheck/rules/rules.h"

#include "cudacheck/rules/install_rules.h"
#include "cudacheck/rules/machine_rules.h"

/* The most specific cause comes first: a file that one rule blames, the later ones leave alone. */
static void (*const rules[])(Judge *) = {
    rule_package_files,  rule_library_broken,   rule_driver_file,     rule_driver_version,
    rule_family_mixed,   rule_cudnn_mismatch,   rule_library_missing, rule_symbol_missing,
    rule_failed_modules, rule_runtime_mismatch, rule_gpu_code,        rule_package_choice,
    rule_compilers,      rule_not_checked,
};

void rules_judge(const RuleContext *context, const Outcome *outcome, FindingList *findings)
{
    Judge judge = {context->arena, context, outcome, outcome->consumer};
    ARRAY_EACH (rule, rules)
        (*rule)(&judge);
    LIST_EACH (finding, &judge.findings)
        findings_add(context->arena, findings, *finding);
}
