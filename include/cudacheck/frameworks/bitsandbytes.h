/* bitsandbytes ships one binary for each CUDA release, and picks one by torch's. */
#pragma once

#include "cudacheck/model/consumer.h"

/* The path that it would open, which may not exist. NULL unless its torch is a CUDA build. */
const char *bitsandbytes_binary(Arena *arena, const Scenario *scenario, const Consumer *bnb);
