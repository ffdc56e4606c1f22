#include "cudacheck/report/summary.h"

#include "cudacheck/base/path.h"
#include "cudacheck/lists/listed_set.h"
#include "cudacheck/rules/phrases.h"

static const char *describe_driver(Arena *arena, const Analysis *analysis)
{
    static const char *const kinds[] = {[DRIVER_ORDINARY] = "",
                                        [DRIVER_COMPAT] = "forward-compatibility ",
                                        [DRIVER_WSL] = "Windows' "};
    const DriverUse *driver = &analysis->driver;
    if (driver->kind == DRIVER_STUB)
        return driver->version ? str_format(arena, "%s, behind a stub", driver->version)
                               : "only a stub";
    if (!driver->copy && !driver->version)
        return analysis->machine.is_declared ? "not given" : "none found";
    const char *unknown = driver->kind == DRIVER_ORDINARY ? "of unknown version" : "driver";
    const char *name =
        str_format(arena, "%s%s", kinds[driver->kind], driver->version ? driver->version : unknown);
    if (driver->kind == DRIVER_COMPAT && analysis->machine.module_version)
        name = str_format(arena, "%s over %s", name, analysis->machine.module_version);
    return version_known(driver->cuda)
               ? str_format(arena, "%s (up to CUDA %s)", name, version_text(arena, driver->cuda))
               : name;
}

/* "8 × H100 (sm_90)" */
const char *summary_machine(Arena *arena, const Analysis *analysis)
{
    StringList all = {0};
    LIST_EACH (gpu, &analysis->machine.gpus)
        LIST_PUSH(arena, &all, gpu_describe(arena, gpu));
    StringList parts = {0};
    LIST_PUSH(arena, &parts, describe_driver(arena, analysis));
    LIST_EACH (name, &all) {
        size_t count = 0;
        LIST_EACH (other, &all)
            count += str_equal(*name, *other);
        strings_add(arena, &parts, count > 1 ? str_format(arena, "%zu × %s", count, *name) : *name);
    }
    return strings_join(arena, &parts, " · ");
}

const char *summary_image_variables(Arena *arena, const Image *image)
{
    if (image->variables_from)
        return str_format(arena, "variables from %s", image->variables_from);
    return image->has_given_variables ? "variables from --env"
                                      : "it records no variables; give them with --env";
}

const char *summary_runtime_choice(Arena *arena, const Image *image)
{
    return image->sign ? str_format(arena, "assumed, as %s; see --runtime", image->sign)
                       : "declared";
}

const char *summary_list(Arena *arena, const Analysis *analysis)
{
    const ListedSet *list = analysis->scenario->list;
    if (!list)
        return NULL;
    const Listing *listing = list->listing;
    const char *python = version_text(arena, version_cut(listing->python, VERSION_MINOR));
    return str_format(arena, "%s for Linux on %s%s%s",
                      str_counted(arena, listing->packages.count, "package"), listing->processor,
                      python ? ", Python " : "", python ? python : "");
}

const char *summary_list_limits(const Analysis *analysis)
{
    const ListedSet *list = analysis->scenario->list;
    if (!list)
        return NULL;
    return list->listing->format == LISTING_COLLECT_ENV
               ? "This report names only some packages, and cannot show search paths or symbols."
               : "A list cannot show the system's libraries, search paths, symbols or compilers.";
}

static const char *labelled(Arena *arena, const char *label, Version version, int depth)
{
    return version_known(version)
               ? str_format(arena, "%s %s", label, version_text(arena, version_cut(version, depth)))
               : NULL;
}

static const char *loaded(Arena *arena, const char *label, const Load *load, int depth)
{
    if (!load)
        return NULL;
    if (!load->request->object)
        return str_format(arena, "no %s", label);
    /* Before CUDA 12 the runtime cannot be asked without a driver, but its name has the major. */
    const bool tells_only_major =
        load->copy && load->library->follows_cuda && !version_known(load->copy->version);
    const char *text =
        labelled(arena, label, tells_only_major ? load->copy->cuda : load_version(load), depth);
    return text ? text : str_format(arena, "%s ?", label);
}

static const char *origins(Arena *arena, const Outcome *outcome)
{
    StringList names = {0};
    LIST_EACH (load, &outcome->loads)
        if ((*load)->copy && !(*load)->is_optional && (*load)->library->role != ROLE_DRIVER)
            strings_add(arena, &names, phrase_origin(arena, (*load)->copy));
    return names.count ? str_format(arena, "from %s", strings_join(arena, &names, ", ")) : NULL;
}

