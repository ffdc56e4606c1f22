#include "cudacheck/inspect/gpu_code.h"

#include "cudacheck/base/path.h"
#include "cudacheck/nvidia/drivers.h"
#include "cudacheck/scan/source_text.h"

#include <string.h>

#define NAME_SEPARATORS " \t\r\n,;'\"[]"

static void add_target(Arena *arena, GpuTargetList *targets, const char *name, Version cuda)
{
    GpuTarget target;
    if (!gpu_target_parse(name, &target))
        return;
    if (target.is_ptx)
        target.ptx_version = driver_newest_ptx(cuda);
    LIST_PUSH(arena, targets, target);
}

/* #define NVCC_FLAGS_EXTRA "-gencode;arch=compute_80,code=sm_80;..." */
static GpuTargetList torch_targets(Facts *facts, const Consumer *torch)
{
    Arena *arena = facts->arena;
    const char *header = consumer_read(arena, torch, "include/ATen/cuda/CUDAConfig.h");
    if (!header && package_is_from_conda(facts, torch->package))
        header = consumer_read(arena, torch, "../../../../include/ATen/cuda/CUDAConfig.h");
    GpuTargetList targets = {0};
    const StringList words =
        str_words(arena, source_macro(arena, header, "NVCC_FLAGS_EXTRA"), NAME_SEPARATORS);
    LIST_EACH (word, &words)
        add_target(arena, &targets, str_starts(*word, "code=") ? strchr(*word, '=') + 1 : *word,
                   torch->cuda);
    return targets;
}

/* ('cuda_compute_capabilities', ['sm_80', 'compute_90']), where compute_ means a cubin and PTX. */
static GpuTargetList tensorflow_targets(Facts *facts, const Consumer *tensorflow)
{
    Arena *arena = facts->arena;
    const char *source = consumer_read(arena, tensorflow, "python/platform/build_info.py");
    GpuTargetList targets = {0};
    const StringList words = str_words(
        arena, source_between(arena, source, "cuda_compute_capabilities", "]"), NAME_SEPARATORS);
    LIST_EACH (word, &words) {
        const char *number = str_after(*word, "compute_");
        if (number)
            add_target(arena, &targets, str_format(arena, "sm_%s", number), tensorflow->cuda);
        add_target(arena, &targets, *word, tensorflow->cuda);
    }
    return targets;
}

static const struct {
    const char *consumer;
    GpuTargetList (*read)(Facts *facts, const Consumer *consumer);
} records[] = {{"torch", torch_targets}, {"tensorflow", tensorflow_targets}};

static bool add_from_record(Facts *facts, const Consumer *consumer, GpuCode *code)
{
    Arena *arena = facts->arena;
    ARRAY_EACH (record, records) {
        const GpuTargetList targets = str_equal(record->consumer, consumer->name)
                                          ? record->read(facts, consumer)
                                          : (GpuTargetList){0};
        if (!targets.count)
            continue;
        GpuModule module = {consumer->path};
        LIST_PUSH(arena, &module.fatbins, targets);
        LIST_PUSH(arena, &code->modules, module);
    }
    return code->modules.count > 0;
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
        LIST_PUSH(arena, &code->modules, (GpuModule){object->path, *fatbins});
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
    const bool is_torch_itself =
        str_equal(consumer->name, "torch") && str_starts(path_name(path), "libtorch_cuda");
    return is_opened_by_path || is_torch_itself || (below && !strstr(below, "../../"));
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
