#include "cudacheck/inspect/inspect.h"

#include "cudacheck/inspect/compilers.h"
#include "cudacheck/inspect/driver_use.h"
#include "cudacheck/inspect/gpu_code.h"
#include "cudacheck/inspect/package_audit.h"

void inspect_outcome(Facts *facts, const Scenario *scenario, const Machine *machine,
                     Outcome *outcome)
{

    outcome->audit = package_audit_run(facts, scenario, outcome);
    const Consumer *consumer = outcome->consumer;
    if (consumer->build == BUILD_CUDA && consumer->framework->find_compilers) {
        Compilers *compilers = ARENA_NEW(facts->arena, Compilers);
        consumer->framework->find_compilers(facts, scenario, consumer, compilers);
        outcome->compilers = compilers;
    }

    const Load *libcuda = outcome_find(outcome, "cuda");
    if (!libcuda)
        return;
    DriverUse *driver = ARENA_NEW(facts->arena, DriverUse);
    *driver = driver_use_of(facts, scenario, machine, libcuda->copy);
    outcome->driver = driver;
    /* A program with a static runtime tells its CUDA only by its GPU code. */
    if (machine->gpus.count || (machine->has_gpu && scenario->files.count))
        outcome->gpu_code = gpu_code_find(facts, outcome);
}
