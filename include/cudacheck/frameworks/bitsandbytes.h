/* bitsandbytes ships one binary for each CUDA release, and picks one by torch's. */
#pragma once

#include "cudacheck/findings/finding.h"

/* Its rule as a companion of torch: there must be a binary for that CUDA. */
Finding *bitsandbytes_check(Facts *facts, const Scenario *scenario, const Consumer *bnb);
