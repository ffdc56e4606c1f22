/* What the package records say of a consumer and of the files that it loads. */
#pragma once

#include "cudacheck/findings/finding.h"
#include "cudacheck/model/outcome.h"
#include "cudacheck/packages/record.h"

typedef struct {
    const Package *package;
    bool is_on_disk; /* as far as the records tell, the files on disk are this package's */
} FileOwner;

/* Packages that have installed different files under the same paths. */
typedef struct {
    LIST(FileOwner) owners;
    LIST(const RecordedFile *) files; /* one entry for each path */
    bool is_own;                      /* they are builds of the consumer itself */
    bool is_required;                 /* the consumer's package depends on one of them */
} FileConflict;

/* Another installation of the consumer, which its Python would find if it were left alone. */
typedef struct {
    const char *path; /* NULL if there is none */
    Version version;
    bool by_user_site;       /* or else by PYTHONPATH */
    const char *python_path; /* without the entry in front; NULL if nothing is left */
} Shadowed;

typedef struct PackageAudit {
    LIST(FileConflict *) conflicts;
    LIST(const RecordedFile *) damaged; /* gone, or of another size; whether asked for or not */
    Shadowed shadowed;
    /* Those of a framework's companions, or a companion's own; then all that the framework's
     * `check_parts` finds. */
    FindingList mismatches;
} PackageAudit;

/* NULL if there are no records to go by. */
const PackageAudit *package_audit_run(Facts *facts, const Scenario *scenario,
                                      const Outcome *outcome);

/* The mismatches of a framework's companions, or of the consumer itself if it is one. */
FindingList package_audit_companions(Facts *facts, const Scenario *scenario,
                                     const Consumer *consumer);

/* A companion-mismatch between `companion` and what it `loads`. `problem` follows the companion's
 * name in the summary, and the cause is the companion's folder. */
Finding *package_audit_mismatch_with(Arena *arena, const Consumer *companion, Evidence loads,
                                     Severity severity, const char *problem, const char *symptom);

/* For a Companion's check: the same as an error, with the framework that it extends. */
Finding *package_audit_mismatch(Arena *arena, const Consumer *companion, const char *problem,
                                const char *symptom);
