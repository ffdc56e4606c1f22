/* Python packages' versions, and the specifiers that select among them.
 * https://packaging.python.org/en/latest/specifications/version-specifiers/ */
#pragma once

#include "cudacheck/base/str.h"

typedef enum {
    PHASE_ALPHA,
    PHASE_BETA,
    PHASE_CANDIDATE,
    PHASE_FINAL,
} Phase;

/* 1!2.6.0rc1.post2.dev3+cu124. A number beyond 2^63 - 1 counts as that. */
typedef struct {
    long long epoch;
    LIST(long long) release;
    Phase phase;
    long long pre;       /* the number after a, b or rc */
    long long post, dev; /* -1 if absent */
    StringList local;    /* the segments after the +, in lower case */
} Pep440;

/* Takes every spelling that the standard allows. Returns false for any other text. */
bool pep440_parse(Arena *arena, const char *text, Pep440 *version);

/* Orders two versions, as strcmp does. */
int pep440_compare(const Pep440 *left, const Pep440 *right);

typedef enum {
    OPERATOR_IDENTICAL,  /* === */
    OPERATOR_EQUAL,      /* == */
    OPERATOR_NOT_EQUAL,  /* != */
    OPERATOR_COMPATIBLE, /* ~= */
    OPERATOR_AT_LEAST,   /* >= */
    OPERATOR_AT_MOST,    /* <= */
    OPERATOR_ABOVE,      /* > */
    OPERATOR_BELOW,      /* < */
} Operator;

/* One clause, such as ">=9.1" or "==2.5.*". */
typedef struct {
    Operator comparison;
    const char *text; /* what follows the operator */
    Pep440 version;   /* not for OPERATOR_IDENTICAL */
    bool is_prefix;   /* it ends in .* */
} Specifier;

typedef LIST(Specifier) SpecifierList;

/* The length of the operator that `text` starts with; 0 if there is none. */
size_t pep440_operator(const char *text, Operator *comparison);

bool specifier_parse(Arena *arena, const char *text, Specifier *specifier);

/* Whether an installed `version` meets it. So a pre-release is not refused for being one. */
bool specifier_allows(Arena *arena, const Specifier *specifier, const char *version);

/* "<10,>=9.1" */
const char *specifiers_text(Arena *arena, const SpecifierList *specifiers);
