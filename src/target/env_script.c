#include "cudacheck/target/env_script.h"

#include "cudacheck/base/text.h"

#include <ctype.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define BLANKS " \t"
#define COMMAND_ENDS "\n;&|()"

enum {
    MOST_NESTING = 32,
    LONGEST_VALUE = 128 * 1024, /* exec refuses a longer one */
    MOST_WORDS = 2000,
};

typedef struct {
    Arena *arena;
    const char *at;
    ShellVariables *variables;
    int nesting;     /* of quotes and braces */
    int open_blocks; /* if, for and their like */
    int words_left;
    bool is_unsure; /* of the command at hand */
} Reader;

static void read_until(Reader *reader, const char *stops, bool is_quoted, Text *word);

/* Reads up to `closer`, and past it. */
// NOLINTNEXTLINE(misc-no-recursion): up to MOST_NESTING
static void read_enclosed(Reader *reader, const char *closer, bool is_quoted, Text *word)
{
    if (reader->nesting++ < MOST_NESTING)
        read_until(reader, closer, is_quoted, word);
    reader->nesting--;
    reader->is_unsure |= !str_take(&reader->at, closer);
}

/* After a $. */
// NOLINTNEXTLINE(misc-no-recursion): through read_enclosed
static void read_expansion(Reader *reader, bool is_quoted, Text *word)
{
    Text inner = text_new(reader->arena);
    if (str_take(&reader->at, "(")) {
        read_enclosed(reader, ")", false, &inner);
        reader->is_unsure = true;
        return;
    }
    const bool has_braces = str_take(&reader->at, "{");
    const char *name = str_take_bytes(reader->arena, &reader->at, strspn(reader->at, NAME_LETTERS));
    const char *value = variables_get(&reader->variables->all, name);
    if (!*name && !has_braces) {
        reader->is_unsure |= *reader->at && strchr("@*#?-$!'", *reader->at);
        value = "$";
    } else if (has_braces && !str_take(&reader->at, "}")) {
        const bool is_set = str_take(&reader->at, ":") ? str_is_set(value) : value != NULL;
        const bool is_default = str_take(&reader->at, "-");
        reader->is_unsure |= !is_default && !str_take(&reader->at, "+");
        read_enclosed(reader, "}", is_quoted, &inner);
        value = is_default != is_set ? inner.bytes : value;
    }
    if (value && word->length + strlen(value) <= LONGEST_VALUE)
        text_add(word, value);
    else
        reader->is_unsure |= value != NULL;
}

/* After a backslash. In double quotes it stays, unless a special letter follows. */
static void read_escape(Reader *reader, bool is_quoted, Text *word)
{
    if (str_take(&reader->at, "\n"))
        return;
    if (*reader->at && (!is_quoted || strchr("$`\"\\", *reader->at)))
        text_add_bytes(word, reader->at++, 1);
    else
        text_add(word, "\\");
}

// NOLINTNEXTLINE(misc-no-recursion): through read_enclosed
static void read_until(Reader *reader, const char *stops, bool is_quoted, Text *word)
{
    while (!strchr(stops, *reader->at)) {
        if (str_take(&reader->at, "\\")) {
            read_escape(reader, is_quoted, word);
        } else if (str_take(&reader->at, "$")) {
            read_expansion(reader, is_quoted, word);
        } else if (str_take(&reader->at, "\"")) {
            read_enclosed(reader, "\"", true, word);
        } else if (str_take(&reader->at, "`")) {
            read_enclosed(reader, "`", false, word);
            reader->is_unsure = true;
        } else if (!is_quoted && str_take(&reader->at, "'")) {
            text_add(word, str_take_bytes(reader->arena, &reader->at, strcspn(reader->at, "'")));
            reader->is_unsure |= !str_take(&reader->at, "'");
        } else {
            text_add_bytes(word, reader->at++, 1);
        }
    }
}

