/* Frameworks that work alone can fail together: the first copy loaded under a name serves all. */
#include "cudacheck/rules/judge.h"

void rule_import_order(Judge *judge)
{
    Arena *arena = judge->arena;
    const FailedOrder *failed = judge->failed_order;
    StringList names = {0};
    LIST_EACH (consumer, failed->order)
        LIST_PUSH(arena, &names, (*consumer)->name);
    StringList sorted = names; /* the same set fails for one cause, in whichever order */
    LIST_UNSHARE(arena, &sorted);
    strings_sort(&sorted);

    const bool is_users_order = judge->context->scenario->imports.count;
    Finding *finding =
        judge_report(judge, CODE_IMPORT_ORDER, is_users_order ? SEVERITY_ERROR : SEVERITY_WARNING,
                     strings_join(arena, &sorted, " "), "after \"import %s\" in one process, %s",
                     strings_join(arena, &names, ", "), failed->failure->summary);
    finding->consumers = names;
    finding->evidence = failed->failure->evidence;
    finding->symptom = failed->failure->symptom;
    finding->data = failed->failure->data;
    LIST_PUSH(
        arena, &finding->fixes,
        (Fix){.summary = failed->working_order
                             ? str_format(arena, "this order works: %s", failed->working_order)
                             : "no order works: run them in separate processes",
              .is_checked = failed->working_order != NULL});
}
