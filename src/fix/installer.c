#include "cudacheck/fix/installer.h"

#include "cudacheck/base/escape.h"
#include "cudacheck/base/path.h"
#include "cudacheck/base/text.h"

static const char *project_folder(const Installer *installer)
{
    return path_folder(installer->arena, installer->scenario->python->prefix);
}

Installer installer_of(Facts *facts, const Scenario *scenario, const Consumer *consumer)
{
    Arena *arena = facts->arena;
    Installer installer = {.arena = arena, .kind = INSTALLER_NONE, .scenario = scenario};
    if (!scenario->python || !consumer || !consumer->package)
        return installer;
    if (consumer->package->kind == PACKAGE_CONDA &&
        !str_equal(consumer->package->folder, scenario->python->conda_prefix))
        return installer;
    const char *tool = package_installer(facts, consumer->package);
    if (scenario->python->conda_prefix && str_equal(tool, "conda"))
        installer.kind = INSTALLER_CONDA;
    else if (!str_equal(tool, "uv"))
        installer.kind = INSTALLER_PIP;
    else if (file_is_regular(path_join(arena, project_folder(&installer), "uv.lock")))
        installer.kind = INSTALLER_UV_PROJECT;
    else
        installer.kind = INSTALLER_UV;
    return installer;
}

static void add_words(Text *command, const char *before_each, const StringList *words)
{
    LIST_EACH (word, words)
        text_format(command, " %s%s", before_each, escape_shell(command->arena, *word));
}

/* Adds "[&& ]<start> <words>", unless there are no words. */
static void add_step(Text *command, const char *start, const StringList *words)
{
    if (!words->count)
        return;
    text_format(command, "%s%s", command->length ? " && " : "", start);
    add_words(command, "", words);
}

static const char *conda_command(const Installer *installer, const PackageChange *change)
{
    Arena *arena = installer->arena;
    const Variables *variables = &installer->scenario->variables;
    const char *mamba = variables_get(variables, "MAMBA_EXE");
    const char *tool = str_is_set(mamba) && !variables_has(variables, "CONDA_EXE")
                           ? escape_shell(arena, path_name(mamba))
                           : "conda";
    const char *prefix = escape_shell(arena, installer->scenario->python->conda_prefix);
    Text command = text_new(arena);
    add_step(&command, str_format(arena, "%s remove -p %s --force", tool, prefix),
             &change->uninstall);
    add_step(&command,
             str_format(arena, "%s install -p %s%s", tool, prefix,
                        change->is_reinstall ? " --force-reinstall" : ""),
             &change->install);
    return command.bytes;
}

static const char *pip_command(const Installer *installer, const PackageChange *change)
{
    Arena *arena = installer->arena;
    const char *python = escape_shell(arena, installer->scenario->python->executable);
    const char *flags = str_format(arena, "%s%s", change->is_reinstall ? " --force-reinstall" : "",
                                   change->only_these ? " --no-deps" : "");
    Text command = text_new(arena);
    if (installer->kind == INSTALLER_PIP && !change->uv_options) {
        add_step(&command, str_format(arena, "%s -m pip uninstall -y", python), &change->uninstall);
        add_step(&command, str_format(arena, "%s -m pip install%s", python, flags),
                 &change->install);
        return command.bytes;
    }
    /* Some builds are on indexes of their own, which uv knows by name. */
    const char *uv = "uv";
    if (installer->kind == INSTALLER_PIP) {
        text_format(&command, "%s -m pip install uv", python);
        uv = str_format(arena, "%s -m uv", python);
    }
    if (change->uv_options) {
        flags = str_format(arena, "%s %s", flags, change->uv_options);
        /* That build may not exist, so nothing is removed until it has been found. */
        add_step(&command,
                 str_format(arena, "%s pip install --dry-run --reinstall --python %s%s", uv, python,
                            flags),
                 &change->install);
    }
    add_step(&command, str_format(arena, "%s pip uninstall --python %s", uv, python),
             &change->uninstall);
    add_step(&command, str_format(arena, "%s pip install --python %s%s", uv, python, flags),
             &change->install);
    return command.bytes;
}

static Fix uv_project_fix(const Installer *installer, const char *summary,
                          const PackageChange *change)
{
    Arena *arena = installer->arena;
    const char *folder = project_folder(installer);
    Text command = text_new(arena);
    if (change->uninstall.count || change->uv_options)
        return (Fix){.summary = str_format(
                         arena, "%s; say so in %s/pyproject.toml too, or the next sync undoes it",
                         summary, folder),
                     .command = pip_command(installer, change)};
    if (!change->overrides_pin && !change->is_reinstall) {
        add_step(&command, str_format(arena, "uv add --project %s", escape_shell(arena, folder)),
                 &change->install);
        return (Fix){.summary = summary, .command = command.bytes};
    }
    text_format(&command, "uv sync --project %s", escape_shell(arena, folder));
    if (change->overrides_pin)
        return (Fix){
            .summary = str_format(arena,
                                  "%s: put override-dependencies = [\"%s\"] under [tool.uv] in "
                                  "%s/pyproject.toml, then",
                                  summary, strings_join(arena, &change->install, "\", \""), folder),
            .command = command.bytes};
    StringList names = {0};
    LIST_EACH (spec, &change->install)
        LIST_PUSH(arena, &names, str_until(arena, *spec, "[<>="));
    add_words(&command, "--reinstall-package ", &names);
    return (Fix){.summary = summary, .command = command.bytes};
}

Fix installer_fix(const Installer *installer, const char *summary, const PackageChange *change)
{
    switch (installer->kind) {
    case INSTALLER_PIP:
    case INSTALLER_UV:
        return (Fix){.summary = summary, .command = pip_command(installer, change)};
    case INSTALLER_UV_PROJECT:
        return uv_project_fix(installer, summary, change);
    case INSTALLER_CONDA:
        return (Fix){.summary = summary, .command = conda_command(installer, change)};
    case INSTALLER_NONE:
        break;
    }
    return (Fix){.summary = summary};
}
