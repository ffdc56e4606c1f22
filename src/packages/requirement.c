#include "cudacheck/packages/requirement.h"

#include "cudacheck/packages/marker.h"
#include "cudacheck/packages/name.h"

#include <ctype.h>
#include <string.h>

#define BLANKS " \t"

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

/* Each read_ function returns the text after its part, or NULL if that part is invalid. */

static const char *read_name(Arena *arena, const char *text, const char **name)
{
    const size_t length = package_name_length(text = skip_blanks(text));
    *name = package_normal_name(arena, str_slice(arena, text, length));
    return length ? skip_blanks(text + length) : NULL;
}

static const char *read_extras(Arena *arena, const char *text, StringList *extras)
{
    if (*text != '[')
        return text;
    if (*skip_blanks(text + 1) == ']')
        return skip_blanks(strchr(text, ']') + 1);
    do {
        const char *extra = NULL;
        if (!(text = read_name(arena, text + 1, &extra)))
            return NULL;
        LIST_PUSH(arena, extras, extra);
    } while (*text == ',');
    return *text == ']' ? skip_blanks(text + 1) : NULL;
}

/* A URL may hold semicolons, so only a blank ends it. */
static const char *read_url(Arena *arena, const char *text, const char **url)
{
    text = skip_blanks(text + 1);
    *url = str_until(arena, text, BLANKS);
    return **url ? skip_blanks(text + strlen(*url)) : NULL;
}

static const char *read_specifiers(Arena *arena, const char *text, SpecifierList *specifiers)
{
    const bool is_bracketed = *text == '(';
    text += is_bracketed;
    while (!strchr(";)", *(text = skip_blanks(text)))) {
        const char *clause = str_until(arena, text, ",;)");
        Specifier specifier;
        if (!specifier_parse(arena, clause, &specifier))
            return NULL;
        LIST_PUSH(arena, specifiers, specifier);
        text += strlen(clause);
        text += *text == ',';
    }
    if (is_bracketed && *text != ')')
        return NULL;
    return skip_blanks(text + is_bracketed);
}

bool requirement_parse(Arena *arena, const char *text, Requirement *requirement)
{
    *requirement = (Requirement){0};
    const char *rest = read_name(arena, text, &requirement->name);
    if (rest)
        rest = read_extras(arena, rest, &requirement->extras);
    if (rest)
        rest = *rest == '@' ? read_url(arena, rest, &requirement->url)
                            : read_specifiers(arena, rest, &requirement->specifiers);
    /* The marker holds even where the specifiers are faulty. */
    requirement->marker = str_after(rest ? rest : text, ";");
    if (!rest || (*rest && *rest != ';'))
        return false;
    return !requirement->marker ||
           marker_evaluate(arena, requirement->marker, &(Variables){.entries = {0}}, NULL) !=
               MARKER_INVALID;
}

Requirement requirement_from_conda(Arena *arena, const char *text)
{
    Requirement requirement = {.name = str_until(arena, text, BLANKS "<>=!~")};
    const char *versions = str_until(arena, skip_blanks(text + strlen(requirement.name)), BLANKS);
    const StringList clauses = str_words(arena, strchr(versions, '|') ? NULL : versions, ",");
    LIST_EACH (clause, &clauses) {
        const char *bare = *clause + (**clause == '=');
        const bool is_bare = isdigit((unsigned char)*bare);
        Specifier specifier;
        if (specifier_parse(
                arena, str_format(arena, "%s%s", is_bare ? "==" : "", is_bare ? bare : *clause),
                &specifier))
            LIST_PUSH(arena, &requirement.specifiers, specifier);
    }
    return requirement;
}

bool requirement_allows(Arena *arena, const Requirement *requirement, const char *version)
{
    LIST_EACH (specifier, &requirement->specifiers)
        if (!specifier_allows(arena, specifier, version))
            return false;
    return true;
}

static bool is_pin(const Specifier *specifier)
{
    return specifier->comparison == OPERATOR_EQUAL || specifier->comparison == OPERATOR_IDENTICAL;
}

Version requirement_lowest(const Requirement *requirement)
{
    Version lowest = {0};
    for (size_t i = 0; requirement && i < requirement->specifiers.count; i++) {
        const Specifier *specifier = &requirement->specifiers.items[i];
        const Operator comparison = specifier->comparison;
        const Version named = version_parse(specifier->text);
        if (is_pin(specifier))
            return named;
        const bool is_lower_bound = comparison == OPERATOR_AT_LEAST ||
                                    comparison == OPERATOR_ABOVE ||
                                    comparison == OPERATOR_COMPATIBLE;
        if (is_lower_bound && version_compare(named, lowest, VERSION_FULL) >= 0)
            lowest = named;
    }
    return lowest;
}

bool requirement_pin_allows(Arena *arena, const char *pin, const char *version)
{
    Requirement requirement;
    return str_equal(pin, version) ||
           (requirement_parse(arena, str_format(arena, "any==%s", pin), &requirement) &&
            requirement_allows(arena, &requirement, version));
}

bool requirement_is_pin(const Requirement *requirement)
{
    LIST_EACH (specifier, &requirement->specifiers)
        if (is_pin(specifier))
            return true;
    return false;
}
