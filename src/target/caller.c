#include "cudacheck/target/caller.h"

#include "cudacheck/system/input.h"

#include <errno.h>
#include <string.h>

enum {
    LONGEST_DESCRIPTION = 16 * 1024 * 1024
};

static void take_field(Arena *arena, const char *field, Caller *caller)
{
    const char *value = str_after(field, "=");
    if (str_starts(field, "pid="))
        caller->pid = version_parse(value).part[0];
    else if (str_starts(field, "variable=") && strchr(value, '='))
        LIST_PUSH(arena, &caller->withheld, value);
    else if (str_equal(field, "request=report"))
        caller->request = ASKS_REPORT;
    else if (str_equal(field, "request=preload"))
        caller->request = ASKS_PRELOAD;
}

const char *caller_read(Arena *arena, const char *descriptor, Caller *caller)
{
    if (descriptor[strspn(descriptor, "0123456789")])
        return str_format(arena, "--from-python takes a file descriptor, not '%s'", descriptor);
    const FileBytes input =
        input_take(arena, version_parse(descriptor).part[0], LONGEST_DESCRIPTION);
    if (!input.bytes)
        return str_format(arena, "--from-python %s: %s", descriptor, strerror(errno));

    const StringList fields = str_split_at_nuls(arena, input.bytes, input.size);
    LIST_EACH (field, &fields)
        take_field(arena, *field, caller);
    Python *python = python_from_fields(arena, &fields);
    if (!python || !caller->pid)
        return "--from-python: the description lacks one of pid, executable, prefix and version";
    python->chosen_as = "this process runs it";
    caller->python = python;
    return NULL;
}

Variables caller_variables(Arena *arena, const Caller *caller, const Variables *passed_on)
{
    Variables variables = *passed_on;
    LIST_EACH (entry, &caller->withheld)
        variables = variables_with_entry(arena, &variables, *entry);
    return variables;
}

static bool is_read_at_start(const char *entry)
{
    return str_starts(entry, "LD_") || str_starts(entry, "GLIBC_TUNABLES=");
}

Variables caller_variables_in_force(Arena *arena, const Variables *now, const Variables *at_start)
{
    Variables variables = {0};
    LIST_EACH (entry, &now->entries)
        if (!is_read_at_start(*entry))
            LIST_PUSH(arena, &variables.entries, *entry);
    LIST_EACH (entry, &at_start->entries)
        if (is_read_at_start(*entry))
            LIST_PUSH(arena, &variables.entries, *entry);
    return variables;
}
