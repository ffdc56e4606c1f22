/* The text of `cudacheck explain`: each code and message, and what the check finds about it. */
#include "cudacheck/report/text.h"

#include "cudacheck/report/summary.h"

static void put_list(Page *page, const char *label, const char *const *items)
{
    for (size_t i = 0; i < GUIDE_MOST_ITEMS && items[i]; i++)
        text_field(page, label, items[i]);
}

static void put_guide(Page *page, FindingCode code)
{
    const CodeGuide *guide = code_guide(code);
    page_put(page, STYLE_STRONG, str_format(page->arena, "%s: ", code_name(code)));
    page_wrap_at(page, STYLE_STRONG, guide->meaning, 2);
    page_end_line(page);
    text_field(page, "severity", guide->severity);
    put_list(page, "cause", guide->causes);
    put_list(page, "cure", guide->cures);
    page_end_line(page);
}

static void put_copies(Page *page, const char *label, const LibraryCopyList *copies)
{
    LIST_EACH (copy, copies) {
        Arena *arena = page->arena;
        const char *version = version_text(arena, (*copy)->version);
        Text line = text_new(arena);
        if (version)
            text_format(&line, "%s ", version);
        if ((*copy)->library->role == ROLE_SEPARATE && version_known((*copy)->cuda))
            text_format(&line, "for CUDA %d ", (*copy)->cuda.part[0]);
        text_format(&line, "%s%s", line.length ? " " : "", (*copy)->path);
        text_field(page, label, line.bytes);
    }
}

static void put_sentence(Page *page, Style style, const char *sentence)
{
    page_wrap(page, style, sentence);
    page_end_line(page);
}

static void put_facts(Page *page, const char *first, const LocalFactList *facts, const char *last)
{
    StringList sentences = {0};
    if (first)
        LIST_PUSH(page->arena, &sentences, first);
    LIST_EACH (fact, facts)
        LIST_PUSH(page->arena, &sentences, fact->text);
    if (last)
        LIST_PUSH(page->arena, &sentences, last);
    if (sentences.count)
        text_field(page, "here", strings_join(page->arena, &sentences, " "));
}

static void put_here(Page *page, const Match *match)
{
    Arena *arena = page->arena;
    const StringList codes = findings_code_names(arena, &match->findings);
    if (codes.count) {
        put_facts(page,
                  str_format(arena, "The check finds %s, below.", strings_enumerate(arena, &codes)),
                  &match->facts, NULL);
        return;
    }
    put_facts(page, NULL, &match->facts, match->checked);
    put_copies(page, "loaded", &match->loaded_copies);
    put_copies(page, "candidate", &match->fitting_copies);
}

static const char *const blame_texts[] = {
    [BLAME_MACHINE] = "The set-up, but not a version conflict.",
    [BLAME_EITHER] = "The program or the set-up; this alone does not show a version conflict.",
    [BLAME_PROGRAM] = "The program or its data; not a version conflict.",
    [BLAME_NOBODY] = NULL};

static void put_match(Page *page, const Recognition *recognition, const Match *match)
{
    Arena *arena = page->arena;
    const bool is_harmless = match->standing == STANDING_HARMLESS;
    const bool is_warning = match->standing == STANDING_WARNING && recognition->is_log;
    page_put(page,
             is_harmless  ? STYLE_GOOD
             : is_warning ? STYLE_WARNING
                          : STYLE_ERROR,
             str_format(arena, "%s%s: ", match->message->name,
                        is_harmless  ? " (harmless)"
                        : is_warning ? " (the run went on)"
                                     : ""));
    page_wrap_at(page, STYLE_PLAIN, match->meaning, 2);
    page_end_line(page);
    if (recognition->is_log)
        text_field(page, "log", match->quote);
    if (match->status)
        text_field(page, "status",
                   str_format(arena, "%s error %d, %s", match->family->title, match->status->number,
                              match->status->name));
    if (match->follows) {
        text_field(page, "follows", str_format(arena, "%s, above", match->follows->message->name));
        page_end_line(page);
        return;
    }
    if (blame_texts[match->blame] && !match->findings.count)
        text_field(page, "fault", blame_texts[match->blame]);
    if (match->needed)
        text_field(page, "needs", match->needed);
    if (match->advice && !match->findings.count)
        text_field(page, "try", match->advice);
    put_here(page, match);
    page_end_line(page);
}

