/* The algorithm is that of FIPS 180-4. */
#include "cudacheck/packages/digest.h"

#include "cudacheck/base/text.h"
#include "cudacheck/system/file.h"

#include <string.h>

enum {
    BLOCK_BYTES = 64,
    ROUNDS = 64,
    STATE_WORDS = 8,
    DIGEST_BITS = 256,
};

typedef struct {
    uint32_t state[STATE_WORDS];
    uint32_t constants[ROUNDS];
} Hasher;

/* The first 32 bits of the fraction of a square or cube root, by Newton's method. */
static uint32_t root_fraction(int number, int degree)
{
    double root = number;
    for (int step = 0; step < 32; step++)
        root = ((degree - 1) * root + number / (degree == 2 ? root : root * root)) / degree;
    return (uint32_t)((root - (int)root) * 0x1p32);
}

static int next_prime(int number)
{
    number++;
    for (int divisor = 2; divisor < number; divisor++) {
        if (number % divisor == 0) {
            number++;
            divisor = 1;
        }
    }
    return number;
}

static Hasher hasher_new(void)
{
    Hasher hasher;
    for (int i = 0, prime = 2; i < ROUNDS; i++, prime = next_prime(prime)) {
        hasher.constants[i] = root_fraction(prime, 3);
        if (i < STATE_WORDS)
            hasher.state[i] = root_fraction(prime, 2);
    }
    return hasher;
}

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
                               ((v[4] & v[5]) ^ (~v[4] & v[6])) + hasher->constants[i] + words[i];
        const uint32_t second = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) +
                                ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        const uint32_t next[] = {first + second, v[0], v[1], v[2], v[3] + first, v[4], v[5], v[6]};
        memcpy(v, next, sizeof v);
    }
    for (int i = 0; i < STATE_WORDS; i++)
        hasher->state[i] += v[i];
}

static Hasher hash(FileBytes content)
{
    Hasher hasher = hasher_new();
    const unsigned char *bytes = (const unsigned char *)content.bytes;
    size_t left = content.size;
    for (; left >= BLOCK_BYTES; left -= BLOCK_BYTES, bytes += BLOCK_BYTES)
        add_block(&hasher, bytes);

    unsigned char tail[2 * BLOCK_BYTES] = {0};
    memcpy(tail, bytes, left);
    tail[left] = 0x80;
    const size_t length = left + 1 + sizeof(uint64_t) <= BLOCK_BYTES ? BLOCK_BYTES : sizeof tail;
    for (size_t i = 0; i < sizeof(uint64_t); i++)
        tail[length - 1 - i] = (unsigned char)((uint64_t)content.size * 8 >> 8 * i);
    for (size_t at = 0; at < length; at += BLOCK_BYTES)
        add_block(&hasher, tail + at);
    return hasher;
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

bool digest_matches(Arena *arena, const char *path, const char *digest)
{
    static const char hexadecimal[] = "0123456789abcdef";
    static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    /* A library can have hundreds of megabytes, which should not stay for the whole run. */
    Arena *scratch = arena_create();
    const FileBytes content = file_read(scratch, path, file_info(path).size);
    const Hasher hasher = content.bytes ? hash(content) : (Hasher){0};
    arena_destroy(scratch);
    return str_equal(digest, encode(arena, &hasher, base64, 6)) ||
           str_equal(digest, encode(arena, &hasher, hexadecimal, 4));
}
