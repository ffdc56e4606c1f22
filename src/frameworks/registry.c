#include "cudacheck/frameworks/registry.h"

#include "cudacheck/frameworks/elf_consumer.h"
#include "cudacheck/frameworks/extensions.h"

/* The frameworks, in the order of the report. X(name) stands for framework_name, in name.c. */
// clang-format off
#define FRAMEWORKS(X) \
    X(torch) \
    X(tensorflow) \
    X(jax) \
    X(paddle) \
    X(keras) \
    X(onnxruntime) \
    X(cupy) \
    X(ctranslate2) \
    X(tensorrt) \
    X(numba) \
    X(bitsandbytes)
// clang-format on

#define DECLARE(name) extern const Framework framework_##name;
#define ADDRESS(name) &framework_##name,
FRAMEWORKS(DECLARE)
const Framework *const registry_frameworks[] = {FRAMEWORKS(ADDRESS) NULL};

static const char *find_folder(Arena *arena, const Scenario *scenario, const char *name)
{
    return scenario->python ? python_find_package(arena, scenario->python, name) : NULL;
}

static ConsumerList find_extensions(Facts *facts, const Scenario *scenario)
{
    ConsumerList extensions = {0};
    if (!scenario->python)
        return extensions;
    const ExtensionList found = extensions_find(facts, scenario->python);

    const Consumer *base = NULL; /* described once, for all its extensions */
    LIST_EACH (item, &found) {
        Consumer *extension = *item;
        /* A framework from a distribution that the table does not name. */
        if (framework_named(facts, extension->name))
            continue;
        extension->program = consumer_python_program(facts, scenario);
        const Framework *needed =
            extension_framework(python_packages(facts, scenario->python), extension);
        if (needed && !(base && base->framework == needed))
            base = consumer_find(facts, scenario, needed->name);
        extension->extends = needed ? base : NULL;
        LIST_PUSH(facts->arena, &extensions, extension);
    }
    return extensions;
}

static const Consumer *describe_import(Facts *facts, const Scenario *scenario, const char *name)
{
    const char *folder = find_folder(facts->arena, scenario, name);
    FRAMEWORK_EACH (framework, facts)
        if (folder && str_equal((*framework)->imported_by, name))
            name = (*framework)->name;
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

    FRAMEWORK_EACH (framework, facts) {
        const Consumer *consumer = consumer_find(facts, scenario, (*framework)->name);
        if (consumer && !consumer->is_incidental)
            LIST_PUSH(arena, &consumers, consumer);
    }
    const ConsumerList extensions = find_extensions(facts, scenario);
    LIST_EACH (extension, &extensions)
        LIST_PUSH(arena, &consumers, *extension);
    return consumers;
}
