#include "cudacheck/findings/finding.h"

#include "cudacheck/base/text.h"

#include <string.h>

Finding *finding_new(Arena *arena, FindingCode code, Severity severity, const char *cause,
                     const char *summary_format, ...)
{
    Text summary = text_new(arena);
    va_list arguments;
    va_start(arguments, summary_format);
    text_vformat(&summary, summary_format, arguments);
    va_end(arguments);

    Finding *finding = ARENA_NEW(arena, Finding);
    *finding =
        (Finding){.code = code, .severity = severity, .cause = cause, .summary = summary.bytes};
    return finding;
}

bool finding_has_cause_of(const Finding *finding, const Finding *other)
{
    return finding->code == other->code && str_equal(finding->cause, other->cause);
}

void findings_add(Arena *arena, FindingList *findings, Finding *finding)
{
    LIST_EACH (known, findings) {
        if (!finding_has_cause_of(*known, finding))
            continue;
        StringList consumers = (*known)->consumers;
        LIST_EACH (consumer, &finding->consumers)
            strings_add(arena, &consumers, *consumer);
        FixHints hints = (*known)->hints;
        if (finding->severity > (*known)->severity) {
            hints = finding->hints;
            finding->hints = (*known)->hints;
            *known = finding;
        }
        /* One fix must suit both consumers. */
        LIST_UNSHARE(arena, &hints.wanted);
        LIST_EACH (wanted, &finding->hints.wanted)
            LIST_EACH (own, &hints.wanted)
                if (own->library == wanted->library &&
                    version_compare(wanted->lowest, own->lowest, VERSION_FULL) > 0)
                    own->lowest = wanted->lowest;
        (*known)->consumers = consumers;
        (*known)->hints = hints;
        return;
    }
    LIST_PUSH(arena, findings, finding);
}

bool finding_counts(const Finding *finding)
{
    return finding->severity > SEVERITY_NOTE && !finding->is_ignored;
}

bool finding_is_worse_than(const Finding *finding, const Finding *known)
{
    if (!known || known->severity < finding->severity)
        return true;
    LIST_EACH (consumer, &finding->consumers)
        if (!strings_contain(&known->consumers, *consumer))
            return true;
    return false;
}

StringList findings_code_names(Arena *arena, const FindingList *findings)
{
    StringList names = {0};
    LIST_EACH (finding, findings)
        strings_add(arena, &names, code_name((*finding)->code));
    return names;
}

const Finding *findings_find(const FindingList *findings, const Finding *finding)
{
    LIST_EACH (other, findings)
        if (finding_has_cause_of(*other, finding))
            return *other;
    return NULL;
}

const Finding *findings_find_counting(const FindingList *findings, const Finding *finding)
{
    LIST_EACH (other, findings)
        if (finding_counts(*other) && finding_has_cause_of(*other, finding))
            return *other;
    return NULL;
}

const Finding *findings_first_error(const FindingList *findings, const char *consumer)
{
    LIST_EACH (finding, findings)
        if ((*finding)->severity == SEVERITY_ERROR &&
            (!consumer || strings_contain(&(*finding)->consumers, consumer)))
            return *finding;
    return NULL;
}

void findings_sort(FindingList *findings)
{
    Finding **items = findings->items;
    for (size_t sorted = 1; sorted < findings->count; sorted++) {
        Finding *next = items[sorted];
        size_t at = sorted;
        for (; at > 0 && items[at - 1]->severity < next->severity; at--)
            items[at] = items[at - 1];
        items[at] = next;
    }
}

void finding_add_evidence(Arena *arena, Finding *finding, Evidence evidence)
{
    LIST_EACH (known, &finding->evidence)
        if (known->role == evidence.role && str_equal(known->path, evidence.path))
            return;
    LIST_PUSH(arena, &finding->evidence, evidence);
}

void finding_add_requester(Arena *arena, Finding *finding, const LinkRequest *request)
{
    if (request->requester)
        finding_add_evidence(arena, finding,
                             (Evidence){.role = EVIDENCE_NEEDS, .path = request->requester->path});
}

FindingCode finding_code_of(const LinkProblem *problem)
{
    if (problem->kind == LINK_NOT_FOUND)
        return CODE_LIBRARY_MISSING;
    return problem->kind == LINK_BROKEN ? CODE_LIBRARY_BROKEN : CODE_SYMBOL_MISSING;
}

void finding_set_link_problem(Arena *arena, Finding *finding, const LinkProblem *problem)
{
    finding->symptom = link_problem_message(arena, problem);
    finding->data.link_problem = ARENA_COPY(arena, problem);
}

void finding_advise(Arena *arena, Finding *finding, const char *summary, const char *command)
{
    LIST_PUSH(arena, &finding->fixes, (Fix){.summary = summary, .command = command});
}

const char *severity_name(Severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

const char *evidence_role_name(EvidenceRole role)
{
    static const char *const names[] = {"loads", "hides", "needs", "installed"};
    return names[role];
}