static const char *without_cuda(Arena *arena, const Consumer *consumer)
{
    if (consumer->build == BUILD_UNKNOWN)
        return consumer->unknown_because;
    if (consumer->is_extension)
        return consumer->extends
                   ? str_format(arena, "a %s extension without CUDA", consumer->extends->name)
                   : "an extension without CUDA";
    return consumer->build == BUILD_CPU ? "CPU build, not CUDA" : "ROCm or XPU build, not CUDA";
}

const char *summary_consumer_title(Arena *arena, const Consumer *consumer)
{
    return str_is_set(consumer->version)
               ? str_format(arena, "%s %s", consumer->name, consumer->version)
               : consumer->name;
}

Cell summary_mark(Status status, bool uses_cuda)
{
    static const Cell marks[] = {
        [STATUS_OK] = {"✓", STYLE_GOOD},
        [STATUS_UNKNOWN] = {"?", STYLE_WARNING},
        [STATUS_WARNING] = {"!", STYLE_WARNING},
        [STATUS_ERROR] = {"✗", STYLE_ERROR},
    };
    return status == STATUS_OK && !uses_cuda ? (Cell){"-", STYLE_FAINT} : marks[status];
}

Row summary_consumer_row(Arena *arena, const Analysis *analysis, const Outcome *outcome)
{
    const Consumer *consumer = outcome->consumer;
    const Status status = analysis_status(analysis, consumer);
    const Load *runtime = outcome_find(outcome, "cudart");
    const Cell mark =
        summary_mark(status, consumer->build == BUILD_CUDA && (!runtime || runtime->copy));

    Row row = {0};
    LIST_PUSH(arena, &row,
              (Cell){.text = str_format(arena, "%s %s", mark.text,
                                        summary_consumer_title(arena, consumer)),
                     .style = mark.style});
    if (consumer->backend) {
        LIST_PUSH(arena, &row,
                  (Cell){.text = str_format(arena, "through %s", consumer->backend->name)});
        return row;
    }
    if (consumer->build != BUILD_CUDA) {
        LIST_PUSH(arena, &row, (Cell){.text = without_cuda(arena, consumer)});
        return row;
    }
    const Load *cudnn = outcome_cudnn(outcome);
    const char *const cells[] = {
        labelled(arena, "CUDA", consumer->cuda, VERSION_MINOR),
        labelled(arena, "cuDNN", consumer->cudnn, VERSION_MINOR),
        loaded(arena, "CUDA", runtime, VERSION_MINOR),
        loaded(arena, "cuDNN", cudnn ? cudnn : outcome_find(outcome, "cudnn"), VERSION_PATCH),
        origins(arena, outcome),
    };
    ARRAY_EACH (text, cells)
        LIST_PUSH(arena, &row, (Cell){.text = *text});
    return row;
}

static bool differs_from_a_framework(const Analysis *analysis, const Toolkit *toolkit)
{
    LIST_EACH (outcome, &analysis->outcomes) {
        const Consumer *consumer = (*outcome)->consumer;
        if (consumer->build == BUILD_CUDA && consumer->framework->name &&
            !version_agrees(toolkit->version, consumer->cuda, VERSION_MINOR))
            return true;
    }
    return false;
}

/* These look for their libraries or compilers below CUDA_HOME or CUDA_PATH as they run. */
static bool has_run_time_reader(const Analysis *analysis)
{
    LIST_EACH (outcome, &analysis->outcomes) {
        const Consumer *consumer = (*outcome)->consumer;
        if (consumer->build == BUILD_CUDA && consumer->framework->runs_from_cuda_home)
            return true;
    }
    return false;
}

/* A toolkit whose ptxas or library is blamed evidently matters at run time too. */
static bool is_blamed(Arena *arena, const Analysis *analysis, const Toolkit *toolkit)
{
    LIST_EACH (finding, &analysis->findings) {
        LIST_EACH (evidence, &(*finding)->evidence) {
            if ((*finding)->severity == SEVERITY_NOTE || evidence->role != EVIDENCE_LOADS ||
                !evidence->path)
                continue;
            const char *path = file_real_path(arena, evidence->path);
            if (path_below(path, toolkit->path))
                return true;
        }
    }
    return false;
}

