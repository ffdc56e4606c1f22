/* What the package records say of a consumer and of the files that it loads. */
#pragma once

#include "cudacheck/model/outcome.h"
#include "cudacheck/packages/record.h"

typedef struct {
    const Package *package;
    bool is_on_disk; /* as far as the records tell, each contested file has its bytes */
} FileOwner;

/* Packages that have installed different files under the same paths. */
typedef struct {
    LIST(FileOwner) owners;
    LIST(const RecordedFile *) files; /* one claim for each path */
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

typedef enum {
    MISFIT_RELEASE, /* it is for another release of torch */
    MISFIT_CUDA,
    MISFIT_CPU_TORCH,
    MISFIT_NO_BINARY,
} MisfitKind;

/* A package made for torch that refuses the installed one. */
typedef struct {
    MisfitKind kind;
    const Consumer *torch;
    const char *name, *path;
    const Package *package; /* may be NULL */
    const char *symptom;
    const Requirement *wanted_torch;
    Version cuda;         /* what it was built for */
    const char *binary;   /* for MISFIT_NO_BINARY: the file that it looks for */
    const char *variable; /* and the variable that made it choose so, if any */
} CompanionMismatch;

typedef LIST(CompanionMismatch) CompanionMismatchList;

typedef struct PackageAudit {
    LIST(FileConflict *) conflicts;
    LIST(const RecordedFile *) damaged; /* gone, or of another size; whether asked for or not */
    Shadowed shadowed;
    CompanionMismatchList mismatches; /* of torch, all; of one of its companions, that one */
    bool is_from_conda;
} PackageAudit;

/* NULL if there are no records to go by. */
const PackageAudit *package_audit_run(Facts *facts, const Scenario *scenario,
                                      const Outcome *outcome);

CompanionMismatchList package_audit_companions(Facts *facts, const Scenario *scenario,
                                               const Consumer *consumer);
