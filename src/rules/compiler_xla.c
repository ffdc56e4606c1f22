#include "cudacheck/inspect/driver_use.h"
#include "cudacheck/nvidia/gpu_targets.h"
#include "cudacheck/rules/compiler_advice.h"
#include "cudacheck/rules/install_rules.h"

static Severity severity_if_used(const XlaTools *xla)
{
    return xla->is_optional ? SEVERITY_NOTE : SEVERITY_WARNING;
}

static Version own_cuda(const Judge *judge)
{
    return version_cut(judge->consumer->cuda, VERSION_MINOR);
}

static void check_missing(Judge *judge, const XlaTools *xla)
{
    Arena *arena = judge->arena;
    StringList missing = {0};
    if (xla->needs_ptxas && !xla->ptxas.path)
        LIST_PUSH(arena, &missing, "a usable ptxas");
    if (!xla->libdevice)
        LIST_PUSH(arena, &missing, "libdevice");
    if (!missing.count)
        return;

    Finding *finding = judge_report(
        judge, CODE_COMPILER_MISSING,
        judge->context->machine->has_gpu ? severity_if_used(xla) : SEVERITY_NOTE,
        judge->consumer->path, "will not find %s, which XLA needs to compile for the GPU",
        strings_enumerate(arena, &missing));
    finding_add_evidence(arena, finding, (Evidence){EVIDENCE_NEEDS, judge->consumer->path});
    finding->symptom = !xla->libdevice   ? "libdevice not found at ./libdevice.10.bc"
                       : xla->adapts_ptx ? "Couldn't find a suitable version of ptxas"
                                         : "Couldn't get ptxas/nvlink version string";
    compiler_advise_xla(judge, finding, own_cuda(judge));
}

static void report_mismatch(Judge *judge, Severity severity, const char *problem,
                            const char *symptom, Version lowest)
{
    const Tool *ptxas = &judge->outcome->compilers->xla->ptxas;
    Finding *finding =
        judge_report(judge, CODE_COMPILER_MISMATCH, severity, ptxas->path, "will run ptxas %s, %s",
                     version_text(judge->arena, ptxas->version), problem);
    compiler_show_tool(judge, finding, ptxas);
    finding->symptom = symptom;
    compiler_advise_xla(judge, finding, lowest);
}

static bool check_gpu(Judge *judge, const XlaTools *xla, const Gpu *gpu)
{
    Arena *arena = judge->arena;
    const Version version = xla->ptxas.version;
    const Version first = gpu_first_cuda(gpu->capability);
    const int last = gpu_last_cuda_major(gpu->capability);
    if (!version_known(gpu->capability) ||
        (version_compare(version, first, VERSION_MINOR) >= 0 && !(last && version.part[0] > last)))
        return false;
    report_mismatch(
        judge, severity_if_used(xla),
        str_format(arena, "which does not know %s", gpu_architecture(arena, gpu->capability)),
        str_format(arena, "ptxas does not support CC %s", version_text(arena, gpu->capability)),
        version_compare(own_cuda(judge), first, VERSION_MINOR) >= 0 ? own_cuda(judge) : first);
    return true;
}

/* A cubin needs a driver for its toolkit's major. */
static bool check_driver(Judge *judge, const XlaTools *xla)
{
    const DriverUse *driver = judge->outcome->driver;
    const Version version = xla->ptxas.version;
    if (!driver || !version_known(driver->cuda) ||
        version_compare(version, own_cuda(judge), VERSION_MAJOR) <= 0 ||
        version_compare(version, driver->cuda, VERSION_MAJOR) <= 0)
        return false;
    report_mismatch(judge, severity_if_used(xla),
                    str_format(judge->arena, "whose code a driver for CUDA %s cannot load",
                               version_text(judge->arena, driver->cuda)),
                    "CUDA_ERROR_INVALID_IMAGE: device kernel image is invalid", own_cuda(judge));
    return true;
}

/* XLA writes the PTX of its own CUDA or, if it adapts, of the older ptxas that it has consulted.
 * Releases that do not adapt stay well below their own CUDA, so only another major must fail. */
static void check_ptx(Judge *judge, const XlaTools *xla)
{
    const Version version = xla->ptxas.version;
    const int depth = xla->adapts_ptx ? VERSION_MINOR : VERSION_MAJOR;
    if (version_compare(version, own_cuda(judge), depth) >= 0)
        return;
    if (!xla->adapts_ptx || version_compare(version, xla->consulted.version, depth) < 0)
        report_mismatch(
            judge, severity_if_used(xla), "which is too old for the PTX that XLA writes",
            "ptxas fatal : Unsupported .version [...]; current version is [...]", own_cuda(judge));
    else if (!version_agrees(version, own_cuda(judge), VERSION_MAJOR))
        report_mismatch(judge, SEVERITY_NOTE, "of an older CUDA major than its own", NULL,
                        own_cuda(judge));
}

void rule_xla_compilers(Judge *judge)
{
    const XlaTools *xla = judge->outcome->compilers->xla;
    check_missing(judge, xla);
    if (!xla->ptxas.path)
        return;
    if (!version_known(xla->ptxas.version)) {
        judge_report(judge, CODE_NOT_CHECKED, SEVERITY_NOTE, xla->ptxas.path,
                     "will run %s, whose version is unknown", xla->ptxas.path);
        return;
    }
    LIST_EACH (gpu, &judge->context->machine->gpus)
        if (check_gpu(judge, xla, gpu))
            return;
    if (!check_driver(judge, xla))
        check_ptx(judge, xla);
}
