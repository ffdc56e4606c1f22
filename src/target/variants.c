#include "cudacheck/target/variants.h"

#include "cudacheck/scan/python.h"

static bool changes_module_path(const Variables *before, const Variables *after)
{
    static const char *const names[] = {"PYTHONPATH", "PYTHONNOUSERSITE", "PYTHONUSERBASE"};
    ARRAY_EACH (name, names)
        if (!str_equal(variables_get(before, *name), variables_get(after, *name)))
            return true;
    return false;
}

/* The interpreter is run with the linker's old variables, so that trying a fix loads no library
 * that the user's job does not. */
static Variables with_libraries_of(Arena *arena, Variables variables, const Variables *before)
{
    static const char *const names[] = {"LD_LIBRARY_PATH", "LD_PRELOAD"};
    ARRAY_EACH (name, names)
        variables = variables_with(arena, &variables, *name, variables_get(before, *name));
    return variables;
}

Scenario scenario_restarted(Facts *facts, const Scenario *scenario, const Variables *variables)
{
    Scenario restarted = *scenario;
    restarted.variables = *variables;
    restarted.mapped = (LinkMappedList){0};
    const Python *python = scenario->python;
    /* An interpreter that was not run before, perhaps for want of trust, is not run now. */
    if (python && !python->problem && changes_module_path(&scenario->variables, variables)) {
        const Variables asked = with_libraries_of(facts->arena, *variables, &scenario->variables);
        Python *again = python_inspect(facts, python->command, &asked);
        again->chosen_as = python->chosen_as;
        restarted.python = again;
    }
    return restarted;
}

const Scenario *scenario_without_shell(Arena *arena, const Scenario *scenario, StringList *names)
{
    Scenario *bare = ARENA_NEW(arena, Scenario);
    *bare = *scenario;
    LIST_EACH (item, &scenario->subject->from_shell) {
        /* A fix goes into the kernel's spec, so what it has set holds however Jupyter starts. */
        if (!str_equal(variables_get(&scenario->variables, item->name), item->with_shell))
            continue;
        bare->variables = variables_with(arena, &bare->variables, item->name, item->without_shell);
        LIST_PUSH(arena, names, item->name);
    }
    return bare;
}

const Scenario *scenario_holding(Arena *arena, const Scenario *scenario, LinkMappedList mapped)
{
    Scenario *holding = ARENA_NEW(arena, Scenario);
    *holding = *scenario;
    holding->mapped = mapped;
    return holding;
}
