/* The compilers that a consumer would run. Each framework searches in its own way, and fills these
 * in through its `find_compilers`. */
#pragma once

#include "cudacheck/findings/finding.h"

#define DEFAULT_TOOLKIT "/usr/local/cuda"

typedef struct {
    const char *path; /* NULL if there is none */
    Version version;
    const char *found_by;  /* "PATH", "CUDA_HOME" */
    VariableChange choice; /* for one that is not in use: what would make the compiler take it */
} Tool;

/* A compiler inside the consumer that writes PTX at run time, and has ptxas assemble it. */
typedef struct {
    const char *name;
    bool is_optional;  /* only programs that ask for it use it */
    bool adapts_ptx;   /* it writes the PTX version that `consulted` knows */
    Tool ptxas;        /* the one that it runs */
    Tool consulted;    /* the one that it asks for a version: the same, in most releases */
    LIST(Tool) others; /* every installed ptxas that has a libdevice beside it */
} PtxCompiler;

typedef struct Compilers {
    PtxCompiler ptx; /* its name is NULL if there is none */
    FindingList
        findings; /* what the search showed to be missing or unfit, for the rules to adopt */
} Compilers;

/* "CUDA_HOME" or else "CUDA_PATH", if that is set; otherwise NULL. */
const char *compilers_toolkit_variable(const Variables *variables);

/* Adds a finding that the consumer lacks a tool. `problem` follows its name in the summary, and
 * `path` is the file that looks for the tool. */
Finding *compilers_report_missing(Arena *arena, Compilers *compilers, const Consumer *consumer,
                                  const char *path, const char *problem);
