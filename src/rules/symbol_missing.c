/* Do the libraries that load define every symbol, and symbol version, that the others need? */
#include "cudacheck/base/path.h"
#include "cudacheck/linker/elf_symbols.h"
#include "cudacheck/rules/judge.h"
#include "cudacheck/rules/phrases.h"

#include <string.h>

/* The faults that have one cause: the same library lacks them, or the same file wants them. */
typedef struct {
    const Fault *first;
    StringList missing;
    bool is_fatal;
} MissingSymbols;

static const ElfFile *cause_of(const Fault *fault)
{
    return fault->blamed ? fault->blamed->found.file : fault->problem.user->file;
}

static bool is_binding_fault(const Fault *fault)
{
    return fault->problem.kind == LINK_SYMBOL_MISSING ||
           fault->problem.kind == LINK_VERSION_MISSING;
}

static MissingSymbols gather(const Judge *judge, const Fault *first)
{
    MissingSymbols symbols = {.first = first};
    Map seen = {0};
    LIST_EACH (fault, &judge->outcome->faults) {
        if (!is_binding_fault(fault) || cause_of(fault) != cause_of(first))
            continue;
        const char *name = fault->problem.symbol ? fault->problem.symbol : fault->problem.version;
        if (!map_get(&seen, name))
            LIST_PUSH(judge->arena, &symbols.missing, name);
        map_put(judge->arena, &seen, name, &seen);
        if (fault->problem.is_fatal && !symbols.is_fatal)
            symbols.first = fault;
        symbols.is_fatal = symbols.is_fatal || fault->problem.is_fatal;
    }
    return symbols;
}

static const char *name_missing(Arena *arena, const MissingSymbols *symbols)
{
    const LinkProblem *problem = &symbols->first->problem;
    const char *first = problem->symbol ? problem->symbol : problem->version;
    const size_t others = symbols->missing.count - 1;
    return others ? str_format(arena, "%s and %zu more", first, others) : first;
}

static Severity severity_of(const MissingSymbols *symbols)
{
    return symbols->is_fatal && !symbols->first->is_partial ? SEVERITY_ERROR : SEVERITY_WARNING;
}

static bool has_all(const ElfFile *file, const MissingSymbols *symbols)
{
    LIST_EACH (name, &symbols->missing)
        if (!elf_defines(file, *name) && !elf_defines_version(file, *name))
            return false;
    return true;
}

static void want_newer(Judge *judge, Finding *finding, const Load *load,
                       const MissingSymbols *symbols)
{
    const Version release = nvidia_symbol_release(symbols->first->problem.symbol);
    Version next = version_cut(load_version(load), VERSION_MINOR);
    next.part[1] += next.depth == VERSION_MINOR;
    judge_want(judge, finding, load->library, version_known(release) ? release : next);
}

/* glibc cannot be replaced by itself: every program on the system depends on it. */
static void advise_for_glibc(Judge *judge, Finding *finding, const LinkProblem *problem)
{
    Arena *arena = judge->arena;
    const char *wanted = str_after(problem->version, "_");
    if (!version_known(version_parse(wanted))) { /* GLIBC_PRIVATE changes with each release */
        finding_advise(arena, finding,
                       str_format(arena,
                                  "install a release of %s that is made for this glibc, or use the "
                                  "system that it was built on",
                                  judge->consumer->name),
                       NULL);
        return;
    }
    finding_advise(
        arena, finding,
        str_format(arena,
                   "install a build of %s for a glibc before %s, or build it from source here",
                   judge->consumer->name, wanted),
        NULL);
    finding_advise(arena, finding,
                   str_format(arena, "use a system or an image with glibc %s or later", wanted),
                   NULL);
}

static Finding *report_provider(Judge *judge, const MissingSymbols *symbols)
{
    Arena *arena = judge->arena;
    const Fault *fault = symbols->first;
    const Load *load = judge_load_of(judge, cause_of(fault));
    const char *provider = load ? str_format(arena, "%s %s", load->library->title,
                                             phrase_version(arena, load_version(load)))
                                : str_format(arena, "a %s", path_name(fault->blamed->name));
    Finding *finding = judge_report(
        judge, CODE_SYMBOL_MISSING, severity_of(symbols),
        file_identity(arena, cause_of(fault)->info), "will load %s, which lacks what %s needs: %s",
        provider, path_name(fault->problem.user->path), name_missing(arena, symbols));
    judge_show_loaded(judge, finding, fault->blamed, load ? load->copy : NULL);
    judge_show_hidden(judge, finding, &fault->hidden);
    finding->hints.wrong_request = fault->blamed;
    LIST_EACH (hidden, &fault->hidden)
        if (has_all(hidden->step.file, symbols))
            LIST_PUSH(arena, &finding->hints.better_copies, hidden->step.path);

    if (finding->hints.better_copies.count)
        return finding;
    const Load *user = judge_load_of(judge, fault->problem.user->file);
    if (load && user && user->copy->origin == ORIGIN_PIP)
        finding->hints.too_new = user->library;
    if (load)
        want_newer(judge, finding, load, symbols);
    else if (str_after(fault->problem.version, "GLIBC_"))
        advise_for_glibc(judge, finding, &fault->problem);
    else
        finding_advise(arena, finding,
                       str_format(arena, "install a newer %s", path_name(fault->blamed->name)),
                       NULL);
    return finding;
}

