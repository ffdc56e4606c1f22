#include "cudacheck/cli/options.h"

#include "cudacheck/cli/commands.h"
#include "cudacheck/cli/option_table.h"

#include <string.h>

enum {
    DEFAULT_TIMEOUT_SECONDS = 10,
    USAGE_WIDTH = 30,
};

/* Short options take no value, so -qv is -q and -v. */
static const char *take_short_options(Arena *arena, const char *word, Options *options)
{
    for (const char *letter = word + 1; *letter; letter++) {
        const Option *option = option_find(str_format(arena, "-%c", *letter));
        if (!option)
            return str_format(arena, "unknown option '%s'; see cudacheck --help", word);
        *(bool *)((char *)options + option->offset) = true;
    }
    return NULL;
}

/* Takes the option at `*cursor`, and its value. */
static const char *take_option(Arena *arena, char ***cursor, const Variables *variables,
                               Options *options)
{
    if (!str_starts(**cursor, "--"))
        return take_short_options(arena, **cursor, options);
    OptionValue given = {.arena = arena,
                         .variables = variables,
                         .options = options,
                         .name = str_until(arena, **cursor, "="),
                         .value = str_after(**cursor, "=")};
    const Option *option = option_find(given.name);
    if (!option)
        return str_format(arena, "unknown option '%s'; see cudacheck --help", given.name);
    if (!option->value_name && given.value)
        return str_format(arena, "%s takes no value", given.name);
    if (option->value_name && !given.value && (*cursor)[1] && !str_starts((*cursor)[1], "--"))
        given.value = *++*cursor;
    if (option->value_name && !str_is_set(given.value))
        return str_format(arena, "%s needs a value: %s", given.name, option->value_name);
    given.field = (char *)options + option->offset;
    if (option->set)
        return option->set(&given);
    *(bool *)((char *)options + option->offset) = true;
    return NULL;
}

static const Command *command_named(const char *name)
{
    for (const Command *const *command = commands; *command; command++)
        if (str_equal((*command)->name, name))
            return *command;
    return NULL;
}

static void take_word(Arena *arena, const char *word, Options *options, StringList *files)
{
    const Command *command = options->command;
    if (command && command->argument_name &&
        (!options->words.count || command->words != WORDS_FILES))
        LIST_PUSH(arena, &options->words, word);
    else if (!command && !files->count && command_named(word))
        options->command = command_named(word);
    else
        LIST_PUSH(arena, files, word);
}

/* Comes after all options, because with --root this machine's PATH means nothing. */
static const char *take_file(Arena *arena, const char *word, const Variables *variables,
                             Options *options)
{
    const char *root = options->target.root;
    const char *program = root ? NULL : target_program_named(arena, word, variables, "");
    if (program || root || strpbrk(word, "/.") || str_equal(word, "-"))
        strings_add(arena, &options->target.files, program ? program : word);
    else if (options->command || options->target.files.count)
        return str_format(arena, "unexpected argument '%s'; write a file as ./%s", word, word);
    else
        return str_format(arena,
                          "unknown command '%s', and no program on PATH; write a file as ./%s",
                          word, word);
    return NULL;
}

static const char *check_root_and_env(Arena *arena, const Options *options)
{
    const Command *command = options->command;
    const Target *target = &options->target;
    if (target->root && (command->starts_new_process || command == &command_diff))
        return str_format(arena, "%s works on this machine, so it takes no --root", command->name);
    if (target->root && (options->probe_mode == PROBE_QUICK || options->probe_mode == PROBE_ALL))
        return "nothing under --root is loaded, so --probe does not apply";
    /* It would look for the host's kernel module and container tools among the image's files. */
    if (target->root && command == &command_explain && !target->driver && !target->gpus.count)
        return "with --root, explain needs the machine too: give --driver and --gpu";
    if (target->assignments.count && (command == &command_run || command == &command_env))
        return str_format(arena, "%s takes no --env; write: env NAME=VALUE cudacheck %s",
                          command->name, command->name);
    return NULL;
}

