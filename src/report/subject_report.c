#include "cudacheck/report/subject_report.h"

#include "cudacheck/report/json_build.h"

static void put_line(Page *page, const char *label, size_t column, Style style, const char *text)
{
    page_put(page, STYLE_STRONG, label);
    page_move_to(page, column);
    page_wrap(page, style, text);
    page_end_line(page);
}

static void put_kernel(Page *page, const Subject *subject, size_t column)
{
    Arena *arena = page->arena;
    put_line(page, "Kernel", column, STYLE_PLAIN,
             str_format(arena, "%s  %s", subject->kernel,
                        subject->spec_path ? subject->spec_path : "(built in)"));
    if (subject->fix_at_start)
        put_line(page, "", column, STYLE_FAINT,
                 str_format(arena, "it starts through cudacheck run, which will %s",
                            *subject->fix_at_start ? subject->fix_at_start : "change nothing"));
    put_line(page, "Server", column, STYLE_PLAIN,
             subject->pid ? str_format(arena, "%s, process %d", subject->program, subject->pid)
                          : "none is running, so this shell's variables stand in");
}

static const char *shown(const char *value)
{
    if (!value)
        return "(none)";
    return *value ? value : "(empty)";
}

static void put_differences(Page *page, const Subject *subject, size_t column)
{
    if (!subject->differences.count) {
        if (subject->pid)
            put_line(page, "Differs", column, STYLE_FAINT,
                     "from this shell in nothing that matters to CUDA");
        return;
    }
    put_line(page, "Differs", column, STYLE_PLAIN, "from this shell:");
    Table table = {0};
    LIST_EACH (difference, &subject->differences) {
        const Cell rows[][3] = {
            {{difference->name},
             {subject->kernel ? "kernel" : "process"},
             {shown(difference->there)}},
            {{NULL}, {"shell", STYLE_FAINT}, {shown(difference->in_shell), STYLE_FAINT}},
        };
        ARRAY_EACH (cells, rows) {
            Row row = {0};
            ARRAY_EACH (cell, *cells)
                LIST_PUSH(page->arena, &row, *cell);
            LIST_PUSH(page->arena, &table, row);
        }
    }
    page_table(page, &table, column);
}

/* Setting LD_LIBRARY_PATH in a notebook's cell is the first thing that people try. */
static void put_ineffective_changes(Page *page, const Subject *subject, size_t column)
{
    LIST_EACH (difference, &subject->differences)
        put_line(page, "Note", column, STYLE_PLAIN,
                 str_format(page->arena,
                            "changing %s in os.environ has no effect on this process, which "
                            "started %s",
                            difference->name,
                            difference->there
                                ? str_format(page->arena, "with %s", shown(difference->there))
                                : "without it"));
}

void subject_lines(Page *page, const Subject *subject, size_t column)
{
    if (!subject)
        return;
    if (subject->is_caller) {
        put_ineffective_changes(page, subject, column);
        return;
    }
    if (subject->kernel)
        put_kernel(page, subject, column);
    else
        put_line(
            page, "Process", column, STYLE_PLAIN,
            str_format(page->arena, "%d  %s%s", subject->pid, subject->program,
                       subject->is_foreign ? "  (another user's: judged by its files alone)" : ""));
    if (!subject->is_unreachable)
        put_differences(page, subject, column);
}

void subject_json(Arena *arena, cJSON *root, const Subject *subject)
{
    if (!subject) {
        json_add_string(arena, root, "subject", NULL);
        return;
    }
    cJSON *object = json_add_object(root, "subject");
    json_add_string(arena, object, "kind", subject->kernel ? "kernel" : "process");
    json_add_string(arena, object, "kernel", subject->kernel);
    json_add_string(arena, object, "spec", subject->spec_path);
    if (subject->pid)
        json_add_number(object, "pid", subject->pid);
    else
        json_add_string(arena, object, "pid", NULL);
    if (subject->is_unreachable) {
        json_add_string(arena, object, "differences", NULL);
        return;
    }
    cJSON *differences = json_add_array(object, "differences");
    LIST_EACH (difference, &subject->differences) {
        cJSON *entry = json_add_object(differences, NULL);
        json_add_string(arena, entry, "name", difference->name);
        json_add_string(arena, entry, "value", difference->there);
        json_add_string(arena, entry, "in_shell", difference->in_shell);
    }
}
