/* All that cudacheck knows of one framework. Each is defined in its own file in frameworks/, and
 * the rules, the analysis, the fixes and the reports ask for none by name. */
#pragma once

#include "cudacheck/facts/scenario.h"
#include "cudacheck/nvidia/gpu_targets.h"
#include "cudacheck/packages/package.h"

typedef struct Consumer Consumer;
typedef struct Process Process;
struct Compilers;
typedef LIST(struct Finding *) FindingList;

/* A package that is made for a framework, and works only with some of its builds. */
typedef struct {
    const char *name; /* of its import and of its distribution */
    /* Returns a companion-mismatch, or NULL if it accepts the framework that it `extends`. */
    struct Finding *(*check)(Facts *facts, const Scenario *scenario, const Consumer *companion);
} Companion;

/* How to recognise a framework's C++ interface in the files that are built against it. */
typedef struct {
    bool (*has_library)(const char *name);
    bool (*has_symbol)(const char *symbol);
    const char *core_library; /* its symbols show which C++ ABI the build has */
} NativeInterface;

typedef struct Framework {
    /* These three are required. The generic consumers, which are not in the registry, have no
     * `name` and no `distributions`, and an extension has no `describe`. */

    const char *name; /* the import name */
    /* The pip packages that may hold it, best first: shell patterns, separated by spaces. */
    const char *distributions;
    /* Reads what it was built for. The consumer's name, path, package and version are set, and
     * its build is BUILD_CUDA until this says otherwise. consumer.h has the rest to fill in. */
    void (*describe)(Facts *facts, const Scenario *scenario, Consumer *consumer);

    /* All the rest is optional. Left out, a member means "none" or "no", unless it says more. */

    const char *other_distributions; /* that belong to it, and so are not judged as extensions */
    const char *imported_by;         /* a module for which --import means this framework */
    /* The variables that its plan or its compilers depend on, separated by spaces. --pid and
     * --kernel show where they differ from the shell's. */
    const char *variables;
    bool runs_from_cuda_home; /* it uses CUDA_HOME or CUDA_PATH at run time, not only to build */
    /* It only assists others, so its build says nothing of whether the job uses a GPU. For any
     * other framework, a CPU build is a finding. */
    bool is_auxiliary;

    /* For a build that is not on disk: adds the minimums and defects that its release tells. */
    void (*describe_release)(Arena *arena, Consumer *consumer);

    /* The load plan: what its import opens, and what its first use of the GPU does. `start` also
     * runs for a CPU build that another framework imports. */
    void (*start)(Process *process, const Consumer *consumer);
    void (*use)(Process *process, const Consumer *consumer);
    const char *hidden_import; /* a framework that it imports too, if that is installed */
    const char *first_use;     /* a Python expression that brings `use` about */
    bool loads_wheels;         /* its import loads NVIDIA's wheels, which others then get too */
    bool needs_wheels_loaded;  /* it finds them only if an earlier import has loaded them */

    /* The GPU code that its build records. Without a record, its files' fatbins are read. */
    GpuTargetList (*recorded_targets)(Facts *facts, const Consumer *consumer);
    const char *gpu_code_library; /* a file whose name starts so is its own, wherever it lies */

    /* Describes what it needs in order to compile as it runs: see inspect/compilers.h. */
    void (*find_compilers)(Facts *facts, const Scenario *scenario, const Consumer *consumer,
                           struct Compilers *compilers);
    /* Returns a finding for each part of it that is installed apart, and is absent or does not fit.
     */
    FindingList (*check_parts)(Facts *facts, const Scenario *scenario, const Consumer *consumer);
    const Companion *companions;      /* ends with an empty one */
    const NativeInterface *interface; /* if others compile against it; all its members are set */

    /* How to get another build of it. Without these the advice has no command. */
    const char *published_as; /* its CUDA builds' names in packages/builds.h, separated by spaces */
    const char *wheel_extras; /* that bring NVIDIA's wheels, in the releases that have them */
    const char *conda_package; /* the one whose build string tells CUDA from CPU */
    /* What to ask for to get a CUDA major, without a version: jax[cuda12]. It takes the place of a
     * published build's own name. If there are no such builds, it is all that it takes. */
    const char *(*request_for)(Arena *arena, int cuda_major);

    /* Its own words for each failure. Without them a finding has general ones. */
    const char *(*cudnn_symptom)(Arena *arena, const Consumer *consumer, Version loaded);
    const char *missing_symptom; /* for a library that is absent at first use */
    const char *cpu_build_symptom;
    const char *overwritten_symptom; /* for two of its distributions in one folder */
} Framework;

/* Declares `item`, a pointer to each entry of the registry in turn. */
#define FRAMEWORK_EACH(item, facts)                                                                \
    for (const Framework *const *item = (facts)->frameworks; *item; item++)
