#include "cudacheck/analysis/analysis.h"

#include "cudacheck/analysis/consumers.h"
#include "cudacheck/frameworks/registry.h"
#include "cudacheck/model/driver_link.h"
#include "cudacheck/probe/probe.h"
#include "cudacheck/rules/machine_rules.h"
#include "cudacheck/rules/subject_rules.h"
#include "cudacheck/scan/scanner.h"

/* A driver that shows GPUs settles the matter; the kernel's list is for when it does not. */
static void learn_gpus(Arena *arena, Machine *machine, const DriverUse *driver)
{
    if (driver_use_works(driver)) {
        machine->has_gpu = true;
        machine->gpus = driver->answer->gpus;
    } else if (machine->has_gpu && !machine->is_declared) {
        machine->gpus = machine_listed_gpus(arena);
    }
}

/* The driver's copy is in use, and so trusted, only if something here is built for CUDA. */
static void probe_driver_in_use(Facts *facts, const ConsumerList *consumers,
                                const LibraryCopy *libcuda)
{
    LibraryCopy *copy = (LibraryCopy *)libcuda;
    LIST_EACH (consumer, consumers)
        if (copy && (*consumer)->build == BUILD_CUDA)
            probe_used(facts, &(LibraryCopyList){.items = &copy, .count = 1});
}

static Analysis analyse_as_given(Facts *facts, const Scenario *scenario)
{
    Analysis analysis = {facts, scenario, machine_inspect(facts->arena, scenario)};
    const LibraryCopy *libcuda = process_plain_load(facts, scenario, LIBCUDA);
    if (driver_use_can_be_asked(&analysis.machine, libcuda))
        gpu_probe_begin(facts, libcuda, &scenario->variables);

    scanner_run(facts, scenario);
    probe_begin_discovered(facts);
    analysis.build_settings = toolkits_build_settings(facts, &scenario->variables);
    const ConsumerList consumers = registry_consumers(facts, scenario);
    probe_driver_in_use(facts, &consumers, libcuda);
    if (libcuda)
        probe_settle(facts);
    analysis.driver = driver_use_of(facts, scenario, &analysis.machine, libcuda);
    learn_gpus(facts->arena, &analysis.machine, &analysis.driver);

    const RuleContext context = {facts->arena,      facts,      scenario,
                                 &analysis.machine, &consumers, &analysis.driver};
    consumers_judge(facts, &context, &consumers, &analysis.outcomes, &analysis.findings);
    probe_settle(facts);
    rule_gpu_access(&context, &analysis.findings);
    rule_declared_machine(&context, &analysis.findings);
    rules_judge_setting(&context, &analysis.findings);
    rules_judge_subject(&context, &analysis.outcomes, &analysis.findings);
    findings_sort(&analysis.findings);
    return analysis;
}

/* Takes from a kernel what it has only from this shell, and returns the names. A variable that has
 * been changed since stands for a change to the spec, which holds however Jupyter is started. */
static StringList give_back_borrowed(Arena *arena, Scenario *scenario)
{
    StringList names = {0};
    LIST_EACH (item, &scenario->subject->from_shell) {
        if (!str_equal(variables_get(&scenario->variables, item->name), item->with_shell))
            continue;
        scenario->variables =
            variables_with(arena, &scenario->variables, item->name, item->without_shell);
        LIST_PUSH(arena, &names, item->name);
    }
    return names;
}

Analysis analyse(Facts *facts, const Scenario *scenario)
{
    Analysis analysis = analyse_as_given(facts, scenario);
    if (!scenario->subject)
        return analysis;
    Scenario *bare = ARENA_NEW(facts->arena, Scenario);
    *bare = *scenario;
    const StringList from_shell = give_back_borrowed(facts->arena, bare);
    if (from_shell.count) {
        const Analysis other = analyse_as_given(facts, bare);
        const RuleContext context = {facts->arena, facts, scenario};
        rule_borrowed_variables(&context, &from_shell, &other.findings, &analysis.findings);
        findings_sort(&analysis.findings);
    }
    return analysis;
}

static Status status_of(const Finding *finding, const Consumer *consumer)
{
    if (finding->severity == SEVERITY_ERROR)
        return STATUS_ERROR;
    if (finding->code == CODE_NOT_CHECKED && consumer)
        return STATUS_UNKNOWN;
    return finding->severity == SEVERITY_WARNING ? STATUS_WARNING : STATUS_OK;
}

Status analysis_status(const Analysis *analysis, const Consumer *consumer)
{
    if (consumer && consumer->backend)
        consumer = consumer->backend;
    Status worst = STATUS_OK;
    LIST_EACH (item, &analysis->findings) {
        const Finding *finding = *item;
        if (consumer && !strings_contain(&finding->consumers, consumer->name))
            continue;
        const Status status = status_of(finding, consumer);
        /* Ignoring what was not checked does not make it known. */
        if (status > worst && (!finding->is_ignored || status == STATUS_UNKNOWN))
            worst = status;
    }
    return worst;
}

const char *status_name(Status status)
{
    static const char *const names[] = {"ok", "unknown", "warning", "error"};
    return names[status];
}
