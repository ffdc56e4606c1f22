/* Is there code for each GPU, in the consumer itself and in NVIDIA's libraries? */
#include "cudacheck/inspect/gpu_code.h"
#include "cudacheck/base/path.h"
#include "cudacheck/nvidia/drivers.h"
#include "cudacheck/rules/judge.h"
#include "cudacheck/rules/phrases.h"

#define NO_KERNEL_IMAGE "error 209: no kernel image is available for execution on the device"

static Evidence show_module(Arena *arena, const GpuModule *module)
{
    StringList names = {0};
    LIST_EACH (targets, &module->fatbins)
        LIST_EACH (target, targets)
            strings_add(arena, &names, gpu_target_name(arena, target));
    return (Evidence){.role = EVIDENCE_LOADS,
                      .path = module->path,
                      .detail =
                          str_format(arena, "has code for %s", strings_join(arena, &names, " "))};
}

static void advise_newer_release(Judge *judge, Finding *finding, Version cuda)
{
    Arena *arena = judge->arena;
    const char *name = judge->consumer->name;
    const Framework *framework = judge->consumer->framework;
    const char *release =
        framework->newer_build ? framework->newer_build(cuda, judge->outcome->driver->cuda) : NULL;
    if (release && !judge->context->scenario->python->conda_prefix)
        LIST_PUSH(arena, &finding->hints.packages.install, release);
    finding_advise(arena, finding,
                   str_format(arena, "install any release of %s that is built for CUDA %s or later",
                              name, version_text(arena, cuda)),
                   NULL);
}

/* Which builds have code for a GPU follows from which CUDA releases can compile it. */
static void advise_build(Judge *judge, Finding *finding, Version capability)
{
    Arena *arena = judge->arena;
    const Consumer *consumer = judge->consumer;
    const Version first = gpu_first_cuda(capability);
    const int last_major = gpu_last_cuda_major(capability);
    const bool is_framework = consumer->framework->name && !consumer->is_extension;
    if (is_framework && last_major && consumer->cuda.part[0] >= last_major)
        finding->hints.other_build =
            (WantedBuild){.cuda = version_of_major(last_major), .is_for_old_gpu = true};
    else if (is_framework && version_compare(consumer->cuda, first, consumer->cuda.depth) < 0)
        advise_newer_release(judge, finding, first);
    const char *limit =
        last_major ? str_format(arena, ", with CUDA %d or earlier", last_major) : "";
    finding_advise(arena, finding,
                   str_format(arena, "build it from source for %s%s",
                              gpu_architecture(arena, capability), limit),
                   NULL);
}

static void report_modules(Judge *judge, const Gpu *gpu, const GpuModule *unfit, GpuFit verdict,
                           bool others_fit)
{
    Arena *arena = judge->arena;
    const char *cause =
        str_format(arena, "%s %s", unfit->path, gpu_architecture(arena, gpu->capability));
    const char *where = others_fit ? str_format(arena, " in %s", path_name(unfit->path)) : "";
    Finding *finding = NULL;
    if (verdict.fit == FIT_NONE) {
        finding =
            judge_report(judge, CODE_GPU_UNSUPPORTED, others_fit ? SEVERITY_NOTE : SEVERITY_ERROR,
                         cause, "has no code for %s%s", gpu_describe(arena, gpu), where);
        finding->symptom = NO_KERNEL_IMAGE;
        finding->data.message = "no-kernel-image";
        if (!others_fit)
            advise_build(judge, finding, gpu->capability);
    } else {
        const Version cuda = driver_cuda_for_ptx(verdict.ptx);
        finding = judge_report(
            judge, CODE_PTX_TOO_NEW, others_fit ? SEVERITY_WARNING : SEVERITY_ERROR, cause,
            "has only PTX of CUDA %s for %s%s, and the driver compiles it only up to CUDA %s",
            version_text(arena, cuda), gpu_describe(arena, gpu), where,
            version_text(arena, judge->outcome->driver->cuda));
        finding->symptom = "error 222: the provided PTX was compiled with an unsupported toolchain";
        const char *first = driver_first_for(cuda);
        finding_advise(arena, finding,
                       str_format(arena, "install driver %s or later, or a build that has %s code",
                                  first ? first : "of that CUDA",
                                  gpu_architecture(arena, gpu->capability)),
                       NULL);
    }
    finding_add_evidence(arena, finding, show_module(arena, unfit));
}

/* Unknown if the driver is too old altogether: that is the cause, and the PTX only a sign of it. */
static Version newest_ptx_of_driver(const Judge *judge)
{
    LIST_EACH (finding, &judge->findings)
        if ((*finding)->code == CODE_DRIVER_TOO_OLD)
            return (Version){0};
    return driver_newest_ptx(judge->outcome->driver->cuda);
}

