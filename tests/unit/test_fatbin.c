#include "fixture.h"

#include "cudacheck/nvidia/fatbin.h"

#include <string.h>

typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} Container;

typedef struct {
    uint16_t kind, unused;
    uint32_t header_size;
    uint64_t payload_size, compressed_size;
    uint16_t minor, major;
    uint32_t architecture;
    uint64_t name, flags, rest[2];
    char payload[16];
} Entry;

typedef struct {
    Container first;
    Entry cubin, ptx, link_time_code;
    uint64_t padding;
    Container second;
    Entry for_one_gpu, for_a_family;
} Section;

static Container container_of(size_t entries)
{
    return (Container){0xBA55ED50, 1, sizeof(Container), entries * sizeof(Entry)};
}

static Entry entry(uint16_t kind, uint32_t architecture, uint64_t flags)
{
    return (Entry){.kind = kind,
                   .header_size = 64,
                   .payload_size = 16,
                   .minor = 7,
                   .major = 8,
                   .architecture = architecture,
                   .flags = flags};
}

static Section sample(void)
{
    return (Section){
        container_of(3), entry(2, 80, 0x2011),   entry(1, 90, 0x8011),   entry(8, 75, 0), 0,
        container_of(2), entry(2, 90, 0x100011), entry(2, 100, 0x200011)};
}

/* Reads an exact copy on the heap, so that a sanitizer sees any read past its end. */
static FatbinList read_copy(Arena *arena, const void *bytes, size_t size)
{
    char *copy = malloc(size);
    assert_non_null(copy);
    memcpy(copy, bytes, size);
    const FatbinList fatbins = fatbin_read(arena, (FileBytes){copy, size}, SIZE_MAX);
    free(copy);
    return fatbins;
}

static StringList listing(Arena *arena, const Section *section, size_t size)
{
    const FatbinList fatbins = read_copy(arena, section, size);
    StringList lines = {0};
    LIST_EACH (targets, &fatbins) {
        StringList names = {0};
        LIST_EACH (target, targets)
            LIST_PUSH(arena, &names, gpu_target_name(arena, target));
        LIST_PUSH(arena, &lines, strings_join(arena, &names, " "));
    }
    return lines;
}

static void each_container_lists_its_cubins_and_ptx(void **state)
{
    Arena *arena = fixture_arena(state);
    const Section section = sample();
    ASSERT_STRINGS(arena, listing(arena, &section, sizeof section),
                   "sm_80 compute_90|sm_90a sm_100f");
    const GpuTargetList first = read_copy(arena, &section, sizeof section).items[0];
    assert_false(version_known(first.items[0].ptx_version));
    assert_string_equal(version_text(arena, first.items[1].ptx_version), "8.7");
}

static void an_absent_section_has_no_code(void **state)
{
    assert_int_equal(fatbin_read(fixture_arena(state), (FileBytes){0}, SIZE_MAX).count, 0);
}

static void a_section_cut_short_keeps_its_whole_containers(void **state)
{
    Arena *arena = fixture_arena(state);
    const Section section = sample();
    for (size_t size = 1; size < sizeof section; size++)
        ASSERT_STRINGS(arena, listing(arena, &section, size),
                       size < offsetof(Section, padding) ? "" : "sm_80 compute_90");
}

static void sizes_that_would_loop_or_overflow_end_the_walk(void **state)
{
    Arena *arena = fixture_arena(state);
    Section section = sample();
    section.ptx.header_size = 0;
    section.ptx.payload_size = 0;
    section.for_a_family.payload_size = UINT64_MAX - 63;
    ASSERT_STRINGS(arena, listing(arena, &section, sizeof section), "sm_80|sm_90a");
    section.second = (Container){.magic = section.first.magic};
    ASSERT_STRINGS(arena, listing(arena, &section, sizeof section), "sm_80");
    section.first.size = UINT64_MAX - 15;
    ASSERT_STRINGS(arena, listing(arena, &section, sizeof section), "");
}

static void any_damaged_byte_is_survived(void **state)
{
    static const unsigned char values[] = {0x00, 0x01, 0x30, 0x7f, 0xff};
    for (size_t offset = 0; offset < sizeof(Section); offset++) {
        ARRAY_EACH (value, values) {
            Section section = sample();
            ((unsigned char *)&section)[offset] = *value;
            assert_true(listing(fixture_arena(state), &section, sizeof section).count <= 2);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_container_lists_its_cubins_and_ptx),
        TEST(an_absent_section_has_no_code),
        TEST(a_section_cut_short_keeps_its_whole_containers),
        TEST(sizes_that_would_loop_or_overflow_end_the_walk),
        TEST(any_damaged_byte_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
