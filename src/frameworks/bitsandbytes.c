#include "cudacheck/frameworks/bitsandbytes.h"

#include "cudacheck/frameworks/registry.h"
#include "cudacheck/model/process.h"
#include "cudacheck/nvidia/packed.h"

#include <string.h>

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

const char *bitsandbytes_binary(Arena *arena, const Scenario *scenario, const Consumer *bnb)
{
    if (!bnb->extends || bnb->extends->build != BUILD_CUDA)
        return NULL;
    const char *chosen = variables_get(&scenario->variables, "BNB_CUDA_VERSION");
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
    consumer_find_package(facts, bnb, "bitsandbytes");
    bnb->extends = consumer_find(facts, scenario, "torch");
    if (!bnb->extends || bnb->extends->build == BUILD_UNKNOWN) {
        consumer_give_up(bnb, "is installed without a usable torch");
        return;
    }
    bnb->build = bnb->extends->build;
    const char *binary = bitsandbytes_binary(facts->arena, scenario, bnb);
    if (!binary || !file_is_regular(binary))
        return;
    const int release = version_parse(str_after(binary + strlen(bnb->path), "_cuda")).part[0];
    bnb->cuda = packed_tenths(release);
    bnb->built_for_source = "the binary's name";
}

/* This is part of the import, but only on a machine with a GPU. */
static void use(Process *process, const Consumer *bnb)
{
    const char *binary = bitsandbytes_binary(process->arena, process->scenario, bnb);
    if (binary && file_is_regular(binary))
        process_require(process, NULL, binary, LINK_NOW);
}

const Framework framework_bitsandbytes = {
    .name = "bitsandbytes",
    .describe = describe,
    .use = use,
};
