/* What the driver and NVIDIA's libraries say. Numbers and names are from NVIDIA's headers. */
#include "cudacheck/explain/decode.h"

#define CAUSES_WRONG_LIBRARY                                                                       \
    (CAUSE(FAMILY_MIXED) | CAUSE(RUNTIME_MISMATCH) | CAUSE(PACKAGE_OVERWRITTEN) |                  \
     CAUSE(LIBRARY_BROKEN))

static const Message messages[] = {
    {"out-of-memory",
     "CUDA out of memory|CUDA error: out of memory|CUDA_ERROR_OUT_OF_MEMORY|"
     "cudaErrorMemoryAllocation|CUBLAS_STATUS_ALLOC_FAILED|CUDNN_STATUS_ALLOC_FAILED|"
     "OOM when allocating tensor",
     "The GPU's memory is full. The installation is not at fault.",
     "Use a smaller batch or model, and look for other processes in nvidia-smi.", .error = 2},
    {"not-initialized",
     "CUDA_ERROR_NOT_INITIALIZED|cudaErrorInitializationError|CUDA error: initialization error|"
     "CUDA driver initialization failed",
     "The driver could not start, or the process was forked after CUDA had started.", NULL,
     .causes = CAUSE(DRIVER_ERROR), .error = 3},
    {"stub-library",
     "CUDA driver is a stub library|CUDA_ERROR_STUB_LIBRARY|cudaErrorStubLibrary|"
     "You should always run with libnvidia-ml.so that is installed with your NVIDIA Display Driver",
     "A toolkit's link-time stub was loaded in place of the driver's library.", NULL,
     .causes = CAUSE(DRIVER_STUB), .error = 34},
    {"insufficient-driver",
     "CUDA driver version is insufficient for CUDA runtime version|cudaErrorInsufficientDriver",
     "The driver is too old for the CUDA runtime's major. The runtime says the same if it finds no "
     "driver at all.",
     "Use a build for the CUDA major that nvidia-smi shows, or install a newer driver. In a "
     "container, pass the GPUs in.",
     .causes = CAUSE(DRIVER_TOO_OLD) | CAUSE(DRIVER_MISSING) | CAUSE(DRIVER_STUB), .error = 35},
    {"call-needs-newer-driver",
     "API call is not supported in the installed CUDA driver|cudaErrorCallRequiresNewerDriver|"
     "CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER",
     "The runtime is of a later minor than the driver. Most calls work that way, but this one does "
     "not.",
     "Install a newer driver, or a build for the CUDA that nvidia-smi shows.", .error = 36},
    {"devices-unavailable",
     "busy or unavailable|CUDA_ERROR_DEVICE_UNAVAILABLE|cudaErrorDevicesUnavailable",
     "Another process has the GPU to itself, or its compute mode forbids use.", NULL,
     .causes = CAUSE(DRIVER_ERROR), .error = 46},
    {"no-device",
     "no CUDA-capable device is detected|CUDA_ERROR_NO_DEVICE|cudaErrorNoDevice|"
     "No CUDA GPUs are available|No visible GPU devices|"
     "kernel driver does not appear to be running on this host",
     "libcuda loaded, but sees no GPU: there is none, the kernel module is not loaded, or a "
     "variable hides them all.",
     NULL,
     .causes = CAUSE(GPU_HIDDEN) | CAUSE(DRIVER_ERROR) | CAUSE(DRIVER_WSL) | CAUSE(GPU_MISSING),
     .error = 100, .old_error = 38},
    {"invalid-device", "invalid device ordinal|CUDA_ERROR_INVALID_DEVICE|cudaErrorInvalidDevice",
     "The program asked for a GPU by a number that is not in use. The visible GPUs are numbered "
     "from 0.",
     NULL, .causes = CAUSE(DRIVER_ERROR), .error = 101},
    {"invalid-image",
     "device kernel image is invalid|CUDA_ERROR_INVALID_IMAGE|cudaErrorInvalidKernelImage",
     "The driver cannot load the GPU code, usually because a compiler of a later CUDA major made "
     "it.",
     "Let the ptxas or NVRTC of the framework's own CUDA be found first, or install a newer "
     "driver.",
     .causes = CAUSE(COMPILER_MISMATCH), .error = 200},
    {"no-kernel-image",
     "no kernel image is available|CUDA_ERROR_NO_BINARY_FOR_GPU|cudaErrorNoKernelImageForDevice",
     "The package has no code for this GPU: the GPU is newer than the build, or so old that it was "
     "dropped.",
     "Install a build for a CUDA that supports the GPU, or build the package for its architecture.",
     .causes = CAUSE(GPU_UNSUPPORTED), .error = 209, .old_error = 48},
    {"invalid-ptx", "a PTX JIT compilation failed|CUDA_ERROR_INVALID_PTX|cudaErrorInvalidPtx",
     "The package has no compiled code for this GPU, and the driver could not compile its PTX.",
     "Install a build that has compiled code for this GPU, or a newer driver.",
     .causes = CAUSE(GPU_UNSUPPORTED) | CAUSE(PTX_TOO_NEW) | CAUSE(COMPILER_MISMATCH),
     .error = 218},
    {"jit-compiler-not-found",
     "PTX JIT compiler library not found|CUDA_ERROR_JIT_COMPILER_NOT_FOUND|"
     "cudaErrorJitCompilerNotFound",
     "The driver's libnvidia-ptxjitcompiler.so.1 is missing, or is not of libcuda's version.",
     "Reinstall the driver. In WSL, remove the Linux driver packages.", .causes = CAUSE(DRIVER_WSL),
     .error = 221},
    {"ptx-unsupported",
     "the provided PTX was compiled with an unsupported toolchain|"
     "CUDA_ERROR_UNSUPPORTED_PTX_VERSION|cudaErrorUnsupportedPtxVersion",
     "The only code for this GPU is PTX, from a later CUDA than the driver can compile.",
     "Install a newer driver, or a build that has compiled code for this GPU.",
     .causes = CAUSE(PTX_TOO_NEW), .error = 222},
    {"driver-not-opened", "CUDA_ERROR_SHARED_OBJECT_INIT_FAILED|cudaErrorSharedObjectInitFailed",
     "TensorFlow gives this number when it cannot load libcuda.so.1. It does no harm on a machine "
     "without a GPU.",
     "Install the driver, or give the container or batch job a GPU.",
     .causes = CAUSE(DRIVER_MISSING) | CAUSE(LIBRARY_BROKEN), .library = "cuda", .error = 303},
    {"system-call-failed",
     "OS call failed or operation not supported|CUDA_ERROR_OPERATING_SYSTEM|"
     "cudaErrorOperatingSystem",
     "One of the driver's system calls failed.", NULL, .causes = CAUSE(DRIVER_ERROR), .error = 304},
    {"illegal-address",
     "an illegal memory access was encountered|CUDA_ERROR_ILLEGAL_ADDRESS|cudaErrorIllegalAddress",
     "A kernel used a bad address. That is a bug in the program or a library, and seldom the "
     "installation's.",
     "Run again with CUDA_LAUNCH_BLOCKING=1, so that the error is reported at the right call.",
     .error = 700, .old_error = 77},
    {"device-assert", "device-side assert triggered|CUDA_ERROR_ASSERT|cudaErrorAssert",
     "A kernel's own check failed, often on an index or class label that is out of range. The "
     "installation is not at fault.",
     "Run the same step on the CPU for a clearer message.", .error = 710, .old_error = 59},
    {"system-not-ready",
     "system not yet initialized|CUDA_ERROR_SYSTEM_NOT_READY|cudaErrorSystemNotReady",
     "The GPUs are joined by NVSwitch, and its fabric is not up.", NULL,
     .causes = CAUSE(DRIVER_ERROR), .error = 802},
    {"driver-versions-differ",
     "system has unsupported display driver / cuda driver combination|"
     "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH|cudaErrorSystemDriverMismatch|"
     "Driver/library version mismatch|NVML_ERROR_LIB_RM_VERSION_MISMATCH|NVML error 18|NVRM: API "
     "mismatch|"
     "does not match DSO version",
     "The driver's libraries and the loaded kernel module are of different versions, as after an "
     "upgrade without a reboot.",
     NULL, .causes = CAUSE(DRIVER_MISMATCH) | CAUSE(DRIVER_COMPAT), .error = 803},
    {"compat-refused",
     "forward compatibility was attempted on non supported HW|"
     "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE|cudaErrorCompatNotSupportedOnDevice",
     "libcuda is newer than the kernel module. Only data-center GPUs allow that; a GeForce does "
     "not.",
     NULL, .causes = CAUSE(DRIVER_COMPAT) | CAUSE(DRIVER_MISMATCH), .error = 804},
    {"unknown-error",
     "CUDA unknown error|CUDA error: unknown error|CUDA_ERROR_UNKNOWN|cudaErrorUnknown",
     "The driver gives no reason. Often its nvidia-uvm module is broken after a suspend.", NULL,
     .causes = CAUSE(DRIVER_ERROR), .error = 999, .old_error = 30},
    {"driver-start-failed", "cuInit fails with an error|failed call to cuInit",
     "The driver did not start.", "Run nvidia-smi, and look for NVRM lines in dmesg.",
     .causes = CAUSES_NO_DRIVER, .is_follow_on = true},
    {"driver-not-loaded",
     "couldn't communicate with the NVIDIA driver|NVML_ERROR_DRIVER_NOT_LOADED|"
     "Driver Not Loaded",
     "NVML finds no kernel module, or is a toolkit's stub.",
     "Load the module (sudo modprobe nvidia). After a kernel upgrade it must be rebuilt, and under "
     "Secure Boot signed.",
     .causes = CAUSE(DRIVER_STUB) | CAUSE(DRIVER_ERROR) | CAUSE(DRIVER_WSL)},
    {"jit-fails-in-wsl", "nvidia-smi works, but the first JIT compilation",
     "In WSL, a Linux driver package's library can hide the one from Windows.",
     "Remove the Linux driver packages.", .causes = CAUSE(DRIVER_WSL)},

    {"cudnn-parts-differ",
     "CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH|CUDNN_STATUS_VERSION_MISMATCH|cuDNN status 1002",
     "cuDNN is several files, and those that loaded are of different releases (status 1002).",
     "Keep one cuDNN on the search path.", .causes = CAUSE(FAMILY_MIXED) | CAUSE(IMPORT_ORDER),
     .library = "cudnn"},
    {"cudnn-part-missing",
     "CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED|cuDNN status 1008|Cannot load symbol cudnn",
     "cuDNN could not load one of its own parts, or a library that they need (status 1008).",
     "Put the folder of a whole cuDNN on LD_LIBRARY_PATH.",
     .causes = CAUSES_NO_LIBRARY | CAUSE(FAMILY_MIXED), .library = "cudnn"},
    {"cudnn-architecture", "CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH|CUDNN_STATUS_ARCH_MISMATCH",
     "This cuDNN does not support the GPU. 9.10.2 is the last for Maxwell, Pascal and Volta.",
     "Install a cuDNN that supports it.", .causes = CAUSE(GPU_UNSUPPORTED), .library = "cudnn"},
    {"cudnn-failed",
     "CUDNN_STATUS_NOT_INITIALIZED|CUDNN_STATUS_INTERNAL_ERROR|CUDNN_STATUS_EXECUTION_FAILED|"
     "Could not create cudnn handle|unable to find an engine to execute this computation",
     "cuDNN failed without saying why. The GPU's memory may be full, or this cuDNN may not fit the "
     "driver, the GPU or the CUDA beside it.",
     "Look at the free memory in nvidia-smi first.",
     .causes = CAUSES_WRONG_LIBRARY | CAUSE(GPU_UNSUPPORTED) | CAUSE(DRIVER_TOO_OLD),
     .library = "cudnn"},
    {"cublas-failed",
     "CUBLAS_STATUS_INVALID_VALUE|CUBLAS_STATUS_NOT_INITIALIZED|CUBLAS_STATUS_EXECUTION_FAILED|"
     "CUBLAS_STATUS_NOT_SUPPORTED|CUBLAS_STATUS_ARCH_MISMATCH",
     "cuBLAS refused a call. Wrong shapes or full memory can cause that, and so can a cuBLASLt of "
     "another release than cuBLAS.",
     "If a small matrix product fails too, look for a second cuBLAS on LD_LIBRARY_PATH.",
     .causes = CAUSES_WRONG_LIBRARY | CAUSE(GPU_UNSUPPORTED), .library = "cublas"},
    {"nvrtc-builtins", "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE|failed to open libnvrtc-builtins",
     "NVRTC did not get the libnvrtc-builtins of its own release.",
     "Put the folder that holds both on LD_LIBRARY_PATH.",
     .causes = CAUSE(FAMILY_MIXED) | CAUSE(LIBRARY_MISSING), .library = "nvrtc"},
};

const MessageTable messages_cuda = {.items = messages, .count = ARRAY_COUNT(messages)};

const Message *message_of_error(int number)
{
    ARRAY_EACH (message, messages)
        if (number && (message->error == number || message->old_error == number))
            return message;
    return NULL;
}
