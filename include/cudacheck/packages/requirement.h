/* What one package asks of another: `nvidia-cudnn-cu12[a]>=9.1,<10; sys_platform == "linux"`.
 * https://packaging.python.org/en/latest/specifications/dependency-specifiers/ */
#pragma once

#include "cudacheck/base/version.h"
#include "cudacheck/packages/pep440.h"

typedef struct {
    const char *name;  /* normalised, unless it is conda's */
    StringList extras; /* normalised */
    SpecifierList specifiers;
    const char *url;    /* after an @; may be NULL */
    const char *marker; /* NULL if it always applies */
} Requirement;

typedef LIST(Requirement) RequirementList;

/* Returns false if `text` is invalid. What came before the fault is filled in all the same, since
 * old wheels have such lines. */
bool requirement_parse(Arena *arena, const char *text, Requirement *requirement);

/* From an entry of conda's "depends": "libcudnn >=9.1,<10.0a0". A clause that has no counterpart
 * among Python's specifiers is left out. */
Requirement requirement_from_conda(Arena *arena, const char *text);

bool requirement_allows(Arena *arena, const Requirement *requirement, const char *version);

/* Whether ==`pin` allows `version`, as ==2.5 does 2.5.0+cu124. */
bool requirement_pin_allows(Arena *arena, const char *pin, const char *version);

/* The numbers of the version that it pins, or else of its highest lower bound. Unknown if it has
 * neither, or if `requirement` is NULL. */
Version requirement_lowest(const Requirement *requirement);
bool requirement_is_pin(const Requirement *requirement);
