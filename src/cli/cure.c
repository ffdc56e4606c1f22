#include "cudacheck/cli/cure.h"

#include "cudacheck/fix/advice.h"

Cure cure_find(const Invocation *invocation)
{
    Arena *arena = invocation->arena;
    const Analysis analysis = command_analyse(invocation);
    FixSearch search = fix_search_new(invocation->facts, &analysis, &invocation->options->ignored);
    const VariableFix *change = fix_search_all(&search);

    if (change->edits.count && !invocation->options->is_quiet)
        command_tell(arena, str_format(arena, "fix: %s", advice_describe(arena, change)));
    LIST_EACH (item, &change->analysis->findings) {
        const Finding *finding = *item;
        if (finding_counts(finding))
            command_tell(arena, str_format(arena, "not fixed: %s[%s]: %s",
                                           severity_name(finding->severity),
                                           code_name(finding->code), finding->summary));
    }
    return (Cure){fix_search_changes(&search, change), analysis_status(change->analysis, NULL)};
}
