#include "cudacheck/target/target.h"

#include "cudacheck/base/path.h"
#include "cudacheck/frameworks/elf_consumer.h"
#include "cudacheck/model/consumer.h"
#include "cudacheck/scan/interpreter.h"
#include "cudacheck/system/exec.h"
#include "cudacheck/system/self.h"
#include "cudacheck/target/image.h"
#include "cudacheck/target/launch.h"
#include "cudacheck/target/list.h"
#include "cudacheck/target/python_choice.h"
#include "cudacheck/target/subject.h"

#include <string.h>

static const char *find_interpreter(Arena *arena, const Scenario *scenario, const char *given,
                                    const char **executable)
{
    const char *path =
        path_join(arena, scenario->working_folder, path_without_trailing_slashes(arena, given));
    const FileInfo info = file_info(path);
    if (info.kind == FILE_FOLDER) {
        *executable = interpreter_of_environment(arena, path);
        return *executable
                   ? NULL
                   : str_format(arena, "%s is not a Python environment: it has no bin/python",
                                given);
    }
    if (info.kind != FILE_ABSENT) {
        *executable = path;
        return file_is_executable(path)
                   ? NULL
                   : str_format(arena, "%s is not a Python interpreter: it cannot be executed",
                                given);
    }
    if (!strchr(given, '/'))
        *executable = file_find_program(arena, variables_get(&scenario->variables, "PATH"), given);
    else if (interpreter_has_usual_name(path) && interpreter_is_in_venv(arena, path))
        *executable = path; /* a venv whose Python is gone */
    return *executable ? NULL : str_format(arena, "%s: %s", given, strerror(info.error));
}

static const char *check_elf_file(Facts *facts, const char *given, const char *path)
{
    const ElfFile *file = facts_elf(facts, path);
    switch (file->state) {
    case ELF_USABLE:
        return NULL;
    case ELF_ABSENT:
        return str_format(facts->arena, "%s: %s", given, strerror(file->info.error));
    case ELF_UNREADABLE:
        return str_format(facts->arena, "%s cannot be read", given);
    case ELF_OTHER_CLASS:
    case ELF_OTHER_MACHINE:
        return str_format(facts->arena, "%s was built for another architecture", given);
    case ELF_BROKEN:
        break;
    }
    if (str_ends(given, ".py") || str_ends(given, ".ipynb"))
        return str_format(
            facts->arena,
            "%s is not an ELF file; run cudacheck without it to check its environment", given);
    return str_format(facts->arena, "%s %s%s%s", given, file->defect,
                      strstr(file->defect, "ELF") ? "" : ", so it is not a usable ELF file",
                      target_may_be_list(facts, "/", path)
                          ? ", nor a lock file or a package list in a known format"
                          : "");
}

const char *target_program_named(Arena *arena, const char *word, const Variables *variables,
                                 const char *folder)
{
    if (!*word || strchr(word, '/') ||
        (strchr(word, '.') && file_info(path_join(arena, folder, word)).kind != FILE_ABSENT))
        return NULL;
    const char *program = exec_find_program(arena, variables, word);
    const char *python = program ? interpreter_of_program(arena, variables, program) : NULL;
    return python ? python : program;
}

/* Sorts the FILE arguments into ELF files and a Python. */
static const char *classify_files(Facts *facts, const Target *target, Scenario *scenario,
                                  const char **python)
{
    Arena *arena = facts->arena;
    LIST_EACH (word, &target->files) {
        /* An image's PATH was not known when the command line was read. */
        const char *program =
            target->root
                ? target_program_named(arena, *word, &scenario->variables, scenario->working_folder)
                : NULL;
        const char *const *given = program ? &program : word;
        const char *path = path_join(arena, scenario->working_folder, *given);
        if (file_is_folder(path) || interpreter_has_usual_name(path)) {
            if (*python)
                return str_format(arena, "two Python environments given: %s and %s", *python,
                                  *given);
            *python = *given;
            continue;
        }
        const char *complaint = check_elf_file(facts, *given, path);
        if (complaint)
            return complaint;
        LIST_PUSH(arena, &scenario->files, *given);
    }
    return scenario->files.count && target->imports.count
               ? "--import cannot be combined with a FILE"
               : NULL;
}

/* Files need a Python only if one of them is an extension module. */
static PythonChoice choose_python(Facts *facts, const Scenario *scenario)
{
    Arena *arena = facts->arena;
    bool is_needed = !scenario->files.count;
    LIST_EACH (given, &scenario->files) {
        const char *path = path_join(arena, scenario->working_folder, *given);
        if (!elf_consumer_runs_in_python(facts, facts_elf(facts, path)))
            continue;
        is_needed = true;
        const char *around = interpreter_around(arena, path);
        if (around && python_choice_is_trusted(arena, around))
            return (PythonChoice){.executable = around, .reason = "the file is installed in it"};
    }

    return is_needed ? python_choice_default(facts, &scenario->variables, scenario->working_folder)
                     : (PythonChoice){0};
}

