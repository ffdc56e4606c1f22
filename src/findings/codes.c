#include "cudacheck/findings/codes.h"

#include "cudacheck/base/str.h"

static const char *const names[CODE_COUNT] = {
    [CODE_CUDNN_MISMATCH] = "cudnn-mismatch",
    [CODE_RUNTIME_MISMATCH] = "runtime-mismatch",
    [CODE_LIBRARY_MISSING] = "library-missing",
    [CODE_LIBRARY_BROKEN] = "library-broken",
    [CODE_SYMBOL_MISSING] = "symbol-missing",
    [CODE_FAMILY_MIXED] = "family-mixed",
    [CODE_IMPORT_ORDER] = "import-order",
    [CODE_DRIVER_MISSING] = "driver-missing",
    [CODE_DRIVER_STUB] = "driver-stub",
    [CODE_DRIVER_TOO_OLD] = "driver-too-old",
    [CODE_DRIVER_MISMATCH] = "driver-mismatch",
    [CODE_DRIVER_COMPAT] = "driver-compat",
    [CODE_DRIVER_WSL] = "driver-wsl",
    [CODE_DRIVER_ERROR] = "driver-error",
    [CODE_GPU_HIDDEN] = "gpu-hidden",
    [CODE_GPU_MISSING] = "gpu-missing",
    [CODE_GPU_UNSUPPORTED] = "gpu-unsupported",
    [CODE_PTX_TOO_NEW] = "ptx-too-new",
    [CODE_PACKAGE_OVERWRITTEN] = "package-overwritten",
    [CODE_PACKAGE_DAMAGED] = "package-damaged",
    [CODE_PACKAGE_SHADOWED] = "package-shadowed",
    [CODE_CPU_ONLY_BUILD] = "cpu-only-build",
    [CODE_COMPANION_MISMATCH] = "companion-mismatch",
    [CODE_COMPILER_MISSING] = "compiler-missing",
    [CODE_COMPILER_MISMATCH] = "compiler-mismatch",
    [CODE_KNOWN_BAD_RELEASE] = "known-bad-release",
    [CODE_NOT_CHECKED] = "not-checked",
};

const char *code_name(FindingCode code)
{
    return names[code];
}

bool code_parse(const char *name, FindingCode *code)
{
    for (*code = 0; *code < CODE_COUNT; (*code)++)
        if (str_equal(names[*code], name))
            return true;
    return false;
}
