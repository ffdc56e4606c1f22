/* A declared driver must support the declared GPUs. A real one shows only those that it does. */
#include "cudacheck/nvidia/drivers.h"
#include "cudacheck/nvidia/gpu_targets.h"
#include "cudacheck/rules/machine_rules.h"

static void report(const RuleContext *context, FindingList *findings, FindingCode code,
                   const Gpu *gpu, const char *wanted)
{
    Arena *arena = context->arena;
    const char *summary = str_format(arena, "driver %s does not support %s",
                                     context->scenario->driver, gpu_describe(arena, gpu));
    Finding *finding = finding_new(arena, code, SEVERITY_ERROR, summary, summary);
    finding->symptom = "error 100: no CUDA-capable device is detected";
    finding_advise(arena, finding, str_format(arena, "use driver %s", wanted), NULL);
    findings_add(arena, findings, finding);
}

void rule_declared_machine(const RuleContext *context, FindingList *findings)
{
    Arena *arena = context->arena;
    const Version driver = version_parse(context->scenario->driver);
    LIST_EACH (gpu, &context->scenario->gpus) {
        if (!version_known(driver) || gpu->class == GPU_CLASS_JETSON)
            continue;
        const int first = version_parse(driver_first_for(gpu_first_cuda(gpu->capability))).part[0];
        const int last = driver_last_branch_for(gpu->capability);
        if (driver.part[0] < first && version_at_least(gpu->capability, "7.0"))
            report(context, findings, CODE_DRIVER_TOO_OLD, gpu,
                   str_format(arena, "%d or later", first));
        else if (last && driver.part[0] > last)
            report(context, findings, CODE_GPU_UNSUPPORTED, gpu,
                   str_format(arena, "%d or earlier", last));
    }
}
