#include "cudacheck/target/activation.h"

#include "cudacheck/base/path.h"
#include "cudacheck/base/toml.h"
#include "cudacheck/scan/interpreter.h"
#include "cudacheck/target/conda_activation.h"
#include "cudacheck/target/env_script.h"

#include <string.h>

typedef struct {
    Facts *facts;
    ShellVariables variables;
} Shell;

static void note_unknown_effect(Facts *facts, const char *path)
{
    const Omission omission = {
        .path = path,
        .why = "may change the linker's variables in a way that only running it shows; activate "
               "the environment, and check it alone",
        .may_change_verdict = true};
    LIST_PUSH(facts->arena, &facts->omissions, omission);
}

static void follow_text(Shell *shell, const char *path, const char *text)
{
    if (text && env_script_apply(shell->facts->arena, text, &shell->variables) &&
        variables_of_linker_occur_in(text))
        note_unknown_effect(shell->facts, path);
}

static void follow(Shell *shell, const char *path)
{
    follow_text(shell, path, facts_read_text(shell->facts, path));
}

/* Follows only the lines that a user has appended to bin/activate. The generated part, from venv,
 * virtualenv or uv, ends with `hash -r`. */
static void follow_additions(Shell *shell, const char *path)
{
    const char *text = facts_read_text(shell->facts, path);
    const char *own = text;
    for (const char *next = NULL; (next = str_after(str_after(own, "hash -r"), "\n"));)
        own = str_starts(next, "fi\n") ? next + strlen("fi\n") : next;
    if (text &&
        variables_of_linker_occur_in(str_slice(shell->facts->arena, text, (size_t)(own - text))))
        note_unknown_effect(shell->facts, path);
    follow_text(shell, path, own);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than TOML_DEEPEST
static bool has_other_activation(const cJSON *table)
{
    if (json_member(json_member(table, "activation"), "scripts"))
        return true;
    JSON_EACH (member, table)
        if (variables_of_linker_occur_in(member->string) || has_other_activation(member))
            return true;
    return false;
}

/* Which features an environment has is not worked out, so only what all of them get is followed.
 * https://pixi.sh/latest/reference/pixi_manifest/#the-activation-table */
static void follow_manifest(Shell *shell, const char *path)
{
    Arena *arena = shell->facts->arena;
    const char *text = facts_read_text(shell->facts, path);
    const cJSON *root = text ? toml_read(arena, text, strlen(text)).root : NULL;
    if (str_ends(path, "/pyproject.toml"))
        root = json_member(json_member(root, "tool"), "pixi");
    const cJSON *activation = json_member(root, "activation");
    JSON_EACH (script, json_member(activation, "scripts"))
        if (cJSON_IsString(script))
            follow(shell, path_join(arena, path_folder(arena, path), script->valuestring));
    JSON_EACH (item, json_member(activation, "env"))
        if (item->string && cJSON_IsString(item))
            follow_text(shell, path,
                        str_format(arena, "export %s=\"%s\"", item->string, item->valuestring));
    if (has_other_activation(json_member(root, "feature")) ||
        has_other_activation(json_member(root, "target")))
        note_unknown_effect(shell->facts, path);
}

static Variables with_own_path(Arena *arena, const Variables *shell, const char *prefix)
{
    const char *const active[] = {variables_get(shell, "VIRTUAL_ENV"),
                                  variables_get(shell, "CONDA_PREFIX")};
    StringList left = {0};
    ARRAY_EACH (folder, active)
        if (str_is_set(*folder))
            LIST_PUSH(arena, &left, path_join(arena, *folder, "bin"));
    StringList folders = {0};
    LIST_PUSH(arena, &folders, path_join(arena, prefix, "bin"));
    const StringList before = str_split(arena, variables_get(shell, "PATH"), ":");
    LIST_EACH (folder, &before)
        if (!strings_contain(&left, *folder))
            LIST_PUSH(arena, &folders, *folder);
    return variables_with(arena, shell, "PATH", strings_join(arena, &folders, ":"));
}

Variables activation_apply(Facts *facts, const Variables *shell, const Environment *environment)
{
    Arena *arena = facts->arena;
    const char *prefix = environment->prefix;
    const char *manifest = environment->pixi_manifest;
    const bool is_venv = !interpreter_prefix_is_conda(arena, prefix);
    Variables variables = with_own_path(arena, shell, prefix);
    variables = conda_deactivate(arena, &variables);
    variables = variables_with(arena, &variables, "VIRTUAL_ENV", is_venv ? prefix : NULL);
    if (!is_venv)
        variables = conda_activate(arena, &variables, prefix);
    if (manifest)
        variables =
            variables_with(arena, &variables, "PIXI_PROJECT_ROOT", path_folder(arena, manifest));

    Shell activated = {.facts = facts, .variables = {.all = variables, .exported = variables}};
    if (is_venv) {
        follow_additions(&activated, path_join(arena, prefix, "bin/activate"));
        follow(&activated, path_join(arena, path_folder(arena, prefix), "postactivate"));
        follow(&activated, path_join(arena, prefix, "bin/postactivate"));
    }
    const StringList scripts = file_glob(arena, prefix, "etc/conda/activate.d/*.sh");
    LIST_EACH (script, &scripts)
        follow(&activated, *script);
    if (manifest)
        follow_manifest(&activated, manifest);
    return activated.variables.exported;
}
