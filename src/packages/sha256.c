#include "cudacheck/packages/sha256.h"

#include "cudacheck/base/text.h"
#include "cudacheck/system/file.h"

#include <string.h>

enum {
    BLOCK_BYTES = 64,
    ROUNDS = 64,
    STATE_WORDS = 8,
    DIGEST_BITS = 256,
    READ_BYTES = 1024 * BLOCK_BYTES,
};

typedef struct {
    uint32_t state[STATE_WORDS];
} Hasher;

/* Sections 5.3.3 and 4.2.2 of the standard. */
static const Hasher initial = {.state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f,
                                         0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};
static const uint32_t constants[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

static uint32_t rotate(uint32_t word, int count)
{
    return word >> count | word << (32 - count);
}

static void add_block(Hasher *hasher, const unsigned char *block)
{
    uint32_t words[ROUNDS];
    for (int i = 0; i < 16; i++, block += 4)
        words[i] = (uint32_t)block[0] << 24 | (uint32_t)(block[1] << 16 | block[2] << 8 | block[3]);
    for (int i = 16; i < ROUNDS; i++) {
        const uint32_t far = words[i - 15];
        const uint32_t near = words[i - 2];
        words[i] = words[i - 16] + (rotate(far, 7) ^ rotate(far, 18) ^ far >> 3) + words[i - 7] +
                   (rotate(near, 17) ^ rotate(near, 19) ^ near >> 10);
    }

    uint32_t v[STATE_WORDS];
    memcpy(v, hasher->state, sizeof v);
    for (int i = 0; i < ROUNDS; i++) {
        const uint32_t first = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) +
                               ((v[4] & v[5]) ^ (~v[4] & v[6])) + constants[i] + words[i];
        const uint32_t second = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) +
                                ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        const uint32_t next[] = {first + second, v[0], v[1], v[2], v[3] + first, v[4], v[5], v[6]};
        memcpy(v, next, sizeof v);
    }
    for (int i = 0; i < STATE_WORDS; i++)
        hasher->state[i] += v[i];
}

static const char *encode(Arena *arena, const Hasher *hasher, const char *digits, int width)
{
    Text text = text_new(arena);
    for (int start = 0; start < DIGEST_BITS; start += width) {
        uint32_t value = 0;
        for (int bit = start; bit < start + width; bit++)
            value = value << 1 |
                    (bit < DIGEST_BITS ? hasher->state[bit / 32] >> (31 - bit % 32) & 1 : 0);
        text_add_bytes(&text, digits + value, 1);
    }
    return text.bytes;
}

/* Appends a 1 bit, zeros, and the length in bits, up to a whole block. Returns the new size. */
static size_t pad(unsigned char *bytes, size_t size, uint64_t total)
{
    bytes[size++] = 0x80;
    while ((size + sizeof total) % BLOCK_BYTES)
        bytes[size++] = 0;
    for (int shift = 56; shift >= 0; shift -= 8)
        bytes[size++] = (unsigned char)(total * 8 >> shift);
    return size;
}

static void add_blocks(Hasher *hasher, const unsigned char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += BLOCK_BYTES)
        add_block(hasher, bytes + at);
}

static Sha256Text as_text(Arena *arena, const Hasher *hasher)
{
    static const char hexadecimal[] = "0123456789abcdef";
    static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    return (Sha256Text){.hexadecimal = encode(arena, hasher, hexadecimal, 4),
                        .base64 = encode(arena, hasher, base64, 6)};
}

Sha256Text sha256_of_string(Arena *arena, const char *string)
{
    const size_t length = strlen(string);
    unsigned char *bytes = arena_alloc(arena, length + BLOCK_BYTES + BLOCK_BYTES); /* and padding */
    memcpy(bytes, string, length + 1);
    Hasher hasher = initial;
    add_blocks(&hasher, bytes, pad(bytes, length, length));
    return as_text(arena, &hasher);
}

Sha256Text sha256_of_file(Arena *arena, const char *path)
{
    FILE_SCOPED const int descriptor = file_open(path);
    unsigned char bytes[READ_BYTES + BLOCK_BYTES]; /* with room for the padding */
    Hasher hasher = initial;
    uint64_t total = 0;
    for (ssize_t count = READ_BYTES; count == READ_BYTES;) {
        if (descriptor < 0 || (count = file_fill(path, descriptor, bytes, READ_BYTES)) < 0)
            return (Sha256Text){0};
        total += (uint64_t)count;
        const size_t size = count < READ_BYTES ? pad(bytes, (size_t)count, total) : READ_BYTES;
        add_blocks(&hasher, bytes, size);
    }
    return as_text(arena, &hasher);
}
