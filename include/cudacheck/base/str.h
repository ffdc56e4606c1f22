/* Immutable strings, and lists of them. Results live in the arena. */
#pragma once

#include "cudacheck/base/list.h"

#include <stdbool.h>
#include <stdio.h>

typedef LIST(const char *) StringList;

char *str_copy(Arena *arena, const char *string);
char *str_slice(Arena *arena, const char *start, size_t length);
char *str_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "1 host", "2 hosts". */
const char *str_counted(Arena *arena, size_t count, const char *noun);

/* NULL equals only NULL. */
bool str_equal(const char *left, const char *right);
bool str_starts(const char *string, const char *prefix);
bool str_ends(const char *string, const char *suffix);
/* Neither NULL nor empty. */
bool str_is_set(const char *string);

/* For parsers. If `token` is next at `*cursor`, moves past it and returns true. */
bool str_take(const char **cursor, const char *token);
/* A copy of the next `count` bytes, which `*cursor` moves past. */
char *str_take_bytes(Arena *arena, const char **cursor, size_t count);

/* What follows the first `marker` in `string`; NULL if there is none, or `string` is NULL. */
const char *str_after(const char *string, const char *marker);
/* The part of `string` before any of the `stops`. */
char *str_until(Arena *arena, const char *string, const char *stops);
char *str_trim(Arena *arena, const char *string);
char *str_lower(Arena *arena, const char *string);

/* Whether `word` is one of the space-separated `words`. Either may be NULL. */
bool str_is_among(const char *word, const char *words);

/* Splits at any of the `separators` and keeps empty fields. NULL and "" have no fields. */
StringList str_split(Arena *arena, const char *string, const char *separators);
/* The same, without the empty fields. */
StringList str_words(Arena *arena, const char *string, const char *separators);

/* The strings that lie end to end in `size` bytes, which a NUL must follow. None is copied. */
StringList str_split_at_nuls(Arena *arena, const char *bytes, size_t size);

bool strings_contain(const StringList *list, const char *string);
/* Appends `string` unless the list has it already. */
void strings_add(Arena *arena, StringList *list, const char *string);
/* Appends all of `more`, repeats included. */
void strings_append(Arena *arena, StringList *list, const StringList *more);
void strings_sort(StringList *list);
const char *strings_join(Arena *arena, const StringList *list, const char *separator);
/* "a", "a and b", "a, b and c". */
const char *strings_enumerate(Arena *arena, const StringList *list);
/* Ending in NULL, for exec. */
char **strings_as_vector(Arena *arena, const StringList *strings);
