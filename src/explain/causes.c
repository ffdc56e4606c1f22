#include "cudacheck/explain/causes.h"

#include "cudacheck/base/path.h"
#include "cudacheck/explain/survey.h"

#include <string.h>

static bool is_unexplained_cuda(const Recognition *recognition)
{
    return recognition->mentions_cuda && !recognition_is_complete(recognition);
}

bool causes_need_analysis(const Recognition *recognition)
{
    LIST_EACH (match, &recognition->matches)
        if ((*match)->causes || (*match)->shows || (*match)->suspects)
            return true;
    return is_unexplained_cuda(recognition);
}

static bool concerns_consumer(Arena *arena, const Match *match, const Finding *finding)
{
    const StringList names = str_words(arena, match->message->consumers, " ");
    LIST_EACH (name, &names)
        if (strings_contain(&finding->consumers, *name))
            return true;
    return !names.count || !finding->consumers.count;
}

/* The files that a finding finds fault with, as opposed to those that merely ask for them. */
static StringList files_at_fault(Arena *arena, const Finding *finding)
{
    StringList files = finding->data.files;
    LIST_UNSHARE(arena, &files);
    const LinkProblem *problem = finding->data.link_problem;
    if (problem)
        LIST_PUSH(arena, &files, problem->user ? problem->user->path : problem->request->name);
    LIST_EACH (evidence, &finding->evidence)
        if (evidence->role == EVIDENCE_LOADS)
            LIST_PUSH(arena, &files, evidence->path);
    return files;
}

static bool is_the_library(const Match *match, const char *path)
{
    const NvidiaLibrary *library = nvidia_library_of_file(path);
    if (!match->library)
        return str_starts(path_name(path), match->file);
    if (!library || nvidia_family_head(library) != nvidia_family_head(match->library))
        return false;
    return !match->file ||
           version_agrees(nvidia_file_suffix(match->file), nvidia_file_suffix(path), VERSION_MAJOR);
}

/* A companion-mismatch replaces the findings about the loads that fail because of it. So it
 * explains a message about one of those files. */
static bool stands_for_failed_load(const Analysis *analysis, const Match *match,
                                   const Finding *finding)
{
    if (!match->file || finding->code != CODE_COMPANION_MISMATCH)
        return false;
    LIST_EACH (outcome, &analysis->outcomes)
        LIST_EACH (fault, &(*outcome)->faults)
            if (fault->blamed && str_equal(fault->blamed->name, match->file) &&
                strings_contain(&finding->consumers, (*outcome)->consumer->name))
                return true;
    return false;
}

/* Whether the finding is about the message's library. One about the driver, the GPU or a whole
 * build is about every library. */
static bool concerns_library(Arena *arena, const Match *match, const Finding *finding)
{
    const Causes general = CAUSES_NO_DRIVER | CAUSE(GPU_UNSUPPORTED) | CAUSE(CPU_ONLY_BUILD);
    if (!match->file && (!match->library || CODE_SET_HAS(general, finding->code)))
        return true;
    const StringList files = files_at_fault(arena, finding);
    LIST_EACH (file, &files)
        if (is_the_library(match, *file))
            return true;
    return false;
}

/* The part of a path to look for in the text: "libcusparse.so", or "vllm/_C.abi3.so", since many
 * packages have a module of one name. */
static const char *distinctive_name(Arena *arena, const char *path)
{
    const char *name = path_name(path);
    const char *version = str_after(name, ".so");
    name = version ? str_slice(arena, name, (size_t)(version - name)) : name;
    if (!str_starts(name, "lib"))
        name = path_join(arena, path_name(path_folder(arena, path)), name);
    return name;
}

static bool is_mentioned(const Match *match, const char *name)
{
    LIST_EACH (surrounding, &match->surroundings)
        if (str_is_set(name) && strstr(*surrounding, name))
            return true;
    return false;
}

static bool concerns_named_file(Arena *arena, const Match *match, const Finding *finding)
{
    if (!match->message->names_file || match->file)
        return true;
    LIST_EACH (evidence, &finding->evidence)
        if ((evidence->role == EVIDENCE_LOADS || evidence->role == EVIDENCE_NEEDS) &&
            is_mentioned(match, distinctive_name(arena, evidence->path)))
            return true;
    const LinkProblem *problem = finding->data.link_problem;
    const char *named = !problem          ? NULL
                        : problem->symbol ? problem->symbol
                                          : problem->request->name;
    return named && is_mentioned(match, named);
}

