#include "cudacheck/nvidia/libraries.h"

#include "cudacheck/base/path.h"
#include "cudacheck/base/str.h"

#include <string.h>
#include <strings.h>

#define CUDNN                                                                                      \
    .title = "cuDNN", .wheel = "nvidia-cudnn", .conda = "libcudnn", .old_conda = "cudnn",          \
    .role = ROLE_SEPARATE, .family = FAMILY_CUDNN
#define NPP_PART(part)                                                                             \
    {                                                                                              \
        "npp" part, "NPP", "nvidia-npp", "libnpp", .sonames = "10 11 12 13", .follows_cuda = true  \
    }
#define CUDNN_PART(major, part) .name = "cudnn_" part, CUDNN, .part_of_major = (major)
#define CUDNN_ENGINE(part)                                                                         \
    CUDNN_PART(9, part), .is_opened_by_first_part = true, .is_optional_part = true

/* Calls and macros are from NVIDIA's headers, and SONAMEs from its wheels and toolkits:
 * https://docs.nvidia.com/cuda/cuda-toolkit-release-notes/index.html
 * cuDNN's constants are undocumented; they were seen from 8.1 to 9.29. A family's head comes first,
 * and cuDNN's parts are in the order in which they load. */
static const NvidiaLibrary libraries[] = {
    {"cudart", "CUDA runtime", "nvidia-cuda-runtime", "cuda-cudart", .call = CALL_CUDA,
     .version_function = "cudaRuntimeGetVersion", .header = "cuda_runtime_api.h",
     .macro_prefix = "CUDART_", .sonames = "= 11.0 12 13", .follows_cuda = true},
    {"cublas", "cuBLAS", "nvidia-cublas", "libcublas", .family = FAMILY_CUBLAS,
     .call = CALL_PROPERTY, .version_function = "cublasGetProperty", .family_depth = VERSION_PATCH,
     .mixed_symptom = "CUBLAS_STATUS_INVALID_VALUE, or an undefined symbol",
     .header = "cublas_api.h", .macro_prefix = "CUBLAS_VER_", .sonames = "10 11 12 13",
     .follows_cuda = true},
    {"cublasLt", "cuBLASLt", "nvidia-cublas", "libcublas", .family = FAMILY_CUBLAS,
     .call = CALL_PROPERTY, .version_function = "cublasLtGetProperty", .header = "cublas_api.h",
     .macro_prefix = "CUBLAS_VER_", .sonames = "10 11 12 13", .follows_cuda = true},
    {"cufft", "cuFFT", "nvidia-cufft", "libcufft", .call = CALL_PROPERTY,
     .version_function = "cufftGetProperty", .header = "cufft.h", .macro_prefix = "CUFFT_VER_",
     .sonames = "10 10 11 12"},
    {"curand", "cuRAND", "nvidia-curand", "libcurand", .call = CALL_PROPERTY,
     .version_function = "curandGetProperty", .header = "curand.h", .macro_prefix = "CURAND_VER_",
     .sonames = "10 10 10 10"},
    {"cusolver", "cuSOLVER", "nvidia-cusolver", "libcusolver", .call = CALL_PROPERTY,
     .version_function = "cusolverGetProperty", .header = "cusolver_common.h",
     .macro_prefix = "CUSOLVER_VER_", .sonames = "10 11 11 12"},
    {"cusparse", "cuSPARSE", "nvidia-cusparse", "libcusparse", .call = CALL_PROPERTY,
     .version_function = "cusparseGetProperty", .header = "cusparse.h",
     .macro_prefix = "CUSPARSE_VER_", .sonames = "10 11 12 12"},
    {"nvJitLink", "nvJitLink", "nvidia-nvjitlink", "libnvjitlink", .call = CALL_MAJOR_MINOR,
     .version_function = "nvJitLinkVersion", .sonames = "- - 12 13", .follows_cuda = true},
    {"nvrtc", "NVRTC", "nvidia-cuda-nvrtc", "cuda-nvrtc", .family = FAMILY_NVRTC,
     .call = CALL_MAJOR_MINOR, .version_function = "nvrtcVersion", .family_depth = VERSION_MINOR,
     .mixed_symptom = "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE", .sonames = "= 11.2 12 13",
     .follows_cuda = true},
    {"nvrtc-builtins", "NVRTC builtins", "nvidia-cuda-nvrtc", "cuda-nvrtc", .family = FAMILY_NVRTC,
     .sonames = "= = = =", .follows_cuda = true},
    {"cupti", "CUPTI", "nvidia-cuda-cupti", "cuda-cupti", .call = CALL_CUPTI,
     .version_function = "cuptiGetVersion", .sonames = "= = 12 13", .follows_cuda = true},
    NPP_PART("c"),
    NPP_PART("ial"),
    NPP_PART("icc"),
    NPP_PART("idei"),
    NPP_PART("if"),
    NPP_PART("ig"),
    NPP_PART("im"),
    NPP_PART("ist"),
    NPP_PART("isu"),
    NPP_PART("itc"),
    NPP_PART("s"),
    {"nvjpeg", "nvJPEG", "nvidia-nvjpeg", "libnvjpeg", .sonames = "10 11 12 13",
     .follows_cuda = true},
    {"cufile", "cuFile", "nvidia-cufile", "libcufile"},
    {"nvToolsExt", "NVTX", "nvidia-nvtx", "cuda-nvtx"},

    {.name = "cudnn",
     CUDNN,
     .call = CALL_CUDNN,
     .version_function = "cudnnGetVersion",
     .cuda_function = "cudnnGetCudartVersion",
     .header = "cudnn_version.h",
     .macro_prefix = "CUDNN_",
     .wheels_collide = true,
     .family_depth = VERSION_PATCH,
     .mixed_symptom = "CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH, or an undefined symbol"},
    {CUDNN_PART(9, "graph"), .version_constant = "cudnn_graph_version"},
    {CUDNN_PART(9, "ops"), .version_constant = "cudnn_ops_infer_version"},
    {CUDNN_PART(9, "cnn")},
    {CUDNN_PART(9, "adv"), .version_constant = "cudnn_adv_infer_version"},
    {CUDNN_PART(9, "ext"), .is_optional_part = true},
    {CUDNN_ENGINE("engines_precompiled")},
    {CUDNN_ENGINE("engines_runtime_compiled")},
    {CUDNN_ENGINE("engines_tensor_ir")},
    {CUDNN_ENGINE("heuristic")},
    {CUDNN_PART(8, "ops_infer"), .version_constant = "cudnn_ops_infer_version"},
    {CUDNN_PART(8, "ops_train"), .version_constant = "cudnn_ops_train_version"},
    {CUDNN_PART(8, "cnn_infer"), .version_constant = "cudnn_cnn_infer_version"},
    {CUDNN_PART(8, "cnn_train"), .version_constant = "cudnn_cnn_train_version"},
    {CUDNN_PART(8, "adv_infer"), .version_constant = "cudnn_adv_infer_version"},
    {CUDNN_PART(8, "adv_train"), .version_constant = "cudnn_adv_train_version"},

    {"nccl", "NCCL", "nvidia-nccl", "nccl", .role = ROLE_SEPARATE, .call = CALL_NCCL,
     .version_function = "ncclGetVersion", .header = "nccl.h", .macro_prefix = "NCCL_",
     .wheels_collide = true},
    {"cusparseLt", "cuSPARSELt", "nvidia-cusparselt", "cusparselt", .role = ROLE_SEPARATE,
     .call = CALL_PROPERTY, .version_function = "cusparseLtGetProperty", .header = "cusparseLt.h",
     .macro_prefix = "CUSPARSELT_VER_", .wheels_collide = true},
    {"cudss", "cuDSS", "nvidia-cudss", "libcudss", .role = ROLE_SEPARATE, .call = CALL_PROPERTY,
     .version_function = "cudssGetProperty"},
    {"cutensor", "cuTENSOR", "cutensor", "cutensor", .role = ROLE_SEPARATE, .call = CALL_CUTENSOR,
     .version_function = "cutensorGetVersion", .cuda_function = "cutensorGetCudartVersion",
     .header = "cutensor.h", .macro_prefix = "CUTENSOR_"},
    {"nvshmem_host", "NVSHMEM", "nvidia-nvshmem", "libnvshmem3", .role = ROLE_SEPARATE,
     .call = CALL_NVSHMEM, .version_function = "nvshmemx_vendor_get_version_info",
     .wheels_collide = true},
    {"nvinfer", "TensorRT", "tensorrt", "libnvinfer", .role = ROLE_SEPARATE, .call = CALL_TENSORRT,
     .version_function = "getInferLibVersion"},
    {"nvinfer_plugin", "TensorRT plugins", "tensorrt", "libnvinfer", .role = ROLE_SEPARATE},

    {"cuda", "CUDA driver", .role = ROLE_DRIVER, .call = CALL_CUDA,
     .version_function = "cuDriverGetVersion"},
    {"nvidia-ml", "NVML", .role = ROLE_DRIVER},
    {"nvidia-ptxjitcompiler", "PTX JIT compiler", .role = ROLE_DRIVER},
};

