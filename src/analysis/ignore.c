#include "cudacheck/analysis/ignore.h"

#include <string.h>

const char *ignore_parse(Arena *arena, const char *text, IgnoreList *rules)
{
    const StringList items = str_words(arena, text, ",");
    LIST_EACH (written, &items) {
        const char *item = str_trim(arena, *written);
        const char *word = str_until(arena, item, ":");
        const char *consumer = str_after(item, ":");
        IgnoreRule rule = {.consumer = str_is_set(consumer) ? consumer : NULL};
        if (!code_parse(word, &rule.code)) {
            /* No import name has a dash, and a file has a dot or a slash. */
            const bool is_file = strpbrk(word, "./");
            if (!is_file && (consumer || strchr(word, '-')))
                return word;
            rule = (IgnoreRule){.code = CODE_COUNT, .consumer = item};
        }
        LIST_PUSH(arena, rules, rule);
    }
    return NULL;
}

static bool covers(const IgnoreList *rules, FindingCode code, const char *consumer)
{
    LIST_EACH (rule, rules)
        if ((rule->code == CODE_COUNT || rule->code == code) &&
            (!rule->consumer || str_equal(rule->consumer, consumer)))
            return true;
    return false;
}

void ignore_apply(const IgnoreList *rules, const FindingList *findings)
{
    LIST_EACH (item, findings) {
        Finding *finding = *item;
        size_t covered = 0;
        LIST_EACH (consumer, &finding->consumers)
            covered += covers(rules, finding->code, *consumer);
        /* An order problem needs all its frameworks, so doing without one of them ends it. */
        const size_t enough = finding->code == CODE_IMPORT_ORDER ? 1 : finding->consumers.count;
        finding->is_ignored = enough ? covered >= enough : covers(rules, finding->code, NULL);
    }
}
