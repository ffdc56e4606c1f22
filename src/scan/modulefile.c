/* The commands are those of https://lmod.readthedocs.io/en/latest/050_lua_modulefiles.html and
 * https://modules.readthedocs.io/en/latest/modulefile.html. A value that is not known is NULL. */
#include "cudacheck/scan/modulefile.h"

#include "cudacheck/base/map.h"
#include "cudacheck/base/path.h"

#include <limits.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum {
    DEEPEST_CALL = 8
};

typedef struct {
    Arena *arena;
    const char *at;
    const char *module;
    const Variables *variables;
    Map locals;
    Modulefile result;
} Reader;

static const char *take_name(Reader *reader)
{
    return str_take_bytes(reader->arena, &reader->at, strspn(reader->at, NAME_CHARACTERS));
}

static const char *concatenate(const Reader *reader, const char *left, const char *right)
{
    return left && right && strlen(left) + strlen(right) < PATH_MAX
               ? str_format(reader->arena, "%s%s", left, right)
               : NULL;
}

static void give_up(Reader *reader)
{
    reader->result.is_complete = false;
}

static void add_entries(Reader *reader, const char *variable, const char *value)
{
    if (!variable || !value)
        give_up(reader);
    const StringList folders = str_words(reader->arena, variable ? value : NULL, ":");
    LIST_EACH (folder, &folders)
        LIST_PUSH(reader->arena, &reader->result.entries,
                  (VariableChange){.name = variable, .value = *folder});
}

/* A command, by its name in Lua or in Tcl. */
static void carry_out(Reader *reader, const char *command, const StringList *arguments)
{
    const char *variable = arguments->count >= 2 ? arguments->items[0] : NULL;
    if (str_is_among(command, "prepend_path append_path prepend-path append-path") && variable)
        for (size_t i = 1; i < arguments->count; i++) /* a delimiter of ":" adds no entry */
            add_entries(reader, variable, arguments->items[i]);
    else if (str_equal(command, "setenv") && variable)
        strings_add(reader->arena, &reader->result.variables, variable);
    else if (!str_is_among(command, "help whatis module-whatis conflict family add_property "
                                    "extensions proc puts global"))
        give_up(reader);
}

/* Lua */

/* [[text]] or [==[text]==]; NULL if none is next. */
static const char *lua_long_string(Reader *reader)
{
    const size_t level = *reader->at == '[' ? strspn(reader->at + 1, "=") : 0;
    if (*reader->at != '[' || reader->at[level + 1] != '[')
        return NULL;
    const char *closer = str_format(reader->arena, "]%.*s]", (int)level, reader->at + 1);
    reader->at += level + 2;
    const char *end = strstr(reader->at, closer);
    const char *text = str_take_bytes(reader->arena, &reader->at,
                                      end ? (size_t)(end - reader->at) : strlen(reader->at));
    if (!str_take(&reader->at, closer))
        give_up(reader);
    return text;
}

static void lua_skip_space(Reader *reader)
{
    while (reader->at += strspn(reader->at, " \t\r\n;"), str_take(&reader->at, "--"))
        if (!lua_long_string(reader))
            reader->at += strcspn(reader->at, "\n");
}

static bool lua_take(Reader *reader, const char *token)
{
    lua_skip_space(reader);
    return str_take(&reader->at, token);
}

static const char *lua_quoted_string(Reader *reader)
{
    const char quote = *reader->at++;
    size_t length = 0;
    while (reader->at[length] && reader->at[length] != quote)
        length += reader->at[length] == '\\' && reader->at[length + 1] ? 2 : 1;
    const char *text = str_take_bytes(reader->arena, &reader->at, length);
    reader->at += *reader->at == quote;
    return strchr(text, '\\') ? NULL : text;
}

static const char *lua_function_value(Reader *reader, const char *name, const StringList *arguments)
{
    const char *first = arguments->count ? arguments->items[0] : NULL;
    if (str_equal(name, "pathJoin")) {
        for (size_t i = 1; i < arguments->count; i++)
            first = concatenate(reader, concatenate(reader, first, "/"), arguments->items[i]);
        return first;
    }
    if (str_equal(name, "os.getenv"))
        return first ? variables_get(reader->variables, first) : NULL;
    if (str_equal(name, "myModuleFullName"))
        return reader->module;
    if (str_equal(name, "myModuleName"))
        return strchr(reader->module, '/') ? path_folder(reader->arena, reader->module)
                                           : reader->module;
    if (str_equal(name, "myModuleVersion"))
        return strchr(reader->module, '/') ? path_name(reader->module) : "";
    carry_out(reader, name, arguments);
    return NULL;
}

static const char *lua_expression(Reader *reader, int depth);

// NOLINTNEXTLINE(misc-no-recursion): DEEPEST_CALL bounds it
static const char *lua_call(Reader *reader, const char *name, int depth)
{
    StringList arguments = {0};
    if (!lua_take(reader, ")")) {
        do {
            const char *argument = lua_expression(reader, depth + 1);
            LIST_PUSH(reader->arena, &arguments, argument);
        } while (lua_take(reader, ","));
        if (!lua_take(reader, ")"))
            give_up(reader);
    }
    return lua_function_value(reader, name, &arguments);
}

// NOLINTNEXTLINE(misc-no-recursion): DEEPEST_CALL bounds it
static const char *lua_term(Reader *reader, int depth)
{
    lua_skip_space(reader);
    if (*reader->at == '"' || *reader->at == '\'')
        return lua_quoted_string(reader);
    const char *text = lua_long_string(reader);
    if (text)
        return text;
    const char *name = str_take(&reader->at, "os.getenv") ? "os.getenv" : take_name(reader);
    if (!*name || depth > DEEPEST_CALL) {
        give_up(reader);
        return NULL;
    }
    return lua_take(reader, "(") ? lua_call(reader, name, depth) : map_get(&reader->locals, name);
}

