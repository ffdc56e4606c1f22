#include "cudacheck/frameworks/elf_consumer.h"

#include "cudacheck/base/path.h"
#include "cudacheck/linker/elf_symbols.h"
#include "cudacheck/model/load_plan.h"
#include "cudacheck/scan/cuda_signs.h"

static bool is_program(const ElfFile *file)
{
    /* libc and a few other libraries can be run, but a program has no SONAME. */
    return file->is_executable || (file->interpreter && !file->soname);
}

static bool needs_python(const ElfFile *file)
{
    for (ElfReference reference = {0}; elf_next_reference(file, &reference);)
        if (str_starts(reference.name, "Py") || str_starts(reference.name, "_Py"))
            return true;
    return false;
}

bool elf_consumer_runs_in_python(const Facts *facts, const ElfFile *file)
{
    return !is_program(file) && (framework_needed_by(facts, file) || needs_python(file));
}

static void start(Process *process, const Consumer *consumer)
{
    const ElfFile *file = facts_elf(process->facts, consumer->path);
    if (is_program(file))
        return;
    const Framework *needed = framework_needed_by(process->facts, file);
    if (consumer->program && needed)
        load_plan_import_other(process, needed->name);
    process_require(process, NULL, consumer->path, LINK_NOW);
}

/* CUDA may be several libraries down, so only a trial load can tell. A load that goes wrong is
 * judged too: the CUDA may be behind what is missing. */
static bool shows_cuda(Facts *facts, const Scenario *scenario, const Consumer *consumer)
{
    Process process = process_start(facts, scenario, consumer->program);
    const Outcome *outcome = load_plan_import(&process, consumer);
    LIST_EACH (load, &outcome->loads)
        if (!(*load)->is_optional)
            return true;
    LIST_EACH (fault, &outcome->faults)
        if (fault->blamed || !consumer->has_unknown_program)
            return true;
    return false;
}

static void describe(Facts *facts, const Scenario *scenario, Consumer *consumer)
{
    consumer->path = path_join(facts->arena, scenario->working_folder, consumer->name);
    const ElfFile *file = facts_elf(facts, consumer->path);
    if (is_program(file)) {
        consumer->program = consumer->path;
    } else if (!consumer->program || !elf_consumer_runs_in_python(facts, file)) {
        consumer->program = NULL;
        consumer->has_unknown_program = true;
    }
    consumer_learn_from_needs(consumer, file);
    if (!version_known(consumer->cuda) &&
        version_known(consumer->cuda = cuda_signs_release(facts, file)))
        consumer->built_for_source = "its GPU code";
    if (!cuda_signs_has_gpu_code(file) && !shows_cuda(facts, scenario, consumer))
        consumer_give_up(consumer, "shows no CUDA library, but may load one later with dlopen");
}

const Framework elf_consumer = {.describe = describe, .start = start, .is_auxiliary = true};
