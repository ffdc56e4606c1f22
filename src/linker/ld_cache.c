/* Old format: "ld.so-1.7.0", a count at byte 12, and from byte 16 entries of flags, name and path.
 * String offsets count from the end of the entries.
 *
 * New format: "glibc-ld.so.cache1.1", a count at 20, the offset of its extensions at 32, and from
 * 48 entries that add a 64-bit hwcap word at byte 16. String offsets count from this header.
 *
 * A combined file has the old format, then the new one at the next multiple of 8. */
#include "cudacheck/linker/ld_cache.h"

#include <ctype.h>
#include <string.h>

#define OLD_MAGIC "ld.so-1.7.0"
#define NEW_MAGIC "glibc-ld.so.cache1.1"
#define EXTENSION_MAGIC 0xeaa42174U
#define NAMED_HWCAP (1U << 30) /* in the word's upper half; the lower half indexes the names */

enum {
#ifdef __aarch64__
    HOST_FLAGS = 0x0a03,
#else
    HOST_FLAGS = 0x0303,
#endif
    OLD_HEADER_SIZE = 16,
    OLD_ENTRY_SIZE = 12,
    NEW_HEADER_SIZE = 48,
    NEW_ENTRY_SIZE = 24,
    EXTENSION_ENTRY_SIZE = 16,
    EXTENSION_HWCAPS = 1,
};

static FileBytes from(FileBytes content, uint64_t offset)
{
    return offset < content.size
               ? (FileBytes){.bytes = content.bytes + offset, .size = content.size - offset}
               : (FileBytes){0};
}

/* 0 past the end. */
static uint32_t word_at(FileBytes content, uint64_t offset)
{
    uint32_t word = 0;
    if (from(content, offset).size >= sizeof word)
        memcpy(&word, content.bytes + offset, sizeof word);
    return word;
}

static const char *string_at(FileBytes content, uint64_t offset)
{
    const FileBytes rest = from(content, offset);
    return rest.size && memchr(rest.bytes, '\0', rest.size) ? rest.bytes : NULL;
}

static bool has_magic(FileBytes content, const char *magic)
{
    return content.size > strlen(magic) && memcmp(content.bytes, magic, strlen(magic)) == 0;
}

static FileBytes find_hwcaps_names(FileBytes content)
{
    const FileBytes extensions = from(content, word_at(content, 32));
    if (word_at(extensions, 0) != EXTENSION_MAGIC)
        return (FileBytes){0};
    FileBytes entry = from(extensions, 8);
    for (uint32_t left = word_at(extensions, 4); left && entry.size; left--) {
        if (word_at(entry, 0) == EXTENSION_HWCAPS)
            return from(content, word_at(entry, 8));
        entry = from(entry, EXTENSION_ENTRY_SIZE);
    }
    return (FileBytes){0};
}

static void add_entry(Arena *arena, LdCache *cache, FileBytes entry, FileBytes strings,
                      LdCacheEntry parsed)
{
    parsed.name = string_at(strings, word_at(entry, 4));
    parsed.path = string_at(strings, word_at(entry, 8));
    if (word_at(entry, 0) == HOST_FLAGS && parsed.name && parsed.path)
        LIST_PUSH(arena, cache, parsed);
}

static LdCache parse_new(Arena *arena, FileBytes content, FileBytes hwcaps_names)
{
    LdCache cache = {0};
    const uint64_t end = NEW_HEADER_SIZE + (uint64_t)word_at(content, 20) * NEW_ENTRY_SIZE;
    if (end > content.size)
        return cache;
    for (uint64_t offset = NEW_HEADER_SIZE; offset < end; offset += NEW_ENTRY_SIZE) {
        const FileBytes entry = from(content, offset);
        LdCacheEntry parsed = {0};
        if (word_at(entry, 20) & NAMED_HWCAP) {
            const uint32_t name = word_at(hwcaps_names, (uint64_t)word_at(entry, 16) * 4);
            parsed.hwcaps = name ? string_at(content, name) : NULL;
            if (!parsed.hwcaps)
                continue;
        } else {
            parsed.legacy_depth =
                __builtin_popcount(word_at(entry, 16)) + __builtin_popcount(word_at(entry, 20));
        }
        add_entry(arena, &cache, entry, content, parsed);
    }
    return cache;
}

LdCache ld_cache_parse(Arena *arena, FileBytes content)
{
    LdCache cache = {0};
    if (has_magic(content, NEW_MAGIC))
        return parse_new(arena, content, find_hwcaps_names(content));
    const uint64_t end = OLD_HEADER_SIZE + (uint64_t)word_at(content, 12) * OLD_ENTRY_SIZE;
    if (!has_magic(content, OLD_MAGIC) || end > content.size)
        return cache;

    /* The linker does not find the hwcaps names of a combined file either. */
    const FileBytes second_part = from(content, (end + 7) & ~UINT64_C(7));
    if (has_magic(second_part, NEW_MAGIC))
        return parse_new(arena, second_part, (FileBytes){0});
    for (uint64_t offset = OLD_HEADER_SIZE; offset < end; offset += OLD_ENTRY_SIZE)
        add_entry(arena, &cache, from(content, offset), from(content, end), (LdCacheEntry){0});
    return cache;
}

static const char *skip_leading_zeros(const char *digits)
{
    while (digits[0] == '0' && isdigit((unsigned char)digits[1]))
        digits++;
    return digits;
}

bool ld_cache_names_match(const char *left, const char *right)
{
    for (bool in_number = false;; left++, right++) {
        if (!in_number) {
            left = skip_leading_zeros(left);
            right = skip_leading_zeros(right);
        }
        if (*left != *right || !*left)
            return *left == *right;
        in_number = isdigit((unsigned char)*left);
    }
}

const char *ld_cache_lookup(const LdCache *cache, const char *name, const StringList *hwcaps)
{
    const char *best = NULL;
    size_t best_rank = SIZE_MAX;
    /* Up to its first digit a name must match to the letter, which rules most entries out fast. */
    const size_t letters = strcspn(name, "0123456789");
    LIST_EACH (entry, cache) {
        if (strncmp(entry->name, name, letters) != 0 || !ld_cache_names_match(entry->name, name))
            continue;
        size_t rank = 0;
        while (rank < hwcaps->count && !str_equal(hwcaps->items[rank], entry->hwcaps))
            rank++;
        const bool is_supported = !entry->hwcaps || rank < hwcaps->count;
        if (is_supported && rank < best_rank) {
            best = entry->path;
            best_rank = rank;
        }
    }
    return best;
}
