#include "cudacheck/base/str.h"

#include "cudacheck/base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

char *str_copy(Arena *arena, const char *string)
{
    return str_slice(arena, string, strlen(string));
}

char *str_slice(Arena *arena, const char *start, size_t length)
{
    return memcpy(arena_alloc(arena, length + 1), start, length);
}

char *str_format(Arena *arena, const char *format, ...)
{
    Text text = text_new(arena);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    return text.bytes;
}

const char *str_counted(Arena *arena, size_t count, const char *noun)
{
    return str_format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

bool str_equal(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

bool str_starts(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool str_take(const char **cursor, const char *token)
{
    const bool is_next = str_starts(*cursor, token);
    *cursor += is_next ? strlen(token) : 0;
    return is_next;
}

char *str_take_bytes(Arena *arena, const char **cursor, size_t count)
{
    *cursor += count;
    return str_slice(arena, *cursor - count, count);
}

bool str_ends(const char *string, const char *suffix)
{
    const size_t length = strlen(string);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

bool str_is_set(const char *string)
{
    return string && *string;
}

const char *str_after(const char *string, const char *marker)
{
    const char *found = string ? strstr(string, marker) : NULL;
    return found ? found + strlen(marker) : NULL;
}

char *str_until(Arena *arena, const char *string, const char *stops)
{
    return str_slice(arena, string, strcspn(string, stops));
}

char *str_lower(Arena *arena, const char *string)
{
    char *lower = str_copy(arena, string);
    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return lower;
}

char *str_trim(Arena *arena, const char *string)
{
    while (isspace((unsigned char)*string))
        string++;
    size_t length = strlen(string);
    while (length && isspace((unsigned char)string[length - 1]))
        length--;
    return str_slice(arena, string, length);
}

static StringList split(Arena *arena, const char *string, const char *separators, bool keep_empty)
{
    StringList fields = {0};
    if (!str_is_set(string))
        return fields;
    for (;;) {
        const size_t length = strcspn(string, separators);
        if (length || keep_empty)
            LIST_PUSH(arena, &fields, str_slice(arena, string, length));
        if (!string[length])
            return fields;
        string += length + 1;
    }
}

StringList str_split(Arena *arena, const char *string, const char *separators)
{
    return split(arena, string, separators, true);
}

StringList str_words(Arena *arena, const char *string, const char *separators)
{
    return split(arena, string, separators, false);
}

bool str_is_among(const char *word, const char *words)
{
    for (size_t length = 0; word && str_is_set(words); words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (strncmp(words, word, length) == 0 && !word[length])
            return true;
    }
    return false;
}

StringList str_split_at_nuls(Arena *arena, const char *bytes, size_t size)
{
    StringList strings = {0};
    for (size_t at = 0; at < size; at += strlen(bytes + at) + 1)
        LIST_PUSH(arena, &strings, bytes + at);
    return strings;
}

bool strings_contain(const StringList *list, const char *string)
{
    LIST_EACH (item, list)
        if (str_equal(*item, string))
            return true;
    return false;
}

void strings_add(Arena *arena, StringList *list, const char *string)
{
    if (!strings_contain(list, string))
        LIST_PUSH(arena, list, string);
}

void strings_append(Arena *arena, StringList *list, const StringList *more)
{
    LIST_EACH (string, more)
        LIST_PUSH(arena, list, *string);
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void strings_sort(StringList *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_strings);
}

static const char *join(Arena *arena, const StringList *list, const char *between,
                        const char *before_last)
{
    Text text = text_new(arena);
    for (size_t i = 0; i < list->count; i++) {
        if (i > 0)
            text_add(&text, i + 1 == list->count ? before_last : between);
        text_add(&text, list->items[i]);
    }
    return text.bytes;
}

const char *strings_join(Arena *arena, const StringList *list, const char *separator)
{
    return join(arena, list, separator, separator);
}

const char *strings_enumerate(Arena *arena, const StringList *list)
{
    return join(arena, list, ", ", " and ");
}

char **strings_as_vector(Arena *arena, const StringList *strings)
{
    char **vector = arena_alloc(arena, (strings->count + 1) * sizeof *vector);
    if (strings->count)
        memcpy(vector, strings->items, strings->count * sizeof *vector);
    return vector;
}
