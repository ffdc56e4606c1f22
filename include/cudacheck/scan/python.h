/* A Python environment: its interpreter, and where that looks for modules. */
#pragma once

#include "cudacheck/facts/scenario.h"
#include "cudacheck/packages/package_set.h"

/* One of the linker's variables that a wrapper changes on the way to the interpreter. */
typedef struct {
    const char *name;
    const char *given, *received; /* "" if unset */
} WrappedVariable;

typedef struct Python {
    const char *command;    /* what starts it: perhaps a shim or a wrapper */
    const char *program;    /* the file that then runs, as far as is known */
    const char *executable; /* behind any shim, but with its symlinks */
    const char *chosen_as;  /* why this one: "the active virtual environment" */
    const char *problem;    /* why the interpreter could not be asked; then its layout served */
    bool has_timed_out;
    Version version;
    const char *prefix;
    const char *conda_prefix;     /* NULL outside conda */
    const char *user_site;        /* NULL if it is not searched */
    const char *extension_suffix; /* NULL if unknown */
    StringList module_path;       /* the existing folders of sys.path */
    Map module_folders;           /* the same by identity, since sys.path may name one twice */
    LIST(WrappedVariable) wrapped;
} Python;

/* Asks the interpreter, which imports no package for it; in another root, reads its files. Never
 * NULL. */
Python *python_inspect(Facts *facts, const char *executable, const Variables *variables);

/* python_inspect without the wait: it starts the interpreter, and returns what the layout suggests.
 * Until python_guess_holds, report nothing, and run nothing on the grounds that the job would.
 * Trusted libraries may be probed, as they are whether or not the job uses them. */
Python *python_guess(Facts *facts, const char *executable, const Variables *variables);

/* Waits for the interpreter, and tells whether it said just that. True if no guess is open. */
bool python_guess_holds(Facts *facts);

/* Call only after python_guess_holds has returned false. Overwrites the guessed Python with the
 * answer, in place, so that every pointer to it stays valid. */
void python_correct_guess(Facts *facts);

/* From its folders alone, with `why` as its problem. Nothing is run. */
Python *python_from_layout(Facts *facts, const char *executable, const Variables *variables,
                           const char *why);

/* From an interpreter's own account, as key=value. NULL if that lacks something essential. */
Python *python_from_fields(Arena *arena, const StringList *fields);

/* Whether its packages are known only from the layout, because the interpreter timed out. No fix
 * may rest on that. */
bool scenario_python_timed_out(const Scenario *scenario);

/* What the interpreter's linker gets if its command is given `variables`. A wrapper that kept the
 * value that it was given is taken to keep another too; else it is taken to replace it. */
Variables python_linker_variables(Arena *arena, const Python *python, const Variables *variables);

/* The conda prefix whose packages the scenario is about, or NULL. */
const char *scenario_conda_prefix(const Scenario *scenario);

/* The pip packages along its module path. */
const PackageSet *python_packages(Facts *facts, const Python *python);

/* The folder of a regular package, such as "torch"; NULL if it is not installed. */
const char *python_find_package(Arena *arena, const Python *python, const char *name);

/* Whether NAME.py is on the module path. */
bool python_has_plain_module(Arena *arena, const Python *python, const char *name);

/* The file of the extension module `name` in `folder`, or NULL. */
const char *python_find_extension(Arena *arena, const Python *python, const char *folder,
                                  const char *name);

/* The installation that a virtual environment was made from; otherwise its own prefix. */
const char *python_base_prefix(Arena *arena, const Python *python);

/* An installed package that requires `name` whatever its extras, other than those whose names begin
 * with `family`; NULL if there is none. */
const Package *python_package_requiring(Facts *facts, const Python *python, const char *name,
                                        const char *family);
