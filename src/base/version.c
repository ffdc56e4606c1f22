#include "cudacheck/base/version.h"

#include "cudacheck/base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

Version version_parse(const char *text)
{
    Version version = {0};
    while (text && version.depth < VERSION_FULL && isdigit((unsigned char)*text)) {
        char *end = NULL;
        const long number = strtol(text, &end, 10);
        if (number > INT_MAX)
            break;
        version.is_padded[version.depth] = text[0] == '0' && end - text > 1;
        version.part[version.depth++] = (int)number;
        text = *end == '.' ? end + 1 : NULL;
    }
    return version;
}

Version version_of(int major, int minor)
{
    return (Version){.depth = VERSION_MINOR, .part = {major, minor}};
}

Version version_of_major(int major)
{
    return (Version){.depth = major > 0 ? VERSION_MAJOR : 0, .part = {major > 0 ? major : 0}};
}

bool version_known(Version version)
{
    return version.depth > 0;
}

int version_compare(Version left, Version right, int depth)
{
    for (int i = 0; i < depth; i++)
        if (left.part[i] != right.part[i])
            return left.part[i] < right.part[i] ? -1 : 1;
    return 0;
}

bool version_agrees(Version left, Version right, int depth)
{
    return version_compare(left, right, version_cut(version_cut(left, right.depth), depth).depth) ==
           0;
}

bool version_at_least(Version version, const char *floor)
{
    return version_compare(version, version_parse(floor), VERSION_FULL) >= 0;
}

Version version_cut(Version version, int depth)
{
    while (version.depth > depth)
        version.part[--version.depth] = 0;
    return version;
}

const char *version_text(Arena *arena, Version version)
{
    if (!version_known(version))
        return NULL;
    Text text = text_new(arena);
    for (int i = 0; i < version.depth; i++)
        text_format(&text, "%s%s%d", i ? "." : "", version.is_padded[i] ? "0" : "",
                    version.part[i]);
    return text.bytes;
}

bool version_is_in(Version version, VersionRange range)
{
    return version_known(version) && version_at_least(version, range.from) &&
           !(range.below && version_at_least(version, range.below));
}
