#include "cudacheck/base/path.h"
#include "cudacheck/inspect/package_audit.h"
#include "cudacheck/rules/install_rules.h"

static const char *complaint(Arena *arena, const CompanionMismatch *mismatch)
{
    const char *torch_cuda = version_text(arena, mismatch->torch->cuda);
    switch (mismatch->kind) {
    case MISFIT_RELEASE:
        return str_format(arena, "needs torch %s%s, but torch is %s",
                          version_text(arena, requirement_lowest(mismatch->wanted_torch)),
                          requirement_is_pin(mismatch->wanted_torch) ? "" : " or later",
                          mismatch->torch->version);
    case MISFIT_CUDA:
        return str_format(arena, "was built for CUDA %s, but torch for %s",
                          version_text(arena, mismatch->cuda), torch_cuda);
    case MISFIT_CPU_TORCH:
        return "was built for CUDA, but torch is a CPU build";
    case MISFIT_NO_BINARY:
        break;
    }
    return mismatch->variable
               ? str_format(arena, "has no %s, which %s asks for", mismatch->binary,
                            mismatch->variable)
               : str_format(arena, "has no %s, nor another that it takes for torch's CUDA %s",
                            mismatch->binary, torch_cuda);
}

/* Up to 2.11 torchaudio has torch's release number, and 2.11.0 does not say which torch it needs.
 * NULL if the installer can be left to choose, or the right release is there. */
static const char *matching_release(Arena *arena, const CompanionMismatch *mismatch)
{
    const Version torch = version_cut(version_parse(mismatch->torch->version), VERSION_MINOR);
    if (!str_equal(mismatch->name, "torchaudio") || !mismatch->package ||
        version_at_least(torch, "2.11") ||
        version_agrees(version_parse(mismatch->package->version), torch, VERSION_MINOR))
        return NULL;
    return str_format(arena, "torchaudio==%s.*", version_text(arena, torch));
}

static void advise(Arena *arena, Finding *finding, const CompanionMismatch *mismatch)
{
    FixHints *hints = &finding->hints;
    const Consumer *torch = mismatch->torch;
    const char *release = matching_release(arena, mismatch);
    if (mismatch->variable) {
        LIST_PUSH(arena, &hints->variables, (VariableChange){mismatch->variable, NULL});
    } else if (mismatch->kind == MISFIT_NO_BINARY) {
        LIST_PUSH(arena, &hints->install,
                  mismatch->package
                      ? str_format(arena, "%s>%s", mismatch->name, mismatch->package->version)
                      : mismatch->name);
    } else if (mismatch->kind == MISFIT_RELEASE || release) {
        /* With torch held, the installer picks the release that goes with it. */
        LIST_PUSH(arena, &hints->uninstall, mismatch->name);
        LIST_PUSH(arena, &hints->install, release ? release : mismatch->name);
        LIST_PUSH(arena, &hints->install,
                  str_format(arena, "torch==%s.*", str_until(arena, torch->version, "+")));
    } else {
        const char *build =
            torch->build == BUILD_CPU
                ? "cpu"
                : str_format(arena, "cu%d%d", torch->cuda.part[0], torch->cuda.part[1]);
        finding_advise(arena, finding,
                       str_format(arena,
                                  "reinstall %s from the index or channel that torch came from, "
                                  "in its %s build",
                                  mismatch->name, build),
                       NULL);
    }
}

static bool is_judged(const Judge *judge, const char *name)
{
    LIST_EACH (consumer, judge->context->consumers)
        if (str_equal((*consumer)->name, name))
            return true;
    return false;
}

/* Whatever its modules fail to find follows from the misfit. */
static void blame_modules(Judge *judge, const CompanionMismatch *mismatch)
{
    LIST_EACH (request, &judge->outcome->requests) {
        const SearchStep *found = &(*request)->found;
        if (found->file && path_below(found->path, mismatch->path))
            LIST_PUSH(judge->arena, &judge->blamed, found->file);
    }
}

static void report(Judge *judge, const CompanionMismatch *mismatch)
{
    Arena *arena = judge->arena;
    Finding *finding = judge_report(judge, CODE_COMPANION_MISMATCH, SEVERITY_ERROR, mismatch->path,
                                    "%s", complaint(arena, mismatch));
    finding->summary = str_format(arena, "%s %s", mismatch->name, complaint(arena, mismatch));
    finding->symptom = mismatch->symptom;
    strings_add(arena, &finding->consumers, mismatch->name);
    finding_add_evidence(
        arena, finding,
        (Evidence){EVIDENCE_NEEDS, mismatch->path,
                   version_parse(mismatch->package ? mismatch->package->version : NULL)});
    finding_add_evidence(
        arena, finding,
        (Evidence){EVIDENCE_LOADS, mismatch->torch->path, version_parse(mismatch->torch->version)});
    advise(arena, finding, mismatch);
    blame_modules(judge, mismatch);
}

void rule_companion_mismatch(Judge *judge)
{
    /* A companion that has a turn of its own fails alone, and torch stays sound. */
    LIST_EACH (mismatch, &judge->outcome->audit->mismatches)
        if (str_equal(mismatch->name, judge->consumer->name) || !is_judged(judge, mismatch->name))
            report(judge, mismatch);
}
