#include "cudacheck/explain/paste.h"

#include "cudacheck/base/str.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

enum {
    LONGEST_PREFIX = 200,
    LONGEST_ESCAPE = 32,
};

#define TIME "[0-9]{1,2}:[0-9]{2}:[0-9]{2}([.,][0-9]+)?(Z|[+-][0-9:]{4,5}| [AP]M| UTC)?"
#define LEVEL "(DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL|FATAL|stdout|stderr)"

/* What loggers put before every line, and so in the middle of a message that they wrap. */
static const char line_prefix[] =
    "^([[:alnum:]_.-]+ +[|] )?("                             /* docker compose */
    "[ \t>|*#]|E   |"                                        /* quoting, frames, pytest */
    "#[0-9]+ [0-9]+[.][0-9]+ |"                              /* docker build */
    "[A-Z][a-z]{2} +[0-9]+ " TIME "( [^ ]+ [^ ]+]:)?|"       /* syslog */
    "[IWEF][0-9]{4} " TIME "( +[0-9]+ [^ ]+])?|"             /* glog */
    "([0-9]{2,4}[-/.][0-9]{2}[-/.][0-9]{2,4}[T ,]+)?" TIME   /* a timestamp... */
    ":?( +(- +)?" LEVEL "(:| +-| [FP] )?)?|"                 /* ...and a level */
    "\\[([^]]*[0-9][^]]*|" LEVEL ")]:?|\\([^)]*pid=[^)]*\\)" /* [rank0]:, (Worker pid=7) */
    ")*";

/* Other spellings of what matters, or of nothing. Anything else beyond ASCII is punctuation. */
static const struct {
    const char *written, *meant;
} spellings[] = {
    {"\\r", ""},     {"\\n", "\n"},   {"\\t", " "},    {"\\_", "_"},     {"&quot;", "'"},
    {"&#39;", "'"},  {"&#x27;", "'"}, {"&gt;", ">"},   {"&nbsp;", " "},  {"\u00a0", " "},
    {"\u202f", " "}, {"\u00ad", ""},  {"\u200b", ""},  {"\u200e", ""},   {"\u2060", ""},
    {"\ufeff", ""},  {"\u2010", "-"}, {"\u2011", "-"}, {"\u2013", "-"},  {"\u2014", "-"},
    {"\u2212", "-"}, {"\u2502", "|"}, {"\u2503", "|"}, {"\u2028", "\n"}, {"\ufb01", "fi"},
    {"\r", "\n"},
};

static bool is_kept(char byte)
{
    return isalnum((unsigned char)byte) || (byte && strchr("._+-/", byte));
}

static char *without_nuls(Arena *arena, const char *bytes, size_t size)
{
    char *text = arena_alloc(arena, size + 1);
    for (char *out = text; size > 0; bytes++, size--)
        if (*bytes)
            *out++ = *bytes;
    return text;
}

/* The length of the terminal control sequence at `text`, or 0. Its ESC may have been spelled out
 * on the way, or lost. */
static size_t escape_length(const char *text)
{
    static const char *const escapes[] = {"\033",    "\\033", "\\x1b",  "\\e",
                                          "\\u001b", "^[",    "\u241b", "\ufffd"};
    size_t start = 0;
    ARRAY_EACH (escape, escapes)
        if (*text == **escape && str_starts(text, *escape))
            start = strlen(*escape);
    if (start && str_starts(text + start, "(B"))
        return start + 2;
    if (text[start] != '[')
        return 0;
    size_t end = start + 1;
    while (end < LONGEST_ESCAPE && text[end] && strchr("0123456789;:?", text[end]))
        end++;
    const bool is_complete =
        start ? isalpha((unsigned char)text[end]) : text[end] == 'm' && end > 1;
    return is_complete ? end + 1 : 0;
}

/* In place: nothing grows. */
static void simplify(char *text)
{
    char *out = text;
    while (*text) {
        const bool is_plain = isalnum((unsigned char)*text) || *text == ' ';
        size_t length = is_plain ? 0 : escape_length(text);
        for (size_t i = 0; !is_plain && !length && i < ARRAY_COUNT(spellings); i++) {
            if (*text == *spellings[i].written && str_starts(text, spellings[i].written)) {
                length = strlen(spellings[i].written);
                out = mempcpy(out, spellings[i].meant, strlen(spellings[i].meant));
            }
        }
        if (length)
            text += length;
        else
            *out++ = *text++;
    }
    *out = '\0';
}

static size_t prefix_length(const regex_t *prefix, const char *line, size_t length)
{
    char start[LONGEST_PREFIX + 1];
    *(char *)mempcpy(start, line, length < LONGEST_PREFIX ? length : LONGEST_PREFIX) = '\0';
    regmatch_t match;
    return regexec(prefix, start, 1, &match, 0) == 0 ? (size_t)match.rm_eo : 0;
}

/* The "3: " of srun --label. */
static size_t task_label_length(const char *line)
{
    const size_t indent = strspn(line, " ");
    const size_t digits = strspn(line + indent, "0123456789");
    return digits && str_starts(line + indent + digits, ": ") ? indent + digits + 2 : 0;
}

static void add_line(Paste *paste, const char *line, const char *end)
{
    while (end > line && strchr(" \t|\\", end[-1]))
        end--;
    for (; line < end; line++) {
        if (is_kept(*line))
            paste->letters[paste->length++] = *line;
        else
            paste->gaps[paste->length] = GAP_SPACE;
    }
    if (paste->gaps[paste->length] == GAP_NONE)
        paste->gaps[paste->length] = GAP_BREAK;
}

Paste paste_read(Arena *arena, const char *bytes, size_t size)
{
    char *text = without_nuls(arena, bytes, size);
    simplify(text);
    regex_t prefix;
    arena_require(regcomp(&prefix, line_prefix, REG_EXTENDED) == 0 ? &prefix : NULL);

    /* A label looks like the rest of a wrapped "libcudnn.so.9: ", unless the first line has one. */
    const bool has_labels = task_label_length(text);
    Paste paste = {.letters = text, .gaps = arena_alloc(arena, strlen(text) + 1)};
    for (const char *line = text; *line;) {
        const char *end = strchrnul(line, '\n');
        const char *next = *end ? end + 1 : end;
        line += has_labels ? task_label_length(line) : 0;
        if (line < end)
            add_line(&paste, line + prefix_length(&prefix, line, (size_t)(end - line)), end);
        line = next;
    }
    regfree(&prefix);
    paste.letters[paste.length] = '\0';
    paste.gaps[paste.length] = GAP_SPACE;
    return paste;
}

const char *paste_letters(Arena *arena, const char *string)
{
    char *letters = arena_alloc(arena, strlen(string) + 1);
    for (char *out = letters; *string; string++)
        if (is_kept(*string))
            *out++ = *string;
    return letters;
}

bool paste_starts_word(const Paste *paste, size_t at)
{
    if (!at || paste->gaps[at])
        return true;
    const unsigned char *letter = (const unsigned char *)paste->letters + at;
    if (letter[-1] == '-')
        return at == 1 || paste->gaps[at - 1];
    return !isalpha(letter[-1]) || (islower(letter[-1]) && isupper(*letter));
}
