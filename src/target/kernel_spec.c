#include "cudacheck/target/kernel_spec.h"

#include "cudacheck/base/json_read.h"
#include "cudacheck/base/path.h"
#include "cudacheck/base/text.h"
#include "cudacheck/scan/interpreter.h"
#include "cudacheck/system/file.h"
#include "cudacheck/system/user.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

#define NATIVE_KERNEL "python3"

enum {
    MOST_ITEMS = 1000 /* of "argv" and of "env" */
};

/* The folder that a variable names, or else `usual` below the home folder. May be NULL. */
static const char *folder_of(Arena *arena, const JupyterServer *server, const char *name,
                             const char *usual)
{
    if (variables_has(&server->variables, name))
        return variables_get(&server->variables, name);
    const char *home = variables_get(&server->variables, "HOME");
    return str_is_set(home) ? path_join(arena, home, usual) : NULL;
}

static void add_folder(Arena *arena, StringList *folders, const char *base, const char *below)
{
    if (base)
        strings_add(arena, folders, below ? path_join(arena, base, below) : base);
}

static const char *prefix_of(Arena *arena, const JupyterServer *server)
{
    return server->interpreter ? path_grandparent(arena, server->interpreter) : NULL;
}

static bool prefers_environment(Arena *arena, const JupyterServer *server)
{
    const Variables *variables = &server->variables;
    const char *wish = variables_get(variables, "JUPYTER_PREFER_ENV_PATH");
    if (wish)
        return !str_is_among(str_lower(arena, wish), "no n false off 0 0.0");
    if (!server->interpreter)
        return false;
    const char *conda = variables_get(variables, "CONDA_PREFIX");
    const char *conda_name = variables_get(variables, "CONDA_DEFAULT_ENV");
    const bool is_conda = conda && conda_name && !str_equal(conda_name, "base") &&
                          str_starts(server->interpreter, conda);
    return (is_conda || interpreter_is_in_venv(arena, server->interpreter)) &&
           user_owns(arena, server->pid, prefix_of(arena, server));
}

/* jupyter_core's jupyter_path(), and then IPython's old place.
 * https://github.com/jupyter/jupyter_core/blob/main/jupyter_core/paths.py */
static StringList data_folders(Arena *arena, const JupyterServer *server)
{
    const Variables *variables = &server->variables;
    const char *prefix = prefix_of(arena, server);
    if (str_equal(prefix, "/usr") || str_equal(prefix, "/usr/local"))
        prefix = NULL;

    StringList folders = str_words(arena, variables_get(variables, "JUPYTER_PATH"), ":");
    if (prefers_environment(arena, server))
        add_folder(arena, &folders, prefix, "share/jupyter");
    if (variables_has(variables, "JUPYTER_DATA_DIR"))
        add_folder(arena, &folders, variables_get(variables, "JUPYTER_DATA_DIR"), NULL);
    else
        add_folder(arena, &folders, folder_of(arena, server, "XDG_DATA_HOME", ".local/share"),
                   "jupyter");
    const bool is_venv = server->interpreter && interpreter_is_in_venv(arena, server->interpreter);
    if (!is_venv && !variables_has(variables, "PYTHONNOUSERSITE"))
        add_folder(arena, &folders, folder_of(arena, server, "PYTHONUSERBASE", ".local"),
                   "share/jupyter");
    add_folder(arena, &folders, prefix, "share/jupyter");
    add_folder(arena, &folders, "/usr/local/share/jupyter", NULL);
    add_folder(arena, &folders, "/usr/share/jupyter", NULL);
    add_folder(arena, &folders, folder_of(arena, server, "IPYTHONDIR", ".ipython"), NULL);
    return folders;
}

const KernelEntry *kernel_spec_find(const KernelEntryList *entries, const char *name)
{
    LIST_EACH (entry, entries)
        if (strcasecmp(entry->name, name) == 0)
            return entry;
    return NULL;
}

KernelEntryList kernel_spec_list(Arena *arena, const JupyterServer *server)
{
    KernelEntryList entries = {0};
    const StringList folders = data_folders(arena, server);
    LIST_EACH (folder, &folders) {
        const StringList paths = file_glob(arena, path_join(arena, server->working_folder, *folder),
                                           "kernels/*/kernel.json");
        LIST_EACH (path, &paths) {
            const char *name = str_lower(arena, path_name(path_folder(arena, *path)));
            if (!kernel_spec_find(&entries, name))
                LIST_PUSH(arena, &entries, (KernelEntry){.name = name, .path = *path});
        }
    }
    if (server->interpreter && !kernel_spec_find(&entries, NATIVE_KERNEL))
        LIST_PUSH(arena, &entries, (KernelEntry){.name = NATIVE_KERNEL, .path = NULL});
    return entries;
}

