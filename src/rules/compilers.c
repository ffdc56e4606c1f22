/* Can what the consumer compiles at run time be compiled, and does the result run? */
#include "cudacheck/rules/judge.h"

#include "cudacheck/inspect/compilers.h"
#include "cudacheck/inspect/package_audit.h"
#include "cudacheck/nvidia/wheels.h"

static Version own_cuda(const Judge *judge)
{
    return version_cut(judge->consumer->cuda, VERSION_MINOR);
}

static const PtxCompiler *ptx_compiler(const Judge *judge)
{
    const Compilers *compilers = judge->outcome->compilers;
    return compilers && compilers->ptx.name ? &compilers->ptx : NULL;
}

/* Points the compiler to an installed ptxas of the same major as `lowest`, and not older, if there
 * is one; otherwise asks for one. */
static void advise_ptxas(Judge *judge, Finding *finding, Version lowest)
{
    Arena *arena = judge->arena;
    const int major = lowest.part[0];
    LIST_EACH (other, &judge->outcome->compilers->ptx.others) {
        if (other->version.part[0] != major ||
            version_compare(other->version, lowest, VERSION_PATCH) < 0)
            continue;
        finding_add_evidence(
            arena, finding,
            (Evidence){.role = EVIDENCE_INSTALLED, .path = other->path, .version = other->version});
        LIST_PUSH(arena, &finding->hints.variables, other->choice);
        return;
    }
    const char *name =
        judge->outcome->audit->is_from_conda ? "cuda-nvcc" : wheel_compiler_name(arena, major);
    LIST_PUSH(arena, &finding->hints.packages.install,
              str_format(arena, "%s>=%s,<%d", name, version_text(arena, lowest), major + 1));
}

Finding *judge_report_ptxas(Judge *judge, FindingCode code, Severity severity, const char *problem,
                            Version lowest)
{
    Arena *arena = judge->arena;
    const PtxCompiler *compiler = &judge->outcome->compilers->ptx;
    const Tool *ptxas = &compiler->ptxas;
    Finding *finding =
        judge_report(judge, code, compiler->is_optional ? SEVERITY_NOTE : severity, ptxas->path,
                     "will run ptxas %s, %s", version_text(arena, ptxas->version), problem);
    finding_add_evidence(arena, finding,
                         (Evidence){.role = EVIDENCE_LOADS,
                                    .path = ptxas->path,
                                    .version = ptxas->version,
                                    .detail = str_format(arena, "found by %s", ptxas->found_by)});
    advise_ptxas(judge, finding, lowest);
    return finding;
}

void rule_compiler_missing(Judge *judge)
{
    if (!judge->outcome->compilers)
        return;
    LIST_EACH (finding, &judge->outcome->compilers->findings) {
        if ((*finding)->code != CODE_COMPILER_MISSING)
            continue;
        judge_adopt(judge, *finding);
        if (!judge->context->machine->has_gpu)
            (*finding)->severity = SEVERITY_NOTE;
        if (ptx_compiler(judge))
            advise_ptxas(judge, *finding, own_cuda(judge));
    }
}

static bool check_gpu(Judge *judge, Version ptxas, const Gpu *gpu)
{
    Arena *arena = judge->arena;
    const Version first = gpu_first_cuda(gpu->capability);
    const int last = gpu_last_cuda_major(gpu->capability);
    if (!version_known(gpu->capability) ||
        (version_compare(ptxas, first, VERSION_MINOR) >= 0 && !(last && ptxas.part[0] > last)))
        return false;
    Finding *finding = judge_report_ptxas(
        judge, CODE_COMPILER_MISMATCH, SEVERITY_WARNING,
        str_format(arena, "which does not know %s", gpu_architecture(arena, gpu->capability)),
        version_compare(own_cuda(judge), first, VERSION_MINOR) >= 0 ? own_cuda(judge) : first);
    finding->symptom =
        str_format(arena, "ptxas does not support CC %s", version_text(arena, gpu->capability));
    finding->data.message = "ptxas-too-old";
    return true;
}

/* A cubin needs a driver for its toolkit's major. */
static bool check_driver(Judge *judge, Version ptxas)
{
    const DriverUse *driver = judge->outcome->driver;
    if (!driver || !version_known(driver->cuda) ||
        version_compare(ptxas, own_cuda(judge), VERSION_MAJOR) <= 0 ||
        version_compare(ptxas, driver->cuda, VERSION_MAJOR) <= 0)
        return false;
    Finding *finding =
        judge_report_ptxas(judge, CODE_COMPILER_MISMATCH, SEVERITY_WARNING,
                           str_format(judge->arena, "whose code a driver for CUDA %s cannot load",
                                      version_text(judge->arena, driver->cuda)),
                           own_cuda(judge));
    finding->symptom = "CUDA_ERROR_INVALID_IMAGE: device kernel image is invalid";
    finding->data.message = "invalid-image";
    return true;
}

/* The compiler writes the PTX of its own CUDA or, if it adapts, of the older ptxas that it has
 * consulted. One that does not adapt stays well below its own CUDA, so only another major fails. */
static void check_ptx(Judge *judge, const PtxCompiler *compiler)
{
    const Version ptxas = compiler->ptxas.version;
    const int depth = compiler->adapts_ptx ? VERSION_MINOR : VERSION_MAJOR;
    if (version_compare(ptxas, own_cuda(judge), depth) >= 0)
        return;
    if (!compiler->adapts_ptx || version_compare(ptxas, compiler->consulted.version, depth) < 0) {
        Finding *finding = judge_report_ptxas(
            judge, CODE_COMPILER_MISMATCH, SEVERITY_WARNING,
            str_format(judge->arena, "which is too old for the PTX that %s writes", compiler->name),
            own_cuda(judge));
        finding->symptom = "ptxas fatal : Unsupported .version [...]; current version is [...]";
        finding->data.message = "ptxas-too-old";
    } else if (!version_agrees(ptxas, own_cuda(judge), VERSION_MAJOR)) {
        judge_report_ptxas(judge, CODE_COMPILER_MISMATCH, SEVERITY_NOTE,
                           "of an older CUDA major than its own", own_cuda(judge));
    }
}

void rule_compiler_mismatch(Judge *judge)
{
    if (!judge->outcome->compilers)
        return;
    LIST_EACH (finding, &judge->outcome->compilers->findings)
        if ((*finding)->code == CODE_COMPILER_MISMATCH)
            judge_adopt(judge, *finding);

    const PtxCompiler *compiler = &judge->outcome->compilers->ptx;
    const Tool *ptxas = &compiler->ptxas;
    if (!ptxas->path)
        return;
    if (!version_known(ptxas->version)) {
        judge_report(judge, CODE_NOT_CHECKED, SEVERITY_NOTE, ptxas->path,
                     "will run %s, whose version is unknown", ptxas->path);
        return;
    }
    LIST_EACH (gpu, &judge->context->machine->gpus)
        if (check_gpu(judge, ptxas->version, gpu))
            return;
    if (!check_driver(judge, ptxas->version))
        check_ptx(judge, compiler);
}
