#include "cudacheck/diff/senders.h"

#include "cudacheck/diff/splitter.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_LABEL = 255,
    LONGEST_QUOTE = 200,
    NOISE_LIMIT_MIB = 16,
    MOST_REPORTS = 100000,
};

#define DIGITS "0123456789"

typedef struct Sender {
    const char *label;
    Splitter splitter;
    size_t first_line;   /* of the report at hand */
    size_t report_count; /* good or bad */
    const char *message; /* the first line that was no report */
} Sender;

static size_t name_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || (at[length] && strchr("._@-", at[length])))
        length++;
    return length;
}

/* Takes "node17: ", " 3: " or "P1  3: " off a line, and returns the rest. Only one space belongs to
 * the prefix: a second one may be part of a string that was cut. */
static const char *take_label(const char *line, char label[LONGEST_LABEL + 1])
{
    const char *start = line + strspn(line, " ");
    const char *last_word = start;
    if (*start == 'P' && isdigit((unsigned char)start[1])) {
        last_word += 1 + strspn(start + 1, DIGITS);
        last_word = *last_word == ' ' ? last_word + strspn(last_word, " ") : start;
    }
    const char *end = last_word + name_length(last_word);
    const bool is_label = end > last_word && end - start <= LONGEST_LABEL && *end == ':' &&
                          (!end[1] || end[1] == ' ');
    const size_t length = is_label ? (size_t)(end - start) : 0;
    memcpy(label, start, length);
    label[length] = '\0';
    return is_label ? end + 1 + (end[1] == ' ') : line;
}

static Sender *sender_for(Senders *senders, const char *label)
{
    Arena *arena = senders->fleet->arena;
    Sender *sender = map_get(&senders->by_label, label);
    if (!sender) {
        sender = ARENA_NEW(arena, Sender);
        sender->label = str_copy(arena, label);
        map_put(arena, &senders->by_label, sender->label, sender);
        LIST_PUSH(arena, &senders->all, sender);
    }
    return sender;
}

static Source whole_input(const Senders *senders)
{
    return (Source){.text = senders->file ? senders->file : "standard input",
                    .input = senders->input,
                    .label = "",
                    .line = senders->line};
}

static Source source_of(const Senders *senders, const Sender *sender)
{
    Arena *arena = senders->fleet->arena;
    const char *label = sender->label;
    const char *text = whole_input(senders).text;
    if (*label)
        text = str_format(arena, "%s%s%s%s", label_is_task(label) ? "task " : "", label,
                          senders->file ? " in " : "", senders->file ? senders->file : "");
    if (sender->report_count || (!*label && !senders->file))
        text = str_format(arena, "%s, line %zu", text, sender->first_line);
    return (Source){
        .text = text, .input = senders->input, .label = label, .line = sender->first_line};
}

/* Ends the report at hand: a good one if `problem` is NULL. */
static void deliver(Senders *senders, Sender *sender, const char *problem)
{
    if (problem)
        fleet_add_bad(senders->fleet, source_of(senders, sender), problem);
    else
        fleet_add(senders->fleet, source_of(senders, sender), sender->splitter.json);
    sender->report_count++;
    senders->event_count++;
}

static void take_noise(Senders *senders, Sender *sender, const char *line, const char *text)
{
    senders->noise_size += strlen(line) + 1;
    if (*text && !sender->message)
        sender->message = str_slice(senders->fleet->arena, text, strnlen(text, LONGEST_QUOTE));
    if (!sender->splitter.is_refused && splitter_shows_report(text))
        deliver(senders, sender, "mixed with other output");
}

static void take_event(Senders *senders, Sender *sender, SplitEvent event)
{
    Arena *arena = senders->fleet->arena;
    if (event == SPLIT_TOO_LARGE)
        deliver(senders, sender, str_format(arena, "larger than %d MiB", REPORT_LIMIT_MIB));
    if (event == SPLIT_TOO_DEEP)
        deliver(senders, sender, str_format(arena, "nested more than %d deep", NESTING_LIMIT));
    if (event == SPLIT_CUT_SHORT)
        deliver(senders, sender,
                *sender->label ? "cut short"
                               : "cut short, or mixed with another: try srun --label");
    if (event == SPLIT_COMPLETE && !sender->splitter.is_refused)
        deliver(senders, sender, NULL);
    if (event == SPLIT_NOISE)
        senders->noise_size += sender->splitter.length;
    if (event == SPLIT_COMPLETE)
        splitter_reset(&sender->splitter);
    if (event == SPLIT_BEGUN || event == SPLIT_CUT_SHORT)
        sender->first_line = senders->line;
}

