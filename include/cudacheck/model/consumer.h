/* Something that loads CUDA libraries: a framework, an extension, or a file that the user names. */
#pragma once

#include "cudacheck/model/framework.h"
#include "cudacheck/nvidia/cudnn.h"
#include "cudacheck/packages/builds.h"
#include "cudacheck/scan/python.h"

typedef enum {
    BUILD_CUDA,
    BUILD_CPU,
    BUILD_OTHER_GPU, /* ROCm or XPU */
    BUILD_UNKNOWN,
} BuildKind;

/* A version below which the consumer refuses to use the GPU. */
typedef struct {
    const NvidiaLibrary *library;
    Version lowest;
    const char *symptom;
} MinimumVersion;

/* A release of something that the consumer uses, of which the consumer's makers warn. */
typedef struct {
    /* A library's name, or "ptxas"; or "driver", which goes by its CUDA and needs `advice`. */
    const char *component;
    VersionRange versions;         /* the release at `below` is the mended one */
    const char *defect;            /* follows "which": "broke binary compatibility" */
    const char *symptom, *message; /* as in a Finding */

    /* The conditions under which it matters. One that is left out always holds. */
    VersionRange gpus; /* compute capabilities */
    bool needs_several_gpus;
    const char *beside; /* another library, in `beside_versions` */
    VersionRange beside_versions;

    bool is_refused;          /* the consumer will not start with it, so it is an error */
    bool is_in_fresh_install; /* then it is only a note */
    const char *advice;       /* if the mended release is not to be had for this build */
} KnownDefect;

/* One of an extension's native files that needs CUDA or a framework, or names a CUDA library. */
typedef struct {
    const char *path;
    const char *root; /* the folder that holds its top-level package */
    const char *relative_path;
    /* The same for builds among which the package chooses, such as cu12/ops.so and cu13/ops.so, or
     * libcore6.so and libcore7.so. One of them must work. */
    const char *group;
    bool is_core; /* by its name, the package is of no use without it */
    bool needs_cuda;
    bool only_by_name; /* it needs no CUDA to load, but may open some later */
} Module;

typedef LIST(Module) ModuleList;

struct Consumer {
    const Framework *framework; /* never NULL */
    const char *name;
    const char *path;    /* the package's folder, or the file */
    const char *program; /* what runs it; NULL if that is unknown */
    const char *version;
    const Package *package; /* may be NULL */

    BuildKind build;
    const char *unknown_because; /* for BUILD_UNKNOWN; follows its name in a sentence */
    Version cuda, cudnn;
    const char *built_for_source;

    CudnnRule cudnn_rule;
    LIST(MinimumVersion) minimums;
    LIST(KnownDefect) defects;
    bool has_unknown_program; /* the program that loads it may bring libraries and symbols */
    const char *install_spec; /* what pip installs to bring all its CUDA libraries; or NULL */
    bool opens_wheels;        /* its own code looks for NVIDIA's wheels, whatever the linker does */

    const Consumer *extends; /* the framework that it imports first, as torchvision does torch */
    const Consumer *backend; /* the framework that does all its work, as for Keras */
    bool is_inferred;        /* in a list: a build that no table has, so its GPU code is unknown */
    bool is_extension;       /* no table knows it: it was found through its package's record */
    ModuleList modules;      /* of an extension */
    bool is_side_package;    /* it only came along in another package's distribution */

    /* Set for the CPU build of an extension that has CUDA builds too: how to get one. */
    const char *cuda_build_advice;
    bool is_gpu_optional; /* it uses CUDA only if it finds it */
    bool is_incidental;   /* nothing shows that it is meant for the GPU: judged only if named */
    /* How the program could load NVIDIA's wheels for it without our seeing that; or NULL. */
    const char *preload_advice;
};

typedef LIST(const Consumer *) ConsumerList;

/* NULL if the registry has none. */
const Framework *framework_named(const Facts *facts, const char *name);

/* The framework whose C++ interface has this library, or this symbol; or NULL. */
const Framework *framework_with_library(const Facts *facts, const char *name);
const Framework *framework_with_symbol(const Facts *facts, const char *symbol);

/* The framework whose interface the file is built against, or NULL. */
const Framework *framework_needed_by(const Facts *facts, const ElfFile *file);

/* The framework `name` as the scenario's Python has it; NULL if it is unknown or not installed. */
const Consumer *consumer_find(Facts *facts, const Scenario *scenario, const char *name);

/* The consumer at `path`, as `framework` describes it. For NULL it gets an empty framework. */
Consumer *consumer_describe(Facts *facts, const Scenario *scenario, const Framework *framework,
                            const char *name, const char *path);

/* Fills in what a build that is not on disk was made for. */
void consumer_take_build(Arena *arena, Consumer *consumer, const PublishedBuild *build);

/* Whether the distribution is one of the framework's own, or belongs to it. */
bool framework_owns(Arena *arena, const Framework *framework, const char *distribution);

/* Whether it is run by itself, and not opened by another program. */
bool consumer_is_program(const Consumer *consumer);

/* The scenario's interpreter, if the linker model can start it; otherwise NULL. */
const char *consumer_python_program(Facts *facts, const Scenario *scenario);

/* Takes `version` as the cuDNN that it was built for, unless an earlier source gave the minor.
 * Call it with the most exact source first. */
void consumer_learn_cudnn(Arena *arena, Consumer *consumer, Version version, const char *source);

/* The same, from the lower bound that a conda package puts on cuDNN. */
void consumer_learn_cudnn_from_conda(Facts *facts, const Python *python, Consumer *consumer,
                                     const char *conda_package);

/* The oldest release that `package` takes of NVIDIA's cuDNN wheel, with any extra; may be unknown.
 */
Version consumer_cudnn_wheel(Facts *facts, const Scenario *scenario, const Package *package);

/* Sets `package` and `version` from the first of these distributions that is installed beside it,
 * if any is. `distributions` is as in a Framework, or NULL. */
void consumer_find_package(Facts *facts, Consumer *consumer, const char *distributions);

/* Learns the CUDA and cuDNN majors from the names that one of its files needs, unless known. */
void consumer_learn_from_needs(Consumer *consumer, const ElfFile *file);

/* What the user sees if the consumer refuses this cuDNN. */
const char *consumer_cudnn_symptom(Arena *arena, const Consumer *consumer, Version loaded);

/* A text file below the consumer's folder, or NULL. */
const char *consumer_read(Arena *arena, const Consumer *consumer, const char *relative_path);

/* Makes its build unknown. `because` follows its name: "has no readable version.py". */
void consumer_give_up(Consumer *consumer, const char *because);
