/* Which consumers a scenario asks to have judged. */
#include "cudacheck/frameworks/registry.h"

#include "cudacheck/base/path.h"
#include "cudacheck/frameworks/elf_consumer.h"
#include "cudacheck/frameworks/extensions.h"
#include "cudacheck/scan/imports.h"

#include <string.h>

static void add_python_extensions(Facts *facts, const Scenario *scenario, ConsumerList *consumers)
{
    const ExtensionList *found = extensions_of_python(facts, scenario->python);
    const Consumer *base = NULL; /* described once, for all its extensions */
    LIST_EACH (item, found) {
        /* A framework from a distribution that its file does not name. */
        if (framework_named(facts, item->name))
            continue;
        Consumer *extension = ARENA_COPY(facts->arena, item);
        LIST_PUSH(facts->arena, consumers, extension);
        if (consumer_is_program(extension))
            continue;
        extension->program = consumer_python_program(facts, scenario);
        const Framework *needed =
            extension_framework(python_packages(facts, scenario->python), extension);
        if (needed && !(base && base->framework == needed))
            base = consumer_find(facts, scenario, needed->name);
        extension->extends = needed ? base : NULL;
        extension->is_side_package &= !strings_contain(&scenario->imports, extension->name);
        extension_check_cpu_build(facts, scenario, extension);
    }
}

/* The frameworks that are meant for the GPU, and then the extensions. */
static ConsumerList find_installed(Facts *facts, const Scenario *scenario)
{
    ConsumerList consumers = {0};
    FRAMEWORK_EACH (framework, facts) {
        const Consumer *consumer = consumer_find(facts, scenario, (*framework)->name);
        if (consumer && !consumer->is_incidental)
            LIST_PUSH(facts->arena, &consumers, consumer);
    }
    if (scenario->python)
        add_python_extensions(facts, scenario, &consumers);

    const char *prefix = scenario_conda_prefix(scenario);
    const ExtensionList *condas = prefix ? extensions_of_conda(facts, prefix) : &(ExtensionList){0};
    LIST_EACH (extension, condas)
        LIST_PUSH(facts->arena, &consumers, extension);
    return consumers;
}

static ConsumerList find_importable(Facts *facts, const Scenario *scenario)
{
    const ConsumerList installed = find_installed(facts, scenario);
    ConsumerList importable = {0};
    LIST_EACH (consumer, &installed)
        if (!consumer_is_program(*consumer))
            LIST_PUSH(facts->arena, &importable, *consumer);
    return importable;
}

/* A consumer comes after the framework that it runs on. Importing a module again does nothing. */
// NOLINTNEXTLINE(misc-no-recursion): that framework runs on no other
static void add_import(Arena *arena, ConsumerList *consumers, const Consumer *consumer)
{
    if (consumer->extends || consumer->backend)
        add_import(arena, consumers, consumer->extends ? consumer->extends : consumer->backend);
    LIST_EACH (known, consumers)
        if (str_equal((*known)->name, consumer->name))
            return;
    LIST_PUSH(arena, consumers, consumer);
}

static bool is_among_packages(const PackageRefs *packages, const Package *package)
{
    LIST_EACH (member, packages)
        if (package && str_equal((*member)->name, package->name))
            return true;
    return false;
}

/* The consumers among what the module imports or its package requires. transformers and its like
 * require a framework only as an extra, so one of those counts if the module's source mentions it.
 */
static ConsumerList find_dependencies(Facts *facts, const Scenario *scenario,
                                      const ConsumerList *installed, const char *name)
{
    Arena *arena = facts->arena;
    const PackageSet *set = python_packages(facts, scenario->python);
    const Package *package = record_find_module(set, name);
    ConsumerList found = {0};
    if (!package)
        return found;
    const PackageRefs required = package_set_closure(set, package, NO_EXTRA);
    const PackageRefs optional = package_set_closure(set, package, ANY_EXTRA);
    const char *folder = python_find_package(arena, scenario->python, name);
    const char *source =
        folder ? file_read_text(arena, path_join(arena, folder, "__init__.py")) : NULL;
    const Map *imported =
        folder ? imports_unconditional(facts, path_folder(arena, folder), name) : &(Map){0};
    LIST_EACH (item, installed) {
        const Consumer *consumer = *item;
        const bool is_mentioned = !consumer->is_extension &&
                                  is_among_packages(&optional, consumer->package) &&
                                  str_after(source, consumer->name);
        const bool is_required =
            !consumer->is_side_package && is_among_packages(&required, consumer->package);
        if (is_required || is_mentioned || map_get(imported, consumer->name))
            LIST_PUSH(arena, &found, consumer);
    }
    return found;
}

static const Consumer *describe_unknown(Facts *facts, const Scenario *scenario, const char *name)
{
    const Python *python = scenario->python;
    const char *folder = python ? python_find_package(facts->arena, python, name) : NULL;
    Consumer *consumer = consumer_describe(facts, scenario, NULL, name, folder);
    const PackageSet *set = python ? python_packages(facts, python) : NULL;
    const Package *package = set ? record_find_module(set, name) : NULL;
    const char *extra = package ? extension_absent_gpu_extra(set, package) : NULL;
    consumer_give_up(
        consumer,
        extra ? str_format(facts->arena, "has nothing that uses CUDA without %s", extra)
        : folder || package || (python && python_has_plain_module(facts->arena, python, name))
            ? "has no native module that needs CUDA, and depends on no package that has"
            : "is not installed in this Python environment");
    return consumer;
}

/* `installed` is filled for the first name that is no framework, and serves the later ones. */
static void add_module(Facts *facts, const Scenario *scenario, const char *name,
                       ConsumerList *installed, ConsumerList *consumers)
{
    Arena *arena = facts->arena;
    FRAMEWORK_EACH (framework, facts)
        if (str_equal((*framework)->imported_by, name) && scenario->python &&
            python_find_package(arena, scenario->python, name))
            name = (*framework)->name;
    const Consumer *framework = consumer_find(facts, scenario, name);
    if (framework || !scenario->python) {
        add_import(arena, consumers,
                   framework ? framework : describe_unknown(facts, scenario, name));
        return;
    }
    if (!installed->count)
        *installed = find_importable(facts, scenario);
    ConsumerList found = find_dependencies(facts, scenario, installed, name);
    LIST_EACH (consumer, installed)
        if ((*consumer)->is_extension && (*consumer)->package->kind == PACKAGE_PIP &&
            extension_has_import_name(arena, *consumer, name))
            LIST_PUSH(arena, &found, *consumer);
    if (!found.count)
        LIST_PUSH(arena, &found, describe_unknown(facts, scenario, name));
    LIST_EACH (consumer, &found)
        add_import(arena, consumers, *consumer);
}

ConsumerList registry_consumers(Facts *facts, const Scenario *scenario)
{
    ConsumerList consumers = {0};
    LIST_EACH (file, &scenario->files)
        LIST_PUSH(facts->arena, &consumers,
                  consumer_describe(facts, scenario, &elf_consumer, *file, NULL));
    ConsumerList installed = {0};
    LIST_EACH (name, &scenario->imports)
        add_module(facts, scenario, *name, &installed, &consumers);
    return consumers.count ? consumers : find_installed(facts, scenario);
}