static const char *check_limits(const Senders *senders)
{
    Arena *arena = senders->fleet->arena;
    if (senders->noise_size > (size_t)NOISE_LIMIT_MIB << 20)
        return str_format(arena, "more than %d MiB of it is no report", NOISE_LIMIT_MIB);
    if (senders->event_count > MOST_REPORTS || senders->all.count > MOST_REPORTS)
        return str_format(arena, "more than %d reports or prefixes", MOST_REPORTS);
    return NULL;
}

const char *senders_take(Senders *senders, const char *line)
{
    char label[LONGEST_LABEL + 1];
    const char *rest = take_label(line, label);
    Sender *sender = sender_for(senders, label);
    Splitter *splitter = &sender->splitter;
    const bool is_interrupted = splitter_is_interrupted(splitter, rest);
    if (is_interrupted && splitter_holds_noise(splitter)) {
        senders->noise_size += splitter->length;
        splitter_reset(splitter);
    } else if (is_interrupted) {
        splitter->follows_noise = false; /* it is a report, and need not be searched again */
    }
    const size_t known = senders->event_count;
    const bool was_open = splitter->depth;
    const bool is_skipped = (is_interrupted && was_open) || !*rest;
    const char *cursor = rest;
    for (SplitEvent event = SPLIT_BEGUN;
         !is_skipped && event != SPLIT_LINE_DONE && senders->event_count <= MOST_REPORTS;) {
        event = splitter_next(splitter, &cursor);
        take_event(senders, sender, event);
    }
    const bool adds_nothing =
        splitter->is_refused || !rest[strspn(rest, " \t")] || (!was_open && !splitter->depth);
    if (is_skipped || (adds_nothing && senders->event_count == known))
        take_noise(senders, sender, line, rest);
    return check_limits(senders);
}

/* Messages have prefixes too: "srun: ", "Warning: ", "pdsh@login1: ". Nodes are numbered. */
static bool is_node(const char *label)
{
    return strpbrk(label, DIGITS) && !strchr(label, '@') && !str_starts(label, "slurmstepd") &&
           !str_starts(label, "python");
}

/* srun numbers its tasks from 0, so a gap is a task that printed nothing. */
static void name_silent_tasks(Senders *senders)
{
    Arena *arena = senders->fleet->arena;
    long count = 0;
    LIST_EACH (sender, &senders->all) {
        const long task = label_is_task((*sender)->label) ? strtol((*sender)->label, NULL, 10) : 0;
        if ((*sender)->report_count && task > count && task <= MOST_REPORTS)
            count = task;
    }
    bool *has_spoken = arena_alloc(arena, (size_t)count + 1);
    LIST_EACH (sender, &senders->all) {
        const long task = strtol((*sender)->label, NULL, 10);
        if (isdigit((unsigned char)*(*sender)->label) && task < count)
            has_spoken[task] = true;
    }
    StringList silent = {0};
    for (long task = 0; task < count; task++)
        if (!has_spoken[task])
            LIST_PUSH(arena, &silent, str_format(arena, "%ld", task));
    if (!silent.count)
        return;
    Source source = whole_input(senders);
    source.text = str_format(arena, "task %s", hostlist_fold(arena, &silent).items[0]);
    fleet_add_bad(senders->fleet, source, "no output");
}

static const char *without_report(Arena *arena, const Sender *sender)
{
    return sender->message ? str_format(arena, "no report, but: %s", sender->message) : "no report";
}

void senders_finish(Senders *senders, const char *problem)
{
    Arena *arena = senders->fleet->arena;
    /* Where the reports come from srun's tasks, a line such as "GPU0: ..." is from no node. */
    bool has_named_nodes = senders->event_count > 0;
    LIST_EACH (sender, &senders->all)
        has_named_nodes &= !(*sender)->report_count || !label_is_task((*sender)->label);
    LIST_EACH (item, &senders->all) {
        Sender *sender = *item;
        const bool is_open = sender->splitter.depth && !sender->splitter.is_refused &&
                             !splitter_holds_noise(&sender->splitter);
        if (!problem && is_open)
            deliver(senders, sender, "cut short");
        else if (!problem && !sender->report_count && is_node(sender->label) &&
                 (has_named_nodes || label_is_task(sender->label)))
            deliver(senders, sender, without_report(arena, sender));
        splitter_reset(&sender->splitter);
    }
    if (!problem)
        name_silent_tasks(senders);
    if (!problem && !senders->event_count)
        problem = "no report in it; make one with cudacheck --json";
    if (problem)
        fleet_add_bad(senders->fleet, whole_input(senders), problem);
}
