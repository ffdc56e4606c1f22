/* The modules of an extension that do not load, though that need not harm the package. */
#include "cudacheck/rules/judge.h"

#include "cudacheck/base/path.h"

static FindingCode code_of(const LinkProblem *problem)
{
    if (problem->kind == LINK_NOT_FOUND)
        return CODE_LIBRARY_MISSING;
    return problem->kind == LINK_BROKEN ? CODE_LIBRARY_BROKEN : CODE_SYMBOL_MISSING;
}

void rule_failed_modules(Judge *judge)
{
    Arena *arena = judge->arena;
    const Consumer *consumer = judge->consumer;
    const size_t count = judge->outcome->failed_modules.count;
    if (!count)
        return;
    const FailedModule *first = judge->outcome->failed_modules.items;
    const char *cause = str_format(arena, "idle modules of %s", consumer->name);
    Finding *finding =
        count == consumer->modules.count
            ? judge_report(judge, CODE_NOT_CHECKED, SEVERITY_NOTE, cause,
                           "has no module for torch or CUDA that loads by itself; they may be "
                           "optional, or the package may load more for them")
            : judge_report(judge, code_of(&first->problem), SEVERITY_NOTE, cause,
                           "cannot load %zu of its %zu modules for torch or CUDA, such as %s; "
                           "they may be optional, or builds for another set-up",
                           count, consumer->modules.count, path_name(first->path));
    finding_add_evidence(arena, finding, (Evidence){EVIDENCE_NEEDS, first->path});
    finding->symptom = link_problem_message(arena, &first->problem);
}
