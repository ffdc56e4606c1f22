#include "cudacheck/inspect/compilers.h"

const char *compilers_toolkit_variable(const Variables *variables)
{
    if (variables_has(variables, "CUDA_HOME"))
        return "CUDA_HOME";
    return variables_has(variables, "CUDA_PATH") ? "CUDA_PATH" : NULL;
}

Finding *compilers_report_missing(Arena *arena, Compilers *compilers, const Consumer *consumer,
                                  const char *path, const char *problem)
{
    Finding *finding = finding_new(arena, CODE_COMPILER_MISSING,
                                   compilers->ptx.is_optional ? SEVERITY_NOTE : SEVERITY_WARNING,
                                   path, "%s %s", consumer->name, problem);
    finding_add_evidence(arena, finding, (Evidence){.role = EVIDENCE_NEEDS, .path = path});
    LIST_PUSH(arena, &compilers->findings, finding);
    return finding;
}
