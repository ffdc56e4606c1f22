#include "cudacheck/base/path.h"
#include "cudacheck/cli/cure.h"
#include "cudacheck/frameworks/elf_consumer.h"
#include "cudacheck/scan/interpreter.h"
#include "cudacheck/system/exec.h"

#include <errno.h>
#include <string.h>

/* The check answers with one of these bytes, then each change as NAME=value or NAME, and a NUL. */
enum {
    MAY_RUN = 'y',
    IS_REFUSED = 'n',
};

enum {
    TIMEOUTS_IN_ALL = 6 /* the whole check's deadline, for a stalled file system */
};

static bool links_cuda(Facts *facts, const char *program)
{
    const ElfFile *file = facts_elf(facts, program);
    LIST_EACH (name, &file->needed)
        if (nvidia_library_of_file(*name) || str_starts(*name, "libtorch"))
            return true;
    return file->state == ELF_USABLE && elf_file_section(file, ".nv_fatbin").bytes;
}

/* The Python that a wrapper such as srun is to start, or NULL. */
static const char *wrapped_python(const Invocation *invocation)
{
    static const char wrappers[] =
        "env nice nohup time timeout taskset numactl srun mpirun mpiexec";
    Arena *arena = invocation->arena;
    const StringList *words = &invocation->options->words;
    const StringList known = str_words(arena, wrappers, " ");
    if (!strings_contain(&known, path_name(words->items[0])))
        return NULL;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (strchr(word, '=') || *word == '-' || strings_contain(&known, path_name(word)))
            continue;
        const char *program = exec_find_program(arena, invocation->variables, word);
        if (program && file_is_executable(program))
            return interpreter_of_program(arena, invocation->variables, program);
    }
    return NULL;
}

/* A command that is neither Python nor a CUDA program is taken to start the usual Python. */
static Options aim_at_command(const Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Options options = *invocation->options;
    const char *program = exec_find_program(arena, invocation->variables, options.words.items[0]);
    if (!program || options.python)
        return options;
    options.python = interpreter_of_program(arena, invocation->variables, program);
    if (!options.python)
        options.python = wrapped_python(invocation);
    if (!options.python && !options.imports.count && links_cuda(invocation->facts, program))
        LIST_PUSH(arena, &options.files, program);
    return options;
}

static void check(const void *context, Text *answer)
{
    Invocation invocation = *(const Invocation *)context;
    const Options options = aim_at_command(&invocation);
    invocation.options = &options;
    const char *complaint = command_find_target(&invocation);
    if (complaint) {
        command_tell(invocation.arena, str_format(invocation.arena, "not checked: %s", complaint));
        text_format(answer, "%c", options.is_strict ? IS_REFUSED : MAY_RUN);
        return;
    }
    const Cure cure = cure_find(&invocation);
    text_format(answer, "%c",
                options.is_strict && cure.remaining == STATUS_ERROR ? IS_REFUSED : MAY_RUN);
    LIST_EACH (change, &cure.changes) {
        text_format(answer, "%s%s%s", change->name, change->value ? "=" : "",
                    change->value ? change->value : "");
        text_add_bytes(answer, "", 1);
    }
}

static Variables with_changes(Arena *arena, Variables variables, const Text *answer)
{
    for (size_t at = 1; answer->bytes && at < answer->length; at += strlen(answer->bytes + at) + 1)
        variables = variables_with_entry(arena, &variables, answer->bytes + at);
    return variables;
}

static int run(const Invocation *invocation)
{
    Arena *arena = invocation->arena;
    const Options *options = invocation->options;
    if (options->pid || options->kernel) {
        command_tell(arena,
                     "run judges the command that it is given, so --pid and --kernel do not apply");
        return EXIT_RUN_REFUSED;
    }
    const Text answer = exec_in_fork(arena, check, invocation,
                                     1 + (unsigned)(options->timeout_seconds * TIMEOUTS_IN_ALL));
    if (!answer.bytes)
        command_tell(arena, "the check itself failed, so nothing was changed");
    if (answer.bytes ? answer.bytes[0] == IS_REFUSED : options->is_strict) {
        command_tell(arena, "--strict: the command was not started");
        return EXIT_RUN_REFUSED;
    }
    const Variables variables = with_changes(arena, *invocation->variables, &answer);
    const int error = exec_command(arena, &options->words, &variables);
    command_tell(arena, str_format(arena, "%s: %s", options->words.items[0], strerror(error)));
    return error == ENOENT ? EXIT_RUN_NOT_FOUND : EXIT_RUN_CANNOT_EXECUTE;
}

const Command command_run = {"run",
                             "COMMAND...",
                             "execute the command with the checked fix applied",
                             run,
                             WORDS_COMMAND,
                             .finds_own_target = true,
                             .formats = PRINTS_TEXT};
