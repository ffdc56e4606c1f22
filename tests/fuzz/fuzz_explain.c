/* A pasted log, from its bytes to both views of what was recognised. */
#include "fuzz.h"

#include "cudacheck/base/escape.h"
#include "cudacheck/report/json.h"
#include "cudacheck/report/text.h"

#include <string.h>

enum {
    INPUTS_PER_RECOGNISER = 64
};

/* Building one costs far more than using it, but its arena grows with each use. */
static const Recogniser *shared_recogniser(void)
{
    static Arena *arena;
    static const Recogniser *recogniser;
    static unsigned uses;
    if (uses++ % INPUTS_PER_RECOGNISER == 0) {
        if (arena)
            arena_destroy(arena);
        arena = arena_create();
        recogniser = recogniser_create(arena);
    }
    return recogniser;
}

void fuzz_one(Arena *arena, FileBytes input)
{
    const Recognition recognition = recognise(shared_recogniser(), input.bytes, input.size);
    Page page = page_new(arena, false, "/home/user");
    text_explain(&page, &recognition, NULL);
    FUZZ_REQUIRE(page.text.length > 0 && !strpbrk(page.text.bytes, "\r\033"));
    const char *json = json_explain(arena, &recognition, NULL);
    FUZZ_REQUIRE(str_equal(escape_utf8(arena, json), json));
}
