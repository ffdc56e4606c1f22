/* The finding codes. They are a public interface: one may be added, but none renamed or removed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    CODE_CUDNN_MISMATCH,
    CODE_RUNTIME_MISMATCH,
    CODE_LIBRARY_MISSING,
    CODE_LIBRARY_BROKEN,
    CODE_SYMBOL_MISSING,
    CODE_FAMILY_MIXED,
    CODE_IMPORT_ORDER,
    CODE_DRIVER_MISSING,
    CODE_DRIVER_STUB,
    CODE_DRIVER_TOO_OLD,
    CODE_DRIVER_MISMATCH,
    CODE_DRIVER_COMPAT,
    CODE_DRIVER_WSL,
    CODE_DRIVER_ERROR,
    CODE_GPU_HIDDEN,
    CODE_GPU_MISSING,
    CODE_GPU_UNSUPPORTED,
    CODE_PTX_TOO_NEW,
    CODE_PACKAGE_OVERWRITTEN,
    CODE_PACKAGE_DAMAGED,
    CODE_PACKAGE_SHADOWED,
    CODE_CPU_ONLY_BUILD,
    CODE_COMPANION_MISMATCH,
    CODE_COMPILER_MISSING,
    CODE_COMPILER_MISMATCH,
    CODE_KNOWN_BAD_RELEASE,
    CODE_NOT_CHECKED,
    CODE_COUNT,
} FindingCode;

typedef uint64_t CodeSet;
#define CODE_SET(name) ((CodeSet)1 << CODE_##name)
#define CODE_SET_HAS(set, code) (((set) >> (code)&1) != 0)
_Static_assert(CODE_COUNT <= 64, "a CodeSet has a bit for each code");

const char *code_name(FindingCode code);

/* Returns false if `name` is no code. */
bool code_parse(const char *name, FindingCode *code);
