#include "cudacheck/explain/recognise.h"

#include "cudacheck/nvidia/drivers.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    KEY_LENGTH = 3,
    BUCKET_COUNT = 4096,
    SURROUNDING_LETTERS = 120, /* on each side */
    MOST_SURROUNDINGS = 32,
};

/* The wordings whose slot says which message or code is meant. */
static const char indirect_wordings[] =
    "^{code}|error[{code}]|warning[{code}]|note[{code}]|"
    "^{error}|^error {error}|^error code {error}|"
    "CUDA error {error}|CUDA error code {error}|CUDA runtime error ({error})|"
    "CUDA driver error {error}|CUDA failure {error}|cudaError {error}|cudaError_t {error}|"
    "CUresult {error}|cuInit returned {error}|cuInit failed with {error}|"
    "failed call to cuInit: UNKNOWN ERROR ({error})|cudaGetDeviceCount returned {error}|"
    "already set an error? Error {error}";

typedef struct {
    Pattern pattern;
    const Message *message; /* NULL for an indirect wording */
} Wording;

typedef LIST(Wording) WordingList;

struct Recogniser {
    Arena *arena;
    WordingList of_whole_text;
    WordingList by_start[BUCKET_COUNT];
};

static size_t bucket_of(const char *letters)
{
    size_t hash = 0;
    for (size_t i = 0; i < KEY_LENGTH && letters[i]; i++)
        hash = hash * 37 + (size_t)tolower((unsigned char)letters[i]);
    return hash % BUCKET_COUNT;
}

static void add_wordings(Recogniser *recogniser, const char *wordings, const Message *message)
{
    Arena *arena = recogniser->arena;
    const StringList each = str_words(arena, wordings, "|");
    LIST_EACH (text, &each) {
        const Pattern pattern = pattern_compile(arena, *text);
        WordingList *list = pattern.is_whole_text ? &recogniser->of_whole_text
                                                  : &recogniser->by_start[bucket_of(pattern.start)];
        LIST_PUSH(arena, list, (Wording){.pattern = pattern, .message = message});
    }
}

const Recogniser *recogniser_create(Arena *arena)
{
    static const MessageTable *const tables[] = {&messages_harmless, &messages_frameworks,
                                                 &messages_linker, &messages_cuda};
    Recogniser *recogniser = ARENA_NEW(arena, Recogniser);
    recogniser->arena = arena;
    add_wordings(recogniser, indirect_wordings, NULL);
    ARRAY_EACH (table, tables)
        LIST_EACH (message, *table)
            add_wordings(recogniser, message->wordings, message);
    return recogniser;
}

typedef struct {
    Arena *arena;
    const Paste *paste;
    Recognition recognition;
} Search;

static bool can_be_same(const char *left, const char *right)
{
    return !*left || !*right || strcasecmp(left, right) == 0;
}

static void fill_in(char *value, const char *other)
{
    if (!*value)
        memcpy(value, other, PATTERN_VALUE_SIZE);
}

/* A message's repeats are one match with it, and so are its other sentences, which lack some of
 * its values. NULL if there are too many that differ. */
static Match *match_of(Search *search, const Message *message, const Values *values)
{
    size_t variants = 0;
    LIST_EACH (item, &search->recognition.matches) {
        Values *known = &(*item)->values;
        if ((*item)->message != message)
            continue;
        variants++;
        if (can_be_same(known->subject, values->subject) &&
            can_be_same(known->loaded, values->loaded) &&
            can_be_same(known->built, values->built)) {
            fill_in(known->subject, values->subject);
            fill_in(known->loaded, values->loaded);
            fill_in(known->built, values->built);
            return *item;
        }
    }
    if (variants == RECOGNISE_MOST_VARIANTS) {
        search->recognition.has_more_variants = true;
        return NULL;
    }
    Match *match = ARENA_NEW(search->arena, Match);
    *match = (Match){.message = message, .values = *values};
    LIST_PUSH(search->arena, &search->recognition.matches, match);
    return match;
}

static void keep_surroundings(Search *search, Match *match, size_t at)
{
    StringList *kept = &match->surroundings;
    if (kept->count == MOST_SURROUNDINGS)
        return;
    const char *start =
        search->paste->letters + (at > SURROUNDING_LETTERS ? at - SURROUNDING_LETTERS : 0);
    const char *place = search->paste->letters + at;
    const size_t length = (size_t)(place - start) + strnlen(place, SURROUNDING_LETTERS);
    LIST_EACH (known, kept)
        if (strncmp(*known, start, length) == 0)
            return;
    LIST_PUSH(search->arena, kept, str_slice(search->arena, start, length));
}

static void add_code(Search *search, FindingCode code)
{
    LIST_EACH (known, &search->recognition.codes)
        if (*known == code)
            return;
    LIST_PUSH(search->arena, &search->recognition.codes, code);
}

/* Records the first of the wordings that matches at `at`. Returns its end, or 0. */
static size_t take_match(Search *search, const WordingList *wordings, size_t at)
{
    LIST_EACH (wording, wordings) {
        Values values;
        const size_t end = pattern_match(&wording->pattern, search->paste, at, &values);
        if (!end)
            continue;
        const Message *message = *values.error
                                     ? message_of_error(version_parse(values.error).part[0])
                                     : wording->message;
        Match *match = message ? match_of(search, message, &values) : NULL;
        FindingCode code;
        if (match && message->names_file)
            keep_surroundings(search, match, at);
        else if (!message && code_parse(values.subject, &code))
            add_code(search, code);
        return end;
    }
    return 0;
}

static void describe(Arena *arena, Match *match)
{
    const Message *message = match->message;
    match->meaning = message->meaning;
    match->advice = message->advice;
    match->causes = message->causes;
    match->library = message->library ? nvidia_library_named(message->library) : NULL;
    if (message->error && !message->advice) {
        char *advice = str_format(arena, "%s.", driver_error(message->error)->advice);
        *advice = (char)toupper((unsigned char)*advice);
        match->advice = advice;
    }
    if (message->decode)
        message->decode(arena, match);
}

static Recognition finish(Arena *arena, const Recognition *found)
{
    bool has_error = false;
    LIST_EACH (match, &found->matches)
        has_error =
            has_error || !((*match)->message->is_harmless || (*match)->message->is_follow_on);
    Recognition recognition = {.codes = found->codes,
                               .has_more_variants = found->has_more_variants};
    LIST_EACH (match, &found->matches) {
        describe(arena, *match);
        if ((*match)->meaning && !(has_error && (*match)->message->is_follow_on))
            LIST_PUSH(arena, &recognition.matches, *match);
    }
    return recognition;
}

Recognition recognise(const Recogniser *recogniser, const char *bytes, size_t size)
{
    const Paste paste = paste_read(recogniser->arena, bytes, size);
    Search search = {.arena = recogniser->arena, .paste = &paste};
    take_match(&search, &recogniser->of_whole_text, 0);
    for (size_t at = 0; at < paste.length;) {
        const size_t end =
            paste_starts_word(&paste, at)
                ? take_match(&search, &recogniser->by_start[bucket_of(paste.letters + at)], at)
                : 0;
        at = end ? end : at + 1;
    }

    Recognition recognition = finish(search.arena, &search.recognition);
    recognition.is_empty = !paste.length;
    return recognition;
}
