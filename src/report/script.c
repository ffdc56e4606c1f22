#include "cudacheck/report/script.h"

#include "cudacheck/report/summary.h"

#include <string.h>

enum {
    COMMENT_WIDTH = 78, /* after the "# " */
    STEP_INDENT = 3,
};

/* The page makes control characters harmless, so the only line breaks are its own. */
static void add_comment(Text *script, size_t indent, const char *label, const char *words)
{
    Page page = page_new(script->arena, false, NULL);
    page_narrow(&page, COMMENT_WIDTH);
    page_put(&page, STYLE_PLAIN, label);
    page_move_to(&page, indent > page.column ? indent : page.column);
    page_wrap(&page, STYLE_PLAIN, words);
    const StringList lines = str_split(script->arena, page.text.bytes, "\n");
    LIST_EACH (line, &lines)
        text_format(script, "# %s\n", *line);
}

static bool has_command_after(const Plan *plan, const Fix *step)
{
    while (++step < plan->steps.items + plan->steps.count)
        if (step->command)
            return true;
    return false;
}

static void add_step(Text *script, const Plan *plan, const Fix *step)
{
    Arena *arena = script->arena;
    add_comment(script, STEP_INDENT, str_format(arena, "%td. ", step - plan->steps.items + 1),
                step->command ? step->summary : str_format(arena, "by hand: %s", step->summary));
    if (step->keep_in)
        add_comment(script, STEP_INDENT, "", summary_where_to_keep(arena, step));
    if (!step->command)
        return;
    if (step->recipe) {
        text_format(script, "%s\n", step->recipe);
        return;
    }
    /* Without the braces, what follows a ; or a || would run after an earlier step has failed. */
    text_format(script, strpbrk(step->command, ";|") ? "{ %s; }%s\n" : "%s%s\n", step->command,
                has_command_after(plan, step) ? " &&" : "");
}

const char *script_of_plan(Arena *arena, const Plan *plan)
{
    Text script = text_new(arena);
    if (!plan->steps.count && !plan->remaining.count)
        return "# Nothing to do.\n";
    const char *use = plan->is_recipe
                          ? "cudacheck's plan. Add these lines at the end of the image's recipe, "
                            "and build it again."
                          : "cudacheck's plan. Source this script to apply it; it stops at "
                            "the first command that fails.";
    add_comment(&script, 0, "", plan->steps.count ? use : "cudacheck knows no step to take.");
    LIST_EACH (step, &plan->steps) {
        text_add(&script, "\n");
        add_step(&script, plan, step);
    }
    text_add(&script, "\n");
    add_comment(&script, 0, "",
                plan->steps.count ? summary_remaining(arena, plan) : "This remains:");
    LIST_EACH (finding, &plan->remaining)
        add_comment(&script, 0, "- ", summary_headline(arena, *finding));
    return script.bytes;
}
