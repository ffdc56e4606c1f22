/* The packages that have a rule about the torch beside them. The rules have changed between
 * releases, so they are read from the installed source. */
#pragma once

#include "cudacheck/model/framework.h"

extern const Companion torch_companions[];
