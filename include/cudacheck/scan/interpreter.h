/* Recognising Python interpreters by their names and places, without running them. */
#pragma once

#include "cudacheck/system/variables.h"

/* Whether a path's last part is an interpreter's usual name, such as python3.12. */
bool interpreter_has_usual_name(const char *path);

/* The interpreter of an environment's folder, or NULL. It may be a dangling link. */
const char *interpreter_of_environment(Arena *arena, const char *folder);

/* With or without an interpreter in it. */
bool interpreter_prefix_is_conda(Arena *arena, const char *prefix);

bool interpreter_is_in_venv(Arena *arena, const char *executable);

/* The interpreter of the environment in whose site-packages `path` lies, or NULL. */
const char *interpreter_around(Arena *arena, const char *path);

/* The Python interpreter that a script names, and then the words after it. Empty if there is none.
 */
StringList interpreter_call_of_script(Arena *arena, const Variables *variables, const char *script);

/* The Python interpreter that `program` is, or that it names as a script; NULL if none. */
const char *interpreter_of_program(Arena *arena, const Variables *variables, const char *program);