/* The words of one command, expanded. */
static StringList read_command(Reader *reader)
{
    StringList words = {0};
    for (;;) {
        do
            reader->at += strspn(reader->at, BLANKS);
        while (str_take(&reader->at, "\\\n"));
        if (*reader->at == '#')
            reader->at += strcspn(reader->at, "\n");
        if (strchr(COMMAND_ENDS, *reader->at))
            return words;
        Text word = text_new(reader->arena);
        read_until(reader, BLANKS COMMAND_ENDS, false, &word);
        LIST_PUSH(reader->arena, &words, word.bytes);
        reader->is_unsure |= --reader->words_left < 0;
    }
}

static bool is_assignment(const char *word)
{
    const size_t length = strspn(word, NAME_LETTERS);
    return length && !isdigit((unsigned char)*word) && word[length] == '=';
}

/* `entry` is NAME=value, or a bare NAME to unset. */
static void assign(Reader *reader, const char *entry, bool exports)
{
    Arena *arena = reader->arena;
    ShellVariables *variables = reader->variables;
    variables->all = variables_with_entry(arena, &variables->all, entry);
    if (exports || variables_get(&variables->exported, str_until(arena, entry, "=")))
        variables->exported = variables_with_entry(arena, &variables->exported, entry);
}

static void export(Reader *reader, const char *word)
{
    const char *value = variables_get(&reader->variables->all, word);
    if (is_assignment(word))
        assign(reader, word, true);
    else if (value)
        assign(reader, str_format(reader->arena, "%s=%s", word, value), true);
    else
        reader->is_unsure = true; /* an option, or a name that gets its value later */
}

static void count_blocks(Reader *reader, const StringList *words)
{
    LIST_EACH (word, words) {
        if (str_is_among(*word, "if for while until case {"))
            reader->open_blocks++;
        else if (str_is_among(*word, "fi done esac }"))
            reader->open_blocks -= reader->open_blocks > 0;
        else if (!str_is_among(*word, "then else do"))
            return;
    }
}

static void apply(Reader *reader, const StringList *words)
{
    const char *command = words->items[0];
    bool only_assigns = true;
    LIST_EACH (word, words)
        only_assigns &= is_assignment(*word);
    LIST_EACH (word, words) {
        if (only_assigns)
            assign(reader, *word, false);
        else if (word > words->items && str_equal(command, "export"))
            export(reader, *word);
        else if (word > words->items && str_equal(command, "unset"))
            assign(reader, str_until(reader->arena, *word, "="), false);
    }
    reader->is_unsure |= !only_assigns && !str_is_among(command, "export unset");
}

int env_script_apply(Arena *arena, const char *script, ShellVariables *variables)
{
    Reader reader = {
        .arena = arena, .at = script, .variables = variables, .words_left = MOST_WORDS};
    const char *first_unread = NULL;
    for (bool follows_condition = false; *reader.at && reader.words_left >= 0;) {
        const char *start = reader.at;
        reader.is_unsure = follows_condition || reader.open_blocks;
        const StringList words = read_command(&reader);
        const bool is_harmless =
            !words.count || str_is_among(words.items[0], ": true echo printf umask ulimit alias");
        count_blocks(&reader, &words);
        if (!is_harmless && !reader.is_unsure)
            apply(&reader, &words);
        /* An assignment succeeds, so what follows it after && is certain too. */
        follows_condition = str_take(&reader.at, "&&") ? reader.is_unsure
                                                       : (follows_condition && !words.count) ||
                                                             !strchr("\n;)", *reader.at);
        reader.at += *reader.at && strchr(COMMAND_ENDS, *reader.at);
        if (!first_unread && ((!is_harmless && reader.is_unsure) || reader.words_left < 0))
            first_unread = start;
    }
    int line = first_unread != NULL;
    for (; first_unread && script < first_unread; script++)
        line += *script == '\n';
    return line;
}
