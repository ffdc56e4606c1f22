/* What the rules produce. One cause is one finding, however many consumers it touches. */
#pragma once

#include "cudacheck/findings/codes.h"
#include "cudacheck/model/outcome.h"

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
} Evidence;

typedef struct {
    const char *name;
    const char *value; /* NULL unsets it */
} VariableChange;

typedef LIST(VariableChange) VariableChangeList;

typedef struct {
    const char *summary;
    const char *command; /* may be NULL */
    VariableChangeList variables;
    bool is_checked;     /* the analysis was run again with it, and nothing got worse */
    const char *keep_in; /* where the variables can be set for good; may be NULL */
} Fix;

typedef LIST(Fix) FixList;

/* A library that a cure must supply. */
typedef struct {
    const NvidiaLibrary *library;
    Version lowest, below; /* either may be unknown */
} Wanted;

/* The consumer itself is to be replaced by its build for another CUDA. */
typedef struct {
    Version cuda;        /* the major; unknown if no other build is wanted */
    bool is_for_old_gpu; /* late builds of a major drop the oldest GPUs */
} OtherBuild;

/* What a rule tells fix/ about the cure. */
typedef struct {
    const Consumer *consumer;
    const LinkRequest *wrong_request; /* the request that finds the wrong file; may be NULL */
    StringList better_copies;         /* paths on disk that would do instead */
    LIST(Wanted) wanted;
    OtherBuild other_build;
    StringList uninstall, install; /* package names, and requirements as the installer takes them */
    VariableChangeList variables;  /* each would cure it alone */
} FixHints;

typedef struct {
    FindingCode code;
    Severity severity;
    const char *cause; /* findings with the same code and cause are one */
    StringList consumers;
    const char *summary;
    LIST(Evidence) evidence;
    const char *symptom; /* what the user would have seen; may be NULL */
    FixHints hints;
    FixList fixes;
    bool is_ignored;
} Finding;

typedef LIST(Finding *) FindingList;

Finding *finding_new(Arena *arena, FindingCode code, Severity severity, const char *cause,
                     const char *summary);

/* Adds `finding`, or merges it into one with the same cause; the graver of the two stays. */
void findings_add(Arena *arena, FindingList *findings, Finding *finding);

/* An error or warning that is not ignored. */
bool finding_counts(const Finding *finding);

/* Whether the two have the same code and cause. */
bool finding_has_cause_of(const Finding *finding, const Finding *other);

/* Whether `finding` is graver than `known` or touches more consumers. `known` may be NULL. */
bool finding_is_worse_than(const Finding *finding, const Finding *known);

/* The first error that concerns `consumer`, or any consumer if that is NULL. NULL if none. */
const Finding *findings_first_error(const FindingList *findings, const char *consumer);

/* Gravest first; otherwise the order stays. */
void findings_sort(FindingList *findings);

/* Unless the finding has that path in that role already. */
void finding_add_evidence(Arena *arena, Finding *finding, Evidence evidence);
/* Adds an unchecked fix in the rule's own words. `command` may be NULL. */
void finding_advise(Arena *arena, Finding *finding, const char *summary, const char *command);

const char *severity_name(Severity severity);
const char *evidence_role_name(EvidenceRole role);
