#include "cudacheck/target/launch.h"

#include "cudacheck/base/path.h"
#include "cudacheck/scan/interpreter.h"
#include "cudacheck/system/exec.h"
#include "cudacheck/system/file.h"
#include "cudacheck/target/conda_activation.h"

#include <string.h>

#define LOCAL_WRAPPERS "nice nohup time timeout taskset numactl stdbuf setsid ionice chrt prlimit"
#define CONDAS "conda mamba micromamba"
#define CLUSTER_WRAPPERS "srun mpirun mpiexec"

typedef struct {
    const char *name, *value; /* `value` is NULL for a switch */
} Flag;

static const char *peek(const Launch *launch)
{
    return launch->arguments.count ? launch->arguments.items[0] : NULL;
}

static const char *take(Launch *launch)
{
    const char *word = peek(launch);
    if (word)
        launch->arguments = (StringList){.items = launch->arguments.items + 1,
                                         .count = launch->arguments.count - 1};
    return word;
}

/* Takes the next option, if one comes. Those in `with_value` are followed by their value. */
static bool take_flag(Arena *arena, Launch *launch, const char *with_value, Flag *flag)
{
    if (!peek(launch) || peek(launch)[0] != '-')
        return false;
    const char *word = take(launch);
    *flag = (Flag){.name = str_until(arena, word, "="), .value = str_after(word, "=")};
    if (!flag->value && str_is_among(word, with_value))
        flag->value = peek(launch) ? take(launch) : "";
    return !str_equal(word, "--");
}

static void set(Arena *arena, Launch *launch, const char *name, const char *value)
{
    launch->variables = variables_with(arena, &launch->variables, name, value);
}

static void put_first_on_path(Arena *arena, Launch *launch, const char *prefix)
{
    const char *rest = variables_get(&launch->variables, "PATH");
    set(arena, launch, "PATH",
        str_format(arena, "%s/bin%s%s", prefix, rest ? ":" : "", rest ? rest : ""));
}

static const char *locate(Arena *arena, const Launch *launch, const char *word)
{
    if (strchr(word, '/'))
        return path_join(arena, launch->working_folder, word);
    const char *found = exec_find_program(arena, &launch->variables, word);
    return found ? path_join(arena, launch->working_folder, found) : word;
}

static const char *not_followed(Arena *arena, const char *wrapper, const char *option)
{
    return str_format(arena, "gives %s the option %s, which is not followed", wrapper, option);
}

/* Each of these takes its own words from the command line, and returns an obstacle or NULL. */

static const char *unwrap_env(Arena *arena, Launch *launch)
{
    for (Flag flag; take_flag(arena, launch, "-u --unset -C --chdir", &flag);) {
        if (str_is_among(flag.name, "- -i --ignore-environment"))
            launch->variables = (Variables){0};
        else if (str_is_among(flag.name, "-u --unset"))
            set(arena, launch, flag.value, NULL);
        else if (str_is_among(flag.name, "-C --chdir"))
            launch->working_folder = path_join(arena, launch->working_folder, flag.value);
        else if (str_starts(flag.name, "-u"))
            set(arena, launch, flag.name + strlen("-u"), NULL);
        else if (launch->is_lenient)
            LIST_PUSH(arena, &launch->caveats, not_followed(arena, "env", flag.name));
        else
            return not_followed(arena, "env", flag.name);
    }
    while (str_after(peek(launch), "="))
        launch->variables = variables_with_entry(arena, &launch->variables, take(launch));
    return NULL;
}

/* Whether `--` ends the options that come first. A later one belongs to the command. */
static bool has_end_mark(const StringList *words)
{
    bool may_be_value = false;
    LIST_EACH (word, words) {
        if (str_equal(*word, "--"))
            return true;
        if (**word != '-' && !may_be_value)
            return false;
        may_be_value = **word == '-';
    }
    return false;
}

static const char *unwrap_cudacheck(Arena *arena, Launch *launch)
{
    launch->run_command = str_words(arena, "cudacheck run", " ");
    strings_append(arena, &launch->run_command, &launch->arguments);
    if (has_end_mark(&launch->arguments))
        while (!str_equal(take(launch), "--"))
            continue;
    return NULL;
}

