#include "cudacheck/frameworks/torch.h"

#include "cudacheck/base/path.h"
#include "cudacheck/inspect/package_audit.h"
#include "cudacheck/nvidia/packed.h"

#include <string.h>

/* bitsandbytes ships one binary for each CUDA release, and picks one by torch's. */

#define CHOICE_VARIABLE "BNB_CUDA_VERSION"

enum {
    HIGHEST_MINOR = 9 /* the file names have room for one digit */
};

static const char *binary_for(Arena *arena, const Consumer *bnb, int major, int minor)
{
    return str_format(arena, "%s/libbitsandbytes_cuda%d%d.so", bnb->path, major, minor);
}

/* The nearest lower minor, or else the nearest higher. */
static const char *find_nearest(Arena *arena, const Consumer *bnb, Version cuda)
{
    for (int minor = cuda.part[1] < HIGHEST_MINOR ? cuda.part[1] : HIGHEST_MINOR; minor >= 0;
         minor--)
        if (file_is_regular(binary_for(arena, bnb, cuda.part[0], minor)))
            return binary_for(arena, bnb, cuda.part[0], minor);
    return file_glob_first(arena, bnb->path,
                           str_format(arena, "libbitsandbytes_cuda%d[0-9].so", cuda.part[0]));
}

/* The path that it would open, which may not exist. NULL unless its torch is a CUDA build. */
static const char *find_binary(Arena *arena, const Variables *variables, const Consumer *bnb)
{
    if (!bnb->extends || bnb->extends->build != BUILD_CUDA)
        return NULL;
    const char *chosen = variables_get(variables, CHOICE_VARIABLE);
    if (str_is_set(chosen))
        return str_format(arena, "%s/libbitsandbytes_cuda%s.so", bnb->path, chosen);
    const Version cuda = bnb->extends->cuda;
    const char *nearest = version_at_least(version_parse(bnb->version), "0.50")
                              ? find_nearest(arena, bnb, cuda)
                              : NULL;
    return nearest ? nearest : binary_for(arena, bnb, cuda.part[0], cuda.part[1]);
}

static void describe(Facts *facts, const Scenario *scenario, Consumer *bnb)
{
    if (!torch_extend(facts, scenario, bnb))
        return;
    const char *binary = find_binary(facts->arena, &scenario->variables, bnb);
    if (!binary || !file_is_regular(binary))
        return;
    const int release = version_parse(str_after(binary + strlen(bnb->path), "_cuda")).part[0];
    bnb->cuda = packed_tenths(release);
    bnb->built_for_source = "the binary's name";
}

/* This is part of the import, but only on a machine with a GPU. */
static void use(Process *process, const Consumer *bnb)
{
    const char *binary = find_binary(process->arena, &process->scenario->variables, bnb);
    if (binary && file_is_regular(binary))
        process_require(process, NULL, binary, LINK_NOW);
}

Finding *bitsandbytes_check(Facts *facts, const Scenario *scenario, const Consumer *bnb)
{
    Arena *arena = facts->arena;
    const char *binary = find_binary(arena, &scenario->variables, bnb);
    /* Before 0.41 it went by the first runtime that it came across, and not by torch. */
    if (!binary || file_is_regular(binary) ||
        !version_at_least(version_parse(bnb->version), "0.41"))
        return NULL;

    const bool is_forced = file_is_regular(find_binary(arena, &(Variables){.entries = {0}}, bnb));
    const char *problem =
        is_forced
            ? str_format(arena, "has no %s, which " CHOICE_VARIABLE " asks for", path_name(binary))
            : str_format(arena, "has no %s, nor another that it takes for torch's CUDA %s",
                         path_name(binary), version_text(arena, bnb->extends->cuda));
    const char *rule = consumer_read(arena, bnb, "cextension.py");
    const char *symptom =
        str_after(rule, "No compatible") ? "No compatible CUDA binary found at [...]"
        : str_after(rule, "binary not found at")
            ? "Configured CUDA binary not found at [...]"
            : "The installed version of bitsandbytes was compiled without GPU support";

    Finding *finding = package_audit_mismatch(arena, bnb, problem, symptom);
    LIST_PUSH(arena, &finding->data.files, binary);
    if (is_forced)
        LIST_PUSH(arena, &finding->hints.variables, (VariableChange){.name = CHOICE_VARIABLE});
    else
        LIST_PUSH(arena, &finding->hints.packages.install,
                  str_format(arena, "%s>%s", bnb->name, bnb->version));
    return finding;
}

const Framework framework_bitsandbytes = {
    .name = "bitsandbytes",
    .distributions = "bitsandbytes",
    .describe = describe,
    .use = use,
    .variables = CHOICE_VARIABLE,
    .is_auxiliary = true,
};
