#include "cudacheck/packages/pep440.h"

#include "cudacheck/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define SEPARATORS "-_."

/* An operator comes before any that it starts with. */
static const char *const operators[] = {
    [OPERATOR_IDENTICAL] = "===", [OPERATOR_EQUAL] = "==",    [OPERATOR_NOT_EQUAL] = "!=",
    [OPERATOR_COMPATIBLE] = "~=", [OPERATOR_AT_LEAST] = ">=", [OPERATOR_AT_MOST] = "<=",
    [OPERATOR_ABOVE] = ">",       [OPERATOR_BELOW] = "<",
};

/* Each take_ function moves `*at` past what it reads, and leaves it alone if that is not there. */

static bool take_number(const char **at, long long *number)
{
    if (!isdigit((unsigned char)**at))
        return false;
    *number = strtoll(*at, NULL, 10);
    *at += strspn(*at, DIGITS);
    return true;
}

static const char *after_separator(const char *text)
{
    return text + (*text && strchr(SEPARATORS, *text));
}

/* A label such as ".post1" or "rc". Both separators are optional, and so is the number. */
static bool take_label(const char **at, const char *label, long long *number)
{
    const char *start = after_separator(*at);
    if (!str_starts(start, label))
        return false;
    *at = after_separator(start + strlen(label));
    *number = 0;
    take_number(at, number);
    return true;
}

static bool take_release(Arena *arena, const char **at, Pep440 *version)
{
    if ((*at)[strspn(*at, DIGITS)] == '!' && take_number(at, &version->epoch))
        ++*at;
    for (long long part = 0; take_number(at, &part); ++*at) {
        LIST_PUSH(arena, &version->release, part);
        if (**at != '.' || !isdigit((unsigned char)(*at)[1]))
            return true;
    }
    return false;
}

static void take_labels(const char **at, Pep440 *version)
{
    static const struct {
        const char *label;
        Phase phase;
    } phases[] = {
        {"alpha", PHASE_ALPHA}, {"a", PHASE_ALPHA},           {"beta", PHASE_BETA},
        {"b", PHASE_BETA},      {"preview", PHASE_CANDIDATE}, {"pre", PHASE_CANDIDATE},
        {"c", PHASE_CANDIDATE}, {"rc", PHASE_CANDIDATE},
    };
    ARRAY_EACH (row, phases)
        if (version->phase == PHASE_FINAL && take_label(at, row->label, &version->pre))
            version->phase = row->phase;

    if (**at == '-' && isdigit((unsigned char)(*at)[1])) { /* 1.0-2 is 1.0.post2 */
        ++*at;
        take_number(at, &version->post);
    } else if (!take_label(at, "post", &version->post) && !take_label(at, "rev", &version->post)) {
        take_label(at, "r", &version->post);
    }
    take_label(at, "dev", &version->dev);
}

bool pep440_parse(Arena *arena, const char *text, Pep440 *version)
{
    const char *at = str_lower(arena, str_trim(arena, text));
    *version = (Pep440){.phase = PHASE_FINAL, .post = -1, .dev = -1};
    at += *at == 'v';
    if (!take_release(arena, &at, version))
        return false;
    take_labels(&at, version);
    if (*at != '+')
        return !*at;

    version->local = str_split(arena, at + 1, SEPARATORS);
    LIST_EACH (segment, &version->local)
        if (!**segment || (*segment)[strspn(*segment, DIGITS "abcdefghijklmnopqrstuvwxyz")])
            return false;
    return version->local.count > 0;
}

static int compare_numbers(long long left, long long right)
{
    return (left > right) - (left < right);
}

static long long release_part(const Pep440 *version, size_t index)
{
    return index < version->release.count ? version->release.items[index] : 0;
}

/* The epoch, and the first `count` parts of the release. */
static int compare_releases(const Pep440 *left, const Pep440 *right, size_t count)
{
    int order = compare_numbers(left->epoch, right->epoch);
    for (size_t i = 0; i < count && !order; i++)
        order = compare_numbers(release_part(left, i), release_part(right, i));
    return order;
}

/* 1.0.dev1 comes even before 1.0a1. */
static int phase_rank(const Pep440 *version)
{
    const bool is_bare_dev =
        version->phase == PHASE_FINAL && version->post < 0 && version->dev >= 0;
    return is_bare_dev ? -1 : (int)version->phase;
}

/* All but the local part. */
static int compare_public(const Pep440 *left, const Pep440 *right)
{
    const int orders[] = {
        compare_releases(left, right, left->release.count + right->release.count),
        compare_numbers(phase_rank(left), phase_rank(right)),
        compare_numbers(left->pre, right->pre),
        compare_numbers(left->post, right->post),
        compare_numbers(left->dev < 0, right->dev < 0),
        compare_numbers(left->dev, right->dev),
    };
    ARRAY_EACH (order, orders)
        if (*order)
            return *order;
    return 0;
}

