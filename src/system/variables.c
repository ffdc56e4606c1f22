#include "cudacheck/system/variables.h"

#include <string.h>
#include <unistd.h>

Variables variables_of_process(Arena *arena)
{
    Variables variables = {0};
    for (char **entry = environ; entry && *entry; entry++)
        LIST_PUSH(arena, &variables.entries, *entry);
    return variables;
}

static const char *value_in(const char *entry, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

const char *variables_get(const Variables *variables, const char *name)
{
    LIST_EACH (entry, &variables->entries) {
        const char *value = value_in(*entry, name);
        if (value)
            return value;
    }
    return NULL;
}

bool variables_has(const Variables *variables, const char *name)
{
    return str_is_set(variables_get(variables, name));
}

Variables variables_with(Arena *arena, const Variables *variables, const char *name,
                         const char *value)
{
    Variables changed = {0};
    LIST_EACH (entry, &variables->entries)
        if (!value_in(*entry, name))
            LIST_PUSH(arena, &changed.entries, *entry);
    if (value)
        LIST_PUSH(arena, &changed.entries, str_format(arena, "%s=%s", name, value));
    return changed;
}

Variables variables_with_entry(Arena *arena, const Variables *variables, const char *entry)
{
    return variables_with(arena, variables, str_until(arena, entry, "="), str_after(entry, "="));
}

const char *variables_get_or(const Variables *variables, const char *name, const char *fallback)
{
    return variables_has(variables, name) ? variables_get(variables, name) : fallback;
}

bool variables_of_linker_occur_in(const char *text)
{
    return str_after(text, "LD_LIBRARY_PATH") || str_after(text, "LD_PRELOAD");
}
