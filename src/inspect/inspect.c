#include "cudacheck/inspect/inspect.h"

#include "cudacheck/frameworks/compilers.h"
#include "cudacheck/inspect/driver_use.h"
#include "cudacheck/inspect/gpu_code.h"
#include "cudacheck/inspect/package_audit.h"

void inspect_outcome(Facts *facts, const RuleContext *context, Outcome *outcome)
{
    const Scenario *scenario = context->scenario;
    outcome->audit = package_audit_run(facts, scenario, outcome);
    outcome->compilers = compilers_find(facts, scenario, outcome);

    const Load *libcuda = outcome_find(outcome, "cuda");
    if (!libcuda)
        return;
    DriverUse *driver = ARENA_NEW(facts->arena, DriverUse);
    *driver = driver_use_of(facts, scenario, context->machine, libcuda->copy);
    outcome->driver = driver;
    /* A program with a static runtime tells its CUDA only by its GPU code. */
    if (context->machine->gpus.count || (context->machine->has_gpu && scenario->files.count))
        outcome->gpu_code = gpu_code_find(facts, outcome);
}
