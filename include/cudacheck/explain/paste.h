/* Text as people paste it, reduced to what survives the pasting: letters, digits and "._+-/".
 * Spaces and line ends are kept apart from these, so a message reads the same wherever it was
 * wrapped. Colour codes, quote marks and a logger's line prefixes leave no trace. */
#pragma once

#include "cudacheck/base/arena.h"

#include <stdbool.h>

/* What stood before a character. */
typedef enum {
    GAP_NONE,
    GAP_BREAK, /* a line end, which may have cut a word in two */
    GAP_SPACE, /* a space or punctuation, which ends a word for certain */
} PasteGap;

typedef struct {
    char *letters;       /* ends in a NUL */
    unsigned char *gaps; /* a PasteGap for each letter, and GAP_SPACE for the NUL */
    size_t length;
} Paste;

/* `bytes` is UTF-8, or any other extension of ASCII. */
Paste paste_read(Arena *arena, const char *bytes, size_t size);

/* The letters of a plain string. */
const char *paste_letters(Arena *arena, const char *string);

/* After a gap, a digit or a mark, or at a capital inside camelCase. */
bool paste_starts_word(const Paste *paste, size_t at);
