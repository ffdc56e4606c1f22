#include "cudacheck/scan/imports.h"

#include "cudacheck/base/path.h"

#include <string.h>

enum {
    MOST_SOURCES = 48
};

typedef struct {
    Arena *arena;
    const char *package;
    Map *imported;
    StringList own; /* the package's own modules, in the order found */
} Walk;

/* Importing a.b.c imports a and a.b first. */
static void add(Walk *walk, const char *dotted)
{
    for (const char *end = dotted; *end;) {
        end = strchrnul(end + 1, '.');
        const char *name = str_slice(walk->arena, dotted, (size_t)(end - dotted));
        if (map_get(walk->imported, name))
            continue;
        map_put(walk->arena, walk->imported, name, walk->imported);
        if (str_starts(name, walk->package) && strchr(".", name[strlen(walk->package)]))
            LIST_PUSH(walk->arena, &walk->own, name);
    }
}

/* In the package a.b, ".c" is a.b.c and "..c" is a.c. */
static const char *absolute_name(Arena *arena, const char *parent, const char *name)
{
    const size_t dots = strspn(name, ".");
    StringList parts = dots ? str_words(arena, parent, ".") : (StringList){0};
    parts.count -= dots && dots <= parts.count ? dots - 1 : 0;
    if (name[dots])
        LIST_PUSH(arena, &parts, name + dots);
    return strings_join(arena, &parts, ".");
}

/* `names` is what follows the word "import": "a, b as c", or "(a,  # comment" and more lines. */
static void add_each(Walk *walk, const char *prefix, const char *names)
{
    Arena *arena = walk->arena;
    const StringList lines =
        str_words(arena, str_until(arena, names, *names == '(' ? ")" : ";\n"), "\n");
    LIST_EACH (line, &lines) {
        const StringList items = str_words(arena, str_until(arena, *line, "#"), "(,");
        LIST_EACH (item, &items) {
            const char *name = str_until(arena, str_trim(arena, *item), " \\*");
            if (*name)
                add(walk, str_format(arena, "%s%s", prefix, name));
        }
    }
}

static void read_statement(Walk *walk, const char *parent, const char *line)
{
    Arena *arena = walk->arena;
    if (str_starts(line, "import "))
        add_each(walk, "", line + strlen("import "));
    if (!str_starts(line, "from "))
        return;
    const char *written = str_until(arena, line + strlen("from "), " \n");
    const char *rest = line + strlen("from ") + strlen(written);
    if (!*written || !str_starts(rest, " import "))
        return;
    const char *module = absolute_name(arena, parent, written);
    add(walk, module);
    add_each(walk, str_format(arena, "%s.", module), rest + strlen(" import "));
}

static void read_source(Walk *walk, const char *parent, const char *source)
{
    char open_quote = '\0'; /* of the triple-quoted string that the line begins in */
    for (const char *line = source; line; line = str_after(line, "\n")) {
        if (!open_quote)
            read_statement(walk, parent, line);
        for (const char *at = line; *(at += strcspn(at, "\"'\n")) && *at != '\n'; at++) {
            if (at[1] != *at || at[2] != *at || (open_quote && open_quote != *at))
                continue;
            open_quote = (char)(open_quote ? '\0' : *at);
            at += 2;
        }
    }
}

const Map *imports_unconditional(Facts *facts, const char *root, const char *package)
{
    Arena *arena = facts->arena;
    const Memo memo = facts_memo(facts, sizeof(Map), "imports %s %s", package, root);
    Walk walk = {.arena = arena, .package = package, .imported = memo.value};
    if (memo.is_new)
        add(&walk, package);
    for (size_t i = 0, sources = 0; i < walk.own.count && sources < MOST_SOURCES; i++) {
        const char *name = walk.own.items[i];
        const StringList parts = str_words(arena, name, ".");
        const char *path = path_join(arena, root, strings_join(arena, &parts, "/"));
        const char *source = file_read_text(arena, path_join(arena, path, "__init__.py"));
        const char *parent = source ? name : absolute_name(arena, name, "..");
        if (!source)
            source = file_read_text(arena, str_format(arena, "%s.py", path));
        sources += source != NULL;
        read_source(&walk, parent, source);
    }
    return memo.value;
}
