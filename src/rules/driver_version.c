/* NVIDIA's rule: a driver runs every CUDA up to its own and, from CUDA 11 on, the later minors of
 * its own major too. */
#include "cudacheck/inspect/driver_use.h"
#include "cudacheck/inspect/gpu_code.h"
#include "cudacheck/nvidia/drivers.h"
#include "cudacheck/rules/machine_rules.h"

static bool is_too_old(const DriverUse *driver, Version needed, bool has_own_numbers)
{
    const int depth =
        needed.part[0] >= 11 || needed.depth < VERSION_MINOR ? VERSION_MAJOR : VERSION_MINOR;
    if (version_known(driver->cuda) && version_compare(driver->cuda, needed, depth) != 0)
        return version_compare(driver->cuda, needed, depth) < 0;
    const Version version = version_parse(driver->version);
    return !has_own_numbers && version_known(version) &&
           version_compare(version, version_parse(driver_floor_for(needed)), version.depth) < 0;
}

static Version runtime_version(const Judge *judge, const Load *runtime)
{
    if (version_known(load_version(runtime)))
        return load_version(runtime);
    return version_known(judge->consumer->cuda) ? judge->consumer->cuda
                                                : gpu_code_cuda(judge->outcome->gpu_code);
}

/* A newer driver is then no cure, and may not even support the GPU. */
static bool drops_a_gpu(const Machine *machine, Version cuda)
{
    LIST_EACH (gpu, &machine->gpus) {
        const int last = version_known(gpu->capability) ? gpu_last_cuda_major(gpu->capability) : 0;
        if (last && cuda.part[0] > last)
            return true;
    }
    return false;
}

void rule_driver_version(Judge *judge)
{
    Arena *arena = judge->arena;
    const DriverUse *driver = judge->outcome->driver;
    const Load *runtime = outcome_find(judge->outcome, "cudart");
    const Version needed = runtime_version(judge, runtime);
    if (!driver || !version_known(needed) || driver->kind == DRIVER_STUB ||
        (driver->copy && judge_is_blamed(judge, driver->copy->file)) ||
        !is_too_old(driver, needed, judge->context->machine->is_jetson))
        return;

    const char *cuda = version_text(
        arena, version_cut(needed, needed.part[0] >= 11 ? VERSION_MAJOR : VERSION_MINOR));
    const char *floor = driver_floor_for(needed);
    const char *wanted = floor ? str_format(arena, "driver %s or later", floor) : "a newer driver";
    const char *runs = version_known(driver->cuda) ? str_format(arena, " (up to CUDA %s)",
                                                                version_text(arena, driver->cuda))
                                                   : "";
    Finding *finding = judge_report(judge, CODE_DRIVER_TOO_OLD, SEVERITY_ERROR, cuda,
                                    "uses CUDA %s, which needs %s, but the driver is %s%s", cuda,
                                    wanted, driver->version ? driver->version : "older", runs);
    if (runtime && runtime->copy)
        judge_show_winner(judge, finding, runtime->request, runtime->copy);
    if (driver->copy)
        judge_show_winner(judge, finding, outcome_find(judge->outcome, "cuda")->request,
                          driver->copy);
    finding->symptom = "The NVIDIA driver on your system is too old; or error 35: CUDA driver "
                       "version is insufficient for CUDA runtime version";
    if (judge->consumer->framework->name && driver->cuda.part[0] < needed.part[0])
        finding->hints.other_build = (OtherBuild){version_cut(driver->cuda, VERSION_MAJOR)};
    if (!drops_a_gpu(judge->context->machine, needed))
        finding_advise(arena, finding, str_format(arena, "install %s", wanted), NULL);
}
