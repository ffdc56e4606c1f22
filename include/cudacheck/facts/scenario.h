/* The circumstances that are judged. Only main.c, cli/ and target/ look at this process's own
 * variables or folder, so another scenario is just another value. */
#pragma once

#include "cudacheck/linker/link_mapped.h"
#include "cudacheck/nvidia/container_runtimes.h"
#include "cudacheck/nvidia/gpus.h"
#include "cudacheck/system/variables.h"

/* Either value is NULL where it is unset. */
typedef struct {
    const char *name; /* a variable, or the program python, nvcc or ptxas */
    const char *there, *in_shell;
} Difference;

typedef LIST(Difference) DifferenceList;

/* Something about a Subject or an Image that could not be learned. */
typedef struct {
    const char *summary;
    const char *advice; /* may be NULL */
} Caveat;

typedef LIST(Caveat) CaveatList;

/* A variable whose value in a Jupyter kernel depends on whether this shell starts the server. */
typedef struct {
    const char *name;
    const char *with_shell, *without_shell; /* either may be NULL */
} ShellVariable;

/* A running process or a Jupyter kernel that is judged instead of this shell. */
typedef struct {
    const char *kernel;    /* NULL for a process */
    const char *spec_path; /* NULL for a process, and for the kernel that needs no spec */
    int pid;               /* the process, or the kernel's server; 0 if none is running */
    const char *program;   /* what `pid` runs; may be NULL */

    bool is_foreign;     /* another user's, so nothing of it may be executed */
    bool is_unreachable; /* nothing of it could be judged; a caveat says why */
    bool is_caller;      /* it runs cudacheck; `in_shell` is then what its os.environ says */
    bool had_imports;    /* --import was given; if it is unreachable, those go unjudged */

    /* If it is started through `cudacheck run`: what that changes, or "". Else NULL. */
    const char *fix_at_start;

    DifferenceList differences;
    CaveatList caveats;
    LIST(ShellVariable) from_shell;
} Subject;

/* What is judged is a container's image, from inside its build or from outside. */
typedef struct {
    const char *root;           /* as --root gave it; NULL from inside */
    const char *variables_from; /* with a root: the file or folder that records them, or NULL */
    CaveatList caveats;         /* on those */
    bool has_given_variables;   /* with --env, which may make up for the caveats */
    bool is_apptainer;          /* it was built from a definition file, not a Dockerfile */

    const ContainerRuntime *runtime; /* that will start it; NULL if it is no image */
    const char *sign;                /* why that one is assumed; NULL if the user has named it */
    bool holds_host_driver;          /* it is running, with this machine's driver mounted in it */
} Image;

typedef struct {
    Variables variables;
    const char *working_folder;
    const struct Python *python;  /* NULL if there is none */
    const char *conda_prefix;     /* one without a Python, whose programs are judged; or NULL */
    const struct ListedSet *list; /* a lock file or a package list, in place of a Python; or NULL */
    StringList imports;           /* if any: only these modules, in this order, in one process */
    StringList files;   /* if any: these programs and libraries instead of the frameworks */
                        /* Another machine's, in place of this one's. */
    const char *driver; /* as "535" or "535.183.06"; or NULL */
    GpuList gpus;
    bool requires_gpu;
    Image image;

    const char *title;      /* "kernel ml", if it is one of several that are reported on; or NULL */
    const Subject *subject; /* NULL for this shell */
    const char *where_to_set; /* completes "set it in ..."; NULL for this shell */
    LinkMappedList mapped;    /* the libraries that a running process has loaded already */
} Scenario;

static inline bool scenario_declares_machine(const Scenario *scenario)
{
    return scenario->driver || scenario->gpus.count;
}

/* What brings the declared machine's driver into the image; NULL without either. A Jetson's
 * runtime goes by lists of files on the host, and is not modelled. */
static inline const ContainerRuntime *scenario_runtime(const Scenario *scenario)
{
    const bool applies = scenario_declares_machine(scenario) && !gpus_are_jetsons(&scenario->gpus);
    return applies ? scenario->image.runtime : NULL;
}

/* Then a fix is a change to the image's recipe, not to the machine that cudacheck runs on. */
static inline bool scenario_is_image(const Scenario *scenario)
{
    return scenario->image.root || scenario_runtime(scenario);
}