static const char *find_conflicting_option(Arena *arena, const Target *target)
{
    const char *option = target->pid ? "--pid" : "--kernel";
    const struct {
        bool is_given;
        const char *name;
    } others[] = {
        {target->pid && target->kernel, "--kernel"},
        {target->python != NULL, "--python"},
        {target->files.count > 0, "a FILE"},
        {target->root != NULL, "--root"},
        {target->runtime, "--runtime"},
        {target->assignments.count > 0, "--env"},
        {listing_choice_is_made(&target->choice), "the options of a lock"},
    };
    ARRAY_EACH (other, others)
        if (other->is_given)
            return str_format(arena, "%s cannot be combined with %s", option, other->name);
    return NULL;
}

/* Two names of one interpreter are one environment only if they lie in the same folder. */
static void compare_pythons(Arena *arena, const Python *python, const char *in_shell,
                            Subject *subject)
{
    const char *there = python->executable;
    if (!in_shell || !file_is_same(there, in_shell) ||
        !file_is_same(path_folder(arena, there), path_folder(arena, in_shell)))
        LIST_PUSH(arena, &subject->differences,
                  (Difference){.name = "python", .there = there, .in_shell = in_shell});
}

static const char *resolve_subject(Facts *facts, const Target *target, Scenario *scenario)
{
    Arena *arena = facts->arena;
    const char *complaint = find_conflicting_option(arena, target);
    if (complaint)
        return complaint;
    const Variables shell = scenario->variables;
    const char *shell_python = choose_python(facts, scenario).executable;
    Subject *subject = ARENA_NEW(arena, Subject);
    complaint = target->pid ? target_process(facts, target->pid, scenario, subject)
                            : target_kernel(facts, target, shell_python, scenario, subject);
    if (complaint)
        return complaint;

    scenario->subject = subject;
    subject->had_imports = scenario->imports.count;
    if (subject->is_unreachable)
        scenario->imports = (StringList){0};
    subject->differences = target_differences(facts, &scenario->variables, &shell);
    if (scenario->python)
        compare_pythons(arena, scenario->python, shell_python, subject);
    return NULL;
}

Scenario target_plain_scenario(const Target *target, const Variables *variables,
                               const char *working_folder)
{
    return (Scenario){.variables = *variables,
                      .working_folder = working_folder,
                      .imports = target->imports,
                      .driver = target->driver,
                      .gpus = target->gpus,
                      .requires_gpu = target->requires_gpu};
}

/* conda installs programs such as llama.cpp without any Python. */
static bool is_conda_without_python(Arena *arena, const char *folder)
{
    return interpreter_prefix_is_conda(arena, folder) && !interpreter_of_environment(arena, folder);
}

/* The variables and the folder that the program will start with. */
static const char *set_variables_and_folder(Facts *facts, const Target *target, Scenario *scenario)
{
    const char *complaint = target->root ? image_enter(facts, target->root, scenario) : NULL;
    if (complaint)
        return complaint;
    LIST_EACH (entry, &target->assignments)
        scenario->variables = variables_with_entry(facts->arena, &scenario->variables, *entry);
    scenario->image.has_given_variables = target->assignments.count;
    return NULL;
}

/* `given` is the interpreter or environment that the user has named, or NULL. */
static const char *resolve_python(Facts *facts, const Target *target, const char *given,
                                  Scenario *scenario)
{
    Arena *arena = facts->arena;
    const char *named = given ? given
                        : scenario->files.count
                            ? NULL
                            : variables_get(&scenario->variables, "CONDA_PREFIX");
    if (str_is_set(named)) {
        const char *folder =
            file_real_path(arena, path_join(arena, scenario->working_folder, named));
        scenario->conda_prefix = is_conda_without_python(arena, folder) ? folder : NULL;
        if (given && scenario->conda_prefix)
            return NULL;
    }
    PythonChoice choice = {.reason = target->python_reason ? target->python_reason
                                                           : "given on the command line"};
    const char *complaint =
        given ? find_interpreter(arena, scenario, given, &choice.executable) : NULL;
    if (complaint)
        return complaint;

    if (!given)
        choice = choose_python(facts, scenario);
    if (choice.executable) {
        const Variables asked =
            python_call_variables(arena, &(Launch){.variables = scenario->variables,
                                                   .working_folder = scenario->working_folder});
        Python *python = (target->may_guess_python ? python_guess : python_inspect)(
            facts, choice.executable, &asked);
        python->chosen_as = choice.reason;
        scenario->python = python;
    }
    return NULL;
}

const char *target_resolve(Facts *facts, const Target *target, const Variables *variables,
                           Scenario *scenario)
{
    Arena *arena = facts->arena;
    *scenario = target_plain_scenario(target, variables,
                                      target->working_folder ? target->working_folder
                                                             : self_working_folder(arena));
    if (target->pid || target->kernel)
        return resolve_subject(facts, target, scenario);

    const char *complaint = set_variables_and_folder(facts, target, scenario);
    if (complaint || (complaint = target_list(facts, target, scenario)) || scenario->list)
        return complaint;
    image_choose_runtime(facts, target->runtime, scenario);

    const char *given = target->python;
    if (target->caller && !target->root && !given && !target->files.count) {
        if (!target->is_new_process)
            return target_caller(facts, target->caller, scenario, ARENA_NEW(arena, Subject));
        given = target->caller->python->executable;
    }
    complaint = classify_files(facts, target, scenario, &given);
    return complaint ? complaint : resolve_python(facts, target, given, scenario);
}
