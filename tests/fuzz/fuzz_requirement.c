/* Requirements, markers and versions. The input is a requirement, then versions, a line each. */
#include "fuzz.h"

#include "cudacheck/packages/marker.h"
#include "cudacheck/packages/requirement.h"

static int sign(int number)
{
    return (number > 0) - (number < 0);
}

static void compare_versions(Arena *arena, const char *left_text, const char *right_text)
{
    Pep440 left;
    Pep440 right;
    if (!pep440_parse(arena, left_text, &left) || !pep440_parse(arena, right_text, &right))
        return;
    FUZZ_REQUIRE(pep440_compare(&left, &left) == 0);
    FUZZ_REQUIRE(sign(pep440_compare(&left, &right)) == -sign(pep440_compare(&right, &left)));
}

static void evaluate_marker(Arena *arena, const char *marker)
{
    const Variables variables = marker_variables(arena, version_parse("3.12.1"), "CPython");
    const MarkerResult without = marker_evaluate(arena, marker, &variables, "");
    const MarkerResult with_any = marker_evaluate(arena, marker, &variables, NULL);
    FUZZ_REQUIRE((without == MARKER_INVALID) == (with_any == MARKER_INVALID));
    FUZZ_REQUIRE(without != MARKER_TRUE || with_any == MARKER_TRUE);
}

void fuzz_one(Arena *arena, FileBytes input)
{
    const StringList lines =
        str_split(arena, input.size ? str_slice(arena, input.bytes, input.size) : "", "\n");
    if (!lines.count)
        return;
    Requirement requirement;
    const bool is_valid = requirement_parse(arena, lines.items[0], &requirement);
    FUZZ_REQUIRE(!is_valid || *requirement.name);
    fuzz_touch_all(&requirement.extras);
    fuzz_touch(specifiers_text(arena, &requirement.specifiers));
    if (requirement.marker)
        evaluate_marker(arena, requirement.marker);

    const Requirement condas = requirement_from_conda(arena, lines.items[0]);
    for (size_t i = 1; i < lines.count && i <= 8; i++) {
        requirement_allows(arena, &requirement, lines.items[i]);
        requirement_allows(arena, &condas, lines.items[i]);
        compare_versions(arena, lines.items[i - 1], lines.items[i]);
    }
}
