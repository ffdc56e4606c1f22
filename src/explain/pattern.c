#include "cudacheck/explain/pattern.h"

#include "cudacheck/explain/messages.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST_SKIP = 160,
    LONGEST_NUMBER = 14,
    MOST_DIGITS = 6,
    LONGEST_NAME = 20,
    LONGEST_FILE_NAME = PATTERN_VALUE_SIZE - 1,
};

#define DIGITS "0123456789"

static bool is_number_part(int letter)
{
    return isdigit(letter) || letter == '.';
}

static bool is_name_part(int letter)
{
    return letter != '/';
}

/* Short enough in every part that no arithmetic on it can overflow. */
static bool is_number(const char *value)
{
    for (const char *at = value; *at; at++)
        if (strspn(at, DIGITS) > MOST_DIGITS)
            return false;
    return isdigit((unsigned char)*value) && !str_ends(value, ".") && !strstr(value, "..");
}

/* Strict, because only its form tells a wrapped number from the digits that start another line. */
static bool is_cudnn(const char *value)
{
    const Version version = version_parse(value);
    const int first = version.part[0];
    if (!is_number(value))
        return false;
    if (version.depth == VERSION_MAJOR)
        return (first >= 2000 && first < 9000) || (first >= 90000 && first < 200000);
    const char *patch = strchr(strchr(value, '.') + 1, '.');
    return patch && strspn(patch + 1, DIGITS) == 1;
}

static bool is_error(const char *value)
{
    return !value[strspn(value, DIGITS)] && message_of_error(version_parse(value).part[0]);
}

static bool is_library(const char *value)
{
    const char *suffix = strcasestr(value, ".so");
    if (strncasecmp(value, "lib", 3) != 0 || !suffix)
        return false;
    suffix += strlen(".so");
    return !*suffix ||
           (*suffix == '.' && is_number(suffix + 1) && !suffix[strspn(suffix, DIGITS ".")]);
}

static bool is_name(const char *value)
{
    return isalpha((unsigned char)value[strlen(value) - 1]);
}

static bool is_code(const char *value)
{
    FindingCode code;
    return code_parse(value, &code);
}

typedef struct {
    const char *name;
    size_t field, longest;
    bool (*allows)(int letter);
    bool (*is_valid)(const char *value); /* NULL for {*} */
} Slot;

#define FIELD(name) offsetof(Values, name)

static const Slot slots[] = {
    {"library", FIELD(subject), LONGEST_FILE_NAME, is_name_part, is_library},
    {"name", FIELD(subject), LONGEST_NAME, is_name_part, is_name},
    {"code", FIELD(subject), LONGEST_NAME, is_name_part, is_code},
    {"loaded", FIELD(loaded), LONGEST_NUMBER, is_number_part, is_number},
    {"built", FIELD(built), LONGEST_NUMBER, is_number_part, is_number},
    {"loaded-cudnn", FIELD(loaded), LONGEST_NUMBER, is_number_part, is_cudnn},
    {"built-cudnn", FIELD(built), LONGEST_NUMBER, is_number_part, is_cudnn},
    {"error", FIELD(error), LONGEST_NUMBER, is_number_part, is_error},
    {"*"},
};

/* A slot, and the letters that follow it. */
typedef struct PatternStep {
    const Slot *slot; /* NULL in the first step */
    const char *letters;
    size_t length;
} Step;

static const Slot *slot_named(const char *name)
{
    const Slot *slot = slots;
    while (!str_equal(slot->name, name)) {
        slot++;
        assert(slot < slots + ARRAY_COUNT(slots));
    }
    return slot;
}

Pattern pattern_compile(Arena *arena, const char *wording)
{
    Pattern pattern = {.is_whole_text = *wording == '^'};
    const char *first = paste_letters(arena, str_until(arena, wording, "{"));
    pattern.start = *first ? first : "lib";
    LIST_PUSH(arena, &pattern.steps,
              (Step){.slot = NULL, .letters = first, .length = strlen(first)});
    for (const char *rest = wording; (rest = str_after(rest, "{"));) {
        const char *letters = paste_letters(arena, str_until(arena, str_after(rest, "}"), "{"));
        LIST_PUSH(arena, &pattern.steps,
                  (Step){.slot = slot_named(str_until(arena, rest, "}")),
                         .letters = letters,
                         .length = strlen(letters)});
    }
    return pattern;
}

static bool has_letters(const Step *step, const Paste *paste, size_t at)
{
    return strncasecmp(paste->letters + at, step->letters, step->length) == 0;
}

/* Whether a slot that starts at `start` runs on over the letter at `at`. */
static bool continues(const Slot *slot, const Paste *paste, size_t start, size_t at)
{
    if (at == paste->length || !slot->allows((unsigned char)paste->letters[at]))
        return false;
    if (at == start || paste->gaps[at] == GAP_NONE)
        return true;
    /* "library" at the end of one line is not the start of the file name on the next. */
    return paste->gaps[at] == GAP_BREAK && strncasecmp(paste->letters + at, "lib", 3) != 0;
}

static bool may_end(const Step *step, const Paste *paste, size_t at)
{
    if (step->length)
        return has_letters(step, paste, at);
    return paste->gaps[at] || !isalnum((unsigned char)paste->letters[at]);
}

/* Takes the longest valid value that the step's letters follow. */
static bool take_value(const Step *step, const Paste *paste, size_t *at, Values *values)
{
    const Slot *slot = step->slot;
    size_t length = 0;
    while (length < slot->longest && continues(slot, paste, *at, *at + length))
        length++;
    char value[PATTERN_VALUE_SIZE];
    memcpy(value, paste->letters + *at, length);
    for (; length; length--) {
        value[length] = '\0';
        if (!may_end(step, paste, *at + length) || !slot->is_valid(value))
            continue;
        char *field = (char *)values + slot->field;
        const size_t used = strlen(field);
        snprintf(field + used, PATTERN_VALUE_SIZE - used, "%s%s", used ? "." : "", value);
        *at += length;
        return true;
    }
    return false;
}

static bool skip_to_letters(const Step *step, const Paste *paste, size_t *at)
{
    for (const size_t last = *at + LONGEST_SKIP; *at <= last && *at < paste->length; (*at)++)
        if (has_letters(step, paste, *at))
            return true;
    return false;
}

size_t pattern_match(const Pattern *pattern, const Paste *paste, size_t at, Values *values)
{
    LIST_EACH (step, &pattern->steps) {
        if (!step->slot) {
            if (!has_letters(step, paste, at))
                return 0;
            *values = (Values){0};
        } else if (step->slot->is_valid ? !take_value(step, paste, &at, values)
                                        : !skip_to_letters(step, paste, &at)) {
            return 0;
        }
        at += step->length;
    }
    if (pattern->is_whole_text && paste->letters[at + strspn(paste->letters + at, ".")])
        return 0;
    return at;
}
