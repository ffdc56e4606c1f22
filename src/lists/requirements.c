/* A requirements file in which every package is pinned, as pip freeze, pip-compile and uv export
 * write it. https://pip.pypa.io/en/stable/reference/requirements-file-format/ */
#include "cudacheck/lists/formats.h"

#include "cudacheck/base/escape.h"
#include "cudacheck/base/path.h"
#include "cudacheck/base/text.h"
#include "cudacheck/lists/listed_build.h"
#include "cudacheck/packages/name.h"

#include <errno.h>
#include <string.h>

#define BLANKS " \t"
#define OTHER_OPTIONS                                                                              \
    "-c --constraint --no-index --pre --prefer-binary --require-hashes --no-binary "               \
    "--only-binary --trusted-host --use-feature --all-releases --only-final"

enum {
    MOST_FILES = 100,
    LARGEST_FILE = 64 * 1024 * 1024,
    MOST_INDEXES = 100,
    MOST_MINORS = 64,
};

typedef struct {
    Requirement requirement;
    int line;
    bool is_direct;
} Entry;

typedef struct {
    Reader *reader;
    LIST(Entry) entries;
    StringList indexes; /* PyTorch's only */
    StringList files;   /* that -r lines have named */
    size_t valid_count, invalid_count;
    const char *invalid_text; /* the first */
    int invalid_line;
} Requirements;

/* Joins the lines that end in a backslash, and moves `*index` to the last of them. */
static char *logical_line(Arena *arena, const StringList *lines, size_t *index)
{
    Text text = text_new(arena);
    for (;; ++*index) {
        const char *line = lines->items[*index];
        const bool goes_on = str_ends(line, "\\") && line[strspn(line, BLANKS)] != '#';
        text_add_bytes(&text, line, strlen(line) - goes_on);
        if (!goes_on || *index + 1 == lines->count)
            return text.bytes;
    }
}

/* Ends `line` at the first `start` that begins a word, and returns what followed it. */
static const char *cut_at_word(char *line, const char *start)
{
    for (char *at = line; (at = strstr(at, start)); at++) {
        if (at == line || strchr(BLANKS, at[-1])) {
            *at = '\0';
            return at + 1;
        }
    }
    return "";
}

/* What a terminal or Markdown adds to the output of pip freeze. */
static bool is_noise(const char *line)
{
    static const char *const starts[] = {
        "```", "$ ", "WARNING: ", "DEPRECATION: ", "[notice] ", "Using Python "};
    ARRAY_EACH (start, starts)
        if (str_starts(line, *start))
            return true;
    return !*line;
}

/* An address or a path in place of a requirement. Only an archive's name or #egg= tells what it is;
 * a bare folder is passed over. */
static bool read_location(Requirements *all, const char *text, int line)
{
    Arena *arena = all->reader->arena;
    const char *marker = str_after(text, "; ");
    const char *address = str_until(arena, text, BLANKS ";[");
    const char *egg = str_after(address, "egg=");
    const char *name = egg ? package_normal_name(arena, str_until(arena, egg, "&"))
                           : reader_archive(all->reader, address).name;
    if (name)
        LIST_PUSH(arena, &all->entries,
                  (Entry){{.name = name, .url = address, .marker = marker}, line});
    return name || strstr(address, "://") || str_equal(address, ".") || str_starts(address, "./") ||
           str_starts(address, "../");
}

static bool read_requirement(Requirements *all, char *text, int line)
{
    cut_at_word(text, "--");
    Requirement requirement;
    if (!requirement_parse(all->reader->arena, text, &requirement) ||
        str_ends(requirement.name, "-whl"))
        return read_location(all, text, line);
    LIST_PUSH(all->reader->arena, &all->entries, (Entry){requirement, line});
    return true;
}

/* Keeps PyTorch's indexes. Other projects name theirs alike, but only a mirror can be the main
 * index, which for pip replaces all before it. */
static void add_index(Requirements *all, const char *option, const char *address)
{
    Arena *arena = all->reader->arena;
    const bool is_main = str_is_among(option, "-i --index-url");
    const char *index = str_ends(address, "/torch_stable.html")
                            ? path_folder(arena, address)
                            : path_without_trailing_slashes(arena, address);
    if (is_main)
        all->indexes.count = 0;
    if (all->indexes.count < MOST_INDEXES && listed_build_variant_of_index(arena, index) &&
        (is_main || str_after(address, "torch")))
        strings_add(arena, &all->indexes, index);
}

// NOLINTBEGIN(misc-no-recursion): no deeper than MOST_FILES
static void read_lines(Requirements *all, const char *path, const StringList *lines, int line);