const NvidiaLibrary nvidia_unlisted_cudnn_part = {.name = "cudnn_part", CUDNN};

const NvidiaLibrary *nvidia_library_after(const NvidiaLibrary *library)
{
    const NvidiaLibrary *next = library ? library + 1 : libraries;
    return next < libraries + ARRAY_COUNT(libraries) ? next : NULL;
}

const NvidiaLibrary *nvidia_library_named(const char *name)
{
    ARRAY_EACH (library, libraries)
        if (strcasecmp(library->name, name) == 0)
            return library;
    return NULL;
}

/* A wheel appends a dash or a dot, and eight hex digits, to each library that it bundles. */
static const char *skip_bundling_hashes(const char *text)
{
    while ((text[0] == '-' || text[0] == '.') && strspn(text + 1, "0123456789abcdef") == 8)
        text += 9;
    return text;
}

static bool is_library_suffix(const char *text)
{
    text = skip_bundling_hashes(text);
    return str_starts(text, ".so") && !text[3 + strspn(text + 3, ".0123456789")];
}

const NvidiaLibrary *nvidia_library_of_file(const char *path)
{
    const char *name = path_name(path);
    if (!str_starts(name, "libcu") && !str_starts(name, "libn"))
        return NULL;
    name += strlen("lib");
    ARRAY_EACH (library, libraries)
        if (str_starts(name, library->name) && is_library_suffix(name + strlen(library->name)))
            return library;
    const bool is_part = str_starts(name, "cudnn_") &&
                         is_library_suffix(name + strspn(name, "abcdefghijklmnopqrstuvwxyz_"));
    return is_part ? &nvidia_unlisted_cudnn_part : NULL;
}

