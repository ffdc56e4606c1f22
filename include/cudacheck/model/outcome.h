/* What one consumer gets when its load plan is played on the linker model. */
#pragma once

#include "cudacheck/linker/link_problem.h"
#include "cudacheck/linker/search.h"
#include "cudacheck/model/consumer.h"
#include "cudacheck/scan/copy.h"

typedef enum {
    WHEN_START, /* at import or program start */
    WHEN_USE,   /* at the first use of the GPU */
} When;

/* A copy that the same search would have reached later. */
typedef struct {
    SearchStep step;
    const LibraryCopy *copy; /* NULL if it is not NVIDIA's */
} HiddenCopy;

typedef LIST(HiddenCopy) HiddenCopyList;

/* One of NVIDIA's libraries that the consumer asks for. */
typedef struct {
    const NvidiaLibrary *library;
    const LinkRequest *request;
    LibraryCopy *copy; /* NULL if none is found */
    const char *path;  /* resolved */
    HiddenCopyList hidden;
    When when;
    bool is_optional;     /* only preloaded or tried: the consumer does not depend on it */
    bool is_out_of_reach; /* a driver library that the container is not given, or does not find */
} Load;

typedef LIST(Load *) LoadList;

/* A failure of a load that the consumer depends on. */
typedef struct {
    LinkProblem problem;
    When when;
    const LinkRequest *blamed; /* the library at fault; NULL if a symbol points to none */
    HiddenCopyList hidden;     /* behind `blamed` */
    bool is_partial;           /* only some of the consumer's features need this load */
} Fault;

/* One of an extension's modules that does not load, and that the package may well do without. */
typedef struct {
    const char *path;
    LinkProblem problem;
    bool is_main; /* the package needs it, but may well supply what it lacks */
} FailedModule;

typedef struct {
    const Consumer *consumer;
    LoadList loads;
    LoadList order_dependent; /* cuDNN parts that it gets instead if they load in another order */
    LIST(Fault) faults;
    LIST(const LinkRequest *) requests; /* for every library, NVIDIA's or not */
    SearchContext search;
    LIST(FailedModule) failed_modules;
    size_t first_own;    /* earlier objects were loaded by the framework that it extends */
    StringList unknowns; /* parts of its plan that could not be worked out; each follows its name */
    /* Added from inspect/. Each may be NULL. */
    const struct PackageAudit *audit;
    const struct Compilers *compilers;
    const struct DriverUse *driver;
    const struct GpuCode *gpu_code;
} Outcome;

typedef LIST(Outcome *) OutcomeList;

/* That of the consumer `name`, or NULL. */
const Outcome *outcomes_find(const OutcomeList *outcomes, const char *name);

/* A copy that a plan can go on writing to, apart from the original. */
Outcome *outcome_clone(Arena *arena, const Outcome *outcome);

/* The faults from the index `first` on cost the consumer only some of its features. */
void outcome_mark_partial(Outcome *outcome, size_t first);

/* The load of the library `name` that the consumer depends on, found or not; or NULL. */
const Load *outcome_find(const Outcome *outcome, const char *name);

/* The cuDNN file whose version the consumer is told: the first part, if there are parts.
 * NULL if none loads. */
const Load *outcome_cudnn(const Outcome *outcome);

/* The version of the file that loads; unknown if `load` is NULL or nothing is found. */
Version load_version(const Load *load);

/* Whether it comes about only because a file is there: it was preloaded by its path, or another of
 * NVIDIA's libraries needs it. */
bool load_is_incidental(const Load *load);

/* Whether the search would have reached `copy` later. */
bool load_hides(const Load *load, const LibraryCopy *copy);

/* The request whose search chose the file: an earlier one if the library was loaded already. */
const LinkRequest *request_deciding(const LinkRequest *request);

/* The usable files that the same search would have reached later, in its order. */
HiddenCopyList request_hidden_copies(Facts *facts, const SearchContext *search,
                                     const LinkRequest *request);