/* The one script that is followed is that of recipes/kernel/kernel.json. It runs the words after
 * it, and leaves out `cudacheck run --` if a trial of that fails or hangs. */
static bool take_recipe_script(Arena *arena, Launch *launch)
{
    static const char script_text[] =
        "timeout ${CUDACHECK_SECONDS:-20} \"$0\" run --probe quick -- true 2>/dev/null && "
        "exec \"$0\" \"$@\"; echo CUDA was not checked >&2; "
        "until [ \"$1\" = -- ]; do shift; done; shift; exec \"$@\"";
    const StringList *words = &launch->arguments;
    if (words->count < 3 || !str_equal(words->items[0], "-c") ||
        !str_equal(words->items[1], script_text))
        return false;
    take(launch);
    take(launch);
    if (!file_is_executable(locate(arena, launch, peek(launch))))
        while (peek(launch) && !str_equal(take(launch), "--"))
            continue;
    return true;
}

static const char *unwrap_conda(Arena *arena, Launch *launch, const char *tool)
{
    const char *prefix = variables_get(&launch->variables, "CONDA_PREFIX");
    const char *name = NULL;
    for (Flag flag; take_flag(arena, launch,
                              "-n --name -p --prefix -r --root-prefix --cwd -a --attach", &flag);) {
        if (str_is_among(flag.name, "-n --name"))
            name = flag.value;
        else if (str_is_among(flag.name, "-p --prefix"))
            prefix = path_join(arena, launch->working_folder, flag.value);
        else if (str_is_among(flag.name, "-r --root-prefix"))
            set(arena, launch, "MAMBA_ROOT_PREFIX", flag.value);
        else if (str_equal(flag.name, "--cwd"))
            launch->working_folder = path_join(arena, launch->working_folder, flag.value);
    }
    if (name)
        prefix = conda_find_environment(arena, &launch->variables, tool, name);
    if (!prefix || !file_is_folder(prefix))
        return "starts in a conda environment that was not found";
    /* conda itself keeps what the active environment has stored. */
    if (str_equal(path_name(tool), "micromamba"))
        launch->variables = conda_deactivate(arena, &launch->variables);
    launch->variables = conda_activate(arena, &launch->variables, prefix);
    put_first_on_path(arena, launch, prefix);
    const char *script = conda_script_for_linker(arena, prefix);
    if (script)
        LIST_PUSH(arena, &launch->caveats,
                  str_format(arena, "runs %s, which may change the linker's variables", script));
    return NULL;
}

static const char *find_uv_environment(Arena *arena, const Launch *launch, const char *folder)
{
    const char *name = variables_get(&launch->variables, "UV_PROJECT_ENVIRONMENT");
    const char *loose = NULL;
    for (;; folder = path_folder(arena, folder)) {
        const char *venv = path_join(arena, folder, str_is_set(name) ? name : ".venv");
        const bool has_venv = interpreter_of_environment(arena, venv) != NULL;
        if (has_venv && file_is_regular(path_join(arena, folder, "pyproject.toml")))
            return venv;
        if (has_venv && !loose)
            loose = venv;
        if (folder[0] != '/' || str_equal(folder, "/"))
            break;
    }
    const char *active = variables_get(&launch->variables, "VIRTUAL_ENV");
    return str_is_set(active) ? active : loose;
}

static const char *unwrap_uv(Arena *arena, Launch *launch)
{
    static const char with_value[] = "--project --directory --with -w --extra --group --package";
    static const char harmless[] = "--extra --group --package --all-extras --all-groups --dev "
                                   "--no-dev --frozen --locked --no-sync --offline -q --quiet";
    const char *project = ".";
    const char *venv = NULL;
    bool runs_module = false;
    for (Flag flag; !runs_module && take_flag(arena, launch, with_value, &flag);) {
        if (str_equal(flag.name, "--project"))
            project = flag.value;
        else if (str_equal(flag.name, "--directory"))
            launch->working_folder = path_join(arena, launch->working_folder, flag.value);
        else if (str_equal(flag.name, "--active"))
            venv = variables_get(&launch->variables, "VIRTUAL_ENV");
        else if (str_is_among(flag.name, "-m --module"))
            runs_module = true;
        else if (!str_is_among(flag.name, "--with -w") && !str_is_among(flag.name, harmless))
            return not_followed(arena, "uv", flag.name);
        else if (str_is_among(flag.name, "--with -w") &&
                 !str_is_among(flag.value, "ipykernel jupyter"))
            LIST_PUSH(arena, &launch->caveats, "has uv add packages, which were not looked at");
    }
    project = file_real_path(arena, path_join(arena, launch->working_folder, project));
    if (!venv && !(venv = find_uv_environment(arena, launch, project)))
        return str_format(arena, "starts through uv, and no environment was found for %s", project);
    set(arena, launch, "VIRTUAL_ENV", venv);
    put_first_on_path(arena, launch, venv);
    if (runs_module) {
        const StringList rest = launch->arguments;
        launch->arguments = str_words(arena, "python -m", " ");
        strings_append(arena, &launch->arguments, &rest);
    }
    return NULL;
}

