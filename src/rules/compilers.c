#include "cudacheck/base/escape.h"
#include "cudacheck/base/path.h"
#include "cudacheck/inspect/package_audit.h"
#include "cudacheck/rules/compiler_advice.h"
#include "cudacheck/rules/install_rules.h"

static void check_nvcc(Judge *judge, const Tool *nvcc)
{
    Arena *arena = judge->arena;
    const Version built = version_cut(judge->consumer->cuda, VERSION_MINOR);
    if (!nvcc->path || version_agrees(nvcc->version, built, VERSION_MINOR))
        return;
    const bool is_refused = !version_agrees(nvcc->version, built, VERSION_MAJOR);
    const char *found = version_text(arena, version_cut(nvcc->version, VERSION_MINOR));
    Finding *finding =
        judge_report(judge, CODE_COMPILER_MISMATCH, SEVERITY_NOTE, nvcc->path,
                     "was built for CUDA %s, and would %s nvcc %s when it builds an extension",
                     version_text(arena, built), is_refused ? "refuse" : "warn of", found);
    compiler_show_tool(judge, finding, nvcc);
    finding->symptom =
        str_format(arena, "The detected CUDA version (%s) %s the version that was used to compile",
                   found, is_refused ? "mismatches" : "has a minor version mismatch with");
    LIST_EACH (toolkit, &judge->context->facts->toolkits) {
        if (!version_compare((*toolkit)->version, built, VERSION_MINOR)) {
            LIST_PUSH(arena, &finding->hints.variables,
                      (VariableChange){"CUDA_HOME", (*toolkit)->path});
            return;
        }
    }
    finding_advise(arena, finding,
                   str_format(arena, "to build extensions, install toolkit %s and set CUDA_HOME",
                              version_text(arena, built)),
                   NULL);
}

static void check_triton(Judge *judge, const TritonGap *gap)
{
    Arena *arena = judge->arena;
    if (!gap->source)
        return;
    const Machine *machine = judge->context->machine;
    Finding *finding = judge_report(
        judge, CODE_COMPILER_MISSING, machine->has_gpu ? SEVERITY_WARNING : SEVERITY_NOTE,
        gap->source, "will fail in torch.compile, because Triton does not find libcuda");
    finding_add_evidence(arena, finding, (Evidence){EVIDENCE_NEEDS, gap->source});
    finding_add_evidence(arena, finding, (Evidence){EVIDENCE_INSTALLED, gap->driver});
    finding->symptom = gap->symptom;

    const char *folder = path_folder(arena, gap->driver);
    if (gap->lacks_link)
        finding_advise(arena, finding, "give the driver the name that Triton links against",
                       str_format(arena, "sudo ln -s libcuda.so.1 %s && sudo ldconfig %s",
                                  escape_shell(arena, path_join(arena, folder, "libcuda.so")),
                                  escape_shell(arena, folder)));
    else if (gap->heeds_variable)
        LIST_PUSH(arena, &finding->hints.variables,
                  (VariableChange){"TRITON_LIBCUDA_PATH", folder});
    else
        finding_advise(arena, finding, "add the driver to the linker's cache",
                       str_format(arena, "sudo ldconfig %s", escape_shell(arena, folder)));
}

static void check_numba(Judge *judge, const NumbaGap *gap)
{
    Arena *arena = judge->arena;
    const RuleContext *context = judge->context;
    if (!gap->missing.count)
        return;
    Finding *finding = judge_report(
        judge, CODE_COMPILER_MISSING, context->machine->has_gpu ? SEVERITY_WARNING : SEVERITY_NOTE,
        judge->consumer->path, "cannot compile for the GPU: it will not find %s%s",
        strings_enumerate(arena, &gap->missing),
        gap->root ? str_format(arena, " in %s", gap->root) : "");
    finding_add_evidence(arena, finding, (Evidence){EVIDENCE_NEEDS, judge->consumer->path});
    finding->symptom = strings_contain(&gap->missing, "NVVM") ? "libNVVM cannot be found"
                                                              : "Missing libdevice file";
    LIST_PUSH(arena, &finding->hints.install,
              judge->outcome->audit->is_from_conda ? "numba-cuda" : "numba-cuda[cu12]");
}

void rule_compilers(Judge *judge)
{
    const Compilers *compilers = judge->outcome->compilers;
    if (!compilers)
        return;
    check_nvcc(judge, &compilers->nvcc);
    check_triton(judge, &compilers->triton);
    check_numba(judge, &compilers->numba);
    if (compilers->xla) {
        rule_xla_compilers(judge);
        rule_known_bad_release(judge);
    }
}