/* With the C++11 ABI, every signature that has a std::string is marked "cxx11". */
static bool has_cxx11_abi(const NativeInterface *interface, const ElfFile *file)
{
    for (size_t at = 0; at < file->strings.count; at += strlen(file->strings.items + at) + 1)
        if (interface->has_symbol(file->strings.items + at) &&
            strstr(file->strings.items + at, "cxx11"))
            return true;
    return false;
}

static const ElfFile *find_library(const Outcome *outcome, const char *name)
{
    LIST_EACH (request, &outcome->requests)
        if ((*request)->object && str_equal((*request)->name, name))
            return (*request)->object->file;
    return NULL;
}

static bool has_other_abi(const Judge *judge, const NativeInterface *interface,
                          const MissingSymbols *symbols)
{
    const ElfFile *core = find_library(judge->outcome, interface->core_library);
    if (!core)
        return false;
    const char *foreign_mark = has_cxx11_abi(interface, core) ? "Ss" : "cxx11";
    LIST_EACH (symbol, &symbols->missing)
        if (interface->has_symbol(*symbol) && strstr(*symbol, foreign_mark))
            return has_cxx11_abi(interface, symbols->first->problem.user->file) !=
                   has_cxx11_abi(interface, core);
    return false;
}

static Finding *report_user(Judge *judge, const MissingSymbols *symbols)
{
    Arena *arena = judge->arena;
    const LinkProblem *problem = &symbols->first->problem;
    const char *cause = file_identity(arena, problem->user->file->info);
    const char *missing = name_missing(arena, symbols);
    const bool is_itself = str_equal(problem->user->path, judge->consumer->path);
    const char *which =
        is_itself ? "" : str_format(arena, "loads %s, which ", path_name(problem->user->path));

    const Framework *framework = framework_with_symbol(judge->context->facts, problem->symbol);
    if (framework) {
        /* All the modules of one package were built together. */
        if (judge->consumer->is_extension)
            cause = judge->consumer->name;
        const char *name = framework->name;
        const char *other = has_other_abi(judge, framework->interface, symbols)
                                ? str_format(arena, "%s's other C++ ABI", name)
                                : str_format(arena, "another %s release", name);
        Finding *finding =
            judge_report(judge, CODE_SYMBOL_MISSING, severity_of(symbols), cause,
                         "%swas built for %s; this %s lacks %s", which, other, name, missing);
        finding->hints.wants_other_build = true;
        finding_advise(
            arena, finding,
            str_format(arena, "rebuild it against this %s, or install a build made for it", name),
            NULL);
        return finding;
    }
    if (judge->consumer->has_unknown_program)
        return judge_report(judge, CODE_NOT_CHECKED, SEVERITY_NOTE, cause,
                            "%sexpects the program that loads it to define %s", which, missing);
    Finding *finding = judge_report(judge, CODE_SYMBOL_MISSING, severity_of(symbols), cause,
                                    "%sneeds %s, which no loaded library defines", which, missing);
    finding_advise(arena, finding,
                   "reinstall or rebuild it against the libraries that it loads here", NULL);
    return finding;
}

void rule_symbol_missing(Judge *judge)
{
    LIST_EACH (fault, &judge->outcome->faults) {
        if (!is_binding_fault(fault) || judge_is_blamed(judge, cause_of(fault)) ||
            judge_is_blamed(judge, fault->problem.user->file))
            continue;
        const MissingSymbols symbols = gather(judge, fault);
        Finding *finding = (symbols.first->blamed ? report_provider : report_user)(judge, &symbols);
        const LinkProblem *problem = &symbols.first->problem;
        const Load *user = judge_load_of(judge, problem->user->file);
        finding_add_evidence(judge->arena, finding,
                             (Evidence){.role = EVIDENCE_NEEDS,
                                        .path = problem->user->path,
                                        .version = load_version(user)});
        if (finding->code == CODE_SYMBOL_MISSING)
            finding_set_link_problem(judge->arena, finding, problem);
        judge_blame(judge, finding, cause_of(fault));
    }
}