static bool names_program(Arena *arena, const Launch *launch, const char *word)
{
    const char *path = locate(arena, launch, word);
    return !strchr(word, '=') && *word != '-' && strchr(path, '/') && file_is_executable(path);
}

/* These have too many options to list, so their command is the first word that names a program. */
static const char *unwrap_plain(Arena *arena, Launch *launch, const char *name)
{
    if (str_is_among(name, CLUSTER_WRAPPERS) && !launch->is_lenient)
        LIST_PUSH(arena, &launch->caveats,
                  str_format(arena, "starts through %s, perhaps on another machine", name));
    while (peek(launch) && !names_program(arena, launch, peek(launch))) {
        /* As in srun --export and mpirun -x. A value may be a secret, so none is quoted. */
        const char *word = take(launch);
        if (strstr(word, "LD_LIBRARY_PATH=") || strstr(word, "LD_PRELOAD="))
            strings_add(arena, &launch->caveats,
                        str_format(arena,
                                   "has %s set a variable of the linker, which is not followed",
                                   name));
    }
    return NULL;
}

static const char *unwrap_one(Arena *arena, Launch *launch, const char *program)
{
    const char *name = path_name(program);
    if (str_equal(name, "env"))
        return unwrap_env(arena, launch);
    if (str_equal(name, "sh") && take_recipe_script(arena, launch))
        return NULL;
    if (str_is_among(name, LOCAL_WRAPPERS " " CLUSTER_WRAPPERS))
        return unwrap_plain(arena, launch, name);
    if (str_equal(take(launch), "run")) {
        if (str_equal(name, "cudacheck"))
            return unwrap_cudacheck(arena, launch);
        if (str_is_among(name, CONDAS))
            return unwrap_conda(arena, launch, program);
        if (str_equal(name, "uv"))
            return unwrap_uv(arena, launch);
    }
    return str_format(
        arena, "starts %s, which is neither Python nor a wrapper that can be followed", program);
}

static bool reaches_python(Arena *arena, Launch *launch)
{
    const char *program = launch->program;
    if (interpreter_has_usual_name(program)) {
        launch->interpreter = program;
    } else if ((launch->is_lenient && !str_is_among(path_name(program), CONDAS)) ||
               str_is_among(path_name(program), "ipython ipython3")) {
        launch->script_call = interpreter_call_of_script(arena, &launch->variables, program);
        launch->interpreter = launch->script_call.count ? launch->script_call.items[0] : NULL;
    }
    return launch->interpreter != NULL;
}

void launch_unwrap(Arena *arena, Launch *launch)
{
    while (!launch->obstacle && peek(launch)) {
        launch->program = locate(arena, launch, peek(launch));
        if (reaches_python(arena, launch))
            return;
        take(launch);
        launch->obstacle = unwrap_one(arena, launch, launch->program);
    }
    if (!launch->obstacle)
        launch->obstacle = "has a command line that starts no program";
}

const char *launch_undone_change(Arena *arena, Launch launch, const VariableChangeList *changes)
{
    LIST_EACH (change, changes)
        set(arena, &launch, change->name, change->value);
    launch_unwrap(arena, &launch);
    const Variables in_force =
        launch.interpreter ? python_call_variables(arena, &launch) : launch.variables;
    LIST_EACH (change, changes)
        if (!str_equal(variables_get(&in_force, change->name), change->value))
            return change->name;
    return NULL;
}
