/* `cudacheck requires`: prints the drivers and GPUs that the target runs on. */
#include "cudacheck/cli/commands.h"
#include "cudacheck/report/json.h"
#include "cudacheck/report/text.h"

/* Such as a module of --import that is not installed. */
static bool has_unchecked_target(const Analysis *analysis)
{
    LIST_EACH (finding, &analysis->findings)
        if ((*finding)->code == CODE_NOT_CHECKED && (*finding)->severity == SEVERITY_ERROR &&
            finding_counts(*finding))
            return true;
    return false;
}

static int run(const Invocation *invocation)
{
    Arena *arena = invocation->arena;
    const Options *options = invocation->options;
    if (options->target.driver || options->target.gpus.count)
        return command_complain(arena,
                                "requires finds the drivers and GPUs that suit; to judge one "
                                "of them, give --driver and --gpu to the check");
    const Requires found =
        requires_find(invocation->facts, invocation->scenario, &options->ignored);
    const int status = machine_range_has_any(&found.all) && !has_unchecked_target(&found.analysis)
                           ? EXIT_FINE
                           : EXIT_FOUND;
    if (options->is_quiet && status == EXIT_FINE)
        return status;
    if (options->format == FORMAT_JSON)
        return command_print(json_requires(arena, &found), status);
    Page page = command_page(invocation);
    text_requires(&page, &found);
    return command_print(page.text.bytes, status);
}

const Command command_requires = {.name = "requires",
                                  .help = "name the oldest driver and the GPUs that this runs on",
                                  .run = run,
                                  .takes_list = true};