/* A message about other versions was printed by another program, or on another machine. */
static bool has_same_versions(const Match *match, const Finding *finding)
{
    if (!version_agrees(finding->data.built, match->built, VERSION_MINOR))
        return false;
    LIST_EACH (evidence, &finding->evidence)
        if (evidence->role == EVIDENCE_LOADS &&
            version_agrees(evidence->version, match->loaded, VERSION_PATCH))
            return true;
    return !version_known(match->loaded);
}

static bool can_produce(const Match *match, const Finding *finding)
{
    const Message *message = match->message;
    const FindingData *data = &finding->data;
    if (str_equal(data->message, message->name) ||
        (match->error && data->cuda_error == match->error))
        return true;
    /* Whatever its cause, a load that fails is reported in the linker's words. */
    if (data->link_problem && (message->names_file || match->file) &&
        CODE_SET_HAS(match->causes, finding_code_of(data->link_problem)))
        return true;
    /* Each of these codes covers many different faults. For a message about one of them, only the
     * test of `message` and `cuda_error` above is precise enough. */
    const Causes broad = CAUSE(DRIVER_ERROR) | CAUSE(COMPILER_MISMATCH) | CAUSE(KNOWN_BAD_RELEASE);
    const bool is_specific = match->error || !(match->causes & ~broad);
    if (CODE_SET_HAS(broad, finding->code) && is_specific)
        return false;
    return CODE_SET_HAS(match->causes, finding->code);
}

/* Whether to show a finding as a cause, rather than as a side note. A note is a cause too if it
 * would be an error on a machine with a GPU, or if it predicts a failure. */
static bool breaks_something(const Match *match, const Finding *finding)
{
    const Causes absences = CAUSE(LIBRARY_MISSING) | CAUSE(DRIVER_MISSING) | CAUSE(CPU_ONLY_BUILD) |
                            CAUSE(COMPILER_MISSING);
    const FindingData *data = &finding->data;
    return finding->severity > SEVERITY_NOTE || CODE_SET_HAS(absences, finding->code) ||
           data->link_problem || data->cuda_error || str_equal(data->message, match->message->name);
}

static bool is_acceptable(const Match *match, const LibraryCopy *copy)
{
    if (match->file)
        return str_equal(copy->file->soname, match->file) && copy->library->role != ROLE_DRIVER;
    return version_known(match->lowest) && version_known(copy->version) &&
           version_compare(copy->version, match->lowest, VERSION_MINOR) >= 0 &&
           (!version_known(match->below) ||
            version_compare(copy->version, match->below, VERSION_MINOR) < 0);
}

static void find_copies(Arena *arena, const Facts *facts, Match *match)
{
    LIST_EACH (item, &facts->copies) {
        LibraryCopy *copy = *item;
        if (copy->library != match->library || copy->file->state != ELF_USABLE)
            continue;
        if (version_known(match->loaded) && copy->version.depth >= VERSION_MINOR &&
            version_agrees(copy->version, match->loaded, VERSION_PATCH))
            LIST_PUSH(arena, &match->loaded_copies, copy);
        else if (is_acceptable(match, copy))
            LIST_PUSH(arena, &match->fitting_copies, copy);
    }
}

static void find_findings(Arena *arena, const Analysis *analysis, Match *match)
{
    LIST_EACH (item, &analysis->findings) {
        Finding *finding = *item;
        if (can_produce(match, finding) && concerns_consumer(arena, match, finding) &&
            (concerns_library(arena, match, finding) ||
             stands_for_failed_load(analysis, match, finding)) &&
            concerns_named_file(arena, match, finding) && has_same_versions(match, finding))
            LIST_PUSH(arena, breaks_something(match, finding) ? &match->findings : &match->notes,
                      finding);
    }
}

static bool has_consumer_among(const Analysis *analysis, const char *names)
{
    LIST_EACH (outcome, &analysis->outcomes)
        if (str_is_among((*outcome)->consumer->name, names))
            return true;
    return false;
}

/* Why the check had nothing to look at for this message; or NULL. `consumers` is as in a
 * Message. */