/* Users often take nvcc or CUDA_HOME for the CUDA that runs, so the report says when it is not. */
const char *summary_build_settings(Arena *arena, const Analysis *analysis)
{
    StringList names = {0};
    StringList versions = {0};
    LIST_EACH (setting, &analysis->build_settings) {
        if (!differs_from_a_framework(analysis, setting->toolkit) ||
            is_blamed(arena, analysis, setting->toolkit))
            continue;
        LIST_PUSH(arena, &names, setting->name);
        strings_add(arena, &versions,
                    version_text(arena, version_cut(setting->toolkit->version, VERSION_MINOR)));
    }
    if (!names.count || has_run_time_reader(analysis))
        return NULL;
    return str_format(arena, "%s name%s CUDA %s, which matters only for building extensions.",
                      strings_enumerate(arena, &names), names.count == 1 ? "s" : "",
                      strings_enumerate(arena, &versions));
}

bool summary_shows(const Finding *finding, bool is_verbose)
{
    return !finding->is_ignored && (is_verbose || finding->severity > SEVERITY_NOTE);
}

bool summary_shows_fixes(const Finding *finding, bool is_verbose)
{
    return is_verbose || !finding_counts(finding);
}

const char *summary_headline(Arena *arena, const Finding *finding)
{
    return str_format(arena, "%s[%s]: %s", severity_name(finding->severity),
                      code_name(finding->code), finding->summary);
}

const char *summary_remaining(Arena *arena, const Plan *plan)
{
    const StringList codes = findings_code_names(arena, &plan->remaining);
    if (!codes.count)
        return "No error or warning would remain.";
    LIST_EACH (step, &plan->steps)
        if (step->command)
            return str_format(arena, "After the commands, %s would remain.",
                              strings_enumerate(arena, &codes));
    return str_format(arena, "That is manual work; without it, %s would remain.",
                      strings_enumerate(arena, &codes));
}

const char *summary_where_to_keep(Arena *arena, const Fix *fix)
{
    const bool unsets = fix->variables.count == 1 && !fix->variables.items[0].value;
    return str_format(arena, "For one command: cudacheck run -- COMMAND. For good: %s it in %s",
                      unsets ? "unset" : "set", fix->keep_in);
}

static void add_count(Arena *arena, StringList *parts, size_t count, const char *noun,
                      const char *tail)
{
    if (count)
        LIST_PUSH(arena, parts, str_format(arena, "%s%s", str_counted(arena, count, noun), tail));
}

/* What a clean result may honestly claim. */
static const char *clean_result(const Analysis *analysis)
{
    size_t judged = 0;
    size_t unknown = 0;
    LIST_EACH (outcome, &analysis->outcomes) {
        judged += (*outcome)->consumer->build == BUILD_CUDA;
        unknown += !(*outcome)->consumer->is_side_package &&
                   analysis_status(analysis, (*outcome)->consumer) == STATUS_UNKNOWN;
    }
    if (!analysis->outcomes.count)
        return analysis->scenario->python || analysis->scenario->list
                   ? "No framework found"
                   : "No Python and so no framework found";
    if (unknown)
        return "No conflict in what could be checked";
    return judged ? "No conflicts" : "No framework here uses CUDA";
}

static const char *what_was_left_out(const Analysis *analysis)
{
    const bool knows_driver = analysis->driver.version || version_known(analysis->driver.cuda);
    bool knows_gpus = analysis->machine.gpus.count > 0;
    LIST_EACH (gpu, &analysis->machine.gpus)
        knows_gpus = knows_gpus && version_known(gpu->capability);
    if (knows_driver)
        return knows_gpus ? "." : "; GPU not checked.";
    return knows_gpus ? "; driver not checked." : "; driver and GPU not checked.";
}

VerdictLine summary_verdict(Arena *arena, const Analysis *analysis, bool is_verbose)
{
    size_t counts[SEVERITY_ERROR + 1] = {0};
    size_t ignored = 0;
    LIST_EACH (finding, &analysis->findings)
        (*((*finding)->is_ignored ? &ignored : &counts[(*finding)->severity]))++;

    StringList parts = {0};
    add_count(arena, &parts, counts[SEVERITY_ERROR], "error", "");
    add_count(arena, &parts, counts[SEVERITY_WARNING], "warning", "");
    if (!parts.count)
        LIST_PUSH(arena, &parts, clean_result(analysis));
    add_count(arena, &parts, counts[SEVERITY_NOTE], "note", is_verbose ? "" : " (-v)");
    add_count(arena, &parts, ignored, "finding", " ignored");
    const Style style = counts[SEVERITY_ERROR]     ? STYLE_ERROR
                        : counts[SEVERITY_WARNING] ? STYLE_WARNING
                                                   : STYLE_GOOD;
    return (VerdictLine){.result = strings_join(arena, &parts, ", "),
                         .ending = what_was_left_out(analysis),
                         .style = style};
}