bool nvidia_library_is(const NvidiaLibrary *library, const char *name)
{
    return library && str_equal(library->name, name);
}

const NvidiaLibrary *nvidia_family_head(const NvidiaLibrary *library)
{
    ARRAY_EACH (head, libraries)
        if (library->family != FAMILY_NONE && head->family == library->family)
            return head;
    return library;
}

Version nvidia_file_suffix(const char *path)
{
    return version_parse(path ? str_after(path_name(path), ".so.") : NULL);
}

const char *nvidia_soname(Arena *arena, const NvidiaLibrary *library, Version cuda)
{
    const StringList suffixes = str_words(arena, library->sonames, " ");
    if (!suffixes.count || !version_known(cuda) || cuda.part[0] - 10 >= (int)suffixes.count)
        return NULL;
    const char *suffix = version_at_least(cuda, "10.1") ? suffixes.items[cuda.part[0] - 10] : "=";
    if (nvidia_library_is(library, "cusolver") && cuda.part[0] == 11 && cuda.part[1] == 0)
        suffix = "10";
    if (str_equal(suffix, "="))
        return str_format(arena, "lib%s.so.%d.%d", library->name, cuda.part[0], cuda.part[1]);
    return str_equal(suffix, "-") ? NULL : str_format(arena, "lib%s.so.%s", library->name, suffix);
}

size_t nvidia_symbol_prefix(const NvidiaLibrary *library, const char *symbol)
{
    const char *prefix = nvidia_library_is(library, "cudart") ? "cuda" : library->name;
    const size_t length = strcspn(prefix, "_");
    return strncasecmp(symbol + strspn(symbol, "_"), prefix, length) == 0 ? length : 0;
}

Version nvidia_symbol_release(const char *symbol)
{
    const char *suffix =
        symbol && str_starts(symbol, "__nvJitLink") ? strchr(symbol + 2, '_') : NULL;
    const char *minor = suffix ? strchr(suffix + 1, '_') : NULL;
    if (!minor)
        return (Version){0};
    return version_of(version_parse(suffix + 1).part[0], version_parse(minor + 1).part[0]);
}
