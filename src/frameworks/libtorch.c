#include "cudacheck/frameworks/libtorch.h"

#include <string.h>

bool libtorch_has_library(const char *name)
{
    /* Not libtorchaudio.so and its like. */
    return str_equal(name, "libtorch.so") || str_starts(name, "libtorch_") ||
           str_starts(name, "libc10");
}

bool libtorch_is_needed_by(const ElfFile *file)
{
    LIST_EACH (name, &file->needed)
        if (libtorch_has_library(*name))
            return true;
    return false;
}

bool libtorch_has_symbol(const char *symbol)
{
    static const char *const namespaces[] = {"N3c10",   "NK3c10",   "N2at",    "NK2at",
                                             "N5torch", "NK5torch", "N6caffe2"};
    ARRAY_EACH (name, namespaces)
        if (str_starts(symbol, "_Z") && strstr(symbol, *name))
            return true;
    /* Its stable C interface. */
    return str_starts(symbol, "aoti_torch_") || str_starts(symbol, "torch_");
}

const NativeInterface libtorch_interface = {
    .has_library = libtorch_has_library,
    .has_symbol = libtorch_has_symbol,
    .core_library = "libc10.so",
};