/* Jupyter takes python, python3 and its own python3.N to mean itself, whatever is on PATH. */
static bool means_server(Arena *arena, const JupyterServer *server, const char *word)
{
    if (!server->interpreter)
        return false;
    if (str_equal(word, "python") || str_equal(word, "python3"))
        return true;
    const char *library = str_format(arena, "%s/lib/%s", prefix_of(arena, server), word);
    return str_starts(word, "python3.") && file_is_folder(library);
}

static const char *fill_in(Arena *arena, const char *word, const char *field, const char *value)
{
    Text text = text_new(arena);
    for (const char *at; value && (at = strstr(word, field)); word = at + strlen(field))
        text_format(&text, "%.*s%s", (int)(at - word), word, value);
    text_add(&text, word);
    return text.bytes;
}

/* As Python's expanduser: an unknown user's name stays as it is written. */
static const char *expand_home(Arena *arena, const JupyterServer *server, const char *word)
{
    if (*word != '~')
        return word;
    const char *name = str_until(arena, word + 1, "/");
    const char *home = *name ? NULL : variables_get(&server->variables, "HOME");
    if (!home && !(home = user_home(arena, *name ? name : NULL)))
        return word;
    return str_format(arena, "%s%s", path_without_trailing_slashes(arena, home),
                      word + 1 + strlen(name));
}

static const char *take_fields(Arena *arena, const JupyterServer *server, const char *path,
                               const cJSON *root, KernelSpec *spec)
{
    const cJSON *arguments = json_member(root, "argv");
    const cJSON *settings = json_member(root, "env");

    if (!cJSON_IsArray(arguments) || !arguments->child)
        return "has no \"argv\" that starts a program";
    if (cJSON_GetArraySize(arguments) > MOST_ITEMS || cJSON_GetArraySize(settings) > MOST_ITEMS)
        return str_format(arena, "has more than %d items in \"argv\" or \"env\"", MOST_ITEMS);
    JSON_EACH (item, arguments) {
        if (!cJSON_IsString(item))
            return "has an \"argv\" that is not a list of strings";
        const char *word =
            fill_in(arena, item->valuestring, "{resource_dir}", path_folder(arena, path));
        word = fill_in(arena, word, "{prefix}", prefix_of(arena, server));
        LIST_PUSH(arena, &spec->arguments, expand_home(arena, server, word));
    }
    JSON_EACH (item, settings) {
        if (!item->string || !cJSON_IsString(item))
            return "has an \"env\" whose values are not all strings";
        LIST_PUSH(arena, &spec->settings,
                  str_format(arena, "%s=%s", item->string, item->valuestring));
    }
    if (means_server(arena, server, spec->arguments.items[0]))
        spec->arguments.items[0] = server->interpreter;
    return NULL;
}

const char *kernel_spec_other_language(Arena *arena, const KernelEntry *entry)
{
    const char *text = entry->path ? file_read_text(arena, entry->path) : NULL;
    const char *language = json_string(json_read(arena, text), "language");
    return str_is_set(language) && !str_starts(str_lower(arena, language), "python") ? language
                                                                                     : NULL;
}

const char *kernel_spec_read(Arena *arena, const JupyterServer *server, const KernelEntry *entry,
                             KernelSpec *spec)
{
    *spec = (KernelSpec){0};
    if (!entry->path) {
        LIST_PUSH(arena, &spec->arguments, server->interpreter);
        return NULL;
    }
    const char *text = file_read_text(arena, entry->path);
    if (!text)
        return str_format(arena, "%s cannot be read (%s)", entry->path, file_read_failure(errno));
    const cJSON *root = json_read(arena, text);
    const char *problem = root ? take_fields(arena, server, entry->path, root, spec)
                               : "is not valid JSON, or is nested too deep";

    return problem ? str_format(arena, "%s %s", entry->path, problem) : NULL;
}

static size_t identifier_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return isdigit((unsigned char)*text) ? 0 : length;
}

/* As Python's Template.safe_substitute: a variable that is not set stays as it is written. */
static const char *substitute(Arena *arena, const char *template, const Variables *variables)
{
    Text result = text_new(arena);
    for (const char *at = template; *at;) {
        const char *value = NULL;
        size_t length = 1;
        if (str_starts(at, "$$")) {
            value = "$";
            length = 2;
        } else if (*at == '$') {
            const size_t braces = at[1] == '{';
            const char *name = at + 1 + braces;
            const size_t letters = identifier_length(name);
            if (letters && (!braces || name[letters] == '}'))
                value = variables_get(variables, str_slice(arena, name, letters));
            if (value)
                length = 1 + letters + 2 * braces;
        }
        if (value)
            text_add(&result, value);
        else
            text_add_bytes(&result, at, 1);
        at += length;
    }
    return result.bytes;
}

Variables kernel_spec_variables(Arena *arena, const KernelSpec *spec, const Variables *inherited)
{
    Variables variables = *inherited;
    LIST_EACH (setting, &spec->settings)
        variables = variables_with(arena, &variables, str_until(arena, *setting, "="),
                                   substitute(arena, str_after(*setting, "="), inherited));
    return variables;
}
