/* The compilers that a consumer would run, and the files that they need. */
#pragma once

#include "cudacheck/model/outcome.h"

typedef struct {
    const char *path; /* NULL if there is none */
    Version version;
    const char *found_by; /* "PATH", "CUDA_HOME" */
} Tool;

typedef LIST(Tool) ToolList;

/* XLA compiles at run time, for TensorFlow and for JAX. */
typedef struct {
    Version release;            /* of TensorFlow or jaxlib */
    bool is_optional;           /* only programs that ask for XLA use it */
    bool needs_ptxas;           /* not if the assembler is linked in */
    bool adapts_ptx;            /* it writes the PTX version that `consulted` knows */
    bool path_wins;             /* over the folder that `root_variable` names */
    Tool ptxas;                 /* the one that it runs */
    Tool consulted;             /* the one that it asks for a version: the same, in most releases */
    ToolList others;            /* every installed one that has a libdevice beside it */
    const char *libdevice;      /* NULL if none is found */
    const char *root_variable;  /* the one that can point it to a toolkit */
    const char *other_flags;    /* XLA_FLAGS without the toolkit's folder */
    const char *plugin_startup; /* JAX's, which names the releases that it refuses; may be NULL */
} XlaTools;

/* Triton links a small module against libcuda, and looks for that in its own way. */
typedef struct {
    const char *source; /* the file with the search; NULL if that succeeds, or is not judged */
    const char *driver; /* the libcuda that the dynamic linker finds */
    const char *symptom;
    bool lacks_link;     /* it wants the name libcuda.so, and the driver's folder has none */
    bool heeds_variable; /* TRITON_LIBCUDA_PATH */
} TritonGap;

typedef struct {
    StringList missing; /* of NVVM and libdevice */
    const char *root;   /* where it looks; NULL if it has no place to look */
} NumbaGap;

typedef struct Compilers {
    const XlaTools *xla; /* may be NULL */
    Tool nvcc;           /* that torch builds extensions with */
    TritonGap triton;
    NumbaGap numba;
} Compilers;

/* NULL if the consumer compiles nothing. */
const Compilers *compilers_find(Facts *facts, const Scenario *scenario, const Outcome *outcome);

/* Its parts. */
const XlaTools *compilers_of_xla(Facts *facts, const Scenario *scenario, const Consumer *consumer);
TritonGap compilers_of_triton(Facts *facts, const Scenario *scenario, const Outcome *torch);