static void put_matches(Page *page, const Recognition *recognition, Standing standing)
{
    LIST_EACH (match, &recognition->ranked)
        if ((*match)->standing == standing)
            put_match(page, recognition, *match);
}

static void put_harmless(Page *page, const Recognition *recognition, bool is_verbose)
{
    StringList names = {0};
    LIST_EACH (match, &recognition->ranked)
        if ((*match)->standing == STANDING_HARMLESS)
            strings_add(page->arena, &names, (*match)->message->name);
    if (is_verbose || recognition_is_harmless(recognition)) {
        put_matches(page, recognition, STANDING_HARMLESS);
    } else if (names.count) {
        put_sentence(
            page, STYLE_FAINT,
            str_format(page->arena, "Harmless: %s.", strings_join(page->arena, &names, ", ")));
        page_end_line(page);
    }
}

static void put_unexplained(Page *page, const Recognition *recognition)
{
    if (recognition->unexplained && !recognition->is_one_statement) {
        put_sentence(page, STYLE_ERROR, "The run failed with an error that is not recognised.");
        text_field(page, "log", recognition->unexplained);
    } else if (recognition->is_empty) {
        put_sentence(page, STYLE_PLAIN, "The text is not recognised: it is empty.");
    } else {
        put_sentence(page, STYLE_PLAIN,
                     "The text is not recognised: it has no finding code, and no message that "
                     "cudacheck knows.");
    }
    if (recognition->is_empty || recognition->is_one_statement)
        put_sentence(
            page, STYLE_PLAIN,
            "For a whole log: cudacheck explain - < FILE, or PROGRAM 2>&1 | cudacheck explain -");
    put_facts(page, NULL, &recognition->facts, recognition->checked);
    page_end_line(page);
}

static bool has_finding(const FindingList *findings, const Finding *finding)
{
    LIST_EACH (each, findings)
        if (*each == finding)
            return true;
    return false;
}

static bool is_mentioned(const Recognition *recognition, const Finding *finding)
{
    LIST_EACH (match, &recognition->matches)
        if (has_finding(&(*match)->findings, finding) || has_finding(&(*match)->notes, finding))
            return true;
    return has_finding(&recognition->findings, finding);
}

static void put_check(Page *page, const Recognition *recognition, const Analysis *analysis,
                      bool is_verbose)
{
    size_t others = 0;
    size_t causes = 0;
    LIST_EACH (finding, &analysis->findings)
        if (finding_counts(*finding))
            ++*(is_mentioned(recognition, *finding) ? &causes : &others);
    /* If the plan also fixes other findings, each of these shows its own fixes. */
    LIST_EACH (finding, &analysis->findings)
        if (is_mentioned(recognition, *finding))
            text_finding(page, *finding, others || summary_shows_fixes(*finding, is_verbose));

    const Python *python = analysis->scenario->python;
    Text line = text_new(page->arena);
    if (python)
        text_format(&line,
                    "Checked %s; if the text is from another environment, name it with --python.",
                    python->executable);
    else
        text_add(&line, "Checked this machine, without a Python; --python names an environment.");
    if (others)
        text_format(&line, " Run cudacheck for %s.",
                    str_counted(page->arena, others, "other problem"));
    if (others && !causes && analysis->plan.steps.count)
        text_add(&line, " The plan below is for that, and is not known to cure this error.");
    put_sentence(page, STYLE_PLAIN, line.bytes);
    page_end_line(page);
    text_plan(page, analysis);
}

void text_explain(Page *page, const Recognition *recognition, const Analysis *analysis,
                  bool is_verbose)
{
    LIST_EACH (code, &recognition->codes)
        put_guide(page, *code);
    put_matches(page, recognition, STANDING_CONFIRMED);
    if (!recognition_is_complete(recognition))
        put_unexplained(page, recognition);
    put_matches(page, recognition, STANDING_ERROR);
    put_matches(page, recognition, STANDING_WARNING);
    if (recognition->has_more_variants) {
        put_sentence(page, STYLE_PLAIN,
                     str_format(page->arena, "Only the first %d variants of a message are shown.",
                                RECOGNISE_MOST_VARIANTS));
        page_end_line(page);
    }
    put_harmless(page, recognition, is_verbose);
    if (analysis)
        put_check(page, recognition, analysis, is_verbose);
    page->text.bytes[--page->text.length] = '\0'; /* the blank line after the last part */
}