static void include(Requirements *all, const char *from, const char *name, int line)
{
    Reader *reader = all->reader;
    Arena *arena = reader->arena;
    const char *path = path_join(arena, path_folder(arena, from), name);
    if (strings_contain(&all->files, file_real_path(arena, path)))
        return;
    LIST_PUSH(arena, &all->files, file_real_path(arena, path));
    const FileBytes saved = file_read(arena, path, LARGEST_FILE);
    const char *failure = saved.bytes ? "not a text file" : file_read_failure(errno);
    const char *text = saved.bytes ? reader_decode(reader, saved) : NULL;
    if (strstr(name, "://")) {
        reader_refuse(reader, line, "a -r line names an address, and nothing is downloaded");
    } else if (!text) {
        reader_refuse(reader, line, "cannot read %.200s: %s", path, failure);
    } else if (all->files.count > MOST_FILES) {
        reader_refuse(reader, line, "it includes more than %d files", MOST_FILES);
    } else {
        const StringList lines = reader_lines(reader, text);
        read_lines(all, path, &lines, line);
    }
}

/* "-r FILE", "-rFILE", "--requirement FILE" and "--requirement=FILE" are all the same. */
static bool read_options(Requirements *all, const char *path, char *text, int line)
{
    Arena *arena = all->reader->arena;
    while (*text == '-' && text[1]) {
        const size_t length = text[1] == '-' ? strcspn(text, BLANKS "=") : 2;
        const char *option = str_slice(arena, text, length);
        text += length + strspn(text + length, BLANKS "=");
        if (str_is_among(option, "-e --editable")) {
            read_location(all, text, line);
            return true;
        }
        const bool is_quoted = *text == '"' || *text == '\'';
        const char *value =
            *text == '-' ? "" : str_until(arena, text + is_quoted, is_quoted ? "\"'" : BLANKS);
        text += is_quoted + strlen(value);
        text += strspn(text, BLANKS "\"'");
        if (str_is_among(option, "-r --requirement"))
            include(all, path, value, line);
        else if (str_is_among(option, "-i --index-url --extra-index-url -f --find-links"))
            add_index(all, option, value);
        else if (!str_is_among(option, OTHER_OPTIONS))
            return false;
    }
    return !*text;
}

/* `line` is that of the -r which led to this file, or 0. */
static void read_lines(Requirements *all, const char *path, const StringList *lines, int line)
{
    Arena *arena = all->reader->arena;
    for (size_t i = 0; i < lines->count && !all->reader->complaint; i++) {
        const int number = line ? line : (int)i + 1;
        char *text = logical_line(arena, lines, &i);
        const char *comment = cut_at_word(text, "#");
        text = str_trim(arena, text);
        if (!is_noise(text)) {
            const char *whole = str_copy(arena, text);
            const bool is_valid = *text == '-' ? read_options(all, path, text, number)
                                               : read_requirement(all, text, number);
            all->valid_count += is_valid;
            if (!is_valid && !all->invalid_count++) {
                all->invalid_text = whole;
                all->invalid_line = number;
            }
        }
        /* pip-compile and uv write "# via -r requirements.in" or "# via demo (pyproject.toml)". */
        if (all->entries.count && (strstr(comment, " -r ") || strstr(comment, "(pyproject.toml)")))
            all->entries.items[all->entries.count - 1].is_direct = true;
    }
}
// NOLINTEND(misc-no-recursion)

static size_t count_applying(Requirements *all)
{
    size_t count = 0;
    LIST_EACH (entry, &all->entries)
        count += reader_marker_holds(all->reader, entry->requirement.marker, entry->line);
    return count;
}

/* Sets `python`, and tells whether each build that is pinned without a marker has wheels for it. */
static bool has_wheels(Requirements *all, Version python)
{
    reader_set_python(all->reader, python);
    const Listing *listing = all->reader->listing;
    LIST_EACH (entry, &all->entries) {
        const Requirement *requirement = &entry->requirement;
        if (requirement->marker || !requirement_is_pin(requirement))
            continue;
        const PublishedBuild *build =
            listed_build_in_table(all->reader->arena, requirement->name,
                                  requirement->specifiers.items[0].text, listing->processor);
        if (build && !version_is_in(python, build->pythons))
            return false;
    }
    return true;
}

/* The Python nearest to 3.`minor` that has wheels, or else that one itself. */
static Version nearest_with_wheels(Requirements *all, int minor)
{
    for (int distance = 1; distance < MOST_MINORS; distance++) {
        const int neighbours[] = {minor + distance, minor - distance};
        ARRAY_EACH (other, neighbours)
            if (*other >= 0 && has_wheels(all, version_of(3, *other)))
                return version_of(3, *other);
    }
    return version_of(3, minor);
}

