#include "cudacheck/rules/compiler_advice.h"

#include "cudacheck/base/path.h"
#include "cudacheck/inspect/package_audit.h"

void compiler_show_tool(Judge *judge, Finding *finding, const Tool *tool)
{
    finding_add_evidence(judge->arena, finding,
                         (Evidence){EVIDENCE_LOADS, tool->path, tool->version,
                                    str_format(judge->arena, "found by %s", tool->found_by)});
}

static VariableChange pointing_to(Arena *arena, const XlaTools *xla, const Tool *ptxas)
{
    const char *root = path_grandparent(arena, ptxas->path);
    if (!str_equal(xla->root_variable, "XLA_FLAGS"))
        return (VariableChange){xla->root_variable, root};
    return (VariableChange){"XLA_FLAGS",
                            str_format(arena, "%s%s--xla_gpu_cuda_data_dir=%s", xla->other_flags,
                                       *xla->other_flags ? " " : "", root)};
}

static const char *compiler_package(const Judge *judge, Version lowest)
{
    Arena *arena = judge->arena;
    const int major = lowest.part[0];
    const char *name = judge->outcome->audit->is_from_conda ? "cuda-nvcc"
                       : major >= 13                        ? "nvidia-cuda-nvcc"
                                     : str_format(arena, "nvidia-cuda-nvcc-cu%d", major);
    return str_format(arena, "%s>=%s,<%d", name, version_text(arena, lowest), major + 1);
}

void compiler_advise_xla(Judge *judge, Finding *finding, Version lowest)
{
    Arena *arena = judge->arena;
    const XlaTools *xla = judge->outcome->compilers->xla;
    LIST_EACH (other, &xla->others) {
        if (other->version.part[0] != lowest.part[0] ||
            version_compare(other->version, lowest, VERSION_PATCH) < 0)
            continue;
        finding_add_evidence(arena, finding,
                             (Evidence){EVIDENCE_INSTALLED, other->path, other->version});
        if (xla->path_wins && xla->ptxas.path && str_equal(xla->ptxas.found_by, "PATH"))
            LIST_PUSH(arena, &finding->hints.variables,
                      (VariableChange){
                          "PATH",
                          str_format(arena, "%s:%s", path_folder(arena, other->path),
                                     variables_get(&judge->context->scenario->variables, "PATH"))});
        else
            LIST_PUSH(arena, &finding->hints.variables, pointing_to(arena, xla, other));
        return;
    }
    LIST_PUSH(arena, &finding->hints.install, compiler_package(judge, lowest));
}
