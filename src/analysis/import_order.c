#include "cudacheck/analysis/import_order.h"

static bool works(TrialCache *cache, ConsumerList order, const Consumer *used_first)
{
    const Trial trial = trial_run(cache, order, used_first);
    return !findings_first_error(&trial.findings, NULL);
}

static ConsumerList with_moved(Arena *arena, const ConsumerList *order, const Consumer *moved,
                               bool to_front)
{
    ConsumerList result = {0};
    if (to_front)
        LIST_PUSH(arena, &result, moved);
    LIST_EACH (consumer, order)
        if (*consumer != moved)
            LIST_PUSH(arena, &result, *consumer);
    if (!to_front)
        LIST_PUSH(arena, &result, moved);
    return result;
}

static const char *as_python(Arena *arena, const ConsumerList *order, const Consumer *used_first)
{
    StringList statements = {0};
    LIST_EACH (consumer, order) {
        LIST_PUSH(arena, &statements, str_format(arena, "import %s", (*consumer)->name));
        if (*consumer == used_first)
            LIST_PUSH(arena, &statements, used_first->framework->first_use);
    }
    return strings_join(arena, &statements, "; ");
}

/* A framework that loads its libraries at first use is not saved by an earlier import alone. */
static const char *find_working_order(TrialCache *cache, const ConsumerList *failing,
                                      const Consumer *failing_consumer)
{
    Arena *arena = cache->facts->arena;
    const struct {
        bool to_front;
        const Consumer *used_first;
    } attempts[] = {{true, NULL}, {false, NULL}, {true, failing_consumer}};
    ARRAY_EACH (attempt, attempts) {
        const ConsumerList order = with_moved(arena, failing, failing_consumer, attempt->to_front);
        if ((!attempt->used_first || failing_consumer->framework->first_use) &&
            works(cache, order, attempt->used_first))
            return as_python(arena, &order, attempt->used_first);
    }
    return NULL;
}

static void report_order(TrialCache *cache, const Trial *trial, const Finding *failure,
                         FindingList *findings)
{
    const FailedOrder failed = {
        .order = &trial->consumers,
        .failure = failure,
        .working_order = find_working_order(cache, &trial->consumers, failure->hints.consumer)};
    rules_judge_order(cache->context, &failed, findings);
}

/* Whether to try it in both orders with other frameworks. An extension is always imported after its
 * framework. One that fails alone is not tried either. */
static bool is_paired(const Trial *alone)
{
    const Consumer *consumer = alone->consumers.items[0];
    return consumer->build == BUILD_CUDA && !consumer->is_extension && !consumer->extends &&
           !findings_first_error(&alone->findings, NULL);
}

/* Some frameworks take any major of an NVIDIA library that is loaded already. */
static const char *library_key(const char *name)
{
    const NvidiaLibrary *library = nvidia_library_of_file(name);
    return library ? library->name : name;
}

/* Whether `first` loads a file in the place of one that `second` loads, or looks for in vain. */
static bool could_displace(Arena *arena, const Trial *first, const Trial *second)
{
    Map files = {0};
    LIST_EACH (known, &first->map.names)
        if (!map_get(&files, library_key(known->name)))
            map_put(arena, &files, library_key(known->name), (void *)known->object->file);
    LIST_EACH (known, &second->map.names) {
        const ElfFile *file = map_get(&files, library_key(known->name));
        if (file && file != known->object->file)
            return true;
    }
    LIST_EACH (request, &second->outcomes.items[0]->requests)
        if (!(*request)->object && map_get(&files, library_key((*request)->name)))
            return true;
    return false;
}

void import_order_try_pairs(TrialCache *cache, const TrialList *alone, FindingList *findings)
{
    Arena *arena = cache->facts->arena;
    LIST_EACH (first, alone) {
        LIST_EACH (second, alone) {
            if (first == second || !is_paired(first) || !is_paired(second) ||
                !(could_displace(arena, first, second) || could_displace(arena, second, first)))
                continue;
            const Consumer *pair[] = {first->consumers.items[0], second->consumers.items[0]};
            const Trial trial = trial_run(cache, (ConsumerList){.items = pair, .count = 2}, NULL);
            const Finding *failure = findings_first_error(&trial.findings, NULL);
            if (failure)
                report_order(cache, &trial, failure, findings);
        }
    }
}

FindingList import_order_explain(TrialCache *cache, const Trial *trial)
{
    FindingList findings = {0};
    LIST_EACH (item, &trial->findings) {
        Finding *finding = *item;
        const Consumer *failing_consumer = finding->hints.consumer;
        if (finding->severity == SEVERITY_ERROR && trial->consumers.count > 1 &&
            works(cache, (ConsumerList){.items = &failing_consumer, .count = 1}, NULL))
            report_order(cache, trial, finding, &findings);
        else
            findings_add(cache->facts->arena, &findings, finding);
    }
    return findings;
}

static bool misses_what_is_installed(const Finding *finding)
{
    return finding->code == CODE_LIBRARY_MISSING && finding->severity > SEVERITY_NOTE &&
           finding->hints.better_copies.count && !finding->hints.consumer->extends;
}

static bool works_after(TrialCache *cache, const Consumer *first, const Consumer *consumer)
{
    const Consumer *pair[] = {first, consumer};
    const Trial trial = trial_run(cache, (ConsumerList){.items = pair, .count = 2}, NULL);
    LIST_EACH (fault, &trial.outcomes.items[1]->faults)
        if (!fault->is_partial)
            return false;
    return !findings_first_error(&trial.findings, NULL);
}

static void offer_import(TrialCache *cache, const Trial *trial, Finding *finding, const char *name)
{
    Arena *arena = cache->facts->arena;
    const Scenario *scenario = cache->context->scenario;
    const Consumer *consumer = finding->hints.consumer;
    const Consumer *first = consumer_find(cache->facts, scenario, name);
    if (!first || first->build != BUILD_CUDA || str_equal(trial->consumers.items[0]->name, name) ||
        !works_after(cache, first, consumer))
        return;
    const char *summary = str_format(arena, "import %s before %s: %s loads NVIDIA's wheels", name,
                                     consumer->name, name);
    LIST_PUSH(arena, &finding->fixes, (Fix){.summary = summary, .is_checked = true});
    if (!scenario->imports.count)
        finding->severity = SEVERITY_WARNING;
}

void import_order_offer_import(TrialCache *cache, const Trial *trial)
{
    LIST_EACH (finding, &trial->findings)
        FRAMEWORK_EACH (framework, cache->facts)
            if ((*framework)->loads_wheels && misses_what_is_installed(*finding) &&
                !cache->context->scenario->files.count)
                offer_import(cache, trial, *finding, (*framework)->name);
}
