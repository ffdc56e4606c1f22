/* The user's Jupyter servers. They are found through /proc, and never spoken to. */
#pragma once

#include "cudacheck/target/kernel_spec.h"

typedef LIST(JupyterServer) JupyterServerList;

/* The caller's own that see the same files, newest first. If cudacheck descends from one, as in a
 * notebook's cell or terminal, only that one. */
JupyterServerList jupyter_servers_running(Arena *arena);

/* The interpreter of the `jupyter` on PATH, or NULL. */
const char *jupyter_interpreter_on_path(Arena *arena, const Variables *variables);
