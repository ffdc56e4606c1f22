/* Finding the known messages in a text, in time linear in its length. */
#pragma once

#include "cudacheck/explain/messages.h"

enum {
    RECOGNISE_MOST_VARIANTS = 20 /* of one message, that differ in their values */
};

typedef struct Recogniser Recogniser;

typedef LIST(FindingCode) CodeList;

typedef struct {
    CodeList codes;
    LIST(Match *) matches;  /* each once, in the order of the text */
    bool has_more_variants; /* than RECOGNISE_MOST_VARIANTS */
    bool is_empty;
} Recognition;

const Recogniser *recogniser_create(Arena *arena);

Recognition recognise(const Recogniser *recogniser, const char *bytes, size_t size);
