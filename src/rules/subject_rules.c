#include "cudacheck/rules/subject_rules.h"

#include "cudacheck/base/path.h"

enum {
    MOST_FILES_SHOWN = 5
};

static Finding *report(const RuleContext *context, FindingList *findings, Severity severity,
                       const char *summary)
{
    Finding *finding = finding_new(context->arena, CODE_NOT_CHECKED, severity, summary, summary);
    LIST_PUSH(context->arena, findings, finding);
    return finding;
}

static void report_caveats(const RuleContext *context, const Subject *subject,
                           FindingList *findings)
{
    const bool is_error = subject->is_unreachable && subject->had_imports;
    LIST_EACH (caveat, &subject->caveats) {
        Finding *finding = report(context, findings, is_error ? SEVERITY_ERROR : SEVERITY_WARNING,
                                  caveat->summary);
        if (caveat->advice)
            finding_advise(context->arena, finding, caveat->advice, NULL);
    }
    if (subject->is_foreign && !subject->is_unreachable)
        report(context, findings, SEVERITY_NOTE,
               str_format(context->arena,
                          "process %d is another user's, so nothing was executed or loaded: its "
                          "packages were found by their layout, and versions come from files",
                          subject->pid));
}

/* Whether the consumer's verdict rests on the file: one of NVIDIA's, or one of its own. */
static bool rests_on(const Outcome *outcome, const LinkMapped *gone)
{
    const bool is_nvidias = nvidia_library_of_file(gone->path) != NULL;
    const char *own_folder = outcome->consumer->path;
    LIST_EACH (item, &outcome->requests) {
        const char *found = (*item)->found.path;
        if (link_mapped_was(gone, (*item)->name) &&
            (is_nvidias || (found && own_folder && path_below(found, own_folder))))
            return true;
    }
    return false;
}

static void report_gone(const RuleContext *context, const LinkMappedList *gone, Severity severity,
                        StringList consumers, FindingList *findings)
{
    Arena *arena = context->arena;
    if (!gone->count)
        return;
    const LinkMapped *first = gone->items;
    const char *what =
        gone->count > 1
            ? str_format(arena, "%zu libraries that have been deleted or replaced", gone->count)
            : str_format(arena, "a %s that has been %s", path_name(first->path),
                         first->is_replaced ? "replaced" : "deleted");
    const char *risk = severity == SEVERITY_NOTE ? ""
                                                 : "; what it holds cannot be checked, and may not "
                                                   "fit what it loads from now on";
    Finding *finding = report(context, findings, severity,
                              str_format(arena, "process %d still uses %s since it loaded %s%s",
                                         context->scenario->subject->pid, what,
                                         gone->count > 1 ? "them" : "it", risk));
    finding->consumers = consumers;
    LIST_EACH (file, gone)
        if (finding->evidence.count < MOST_FILES_SHOWN)
            finding_add_evidence(
                arena, finding,
                (Evidence){EVIDENCE_LOADS, file->path,
                           .detail = file->is_replaced ? "replaced since" : "deleted since"});
    finding_advise(arena, finding, "restart the process", NULL);
}

/* Every system update leaves old copies of libc in running processes, and that does no harm. */
static void check_gone(const RuleContext *context, const OutcomeList *outcomes,
                       FindingList *findings)
{
    Arena *arena = context->arena;
    LinkMappedList serious = {0};
    LinkMappedList harmless = {0};
    StringList consumers = {0};
    LIST_EACH (mapped, &context->scenario->mapped) {
        if (mapped->file)
            continue;
        bool is_serious = nvidia_library_of_file(mapped->path) != NULL;
        LIST_EACH (outcome, outcomes) {
            if (rests_on(*outcome, mapped)) {
                is_serious = true;
                strings_add(arena, &consumers, (*outcome)->consumer->name);
            }
        }
        LinkMappedList *list = is_serious ? &serious : &harmless;
        LIST_PUSH(arena, list, *mapped);
    }
    report_gone(context, &serious, SEVERITY_WARNING, consumers, findings);
    report_gone(context, &harmless, SEVERITY_NOTE, (StringList){0}, findings);
}

void rules_judge_subject(const RuleContext *context, const OutcomeList *outcomes,
                         FindingList *findings)
{
    if (!context->scenario->subject)
        return;
    report_caveats(context, context->scenario->subject, findings);
    check_gone(context, outcomes, findings);
}

static bool has_equal(const FindingList *findings, const Finding *wanted)
{
    LIST_EACH (item, findings) {
        bool is_equal = (*item)->code == wanted->code && (*item)->severity == wanted->severity;
        LIST_EACH (name, &wanted->consumers)
            is_equal = is_equal && strings_contain(&(*item)->consumers, *name);
        if (is_equal)
            return true;
    }
    return false;
}

static const Finding *first_only_in(const FindingList *these, const FindingList *others)
{
    LIST_EACH (finding, these)
        if ((*finding)->severity != SEVERITY_NOTE && !has_equal(others, *finding))
            return *finding;
    return NULL;
}

void rule_borrowed_variables(const RuleContext *context, const StringList *from_shell,
                             const FindingList *without_shell, FindingList *findings)
{
    Arena *arena = context->arena;
    const Finding *appears = first_only_in(without_shell, findings);
    const Finding *vanishes = first_only_in(findings, without_shell);
    if (!appears && !vanishes)
        return;
    const char *names = strings_enumerate(arena, from_shell);
    const char *outcome =
        appears ? appears->summary : str_format(arena, "there is no %s", code_name(vanishes->code));
    Finding *finding = report(context, findings, SEVERITY_WARNING,
                              str_format(arena,
                                         "the verdict depends on how Jupyter is started, and no "
                                         "server is running; without this shell's %s, %s",
                                         names, outcome));
    if (!appears)
        return;
    finding->evidence = appears->evidence;
    finding->symptom = appears->symptom;
    finding_advise(arena, finding,
                   str_format(arena, "start Jupyter from this shell, or set %s in %s", names,
                              context->scenario->where_to_set),
                   NULL);
}
