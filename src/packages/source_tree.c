#include "cudacheck/packages/source_tree.h"

#include "cudacheck/base/json_read.h"
#include "cudacheck/base/path.h"
#include "cudacheck/packages/name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_FOLDERS = 200
};

/* Breadth first, so that the bound leaves out only what lies deepest. A name with a dot is taken to
 * be no package, which spares a system call for nearly every file. */
static void add_package(Arena *arena, const char *root, const char *name, SourceFileList *files)
{
    StringList folders = {0};
    LIST_PUSH(arena, &folders, name);
    for (size_t i = 0; i < folders.count && i < MOST_FOLDERS; i++) {
        const StringList entries = file_list(arena, path_join(arena, root, folders.items[i]));
        LIST_EACH (entry, &entries) {
            const char *relative = path_join(arena, folders.items[i], *entry);
            if (str_ends(*entry, ".so"))
                LIST_PUSH(arena, files, (SourceFile){.root = root, .relative_path = relative});
            else if (!strchr(*entry, '.') && !str_is_among(*entry, "__pycache__ tests third_party"))
                LIST_PUSH(arena, &folders, relative);
        }
    }
}

static bool add_top_level(Arena *arena, const char *root, const char *name, SourceFileList *files)
{
    if (file_is_folder(path_join(arena, root, name))) {
        add_package(arena, root, name, files);
        return true;
    }
    const StringList modules = file_glob(arena, root, str_format(arena, "%s.*so", name));
    LIST_EACH (path, &modules)
        LIST_PUSH(arena, files, (SourceFile){.root = root, .relative_path = path_name(*path)});
    return modules.count > 0;
}

static const char *path_of_url(Arena *arena, const char *url)
{
    char *path = str_copy(arena, url + strlen("file://"));
    char *out = path;
    for (const char *at = path; *at; at++) {
        const bool is_escape =
            *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        *out++ = (char)(is_escape ? strtol(str_slice(arena, at + 1, 2), NULL, 16) : *at);
        at += is_escape ? 2 : 0;
    }
    *out = '\0';
    return path;
}

/* An editable install points to its sources with a .pth file, or with a finder module that maps
 * each top-level name to a path. The project's own folder is the last resort. */
static StringList editable_roots(Facts *facts, const Package *package, const char *record)
{
    Arena *arena = facts->arena;
    StringList roots = {0};
    const cJSON *origin = json_read(
        arena, file_read_text(arena, path_join(arena, package->record, "direct_url.json")));
    const char *url = json_string(origin, "url");
    if (!cJSON_IsTrue(json_member(json_member(origin, "dir_info"), "editable")) || !url ||
        !str_starts(url, "file://"))
        return roots;

    for (const char *row = record; row; row = str_after(row, "\n")) {
        const char *name = str_until(arena, row, ",\n");
        const bool is_finder = str_ends(name, "_finder.py");
        if (!is_finder && !str_ends(name, ".pth"))
            continue;
        const char *text = file_read_text(arena, path_join(arena, package->folder, name));
        const StringList words = str_words(arena, text, is_finder ? "'\"\r\n" : "\r\n");
        LIST_EACH (word, &words)
            if (**word == '/')
                strings_add(arena, &roots, is_finder ? path_folder(arena, *word) : *word);
    }
    strings_add(arena, &roots, path_of_url(arena, url));
    return roots;
}

SourceFileList source_tree_files(Facts *facts, const Package *package)
{
    Arena *arena = facts->arena;
    SourceFileList files = {0};
    StringList roots = {0};
    if (str_ends(package->record, ".dist-info")) {
        const char *record = facts_read_text(facts, path_join(arena, package->record, "RECORD"));
        if (str_after(record, "/direct_url.json,"))
            roots = editable_roots(facts, package, record);
    } else if (!str_starts(package->folder, "/usr/lib")) {
        /* An egg-info may lie in a source tree. The system's own are many, and none uses a GPU. */
        LIST_PUSH(arena, &roots, package->folder);
    }
    if (!roots.count)
        return files;

    const char *listed = file_read_text(arena, path_join(arena, package->record, "top_level.txt"));
    const StringList names =
        str_words(arena, listed ? listed : package_module_name(arena, package->name), " \r\n");
    LIST_EACH (name, &names)
        LIST_EACH (root, &roots)
            if (strpbrk(*name, "./*") || add_top_level(arena, *root, *name, &files))
                break;
    return files;
}
