#include "cudacheck/inspect/gpu_code.h"

#include "cudacheck/base/path.h"
#include "cudacheck/nvidia/drivers.h"

#include <string.h>

static bool add_from_record(Facts *facts, const Consumer *consumer, GpuCode *code)
{
    const Framework *framework = consumer->framework;
    const GpuTargetList targets = framework->recorded_targets
                                      ? framework->recorded_targets(facts, consumer)
                                      : (GpuTargetList){0};
    if (!targets.count)
        return false;
    GpuModule module = {.path = consumer->path};
    LIST_PUSH(facts->arena, &module.fatbins, targets);
    LIST_PUSH(facts->arena, &code->modules, module);
    return true;
}

static void add_from_file(Facts *facts, const LinkObject *object, GpuCode *code)
{
    Arena *arena = facts->arena;
    const Memo memo = facts_memo(facts, sizeof(FatbinList), "fatbins %s",
                                 file_identity(arena, object->file->info));
    FatbinList *fatbins = memo.value;
    if (memo.is_new)
        *fatbins = fatbin_read(arena, elf_file_section(object->file, ".nv_fatbin"));
    bool is_new = fatbins->count > 0;
    LIST_EACH (module, &code->modules)
        is_new = is_new && module->fatbins.items != fatbins->items;
    if (is_new)
        LIST_PUSH(arena, &code->modules, (GpuModule){.path = object->path, .fatbins = *fatbins});
}

/* What an extension gets from its framework is the framework's to answer for. */
static bool is_own(const Consumer *consumer, const LinkRequest *request)
{
    const char *path = request->object->path;
    if (nvidia_library_of_file(path))
        return false;
    if (str_equal(consumer->program, consumer->path))
        return true;
    const char *below = path_below(path, consumer->path);
    const bool is_opened_by_path = strchr(request->name, '/') && request->found.via != VIA_PRELOAD;
    const char *library = consumer->framework->gpu_code_library;
    return is_opened_by_path || (library && str_starts(path_name(path), library)) ||
           (below && !strstr(below, "../../"));
}

const GpuCode *gpu_code_find(Facts *facts, const Outcome *outcome)
{
    const Consumer *consumer = outcome->consumer;
    GpuCode *code = ARENA_NEW(facts->arena, GpuCode);
    if (add_from_record(facts, consumer, code))
        return code;
    if (str_equal(consumer->program, consumer->path))
        add_from_file(facts, outcome->search.program, code);
    LIST_EACH (request, &outcome->requests)
        if ((*request)->object && is_own(consumer, *request))
            add_from_file(facts, (*request)->object, code);
    return code;
}

Version gpu_code_cuda(const GpuCode *code)
{
    Version newest = {0};
    if (!code)
        return newest;
    LIST_EACH (module, &code->modules)
        LIST_EACH (targets, &module->fatbins)
            LIST_EACH (target, targets)
                if (version_compare(target->ptx_version, newest, VERSION_MINOR) > 0)
                    newest = target->ptx_version;
    return version_cut(driver_cuda_for_ptx(newest), VERSION_MAJOR);
}
