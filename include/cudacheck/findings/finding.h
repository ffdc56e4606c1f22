/* What the rules produce. One cause is one finding, however many consumers it touches. */
#pragma once

#include "cudacheck/findings/codes.h"
#include "cudacheck/linker/link_problem.h"
#include "cudacheck/model/consumer.h"

typedef enum {
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
} Severity;

typedef enum {
    EVIDENCE_LOADS,
    EVIDENCE_HIDES,     /* a copy that the search would reach later */
    EVIDENCE_NEEDS,     /* the file that asks */
    EVIDENCE_INSTALLED, /* a copy that the search does not reach */
} EvidenceRole;

typedef struct {
    EvidenceRole role;
    const char *path;
    Version version;
    const char *detail; /* may be NULL */
    int line;           /* if `path` is a place in a list; otherwise 0 */
} Evidence;

typedef struct {
    const char *summary;
    const char *command; /* may be NULL */
    VariableChangeList variables;
    bool is_checked;     /* the analysis was run again with it, and nothing got worse */
    const char *keep_in; /* where the variables can be set for good; may be NULL */
    const char *recipe;  /* for an image: the command as lines of its Dockerfile or definition */
} Fix;

/* What the user is to type, or to add to the image's recipe. May be NULL. */
static inline const char *fix_lines(const Fix *fix)
{
    return fix->recipe ? fix->recipe : fix->command;
}

typedef LIST(Fix) FixList;

/* A library that a fix must supply. */
typedef struct {
    const NvidiaLibrary *library;
    Version lowest, below; /* either may be unknown */
} Wanted;

/* What a rule tells fix/, which makes the fixes from it. */
typedef struct {
    const Consumer *consumer;
    const LinkRequest *wrong_request; /* the request that finds the wrong file; may be NULL */
    StringList better_copies;         /* paths on disk that would do instead */
    LIST(Wanted) wanted;
    const NvidiaLibrary *too_new; /* an older release of this would do with the copy that loads */
    bool wants_other_build;       /* of the consumer, or of a framework beside it */
    PackageChange packages;
    VariableChangeList variables; /* each would fix it alone */
} FixHints;

/* What the summary and the symptom say in words, as data. Each may be empty. */
typedef struct {
    StringList files; /* that are at fault, besides those that the evidence says load */
    const LinkProblem *link_problem; /* if the symptom is the linker's message */
    Version built;                   /* the version that the symptom says was compiled against */
    int cuda_error;
    const char *message; /* its row in explain/messages_*.c, if the code does not imply that */
} FindingData;

typedef struct Finding {
    FindingCode code;
    Severity severity;
    const char *cause; /* findings with the same code and cause are one */
    StringList consumers;
    const char *file; /* the list that it is about, as the user named it; or NULL */
    int line;         /* of the package there that it concerns most; or 0 */
    const char *summary;
    LIST(Evidence) evidence;
    const char *symptom; /* what the user would have seen; may be NULL */
    FindingData data;
    FixHints hints;
    FixList fixes;
    bool is_ignored;
} Finding;

Finding *finding_new(Arena *arena, FindingCode code, Severity severity, const char *cause,
                     const char *summary_format, ...) __attribute__((format(printf, 5, 6)));

/* Adds `finding`, or merges it into one with the same cause; the graver of the two stays. */
void findings_add(Arena *arena, FindingList *findings, Finding *finding);

/* An error or warning that is not ignored. */
bool finding_counts(const Finding *finding);

/* Whether the two have the same code and cause. */
bool finding_has_cause_of(const Finding *finding, const Finding *other);

/* The one with the code and cause of `finding`, or NULL. */
const Finding *findings_find(const FindingList *findings, const Finding *finding);

/* The same among those that count. */
const Finding *findings_find_counting(const FindingList *findings, const Finding *finding);

/* Whether `finding` is graver than `known` or touches more consumers. `known` may be NULL. */
bool finding_is_worse_than(const Finding *finding, const Finding *known);

/* The first error that concerns `consumer`, or any consumer if that is NULL. NULL if none. */
const Finding *findings_first_error(const FindingList *findings, const char *consumer);

/* Each once, in order. */
StringList findings_code_names(Arena *arena, const FindingList *findings);

/* Gravest first; otherwise the order stays. */
void findings_sort(FindingList *findings);

/* Unless the finding has that path in that role already. */
void finding_add_evidence(Arena *arena, Finding *finding, Evidence evidence);
/* The evidence of which file makes the request, if any does. */
void finding_add_requester(Arena *arena, Finding *finding, const LinkRequest *request);

/* The code for this problem, if nothing more specific is its cause. */
FindingCode finding_code_of(const LinkProblem *problem);

/* Makes the linker's message for `problem` the symptom. */
void finding_set_link_problem(Arena *arena, Finding *finding, const LinkProblem *problem);

/* Adds an unchecked fix in the rule's own words. `command` may be NULL. */
void finding_advise(Arena *arena, Finding *finding, const char *summary, const char *command);

const char *severity_name(Severity severity);
const char *evidence_role_name(EvidenceRole role);