static const char *why_unchecked(Arena *arena, const Analysis *analysis, const char *consumers)
{
    if (!analysis->outcomes.count)
        return analysis->scenario->python
                   ? "This environment has no package that uses CUDA, so there was none to check."
                   : "No Python environment or program was found, so there was none to check.";
    if (!consumers || has_consumer_among(analysis, consumers))
        return NULL;
    const StringList names = str_words(arena, consumers, " ");
    return str_format(arena, "The message is from %s, which is not among what was checked.",
                      strings_join(arena, &names, " or "));
}

static bool is_asked_for(const Analysis *analysis, const char *file)
{
    LIST_EACH (outcome, &analysis->outcomes)
        LIST_EACH (request, &(*outcome)->requests)
            if (str_starts(path_name((*request)->name), file))
                return true;
    return false;
}

static bool names_a_checked_file(Arena *arena, const Analysis *analysis, const Match *match)
{
    LIST_EACH (outcome, &analysis->outcomes) {
        if (is_mentioned(match, (*outcome)->consumer->path))
            return true;
        LIST_EACH (request, &(*outcome)->requests)
            if (is_mentioned(match, distinctive_name(arena, (*request)->name)))
                return true;
    }
    return false;
}

/* Why the check could not have found some of `causes` on this or the declared machine; or NULL. */
static const char *why_machine_unchecked(const Analysis *analysis, Causes causes)
{
    const Causes of_version = CAUSE(DRIVER_TOO_OLD) | CAUSE(PTX_TOO_NEW);
    const Causes of_model = CAUSE(GPU_UNSUPPORTED) | CAUSE(PTX_TOO_NEW);
    const Causes of_state = CAUSE(DRIVER_MISMATCH) | CAUSE(DRIVER_ERROR);
    const Machine *machine = &analysis->machine;
    if ((causes & (CAUSES_NO_DRIVER | of_model)) && !machine->has_gpu)
        return "Without a GPU, the check cannot rule this out; --driver and --gpu describe another "
               "machine.";
    if ((causes & of_model) && !machine->gpus.count)
        return "Without the GPU's model, the check cannot rule this out; --gpu names it.";
    if (!machine->is_declared)
        return NULL;
    if ((causes & of_version) && !machine->module_version)
        return "Without the driver's version, the check cannot rule this out; --driver names it.";
    return causes & of_state ? "The state of a declared machine's driver cannot be checked; run "
                               "cudacheck on that machine."
                             : NULL;
}

static const char *what_was_checked(Arena *arena, const Analysis *analysis, const Match *match)
{
    LIST_EACH (fact, &match->facts)
        if (fact->is_fault)
            return "That is enough to produce this message.";
    if (!match->causes)
        return NULL;
    if (match->notes.count)
        return "The check has a note on this, below.";
    const char *why = why_unchecked(arena, analysis, match->message->consumers);
    if (!why && match->file && !is_asked_for(analysis, match->file))
        why = "Nothing that was checked asks for this file; give cudacheck the program or module "
              "that does.";
    if (!why && match->message->names_file && !match->file &&
        !names_a_checked_file(arena, analysis, match))
        why = "The message names no file that was checked; give its path to cudacheck to check it.";
    if (!why)
        why = why_machine_unchecked(analysis, match->causes);
    return why ? why : "The check finds nothing that would produce this message.";
}

static void check_without_message(Facts *facts, const Analysis *analysis, Recognition *recognition)
{
    recognition->facts = survey_overview(facts, analysis);
    LIST_EACH (finding, &analysis->findings)
        if (finding_counts(*finding))
            LIST_PUSH(facts->arena, &recognition->findings, *finding);
    recognition->checked =
        recognition->findings.count
            ? "The check finds the problems below, which may or may not be the cause."
            : why_unchecked(facts->arena, analysis, NULL);
    if (!recognition->checked)
        recognition->checked = "The check finds no problem.";
}

void causes_find(Facts *facts, const Analysis *analysis, Recognition *recognition)
{
    Arena *arena = facts->arena;
    LIST_EACH (item, &recognition->matches) {
        Match *match = *item;
        if (match->blame == BLAME_NOBODY)
            continue;
        find_findings(arena, analysis, match);
        find_copies(arena, facts, match);
        survey_match(facts, analysis, match);
        if (!match->findings.count)
            match->checked = what_was_checked(arena, analysis, match);
    }
    if (is_unexplained_cuda(recognition))
        check_without_message(facts, analysis, recognition);
}
