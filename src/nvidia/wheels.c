#include "cudacheck/nvidia/wheels.h"

#include "cudacheck/base/str.h"

#include <string.h>

#define COMPILER "nvidia-cuda-nvcc"

enum {
    FIRST_WITH_WHEELS = 11,
    FIRST_WITH_SHARED_FOLDER = 13,
};

const char *wheel_name(Arena *arena, const NvidiaLibrary *library, int cuda_major)
{
    if (!library->wheel || cuda_major < FIRST_WITH_WHEELS)
        return NULL;
    if (library->role == ROLE_TOOLKIT && cuda_major >= FIRST_WITH_SHARED_FOLDER)
        return library->wheel;
    return str_format(arena, "%s-cu%d", library->wheel, cuda_major);
}

const char *wheel_compiler_name(Arena *arena, int cuda_major)
{
    return cuda_major >= FIRST_WITH_SHARED_FOLDER ? COMPILER
                                                  : str_format(arena, COMPILER "-cu%d", cuda_major);
}

const char *wheel_compiler_folder(Arena *arena, int cuda_major)
{
    return cuda_major >= FIRST_WITH_SHARED_FOLDER
               ? str_format(arena, WHEEL_SHARED_FOLDER "%d", cuda_major)
               : "nvidia/cuda_nvcc";
}

const char *wheel_compiler_pattern(const char *folder)
{
    return str_equal(folder, "cuda_nvcc") ? COMPILER "-cu*" : COMPILER;
}

int wheel_cuda_major(const char *name)
{
    const char *suffix = str_after(strrchr(name, '-'), "-cu");
    const int number =
        version_parse(suffix && str_starts(suffix, "da") ? suffix + 2 : suffix).part[0];
    return number >= 100 ? number / 10 : number;
}