static const char *check_format(Arena *arena, const Options *options)
{
    const Command *command = options->command;
    const bool has_json = command->formats == PRINTS_TEXT_OR_JSON;
    if (command->formats == PRINTS_ANY_FORMAT || options->format == FORMAT_TEXT ||
        (options->format == FORMAT_JSON && has_json))
        return NULL;
    return str_format(arena, "%s has no %s format; it prints %s", command->name,
                      str_words(arena, OPTION_FORMATS, "|").items[options->format],
                      has_json ? "text or json" : "text only");
}

const char *options_parse(Arena *arena, int count, char **arguments, const Variables *variables,
                          Options *options)
{
    *options = (Options){.timeout_seconds = DEFAULT_TIMEOUT_SECONDS};
    const char *complaint = NULL;
    bool takes_options = true;
    StringList files = {0};
    for (char **cursor = arguments + 1; !complaint && cursor < arguments + count; cursor++) {
        if (takes_options && str_equal(*cursor, "--"))
            takes_options = false;
        else if (takes_options && str_starts(*cursor, "-") && !str_equal(*cursor, "-"))
            complaint = take_option(arena, &cursor, variables, options);
        else
            take_word(arena, *cursor, options, &files);
        if (options->words.count && options->command && options->command->words == WORDS_COMMAND)
            takes_options = false;
    }
    LIST_EACH (word, &files)
        complaint = complaint ? complaint : take_file(arena, *word, variables, options);
    if (!options->command)
        options->command = &command_check;
    if (complaint || options->wants_help || options->wants_version)
        return complaint;
    if (options->command != &command_check &&
        (options->target.is_all || options->target.is_all_kernels))
        return "--all and --all-kernels are for the check only; name one with --python or --kernel";
    if (options->command->argument_name && (!options->words.count || !*options->words.items[0]))
        return str_format(arena, "%s needs a %s", options->command->name,
                          options->command->argument_name);
    if ((complaint = check_format(arena, options)) ||
        (complaint = check_root_and_env(arena, options)) ||
        (complaint = option_check_driver(arena, &options->target)))
        return complaint;
    return option_set_ignored(
        &(OptionValue){.arena = arena,
                       .options = options,
                       .name = "CUDACHECK_IGNORE",
                       .value = variables_get(variables, "CUDACHECK_IGNORE")});
}

static void add_help_line(Text *help, const char *first, const char *second, const char *meaning)
{
    const char *usage = str_format(help->arena, "%s %s", first, second ? second : "");
    if (strlen(usage) > USAGE_WIDTH) {
        text_format(help, "  %s\n", usage);
        usage = "";
    }
    text_format(help, "  %-*s %s\n", USAGE_WIDTH, usage, meaning);
}

const char *options_help(Arena *arena)
{
    Text help = text_new(arena);
    text_add(
        &help,
        "Usage: cudacheck [COMMAND] [OPTION...] [FILE...]\n"
        "Says which CUDA libraries PyTorch, TensorFlow and JAX will load, and whether they fit.\n"
        "A FILE is an ELF program or library to check instead, a Python to check in, or a\n"
        "lock file or package list to check before it is installed; - is standard input.\n\n"
        "Commands:\n");
    for (const Command *const *command = commands; *command; command++)
        add_help_line(&help, (*command)->name, (*command)->argument_name, (*command)->help);
    text_add(&help, "\nOptions:\n");
    LIST_EACH (option, &option_table)
        add_help_line(&help,
                      option->short_name
                          ? str_format(arena, "%s, %s", option->short_name, option->name)
                          : option->name,
                      option->value_name, option->help);
    text_add(
        &help,
        "\nExit status: 0 fine, 1 an error was found, 2 bad usage or a failure of cudacheck.\n");
    return help.bytes;
}
