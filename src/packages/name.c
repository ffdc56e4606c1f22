#include "cudacheck/packages/name.h"

#include "cudacheck/base/str.h"

#include <ctype.h>
#include <string.h>

const char *package_normal_name(Arena *arena, const char *name)
{
    char *normal = arena_alloc(arena, strlen(name) + 1);
    for (char *out = normal; *name; out++) {
        const size_t run = strspn(name, "-_.");
        *out = (char)(run ? '-' : tolower((unsigned char)*name));
        name += run ? run : 1;
    }
    return normal;
}

size_t package_name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (length && strspn(text + length, "-_.")))
        length++;
    while (length && strchr("-.", text[length - 1]))
        length--;
    return length;
}

const char *package_module_name(Arena *arena, const char *name)
{
    const StringList words = str_words(arena, name, "-");
    return strings_join(arena, &words, "_");
}
