/* NVIDIA's shared libraries: their names, their packages, and the ways to learn their versions. */
#pragma once

#include "cudacheck/base/version.h"

#define CONDA_CUDA_VERSION "cuda-version" /* holds all of a conda prefix to one CUDA */
#define CONDA_TOOLKIT "cudatoolkit" /* up to CUDA 11, one conda package has the whole toolkit */

typedef enum {
    ROLE_TOOLKIT,  /* released with the CUDA toolkit */
    ROLE_SEPARATE, /* released by itself, in one build for each CUDA major */
    ROLE_DRIVER,
} LibraryRole;

/* Libraries that only work with others of the same release. */
typedef enum {
    FAMILY_NONE,
    FAMILY_CUDNN,
    FAMILY_CUBLAS,
    FAMILY_NVRTC,
} LibraryFamily;

/* The shape of a version call; probe/cuda_abi.h has the types. */
typedef enum {
    CALL_NONE,
    CALL_PROPERTY,
    CALL_CUDA,
    CALL_CUDNN,
    CALL_MAJOR_MINOR,
    CALL_NCCL,
    CALL_CUPTI,
    CALL_CUTENSOR,
    CALL_TENSORRT,
    CALL_NVSHMEM,
} VersionCall;

typedef struct {
    const char *name; /* of the file lib<name>.so */
    const char *title;
    const char *wheel;             /* without a -cuNN suffix */
    const char *conda, *old_conda; /* its package, and the one that older builds use */
    LibraryRole role;
    LibraryFamily family;

    VersionCall call;
    const char *version_function;
    const char *cuda_function; /* tells the CUDA that it was built for */
    const char *version_constant;
    const char *header, *macro_prefix; /* <prefix>MAJOR, <prefix>MINOR, <prefix>PATCH... */

    /* The SONAME's suffix in CUDA 10.1 and in each later major. "=" is the CUDA major.minor, and
     * "-" means that there is no such library. */
    const char *sonames;
    bool follows_cuda;   /* its major is the CUDA major */
    bool wheels_collide; /* its wheels for two CUDA majors install the same files */

    /* For the head of a family. */
    int family_depth;          /* to which the members' versions must agree */
    const char *mixed_symptom; /* what is seen if they do not */

    /* For a part of cuDNN, which the front library, libcudnn, opens when it is first used. */
    int part_of_major;
    bool is_opened_by_first_part; /* rather than by the front library */
    bool is_optional_part;        /* some releases and trimmed installs lack it */
} NvidiaLibrary;

/* Stands for every libcudnn_*.so that the table lacks. */
extern const NvidiaLibrary nvidia_unlisted_cudnn_part;

/* The library after this one in the table, the first after NULL, and NULL after the last. */
const NvidiaLibrary *nvidia_library_after(const NvidiaLibrary *library);

/* By `name`, in any letter case. NULL if it is not NVIDIA's. */
const NvidiaLibrary *nvidia_library_named(const char *name);

/* By file name or path: libcudnn.so.9, or a wheel's renamed libcudnn-1a2b3c4d.so.9.1.0. */
const NvidiaLibrary *nvidia_library_of_file(const char *path);

bool nvidia_library_is(const NvidiaLibrary *library, const char *name);

/* The library that gives its family's name and package: cudnn for cudnn_ops. */
const NvidiaLibrary *nvidia_family_head(const NvidiaLibrary *library);

/* The numbers after ".so." in a file name or path. */
Version nvidia_file_suffix(const char *path);

/* The SONAME that a toolkit library has in a CUDA release; NULL if the table does not know. */
const char *nvidia_soname(Arena *arena, const NvidiaLibrary *library, Version cuda);

/* How many letters at the start of `symbol` are the library's prefix: 4 for NCCL and ncclCommSplit.
 * 0 if the symbol is not named as its functions are. */
size_t nvidia_symbol_prefix(const NvidiaLibrary *library, const char *symbol);

/* The release that brought a function, if its name tells: 12.4 for __nvJitLinkCreate_12_4. */
Version nvidia_symbol_release(const char *symbol);