/* Reports a module that fits as badly as `reported`. Returns whether the consumer's own code runs,
 * or it has none. */
static bool check_own_code(Judge *judge, const Gpu *gpu, Fit reported)
{
    const Version newest_ptx = newest_ptx_of_driver(judge);
    const GpuModule *unfit = NULL;
    GpuFit nearest = {.fit = FIT_NONE};
    bool any_fits = false;
    LIST_EACH (module, &judge->outcome->gpu_code->modules) {
        const GpuFit verdict = fatbin_fit(&module->fatbins, gpu->capability, newest_ptx);
        any_fits = any_fits || verdict.fit == FIT_RUNS;
        if (verdict.fit != FIT_RUNS && (!unfit || verdict.fit > nearest.fit)) {
            unfit = module;
            nearest = verdict;
        }
    }
    if (unfit && nearest.fit == reported)
        report_modules(judge, gpu, unfit, nearest, any_fits);
    return any_fits || !unfit;
}

/* Returns whether the library supports the GPU, as far as is known. */
static bool check_library(Judge *judge, const Gpu *gpu, const Load *load)
{
    Arena *arena = judge->arena;
    if (!load || !load->request->object || !load->copy)
        return true;
    const GpuRange range = gpu_range_of(load->library, load->copy->version, load->copy->cuda);
    const bool is_too_old = version_compare(gpu->capability, range.lowest, VERSION_MINOR) < 0;
    if (!is_too_old && (!range.highest_major || gpu->capability.part[0] <= range.highest_major))
        return true;

    Finding *finding = judge_report(
        judge, CODE_GPU_UNSUPPORTED, SEVERITY_ERROR,
        str_format(arena, "%s %s", load->path, gpu_architecture(arena, gpu->capability)),
        "will load %s %s, which %s %s", load->library->title,
        phrase_version(arena, load->copy->version),
        is_too_old ? "no longer supports" : "is too old for", gpu_describe(arena, gpu));
    judge_show_wrong_load(judge, finding, load);
    const bool is_cudnn = load->library->family == FAMILY_CUDNN;
    finding->symptom =
        is_cudnn ? "CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH or CUDNN_STATUS_EXECUTION_FAILED"
                 : NO_KERNEL_IMAGE;
    const Version dropped_in = version_parse(CUDNN_DROPS_OLD_GPUS);
    const bool older_cudnn_would_do =
        is_cudnn && is_too_old && version_at_least(gpu->capability, "5.0") &&
        version_compare(judge->consumer->cudnn, dropped_in, VERSION_MINOR) < 0;
    if (older_cudnn_would_do)
        LIST_PUSH(arena, &finding->hints.wanted,
                  (Wanted){.library = load->library,
                           .lowest = version_known(judge->consumer->cudnn)
                                         ? version_cut(judge->consumer->cudnn, VERSION_MINOR)
                                         : version_parse("9.0"),
                           .below = dropped_in});
    else if (is_too_old)
        advise_build(judge, finding, gpu->capability);
    else
        finding_advise(arena, finding, "use a release that is built for cuDNN 9", NULL);
    return false;
}

static void check_declared_gpus(Judge *judge)
{
    const Scenario *scenario = judge->context->scenario;
    LIST_EACH (gpu, &scenario->gpus) {
        const int last = driver_last_branch_for(gpu->capability);
        if (last && version_parse(scenario->driver).part[0] > last)
            judge_report_declared(judge, CODE_GPU_UNSUPPORTED, gpu,
                                  str_format(judge->arena, "%d or earlier", last));
    }
}

void rule_ptx_too_new(Judge *judge)
{
    LIST_EACH (gpu, &judge->context->machine->gpus)
        if (judge->outcome->gpu_code && version_known(gpu->capability))
            check_own_code(judge, gpu, FIT_BUT_PTX_TOO_NEW);
}

void rule_gpu_unsupported(Judge *judge)
{
    static const char *const libraries[] = {"cudart", "nvrtc", "cublas", "cudnn"};
    if (!judge->consumer)
        check_declared_gpus(judge);
    if (!judge->consumer || !judge->outcome->gpu_code)
        return;
    LIST_EACH (gpu, &judge->context->machine->gpus) {
        bool runs = version_known(gpu->capability) && check_own_code(judge, gpu, FIT_NONE);
        ARRAY_EACH (name, libraries)
            runs = runs && check_library(judge, gpu, outcome_find(judge->outcome, *name));
    }
}
