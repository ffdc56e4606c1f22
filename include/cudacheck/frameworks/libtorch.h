/* Recognising torch's libraries and symbols in a file that is built against them. */
#pragma once

#include "cudacheck/model/framework.h"

bool libtorch_has_library(const char *name);

bool libtorch_is_needed_by(const ElfFile *file);

/* Whether a mangled name mentions one of torch's namespaces. */
bool libtorch_has_symbol(const char *symbol);

extern const NativeInterface libtorch_interface;
