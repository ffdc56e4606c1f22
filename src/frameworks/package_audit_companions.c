/* torchvision, torchaudio and bitsandbytes each have a rule about the torch beside them. The rules
 * have changed between releases, so they are read from the installed source. */
#include "cudacheck/base/path.h"
#include "cudacheck/frameworks/bitsandbytes.h"
#include "cudacheck/inspect/package_audit.h"
#include "cudacheck/nvidia/packed.h"
#include "cudacheck/scan/source_text.h"

typedef struct Companion Companion;

struct Companion {
    const char *name;
    bool (*refuses)(Facts *facts, const Scenario *scenario, const Companion *companion,
                    CompanionMismatch *mismatch);
    const char *rule_file, *binary;
    const char *title;        /* as its messages write its name */
    const char *load_failure; /* what is seen when its binary does not load */
};

static const ElfFile *native_library(Facts *facts, const Companion *companion, const char *folder)
{
    const char *path = file_glob_first(facts->arena, folder, companion->binary);
    return path ? facts_elf(facts, path) : NULL;
}

/* Wheels say 0.20.1+cu124. Other builds show the major alone, in the runtime that they need. */
static Version cuda_built_for(Arena *arena, const char *folder, const ElfFile *binary)
{
    const char *source = file_read_text(arena, path_join(arena, folder, "version.py"));
    const char *version = source_value(arena, source, "__version__");
    const int packed = version_parse(str_after(version, "+cu")).part[0];
    if (packed)
        return packed_tenths(packed);
    LIST_EACH (name, &binary->needed)
        if (str_starts(*name, "libcudart"))
            return version_cut(nvidia_file_suffix(*name), VERSION_MAJOR);
    return (Version){0};
}

/* Its C++ interface changes with each minor release of torch, but not with a patch. */
static bool wants_other_release(Facts *facts, const Scenario *scenario, CompanionMismatch *mismatch)
{
    if (!mismatch->package || package_is_from_conda(facts, mismatch->package))
        return false;
    const Requirement *wanted = package_set_requirement(python_packages(facts, scenario->python),
                                                        mismatch->package, "torch", NO_EXTRA);
    const Version installed = version_parse(mismatch->torch->version);
    if (!wanted || !version_known(installed))
        return false;
    mismatch->wanted_torch = wanted;
    const int order = version_compare(installed, requirement_lowest(wanted), VERSION_MINOR);
    return requirement_is_pin(wanted) ? order != 0 : order < 0;
}

static bool refuses_as_domain_library(Facts *facts, const Scenario *scenario,
                                      const Companion *companion, CompanionMismatch *mismatch)
{

    Arena *arena = facts->arena;
    const ElfFile *binary = native_library(facts, companion, mismatch->path);
    if (!binary)
        return false;
    mismatch->cuda = cuda_built_for(arena, mismatch->path, binary);
    mismatch->symptom = companion->load_failure;
    if (wants_other_release(facts, scenario, mismatch)) {
        mismatch->kind = MISFIT_RELEASE;
        return true;
    }
    if (mismatch->torch->build == BUILD_CPU) {
        mismatch->kind = MISFIT_CPU_TORCH;
        return strings_contain(&binary->needed, "libtorch_cuda.so") ||
               strings_contain(&binary->needed, "libc10_cuda.so");
    }

    const char *rule_path = file_glob_first(arena, mismatch->path, companion->rule_file);
    const char *rule = rule_path ? file_read_text(arena, rule_path) : NULL;
    const bool minds_minor = str_after(rule, "compiled with different CUDA versions");
    mismatch->kind = MISFIT_CUDA;
    mismatch->symptom = str_format(
        arena, "Detected that PyTorch and %s were compiled with different CUDA%s versions",
        companion->title, minds_minor ? "" : " major");
    return !version_agrees(mismatch->cuda, mismatch->torch->cuda,
                           minds_minor ? VERSION_MINOR : VERSION_MAJOR);
}

static bool refuses_as_bitsandbytes(Facts *facts, const Scenario *scenario,
                                    const Companion *companion, CompanionMismatch *mismatch)
{
    static const char variable[] = "BNB_CUDA_VERSION";
    Arena *arena = facts->arena;
    const Consumer bnb = {.path = mismatch->path,
                          .version = mismatch->package ? mismatch->package->version : NULL,
                          .extends = mismatch->torch};
    const char *binary = bitsandbytes_binary(arena, scenario, &bnb);
    /* Before 0.41 it went by the first runtime that it came across, and not by torch. */
    if (!binary || file_is_regular(binary) || !version_at_least(version_parse(bnb.version), "0.41"))
        return false;

    Scenario unforced = *scenario;
    unforced.variables = variables_with(arena, &scenario->variables, variable, NULL);
    const char *rule = consumer_read(arena, &bnb, companion->rule_file);
    mismatch->kind = MISFIT_NO_BINARY;
    mismatch->binary = path_name(binary);
    mismatch->variable =
        file_is_regular(bitsandbytes_binary(arena, &unforced, &bnb)) ? variable : NULL;
    mismatch->symptom =
        str_after(rule, "No compatible")         ? "No compatible CUDA binary found at [...]"
        : str_after(rule, "binary not found at") ? "Configured CUDA binary not found at [...]"
                                                 : companion->load_failure;
    return true;
}

static const Companion companions[] = {
    {"torchvision", refuses_as_domain_library, "extension.py", "_C*.so", "torchvision",
     "RuntimeError: operator torchvision::nms does not exist"},
    {"torchaudio", refuses_as_domain_library, "_extension/utils.py", "lib/libtorchaudio.*so",
     "TorchAudio", "OSError: [...]/torchaudio/lib/libtorchaudio.so"},
    {"bitsandbytes", refuses_as_bitsandbytes, "cextension.py", NULL, NULL,
     "The installed version of bitsandbytes was compiled without GPU support"},
};

CompanionMismatchList package_audit_companions(Facts *facts, const Scenario *scenario,
                                               const Consumer *consumer)
{
    Arena *arena = facts->arena;
    const bool is_torch = str_equal(consumer->name, "torch");
    CompanionMismatchList mismatches = {0};
    ARRAY_EACH (companion, companions) {
        const bool is_concerned =
            str_equal(consumer->name, companion->name) || (is_torch && !scenario->imports.count);
        CompanionMismatch mismatch = {.name = companion->name};
        if (!is_concerned ||
            !(mismatch.path = python_find_package(arena, scenario->python, companion->name)))
            continue;
        mismatch.torch = is_torch ? consumer : consumer->extends;
        mismatch.package =
            packages_find(facts, PACKAGE_PIP, path_folder(arena, mismatch.path), companion->name);
        if (mismatch.torch &&
            (mismatch.torch->build == BUILD_CUDA || mismatch.torch->build == BUILD_CPU) &&
            companion->refuses(facts, scenario, companion, &mismatch))
            LIST_PUSH(arena, &mismatches, mismatch);
    }
    return mismatches;
}