/* A number comes after any word. */
static int compare_segments(const char *left, const char *right)
{
    const bool is_left_number = !left[strspn(left, DIGITS)];
    const bool is_right_number = !right[strspn(right, DIGITS)];
    if (is_left_number && is_right_number)
        return compare_numbers(strtoll(left, NULL, 10), strtoll(right, NULL, 10));
    return is_left_number || is_right_number ? is_left_number - is_right_number
                                             : strcmp(left, right);
}

int pep440_compare(const Pep440 *left, const Pep440 *right)
{
    int order = compare_public(left, right);
    for (size_t i = 0; i < left->local.count && i < right->local.count && !order; i++)
        order = compare_segments(left->local.items[i], right->local.items[i]);
    return order ? order
                 : compare_numbers((long long)left->local.count, (long long)right->local.count);
}

size_t pep440_operator(const char *text, Operator *comparison)
{
    for (*comparison = 0; *comparison < ARRAY_COUNT(operators); ++*comparison)
        if (str_starts(text, operators[*comparison]))
            return strlen(operators[*comparison]);
    return 0;
}

static bool is_prerelease(const Pep440 *version)
{
    return version->phase != PHASE_FINAL || version->dev >= 0;
}

bool specifier_parse(Arena *arena, const char *text, Specifier *specifier)
{
    *specifier = (Specifier){0};
    text = str_trim(arena, text);
    const size_t length = pep440_operator(text, &specifier->comparison);
    specifier->text = text = str_trim(arena, text + length);
    if (!length || strpbrk(text, " \t\r\n;)"))
        return false;
    if (specifier->comparison == OPERATOR_IDENTICAL)
        return true;

    const Pep440 *version = &specifier->version;
    specifier->is_prefix = str_ends(text, ".*");
    if (!pep440_parse(arena, specifier->is_prefix ? str_slice(arena, text, strlen(text) - 2) : text,
                      &specifier->version))
        return false;
    if (specifier->comparison == OPERATOR_EQUAL || specifier->comparison == OPERATOR_NOT_EQUAL)
        return !specifier->is_prefix ||
               (!is_prerelease(version) && version->post < 0 && !version->local.count);
    return !specifier->is_prefix && !version->local.count &&
           (specifier->comparison != OPERATOR_COMPATIBLE || version->release.count >= 2);
}

/* ==2.5.1 is met by 2.5.1+cu124, but ==2.5.1+cpu is not. */
static bool is_equal(const Specifier *specifier, const Pep440 *version)
{
    const Pep440 *named = &specifier->version;
    if (specifier->is_prefix)
        return compare_releases(version, named, named->release.count) == 0;
    return (named->local.count ? pep440_compare : compare_public)(version, named) == 0;
}

/* <2.0 is not met by 2.0rc1. */
static bool is_below(const Pep440 *version, Pep440 named)
{
    if (!is_prerelease(&named))
        named.dev = 0;
    return compare_public(version, &named) < 0;
}

/* >2.0 is not met by 2.0.post1. */
static bool is_above(Pep440 version, const Pep440 *named)
{
    if (named->post < 0 && named->dev < 0 && version.post >= 0)
        version.post = version.dev = -1;
    return compare_public(&version, named) > 0;
}

bool specifier_allows(Arena *arena, const Specifier *specifier, const char *version)
{
    const Pep440 *named = &specifier->version;
    Pep440 parsed;
    if (specifier->comparison == OPERATOR_IDENTICAL)
        return strcasecmp(specifier->text, version) == 0;
    if (!pep440_parse(arena, version, &parsed))
        return false;
    switch (specifier->comparison) {
    case OPERATOR_COMPATIBLE:
        return compare_public(&parsed, named) >= 0 &&
               compare_releases(&parsed, named, named->release.count - 1) == 0;
    case OPERATOR_AT_LEAST:
        return compare_public(&parsed, named) >= 0;
    case OPERATOR_AT_MOST:
        return compare_public(&parsed, named) <= 0;
    case OPERATOR_ABOVE:
        return is_above(parsed, named);
    case OPERATOR_BELOW:
        return is_below(&parsed, *named);
    default:
        return is_equal(specifier, &parsed) == (specifier->comparison == OPERATOR_EQUAL);
    }
}

const char *specifiers_text(Arena *arena, const SpecifierList *specifiers)
{
    Text text = text_new(arena);
    LIST_EACH (specifier, specifiers)
        text_format(&text, "%s%s%s", text.length ? "," : "", operators[specifier->comparison],
                    specifier->text);
    return text.bytes;
}
