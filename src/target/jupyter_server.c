#include "cudacheck/target/jupyter_server.h"

#include "cudacheck/base/path.h"
#include "cudacheck/scan/interpreter.h"
#include "cudacheck/system/exec.h"
#include "cudacheck/target/launch.h"
#include "cudacheck/target/running_python.h"

static const char server_names[] = /* scripts, and then modules for -m */
    "jupyter-lab jupyter-notebook jupyter-server jupyter-nbclassic jupyter-labhub "
    "jupyterhub-singleuser batchspawner-singleuser jupyter-kernelgateway "
    "jupyterlab jupyterlab.labapp notebook jupyter_server nbclassic jupyterhub.singleuser";

/* With one of these, as in `jupyter-lab list`, the same programs start no server. */
static const char other_subcommands[] = "list stop build clean password extension";

/* The name of the server that these arguments of Python start, or NULL. */
static const char *server_in(Arena *arena, const StringList *arguments)
{
    const char *runs = python_call_runs(arena, arguments);
    if (!runs)
        return NULL;
    for (size_t i = 1; i + 1 < arguments->count; i++)
        if (arguments->items[i] == runs && str_is_among(arguments->items[i + 1], other_subcommands))
            return NULL;
    return str_is_among(path_name(runs), server_names) ? path_name(runs) : NULL;
}

JupyterServerList jupyter_servers_running(Arena *arena)
{
    JupyterServerList servers = {0};
    const PidList pids = running_all(arena);
    LIST_EACH (pid, &pids) {
        const StringList arguments = running_arguments(arena, *pid);
        const char *program = server_in(arena, &arguments);
        if (!program)
            continue;
        const Running process = running_inspect(arena, *pid);
        if (process.problem || process.is_foreign || process.sees_other_files ||
            !running_is_python(&process))
            continue;
        const JupyterServer server = {.pid = *pid,
                                      .program = program,
                                      .interpreter = running_interpreter(arena, &process),
                                      .working_folder = process.working_folder,
                                      .variables = process.variables};
        if (running_is_ancestor(arena, *pid)) {
            servers.count = 0;
            LIST_PUSH(arena, &servers, server);
            break;
        }
        LIST_PUSH(arena, &servers, server);
    }
    return servers;
}

const char *jupyter_interpreter_on_path(Arena *arena, const Variables *variables)
{
    const char *script = exec_find_program(arena, variables, "jupyter");
    return script ? interpreter_of_program(arena, variables, script) : NULL;
}
