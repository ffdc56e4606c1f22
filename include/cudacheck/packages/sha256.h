/* SHA-256, as package records write it. https://csrc.nist.gov/pubs/fips/180-4/upd1/final */
#pragma once

#include "cudacheck/base/arena.h"

typedef struct {
    const char *hexadecimal; /* as conda writes it */
    const char *base64;      /* as pip does: URL-safe, and without padding */
} Sha256Text;

Sha256Text sha256_of_string(Arena *arena, const char *string);

/* Reads the file a piece at a time. Both are NULL if it cannot be read to its end. */
Sha256Text sha256_of_file(Arena *arena, const char *path);
