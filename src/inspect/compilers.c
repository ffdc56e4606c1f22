#include "cudacheck/inspect/compilers.h"

#include "cudacheck/model/process.h"

const Compilers *compilers_find(Facts *facts, const Scenario *scenario, const Machine *machine,
                                const Outcome *outcome)
{
    const Consumer *consumer = outcome->consumer;
    if (consumer->build != BUILD_CUDA || !consumer->framework->find_compilers)
        return NULL;
    Compilers *compilers = ARENA_NEW(facts->arena, Compilers);
    *compilers =
        (Compilers){.facts = facts, .scenario = scenario, .machine = machine, .outcome = outcome};
    consumer->framework->find_compilers(facts, scenario, consumer, compilers);
    return compilers;
}

Toolchain *compilers_add_chain(Compilers *compilers, Toolchain chain)
{
    Toolchain *added = ARENA_NEW(compilers->facts->arena, Toolchain);
    *added = chain;
    if (!added->source)
        added->source = compilers->outcome->consumer->path;
    LIST_PUSH(compilers->facts->arena, &compilers->chains, added);
    return added;
}

ToolNeed *compilers_need(Compilers *compilers, Toolchain *chain, ToolNeed need)
{
    ToolNeed *added = ARENA_NEW(compilers->facts->arena, ToolNeed);
    *added = need;
    added->chain = chain;
    LIST_PUSH(compilers->facts->arena, &chain->needs, added);
    return added;
}

const ToolNeed *compilers_need_named(const Compilers *compilers, const char *name)
{
    if (!compilers)
        return NULL;
    LIST_EACH (chain, &compilers->chains)
        LIST_EACH (need, &(*chain)->needs)
            if (str_equal((*need)->name, name))
                return *need;
    return NULL;
}

const char *compilers_toolkit_variable(const Variables *variables)
{
    if (variables_has(variables, "CUDA_HOME"))
        return "CUDA_HOME";
    return variables_has(variables, "CUDA_PATH") ? "CUDA_PATH" : NULL;
}

Tool compilers_first_below(Arena *arena, const char *root, const char *patterns,
                           const char *found_by)
{
    const StringList each = str_words(arena, str_is_set(root) ? patterns : NULL, " ");
    LIST_EACH (pattern, &each) {
        const char *path = file_glob_first(arena, root, *pattern);
        if (path)
            return (Tool){.path = path, .found_by = found_by};
    }
    return (Tool){0};
}

const char *compilers_find_library(Facts *facts, const Scenario *scenario, const char *name)
{
    const Process process =
        process_start(facts, scenario, consumer_python_program(facts, scenario));
    LinkRequest request = {.name = name, .requester = process.map.search.program};
    search_resolve(&process.map.search, &request);
    return request.found.file && request.found.file->state == ELF_USABLE ? request.found.path
                                                                         : NULL;
}

Tool compilers_loaded_tool(const Compilers *compilers, const char *library)
{
    const Load *load = outcome_find(compilers->outcome, library);
    if (!load || !load->copy)
        return (Tool){0};
    const Version version = version_cut(load->copy->version, VERSION_MINOR);
    return (Tool){.path = load->path,
                  .version = version.depth == VERSION_MINOR ? version : (Version){0}};
}

bool compilers_may_replace_wheels(const Compilers *compilers)
{
    Facts *facts = compilers->facts;
    FRAMEWORK_EACH (framework, facts)
        if ((*framework)->loads_wheels &&
            python_find_package(facts->arena, compilers->scenario->python, (*framework)->name))
            return false;
    return true;
}
