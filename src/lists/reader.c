#include "cudacheck/lists/reader.h"

#include "cudacheck/base/escape.h"
#include "cudacheck/base/path.h"
#include "cudacheck/base/utf16.h"
#include "cudacheck/packages/marker.h"
#include "cudacheck/packages/name.h"

#include <string.h>

enum {
    /* Python 3.8 is the oldest that uv installs. */
    OLDEST_MINOR = 8,
    NEWEST_MINOR = 40,
    /* "3.12" stands for its latest patch release, which is what installers fetch. */
    LATEST_PATCH = 99,
};

void reader_refuse(Reader *reader, int line, const char *format, ...)
{
    if (reader->complaint)
        return;
    Text text = text_new(reader->arena);
    text_add(&text, reader->listing->path);
    if (line)
        text_format(&text, ":%d", line);
    text_add(&text, ": ");
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    reader->complaint = escape_terminal(reader->arena, text.bytes);
}

const char *reader_decode(Reader *reader, FileBytes saved)
{
    Text text = text_new(reader->arena);
    const char *encoding = utf16_encoding(saved.bytes, saved.size);
    if (!encoding)
        text_add_bytes(&text, saved.bytes, saved.size);
    else if (!utf16_append(&text, encoding, saved.bytes, &saved.size))
        reader_refuse(reader, 0, "it is " UTF16_UNSUPPORTED);
    if (strlen(text.bytes) < text.length)
        return NULL;
    escape_drop_colour_codes(text.bytes);
    if (!strchr(text.bytes, '\n'))
        for (char *end = text.bytes; (end = strchr(end, '\r'));)
            *end = '\n';
    return text.bytes + (str_starts(text.bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
}

StringList reader_lines(Reader *reader, const char *text)
{
    StringList lines = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        char *line = str_slice(reader->arena, text, length);
        text += length + (text[length] == '\n');
        /* A web page that keeps columns aligned does so with no-break spaces. */
        length = 0;
        for (const char *at = line; *at; at++) {
            const bool is_space = at[0] == '\xC2' && at[1] == '\xA0';
            at += is_space;
            line[length++] = (char)(is_space ? ' ' : *at);
        }
        line[length] = '\0';
        while (length && strchr(" \t\r", line[length - 1]))
            line[--length] = '\0';
        LIST_PUSH(reader->arena, &lines, line);
    }
    return lines;
}

const char *reader_sibling(Reader *reader, const char *name)
{
    Arena *arena = reader->arena;
    const char *path = reader->listing->path;
    return str_equal(path, "-")
               ? NULL
               : file_read_text(arena, path_join(arena, path_folder(arena, path), name));
}

const cJSON *reader_project(Reader *reader)
{
    const char *text = reader_sibling(reader, "pyproject.toml");
    return text ? toml_read(reader->arena, text, strlen(text)).root : NULL;
}

static Version with_patch(Version python)
{
    if (python.depth == VERSION_MINOR)
        python.part[python.depth++] = LATEST_PATCH;
    return python;
}

void reader_set_python(Reader *reader, Version python)
{
    Listing *listing = reader->listing;
    reader->variables = marker_variables(reader->arena, with_patch(python), "CPython");
    if (listing->processor)
        reader->variables = variables_with(reader->arena, &reader->variables, "platform_machine",
                                           listing->processor);
    listing->processor = variables_get(&reader->variables, "platform_machine");
    listing->python = python;
}

/* Poetry also writes "*", "^3.10", "~3.10" and "A || B". */
static bool range_allows(Arena *arena, const char *range, Version python)
{
    const char *text = version_text(arena, with_patch(python));
    const StringList choices = str_words(arena, range, "|");
    LIST_EACH (choice, &choices) {
        const StringList clauses = str_words(arena, *choice, ",");
        bool allows = true;
        LIST_EACH (untrimmed, &clauses) {
            const char *clause = str_trim(arena, *untrimmed);
            Specifier specifier;
            if (specifier_parse(arena, clause, &specifier)) {
                allows &= specifier_allows(arena, &specifier, text);
                continue;
            }
            const Version named = version_parse(clause + strspn(clause, "^~"));
            allows &= version_compare(with_patch(python), named, VERSION_FULL) >= 0 &&
                      version_agrees(python, named, *clause == '^' ? VERSION_MAJOR : VERSION_MINOR);
        }
        if (allows)
            return true;
    }
    return !choices.count;
}

/* `python` if the range allows it, or else its latest patch release that the range does. */
static Version fit_to_range(Arena *arena, const char *range, Version python)
{
    if (range_allows(arena, range, python))
        return python;
    /* A range that names no patch release treats them all alike. */
    const char *minor = str_format(arena, "%s.", version_text(arena, python));
    const char *patch = python.depth == VERSION_MINOR ? str_after(range, minor) : NULL;
    for (const char *next = patch; next; next = str_after(next, minor))
        patch = next;
    if (!patch || !version_known(version_parse(patch)))
        return (Version){0};
    python.part[python.depth++] = version_parse(patch).part[0];
    if (!range_allows(arena, range, python) && python.part[2] > 0)
        python.part[2]--;
    return range_allows(arena, range, python) ? python : (Version){0};
}

/* "3.12" or "cpython@3.12.4", after any comments.
 * https://docs.astral.sh/uv/concepts/python-versions/#python-version-files */
static Version pinned_python(Reader *reader)
{
    const StringList lines =
        str_words(reader->arena, reader_sibling(reader, ".python-version"), "\r\n");
    LIST_EACH (line, &lines)
        if (**line != '#')
            return version_cut(version_parse(strpbrk(*line, "0123456789")), VERSION_PATCH);
    return (Version){0};
}

void reader_choose_python(Reader *reader, const char *requires_python)
{
    Arena *arena = reader->arena;
    const Version chosen = reader->choice->python;
    const Version preferred = version_known(chosen) ? chosen : pinned_python(reader);
    Version python = {0};
    if (preferred.depth >= VERSION_MINOR)
        python = fit_to_range(arena, requires_python, preferred);
    if (!version_known(python) && chosen.depth >= VERSION_MINOR)
        reader_refuse(reader, 0, "it is locked for Python %.80s, not for %s", requires_python,
                      version_text(arena, chosen));
    for (int minor = NEWEST_MINOR;
         minor >= OLDEST_MINOR && !version_known(python) && !version_known(reader->newest_python);
         minor--)
        reader->newest_python = fit_to_range(arena, requires_python, version_of(3, minor));
    for (int minor = OLDEST_MINOR; minor <= NEWEST_MINOR && !version_known(python); minor++)
        python = fit_to_range(arena, requires_python, version_of(3, minor));
    if (!version_known(python))
        reader_refuse(reader, 0, "it is locked for Python %.80s; choose a version with --python",
                      requires_python);
    reader_set_python(reader, python);
}

void reader_set_machine(Reader *reader, Version python, const char *processor)
{
    const ListingChoice *choice = reader->choice;
    if (!version_agrees(python, choice->python, VERSION_MINOR))
        reader_refuse(reader, 0, "it was made for Python %s, not for %s",
                      version_text(reader->arena, python),
                      version_text(reader->arena, choice->python));
    if (processor && choice->processor && !str_equal(processor, choice->processor))
        reader_refuse(reader, 0, "it was made for %.40s, not for %s", processor, choice->processor);
    if (processor)
        reader->listing->processor = processor;
    reader_set_python(reader, version_known(python) ? python : choice->python);
}

bool reader_marker_holds(Reader *reader, const char *marker, int line)
{
    if (!marker)
        return true;
    const MarkerResult result = marker_evaluate_in_lock(reader->arena, marker, &reader->variables,
                                                        &reader->extras, &reader->groups);
    if (result == MARKER_INVALID)
        reader_refuse(reader, line, "this marker is not valid: %.80s", marker);
    return result == MARKER_TRUE;
}

bool reader_any_marker_holds(Reader *reader, const cJSON *markers)
{
    JSON_EACH (marker, markers)
        if (reader_marker_holds(reader, cJSON_GetStringValue(marker), toml_line(marker)))
            return true;
    return !cJSON_GetArrayItem(markers, 0);
}

void reader_check_platform(Reader *reader, const cJSON *markers)
{
    if (!reader_any_marker_holds(reader, markers))
        reader_refuse(reader, toml_line(markers), "it is not locked for Python %s on %s Linux",
                      version_text(reader->arena, reader->listing->python),
                      reader->listing->processor);
}

static void check_names(Reader *reader, const char *noun, const StringList *chosen,
                        const StringList *known)
{
    LIST_EACH (name, chosen) {
        if (!known->count)
            reader_refuse(reader, 0, "it has no %s named %s, nor any other", noun, *name);
        else if (!strings_contain(known, *name))
            reader_refuse(reader, 0, "it has no %s named %s, only %.400s", noun, *name,
                          strings_enumerate(reader->arena, known));
    }
}

void reader_check_choice(Reader *reader, const StringList *extras, const StringList *groups)
{
    const ListingChoice *choice = reader->choice;
    check_names(reader, "extra", &choice->extras, extras);
    check_names(reader, "extra", &choice->no_extras, extras);
    check_names(reader, "group", &choice->groups, groups);
    check_names(reader, "group", &choice->no_groups, groups);
    check_names(reader, "group", &choice->only_groups, groups);
}

bool reader_wants_extra(const Reader *reader, const char *extra)
{
    const ListingChoice *choice = reader->choice;
    return !choice->only_groups.count && !strings_contain(&choice->no_extras, extra) &&
           (choice->all_extras || strings_contain(&choice->extras, extra));
}

bool reader_wants_group(const Reader *reader, const char *group, bool is_default)
{
    const ListingChoice *choice = reader->choice;
    if (strings_contain(&choice->no_groups, group) || (choice->no_dev && str_equal(group, "dev")))
        return false;
    return choice->all_groups || strings_contain(&choice->groups, group) ||
           strings_contain(&choice->only_groups, group) ||
           (is_default && !choice->no_default_groups && !choice->only_groups.count);
}

void reader_add_names(Reader *reader, StringList *names, const cJSON *parent)
{
    JSON_EACH (item, parent) {
        const char *name = item->string ? item->string : cJSON_GetStringValue(item);
        if (name && names->count == READER_MOST_NAMES)
            reader_refuse(reader, 0, "it has more than %d extras or groups", READER_MOST_NAMES);
        else if (name)
            strings_add(reader->arena, names, package_normal_name(reader->arena, name));
    }
}

/* A private index is often written with its password, and reports get pasted in public. */
static const char *without_credentials(Arena *arena, const char *address)
{
    const char *host = str_after(address, "://");
    const char *at = host ? memrchr(host, '@', strcspn(host, "/")) : NULL;
    const char *bare =
        at ? str_format(arena, "%.*s%s", (int)(host - address), address, at + 1) : address;
    return host ? str_until(arena, bare, "?") : bare;
}

static void merge(Reader *reader, ListedPackage *first, const ListedPackage *second)
{
    if (requirement_pin_allows(reader->arena, first->package.version, second->package.version))
        first->package.version = second->package.version;
    else if (!requirement_pin_allows(reader->arena, second->package.version,
                                     first->package.version))
        reader_refuse(reader, second->line, "it would install both %.40s and %.40s of %.80s",
                      first->package.version, second->package.version, first->package.name);
    first->is_direct |= second->is_direct;
    LIST_EACH (extra, &second->extras)
        if (first->extras.count < READER_MOST_NAMES)
            strings_add(reader->arena, &first->extras, *extra);
}

void reader_add(Reader *reader, ListedPackage listed)
{
    Arena *arena = reader->arena;
    Package *package = &listed.package;
    if (!str_is_set(package->name) || package->name[package_name_length(package->name)]) {
        reader_refuse(reader, listed.line, "a package has no valid name");
        return;
    }
    package->name = package_normal_name(arena, package->name);
    package->version = package->version ? package->version : "";
    listed.source = without_credentials(arena, listed.source);

    size_t *position = map_get(&reader->positions, package->name);
    if (position) {
        merge(reader, &reader->listing->packages.items[*position], &listed);
        return;
    }
    position = ARENA_NEW(arena, size_t);
    *position = reader->listing->packages.count;
    map_put(arena, &reader->positions, package->name, position);
    LIST_PUSH(arena, &reader->listing->packages, listed);
}

bool reader_has(const Reader *reader, const char *name)
{
    return map_get(&reader->positions, package_normal_name(reader->arena, name)) != NULL;
}

/* https://packaging.python.org/en/latest/specifications/binary-distribution-format/ */
Package reader_archive(Reader *reader, const char *address)
{
    Arena *arena = reader->arena;
    char *name = str_copy(arena, path_name(str_until(arena, address, "#?")));
    const bool is_wheel = str_ends(name, ".whl");
    if (!is_wheel && !str_ends(name, ".tar.gz"))
        return (Package){0};
    char *dash = is_wheel ? strchr(name, '-') : strrchr(name, '-');
    if (!dash)
        return (Package){0};
    *dash = '\0';
    char *version = dash + 1;
    version[is_wheel ? strcspn(version, "-") : strlen(version) - strlen(".tar.gz")] = '\0';
    char *plus = strcasestr(version, "%2B");
    if (plus) {
        *plus = '+';
        memmove(plus + 1, plus + 3, strlen(plus + 3) + 1);
    }
    Pep440 parsed;
    if (!pep440_parse(arena, version, &parsed))
        return (Package){0};
    return (Package){.name = package_normal_name(arena, name), .version = version};
}
