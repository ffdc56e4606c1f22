#include "cudacheck/frameworks/registry.h"

#include "cudacheck/frameworks/elf_consumer.h"
#include "cudacheck/frameworks/extensions.h"

#include <fnmatch.h>

enum {
    PATTERN_ROOM = 6
};

const Framework *const registry_frameworks[] = {&framework_torch,
                                                &framework_tensorflow,
                                                &framework_jax,
                                                &framework_keras,
                                                &framework_onnxruntime,
                                                &framework_cupy,
                                                &framework_ctranslate2,
                                                &framework_tensorrt,
                                                &framework_numba,
                                                &framework_bitsandbytes,
                                                NULL};

static const struct {
    const Framework *framework;
    const char *packages[PATTERN_ROOM]; /* patterns for its own, which are no extensions */
    const char *wrapper;                /* another import that comes down to this one */
} rows[] = {
    {&framework_torch, {"torch", "triton", "pytorch-triton"}},
    {&framework_tensorflow,
     {"tensorflow", "tensorflow-[cg]pu", "tensorflow-rocm", "intel-tensorflow", "tf-nightly*"}},
    {&framework_jax, {"jaxlib", "jax-cuda*", "jax-rocm*"}},
    {&framework_keras},
    {&framework_onnxruntime, {"onnxruntime", "onnxruntime-gpu", "onnxruntime-training"}},
    {&framework_cupy, {"cupy", "cupy-*"}},
    {&framework_ctranslate2, {"ctranslate2"}, "faster_whisper"},
    {&framework_tensorrt, {"tensorrt", "tensorrt-*bindings", "tensorrt-*libs"}},
    {&framework_numba, {"numba", "numba-cuda"}},
    {&framework_bitsandbytes, {"bitsandbytes"}},
};

StringList registry_names(Arena *arena)
{
    StringList names = {0};
    ARRAY_EACH (row, rows)
        LIST_PUSH(arena, &names, row->framework->name);
    return names;
}

static const char *find_folder(Arena *arena, const Scenario *scenario, const char *name)
{
    return scenario->python ? python_find_package(arena, scenario->python, name) : NULL;
}

static bool belongs_to_a_framework(const char *package)
{
    ARRAY_EACH (row, rows)
        ARRAY_EACH (pattern, row->packages)
            if (*pattern && fnmatch(*pattern, package, 0) == 0)
                return true;
    return false;
}

static ConsumerList find_extensions(Facts *facts, const Scenario *scenario)
{
    ConsumerList extensions = {0};
    if (!scenario->python)
        return extensions;
    const ExtensionList found = extensions_find(facts, scenario->python, belongs_to_a_framework);
    const StringList frameworks = registry_names(facts->arena);
    const Consumer *torch = found.count ? consumer_find(facts, scenario, "torch") : NULL;
    LIST_EACH (item, &found) {
        Consumer *extension = *item;
        /* A framework from a distribution that the table does not name. */
        if (strings_contain(&frameworks, extension->name))
            continue;
        extension->program = consumer_python_program(facts, scenario);
        extension->extends =
            extension_needs_torch(python_packages(facts, scenario->python), extension) ? torch
                                                                                       : NULL;
        LIST_PUSH(facts->arena, &extensions, extension);
    }
    return extensions;
}

static const Consumer *describe_import(Facts *facts, const Scenario *scenario, const char *name)
{
    const char *folder = find_folder(facts->arena, scenario, name);
    ARRAY_EACH (row, rows)
        if (folder && str_equal(row->wrapper, name))
            name = row->framework->name;
    const Consumer *known = consumer_find(facts, scenario, name);
    if (known)
        return known;
    const ConsumerList extensions = find_extensions(facts, scenario);
    LIST_EACH (extension, &extensions)
        if (extension_answers_to(facts->arena, *extension, name))
            return *extension;

    Consumer *consumer = consumer_describe(facts, scenario, NULL, name, folder);
    consumer_give_up(consumer, find_folder(facts->arena, scenario, name)
                                   ? "is not a framework that cudacheck knows, and has no native "
                                     "module that needs torch or CUDA"
                                   : "is not installed in this Python environment");
    return consumer;
}

/* Importing a module again does nothing. */
static void add_import(Arena *arena, ConsumerList *consumers, const Consumer *consumer)
{
    LIST_EACH (known, consumers)
        if (str_equal((*known)->name, consumer->name))
            return;
    LIST_PUSH(arena, consumers, consumer);
}

ConsumerList registry_consumers(Facts *facts, const Scenario *scenario)
{
    Arena *arena = facts->arena;
    ConsumerList consumers = {0};
    LIST_EACH (file, &scenario->files)
        LIST_PUSH(arena, &consumers,
                  consumer_describe(facts, scenario, &elf_consumer, *file, NULL));
    LIST_EACH (name, &scenario->imports) {
        const Consumer *consumer = describe_import(facts, scenario, *name);
        if (consumer->extends || consumer->backend)
            add_import(arena, &consumers,
                       consumer->extends ? consumer->extends : consumer->backend);
        add_import(arena, &consumers, consumer);
    }
    if (consumers.count)
        return consumers;

    ARRAY_EACH (row, rows) {
        const Consumer *consumer = consumer_find(facts, scenario, row->framework->name);
        if (consumer && !consumer->is_incidental)
            LIST_PUSH(arena, &consumers, consumer);
    }
    const ConsumerList extensions = find_extensions(facts, scenario);
    LIST_EACH (extension, &extensions)
        LIST_PUSH(arena, &consumers, *extension);
    return consumers;
}
