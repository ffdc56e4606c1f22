/* Finds the checked change of variables that `run` and `env` apply. */
#include "cudacheck/cli/commands.h"

#include "cudacheck/fix/advice.h"
#include "cudacheck/report/summary.h"
#include "cudacheck/system/self.h"
#include "cudacheck/target/launch.h"

/* `run` changes the variables before its command starts, so the command has the last word. Returns
 * a variable of the fix that it would set again, or NULL. */
static const char *undone_by_command(const FixSearch *search, const VariableFix *change,
                                     const Options *options)
{
    if (options->command->words != WORDS_COMMAND)
        return NULL;
    Arena *arena = search->facts->arena;
    const VariableChangeList changes = fix_search_changes(search, change);
    const Launch launch = {.arguments = options->words,
                           .variables = search->unchanged.analysis->scenario->variables,
                           .working_folder = self_working_folder(arena),
                           .is_lenient = true};
    return launch_undone_change(arena, launch, &changes);
}

CheckedFix checked_fix_find(const Invocation *invocation)
{
    Arena *arena = invocation->arena;
    const Analysis analysis = command_analyse(invocation);
    FixSearch search = fix_search_new(invocation->facts, &analysis, &invocation->options->ignored);
    const VariableFix *change = fix_search_all(&search);
    const char *undone = undone_by_command(&search, change, invocation->options);
    if (undone) {
        command_tell(arena, str_format(arena, "not applied, as the command overrides %s: %s",
                                       undone, edits_describe(arena, &change->edits)));
        change = &search.unchanged;
    }

    if (change->edits.count && !invocation->options->is_quiet)
        command_tell(arena, str_format(arena, "fix: %s", variable_step_describe(arena, change)));
    LIST_EACH (item, &change->analysis->findings) {
        const Finding *finding = *item;
        if (finding_counts(finding))
            command_tell(arena,
                         str_format(arena, "not fixed: %s", summary_headline(arena, finding)));
    }
    return (CheckedFix){.changes = fix_search_changes(&search, change),
                        .remaining = analysis_status(change->analysis, NULL)};
}

const char *checked_fix_apply_run(Facts *facts, const StringList *command_line, Scenario *scenario)
{
    Arena *arena = facts->arena;
    /* Parsing that option would read a descriptor of this process. */
    LIST_EACH (word, command_line)
        if (str_starts(*word, "--from-python"))
            return NULL;
    Options options;
    if (options_parse(arena, (int)command_line->count, strings_as_vector(arena, command_line),
                      &scenario->variables, &options))
        return NULL;

    /* That `cudacheck run` has only the options of its own command line, not those of this run. */
    Scenario *as_seen = ARENA_NEW(arena, Scenario);
    *as_seen =
        target_plain_scenario(&options.target, &scenario->variables, scenario->working_folder);
    as_seen->python = scenario->python;
    const Analysis analysis = analyse(facts, as_seen);
    ignore_apply(&options.ignored, &analysis.findings);
    FixSearch search = fix_search_new(facts, &analysis, &options.ignored);
    const VariableFix *change = fix_search_all(&search);
    if (undone_by_command(&search, change, &options))
        change = &search.unchanged;
    scenario->variables = change->analysis->scenario->variables;
    scenario->python = change->analysis->scenario->python;
    return edits_describe(arena, &change->edits);
}
