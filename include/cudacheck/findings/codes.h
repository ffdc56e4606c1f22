/* The finding codes, and what each means. codes.def has the rows. */
#pragma once

#include "cudacheck/base/str.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
#define CODE(constant, ...) CODE_##constant,
#include "cudacheck/findings/codes.def"
#undef CODE
    CODE_COUNT,
} FindingCode;

typedef uint64_t CodeSet;
#define CODE_SET(name) ((CodeSet)1 << CODE_##name)
#define CODE_SET_HAS(set, code) (((set) >> (code)&1) != 0)
_Static_assert(CODE_COUNT <= 64, "a CodeSet has a bit for each code");

enum {
    GUIDE_MOST_ITEMS = 4
};

typedef struct {
    const char *name, *meaning, *severity;
    const char *causes[GUIDE_MOST_ITEMS], *cures[GUIDE_MOST_ITEMS]; /* NULL after the last */
} CodeGuide;

const CodeGuide *code_guide(FindingCode code);
const char *code_name(FindingCode code);
StringList code_names(Arena *arena, CodeSet codes);

/* In any letter case, and with "_" for "-". Returns false if it is no code. */
bool code_parse(const char *typed, FindingCode *code);