/* Guesses the Python of a file that has markers for several. The candidates are each 3.N that a
 * marker names, and 3.N-1. It takes the one that gets the most packages, and of equals the
 * oldest. */
static Version guess_python(Requirements *all)
{
    bool is_candidate[MOST_MINORS] = {false};
    LIST_EACH (entry, &all->entries) {
        const char *at = str_after(entry->requirement.marker, "python_");
        while (at && (at = strpbrk(at, "'\""))) {
            const Version named = version_parse(++at);
            if (named.part[0] == 3 && named.part[1] > 0 && named.part[1] < MOST_MINORS)
                is_candidate[named.part[1]] = is_candidate[named.part[1] - 1] = true;
        }
    }
    Version best = {0};
    size_t best_count = 0;
    int last = -1;
    for (int minor = 0; minor < MOST_MINORS; minor++) {
        if (!is_candidate[minor])
            continue;
        last = minor;
        if (!has_wheels(all, version_of(3, minor)))
            continue;
        all->reader->newest_python = version_of(3, minor);
        const size_t count = count_applying(all);
        if (count > best_count || !version_known(best)) {
            best = version_of(3, minor);
            best_count = count;
        }
    }
    return version_known(best) || last < 0 ? best : nearest_with_wheels(all, last);
}

/* Which of PyTorch's indexes a package comes from, or NULL. pip takes the highest local tag. */
static const char *likely_index(const Requirements *all, const char *name, const char *version)
{
    Arena *arena = all->reader->arena;
    const char *likely = NULL;
    LIST_EACH (index, &all->indexes) {
        const char *variant = path_name(*index);
        const bool has_it =
            strchr(version, '+')
                ? str_equal(variant, str_after(version, "+"))
                : listed_build_may_exist(arena, name, str_format(arena, "%s+%s", version, variant));
        if (has_it && (!likely || strcmp(variant, path_name(likely)) > 0))
            likely = *index;
    }
    return likely;
}

static const char *pinned_version(Reader *reader, const Requirement *requirement)
{
    if (requirement->url) {
        const Package archive = reader_archive(reader, requirement->url);
        return str_equal(archive.name, requirement->name) ? archive.version : "";
    }
    LIST_EACH (specifier, &requirement->specifiers)
        if (specifier->comparison == OPERATOR_IDENTICAL ||
            (specifier->comparison == OPERATOR_EQUAL && !specifier->is_prefix))
            return specifier->text;
    return NULL;
}

static void add_entries(Requirements *all)
{
    Reader *reader = all->reader;
    LIST(const Entry *) unpinned = {0};
    LIST_EACH (entry, &all->entries) {
        const Requirement *requirement = &entry->requirement;
        if (!reader_marker_holds(reader, requirement->marker, entry->line))
            continue;
        const char *version = pinned_version(reader, requirement);
        if (!version) {
            LIST_PUSH(reader->arena, &unpinned, entry);
            continue;
        }
        reader_add(reader,
                   (ListedPackage){.package = {.name = requirement->name, .version = version},
                                   .extras = requirement->extras,
                                   .source = requirement->url
                                                 ? requirement->url
                                                 : likely_index(all, requirement->name, version),
                                   .is_direct = entry->is_direct,
                                   .line = entry->line});
    }
    const char *path = reader->listing->path;
    LIST_EACH (entry, &unpinned)
        if (!reader_has(reader, (*entry)->requirement.name))
            reader_refuse(
                reader, (*entry)->line,
                "%.80s is not pinned to one version; try: uv pip compile %s | cudacheck -",
                (*entry)->requirement.name, escape_shell(reader->arena, path));
}

/* Any line of one word is a valid requirement, so prose and programs have some too. */
static bool is_requirements_file(const Requirements *all)
{
    if (!all->invalid_count)
        return all->valid_count > 0;
    size_t versioned_count = 0;
    LIST_EACH (entry, &all->entries)
        versioned_count += entry->requirement.specifiers.count || entry->requirement.url;
    return versioned_count >= all->invalid_count;
}

bool requirements_read(Reader *reader, const StringList *lines)
{
    Requirements all = {.reader = reader};
    const char *path = reader->listing->path;
    LIST_PUSH(reader->arena, &all.files, file_real_path(reader->arena, path));
    read_lines(&all, path, lines, 0);
    if (!reader->complaint && !is_requirements_file(&all))
        return false;
    reader->listing->format = LISTING_REQUIREMENTS;
    if (all.invalid_count)
        reader_refuse(reader, all.invalid_line, "this is not a requirement: %.60s",
                      str_until(reader->arena, all.invalid_text, ":@"));
    const Version chosen = reader->choice->python;
    reader_set_python(reader, version_known(chosen) ? chosen : guess_python(&all));
    add_entries(&all);
    return true;
}
