#include "cudacheck/findings/codes.h"

#include <ctype.h>

static const CodeGuide guides[] = {
#define CODE(constant, public_name, rule, turn, when, ...) {.name = (public_name), __VA_ARGS__},
#include "cudacheck/findings/codes.def"
#undef CODE
};

const CodeGuide *code_guide(FindingCode code)
{
    return &guides[code];
}

const char *code_name(FindingCode code)
{
    return guides[code].name;
}

static bool is_spelling_of(const char *typed, const char *name)
{
    while (*name && (*typed == '_' ? '-' : tolower((unsigned char)*typed)) == *name) {
        typed++;
        name++;
    }
    return !*typed && !*name;
}

bool code_parse(const char *typed, FindingCode *code)
{
    for (*code = 0; *code < CODE_COUNT; (*code)++)
        if (is_spelling_of(typed, code_name(*code)))
            return true;
    return false;
}

StringList code_names(Arena *arena, CodeSet codes)
{
    StringList names = {0};
    for (FindingCode code = 0; code < CODE_COUNT; code++)
        if (CODE_SET_HAS(codes, code))
            LIST_PUSH(arena, &names, code_name(code));
    return names;
}