// NOLINTNEXTLINE(misc-no-recursion): DEEPEST_CALL bounds it
static const char *lua_expression(Reader *reader, int depth)
{
    const char *value = lua_term(reader, depth);
    while (lua_take(reader, ".."))
        value = concatenate(reader, value, lua_term(reader, depth));
    return value;
}

static void lua_statement(Reader *reader)
{
    const char *name = take_name(reader);
    if (!*name) {
        const char *start = reader->at;
        lua_term(reader, 0); /* a string is passed over whole */
        reader->at += reader->at == start;
        give_up(reader);
    } else if (lua_take(reader, "(")) {
        lua_call(reader, name, 0);
    } else if (str_take(&reader->at, "=")) {
        const char *value = lua_expression(reader, 0);
        map_put(reader->arena, &reader->locals, name, (void *)value);
    } else if (*reader->at && strchr("[\"'", *reader->at)) { /* help [[text]] */
        lua_term(reader, 0);
        carry_out(reader, name, &(StringList){0});
    } else if (!str_equal(name, "local")) {
        give_up(reader);
    }
}

Modulefile modulefile_parse_lua(Arena *arena, const char *text, const char *name,
                                const Variables *variables)
{
    Reader reader = {.arena = arena,
                     .at = text,
                     .module = name,
                     .variables = variables,
                     .result.is_complete = true};
    while (lua_skip_space(&reader), *reader.at)
        lua_statement(&reader);
    return reader.result;
}

/* Tcl */

/* What lies between the bracket that is next and its partner. */
static const char *tcl_bracketed(Reader *reader, const char *brackets)
{
    const char *start = ++reader->at;
    for (size_t depth = 1; *reader->at; reader->at++) {
        if (*reader->at == '\\' && reader->at[1])
            reader->at++;
        else if (*reader->at == brackets[0])
            depth++;
        else if (*reader->at == brackets[1] && --depth == 0)
            return str_slice(reader->arena, start, (size_t)(reader->at++ - start));
    }
    give_up(reader);
    return "";
}

/* After the $. */
static const char *tcl_variable(Reader *reader)
{
    if (*reader->at == '{')
        return map_get(&reader->locals, tcl_bracketed(reader, "{}"));
    str_take(&reader->at, "::");
    const char *name = take_name(reader);
    if (*reader->at != '(')
        return map_get(&reader->locals, name);
    const char *index = tcl_bracketed(reader, "()");
    return str_equal(name, "env") ? variables_get(reader->variables, index) : NULL;
}

/* Of a backslash that joins the next line to this one; 0 if there is none. */
static size_t tcl_continuation_length(const Reader *reader)
{
    return str_starts(reader->at, "\\\n") ? 2 : str_starts(reader->at, "\\\r\n") ? 3 : 0;
}

static const char *tcl_word(Reader *reader)
{
    if (*reader->at == '{')
        return tcl_bracketed(reader, "{}");
    const bool is_quoted = str_take(&reader->at, "\"");
    const char *value = "";
    for (;;) {
        const size_t length = strcspn(reader->at, is_quoted ? "$[\\\"" : "$[\\ \t\r\n;");
        value = concatenate(reader, value, str_take_bytes(reader->arena, &reader->at, length));
        if (str_take(&reader->at, "$")) {
            value = concatenate(reader, value, tcl_variable(reader));
        } else if (*reader->at == '[') {
            tcl_bracketed(reader, "[]");
            value = NULL;
        } else if ((is_quoted || !tcl_continuation_length(reader)) && str_take(&reader->at, "\\")) {
            reader->at += *reader->at != '\0';
            value = NULL;
        } else {
            reader->at += is_quoted && *reader->at;
            return value;
        }
    }
}

static bool tcl_has_word(Reader *reader)
{
    while (reader->at += strspn(reader->at, " \t\r"), tcl_continuation_length(reader))
        reader->at += tcl_continuation_length(reader);
    return *reader->at && !strchr("\n;", *reader->at);
}

static void tcl_statement(Reader *reader)
{
    const char *command = tcl_word(reader);
    StringList arguments = {0};
    while (tcl_has_word(reader)) {
        const char *word = tcl_word(reader);
        if (!arguments.count && str_is_among(word, "-d --delim") && tcl_has_word(reader))
            word = concatenate(reader, "--delim=", tcl_word(reader));
        if (!arguments.count && word && *word == '-' && !str_equal(command, "puts")) {
            if (!str_equal(word, "--delim=:"))
                give_up(reader);
        } else {
            LIST_PUSH(reader->arena, &arguments, word);
        }
    }
    const char *name = arguments.count == 2 ? arguments.items[0] : NULL;
    if (str_equal(command, "set") && name && !strchr(name, '('))
        map_put(reader->arena, &reader->locals, name, (void *)arguments.items[1]);
    else
        carry_out(reader, command, &arguments);
}

Modulefile modulefile_parse_tcl(Arena *arena, const char *text, const Variables *variables)
{
    Reader reader = {
        .arena = arena, .at = text, .variables = variables, .result.is_complete = true};
    while (*reader.at) {
        if (!tcl_has_word(&reader))
            reader.at += *reader.at != '\0';
        else if (*reader.at == '#')
            reader.at += strcspn(reader.at, "\n");
        else
            tcl_statement(&reader);
    }
    return reader.result;
}
