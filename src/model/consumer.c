#include "cudacheck/model/consumer.h"

#include "cudacheck/base/path.h"
#include "cudacheck/linker/elf_symbols.h"

#include <fnmatch.h>

/* A wrapper can be an ELF file too, but has none of Python's functions. */
static bool is_interpreter(const ElfFile *file)
{
    LIST_EACH (name, &file->needed)
        if (str_starts(path_name(*name), "libpy"))
            return true;
    return elf_defines(file, "Py_IsInitialized");
}

bool consumer_is_program(const Consumer *consumer)
{
    return consumer->program && str_equal(consumer->program, consumer->path);
}

const char *consumer_python_program(Facts *facts, const Scenario *scenario)
{
    const ElfFile *file = scenario->python ? facts_elf(facts, scenario->python->program) : NULL;
    return file && file->state == ELF_USABLE && is_interpreter(file) ? scenario->python->program
                                                                     : NULL;
}

Consumer *consumer_describe(Facts *facts, const Scenario *scenario, const Framework *framework,
                            const char *name, const char *path)
{
    static const Framework none;
    Consumer *consumer = ARENA_NEW(facts->arena, Consumer);
    *consumer = (Consumer){.framework = framework ? framework : &none,
                           .name = name,
                           .path = path,
                           .program = consumer_python_program(facts, scenario)};
    if (framework) {
        consumer_find_package(facts, consumer, framework->distributions);
        framework->describe(facts, scenario, consumer);
    }
    return consumer;
}

const Framework *framework_named(const Facts *facts, const char *name)
{
    FRAMEWORK_EACH (framework, facts)
        if (str_equal((*framework)->name, name))
            return *framework;
    return NULL;
}

const Framework *framework_with_library(const Facts *facts, const char *name)
{
    FRAMEWORK_EACH (framework, facts)
        if ((*framework)->interface && (*framework)->interface->has_library(name))
            return *framework;
    return NULL;
}

const Framework *framework_with_symbol(const Facts *facts, const char *symbol)
{
    FRAMEWORK_EACH (framework, facts)
        if ((*framework)->interface && (*framework)->interface->has_symbol(symbol))
            return *framework;
    return NULL;
}

const Framework *framework_needed_by(const Facts *facts, const ElfFile *file)
{
    const Framework *framework = NULL;
    for (size_t i = 0; i < file->needed.count && !framework; i++)
        framework = framework_with_library(facts, file->needed.items[i]);
    return framework;
}

const Consumer *consumer_find(Facts *facts, const Scenario *scenario, const char *name)
{
    const Framework *framework = framework_named(facts, name);
    const char *folder = framework && scenario->python
                             ? python_find_package(facts->arena, scenario->python, name)
                             : NULL;
    return folder ? consumer_describe(facts, scenario, framework, name, folder) : NULL;
}

void consumer_learn_cudnn(Arena *arena, Consumer *consumer, Version version, const char *source)
{
    const bool contradicts_major = !version_agrees(consumer->cudnn, version, VERSION_MAJOR);
    if (consumer->cudnn.depth >= VERSION_MINOR || version.depth < VERSION_MINOR ||
        contradicts_major)
        return;
    consumer->cudnn = version_cut(version, VERSION_PATCH);
    consumer->built_for_source =
        consumer->built_for_source ? str_format(arena, "%s, %s", consumer->built_for_source, source)
                                   : source;
}

void consumer_learn_cudnn_from_conda(Facts *facts, const Python *python, Consumer *consumer,
                                     const char *conda_package)
{
    /* The framework that is found may be pip's, in front of conda's or in its place. */
    if (!python->conda_prefix || !path_below(consumer->path, python->conda_prefix) ||
        (consumer->package && !package_is_from_conda(facts, consumer->package)))
        return;
    const Package *package =
        packages_find(facts, PACKAGE_CONDA, python->conda_prefix, conda_package);
    const NvidiaLibrary *cudnn = nvidia_library_named("cudnn");
    const char *const names[] = {cudnn->conda, cudnn->old_conda};
    ARRAY_EACH (name, names)
        if (consumer->cudnn.depth < VERSION_MINOR)
            consumer_learn_cudnn(facts->arena, consumer,
                                 requirement_lowest(package_set_requirement(
                                     python_packages(facts, python), package, *name, NO_EXTRA)),
                                 "conda-meta");
}

Version consumer_cudnn_wheel(Facts *facts, const Scenario *scenario, const Package *package)
{
    return requirement_lowest(package_set_requirement(python_packages(facts, scenario->python),
                                                      package, nvidia_library_named("cudnn")->wheel,
                                                      ANY_EXTRA));
}

void consumer_find_package(Facts *facts, Consumer *consumer, const char *distributions)
{
    const StringList patterns = str_words(facts->arena, distributions, " ");
    LIST_EACH (pattern, &patterns) {
        const Package *package =
            packages_find(facts, PACKAGE_PIP, path_folder(facts->arena, consumer->path), *pattern);
        if (package) {
            consumer->package = package;
            consumer->version = package->version;
            return;
        }
    }
}

const char *consumer_cudnn_symptom(Arena *arena, const Consumer *consumer, Version loaded)
{
    return consumer->framework->cudnn_symptom
               ? consumer->framework->cudnn_symptom(arena, consumer, loaded)
               : "CUDNN_STATUS_NOT_INITIALIZED, or a missing function, at the first use of cuDNN";
}

void consumer_learn_from_needs(Consumer *consumer, const ElfFile *file)
{
    LIST_EACH (name, &file->needed) {
        const NvidiaLibrary *library = nvidia_library_of_file(*name);
        Version *learned = library && library->follows_cuda      ? &consumer->cuda
                           : nvidia_library_is(library, "cudnn") ? &consumer->cudnn
                                                                 : NULL;
        if (!learned || version_known(*learned))
            continue;
        *learned = version_cut(nvidia_file_suffix(*name), VERSION_MAJOR);
        if (!consumer->built_for_source && version_known(*learned))
            consumer->built_for_source = "DT_NEEDED";
    }
}

const char *consumer_read(Arena *arena, const Consumer *consumer, const char *relative_path)
{
    return file_read_text(arena, path_join(arena, consumer->path, relative_path));
}

void consumer_give_up(Consumer *consumer, const char *because)
{
    consumer->build = BUILD_UNKNOWN;
    consumer->unknown_because = because;
}

void consumer_take_build(Arena *arena, Consumer *consumer, const PublishedBuild *build)
{
    consumer->build = build->cuda ? BUILD_CUDA : BUILD_CPU;
    consumer->version = build->version;
    consumer->cuda = version_parse(build->cuda);
    consumer->cudnn = version_parse(build->cudnn);
    consumer->cudnn_rule = consumer->cudnn.depth < VERSION_MINOR ? CUDNN_ANY : CUDNN_MINOR_AT_LEAST;
    if (build->cuda && consumer->framework->describe_release)
        consumer->framework->describe_release(arena, consumer);
}

bool framework_owns(Arena *arena, const Framework *framework, const char *distribution)
{
    const char *const lists[] = {framework->distributions, framework->other_distributions};
    ARRAY_EACH (list, lists) {
        const StringList patterns = str_words(arena, *list, " ");
        LIST_EACH (pattern, &patterns)
            if (fnmatch(*pattern, distribution, 0) == 0)
                return true;
    }
    return false;
}
