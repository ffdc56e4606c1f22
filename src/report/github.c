#include "cudacheck/report/markup.h"

#include "cudacheck/base/escape.h"
#include "cudacheck/report/summary.h"

/* The runner takes the rest of the line as the message, and undoes %25, %0A and %0D in it. */
static void add_escaped(Text *output, const char *string)
{
    for (const char *at = escape_terminal(output->arena, string); *at; at++) {
        if (*at == '%')
            text_add(output, "%25");
        else
            text_add_bytes(output, at, 1);
    }
}

static void add_field(Text *output, const char *label, const char *value)
{
    text_format(output, "%%0A%s: ", label);
    add_escaped(output, value);
}

static const char *describe_evidence(Arena *arena, const Evidence *evidence)
{
    Text line = text_new(arena);
    if (version_known(evidence->version))
        text_format(&line, "%s ", version_text(arena, evidence->version));
    text_add(&line, file_tidy_path(arena, evidence->path));
    if (evidence->detail)
        text_format(&line, " (%s)", evidence->detail);
    return line.bytes;
}

static void add_annotation(Text *output, const Finding *finding)
{
    static const char *const levels[] = {
        [SEVERITY_NOTE] = "notice", [SEVERITY_WARNING] = "warning", [SEVERITY_ERROR] = "error"};
    Arena *arena = output->arena;
    text_format(output, "::%s title=cudacheck %s::", levels[finding->severity],
                code_name(finding->code));
    add_escaped(output, finding->summary);
    if (finding->consumers.count > 1)
        add_field(output, "affects", strings_enumerate(arena, &finding->consumers));
    LIST_EACH (evidence, &finding->evidence)
        add_field(output, evidence_role_name(evidence->role), describe_evidence(arena, evidence));
    if (finding->symptom)
        add_field(output, "symptom", finding->symptom);
    LIST_EACH (fix, &finding->fixes) {
        add_field(output, fix == finding->fixes.items ? "fix" : "or", fix->summary);
        if (fix->command)
            add_field(output, "command", fix->command);
    }
    text_add(output, "\n");
}

/* No outside string stands on a line of its own, where the runner could take it for a command. */
const char *github_report(Arena *arena, const Analysis *analysis, bool is_verbose)
{
    Text output = text_new(arena);
    LIST_EACH (finding, &analysis->findings)
        if (summary_shows(*finding, is_verbose))
            add_annotation(&output, *finding);
    const VerdictLine verdict = summary_verdict(arena, analysis, is_verbose);
    text_format(&output, "%s%s\n", verdict.result, verdict.ending);
    return output.bytes;
}
