/* uv's projects and Poetry's. The change goes into pyproject.toml, so that it survives a sync. */
#include "cudacheck/base/escape.h"
#include "cudacheck/base/path.h"
#include "cudacheck/base/text.h"
#include "cudacheck/base/toml.h"
#include "cudacheck/fix/installer.h"
#include "cudacheck/fix/manifest.h"
#include "cudacheck/fix/shell.h"
#include "cudacheck/lists/listed_set.h"
#include "cudacheck/packages/name.h"
#include "cudacheck/scan/python.h"

#include <string.h>

#define OVERRIDES "override-dependencies"

static bool only_locks(const Installer *installer)
{
    return installer->kind == INSTALLER_UV_LOCK || installer->kind == INSTALLER_POETRY_LOCK;
}

static bool has_line(Arena *arena, const char *text, const char *start)
{
    return text && (str_starts(text, start) || str_after(text, str_format(arena, "\n%s", start)));
}

/* A command that appends `lines` unless the file has `sign`. It must be safe to repeat: TOML
 * forbids a table to occur twice. */
static const char *append_unless(Arena *arena, const char *manifest, const char *sign,
                                 const char *lines)
{
    const StringList words = str_split(arena, lines, "\n");
    const char *path = escape_shell(arena, manifest);
    return str_format(arena, "{ grep -qF %s %s ||\nprintf '%%s\\n' ''%s >> %s; }",
                      escape_shell(arena, sign), path, shell_words(arena, "", &words), path);
}

/* A marker that never holds takes a package out of the lock. */
static const char *overrides_of(Arena *arena, const WheelTask *task)
{
    StringList overrides = {0};
    LIST_EACH (bound, &task->broken) {
        const char *name = bound->requirement->name;

        strings_add(arena, &overrides,
                    bound->is_removed ? str_format(arena, "\"%s; sys_platform == 'never'\"", name)
                                      : str_format(arena, "\"%s\"", bound->successor));
    }
    return strings_join(arena, &overrides, ", ");
}

static const char *write_overrides(Arena *arena, const char *manifest, const char *overrides)
{
    const char *text = file_read_text(arena, manifest);
    const char *line = str_format(arena, OVERRIDES " = [%s]", overrides);
    const char *path = escape_shell(arena, manifest);
    if (has_line(arena, text, OVERRIDES))
        return str_format(
            arena, "sed -i %s %s",
            escape_shell(arena, str_format(arena, "s/^" OVERRIDES " *= *\\[/&%s, /", overrides)),
            path);
    if (!has_line(arena, text, "[tool.uv]"))
        return append_unless(arena, manifest, OVERRIDES " =",
                             str_format(arena, "[tool.uv]\n%s", line));
    return str_format(arena, "{ grep -q ^" OVERRIDES " %s ||\nsed -i %s %s; }", path,
                      escape_shell(arena, str_format(arena, "/^\\[tool\\.uv\\]/a %s", line)), path);
}

static const char *manifest_of(const Installer *installer)
{
    return path_join(installer->facts->arena, installer->project, "pyproject.toml");
}

static const char *name_in(Arena *arena, const char *requirement)
{
    return str_slice(arena, requirement, package_name_length(requirement));
}

static Manifest read_manifest(const Installer *installer)
{
    Facts *facts = installer->facts;
    const Scenario *scenario = installer->analysis->scenario;
    const ListedSet *list = scenario->list;
    const char *text = facts_read_text(facts, manifest_of(installer));
    const cJSON *toml = text ? toml_read(facts->arena, text, strlen(text)).root : NULL;
    return list ? (Manifest){toml, &list->packages, list->listing->extras, list->listing->groups}
                : (Manifest){toml, python_packages(facts, scenario->python)};
}

static Declaration declaration_of(const Installer *installer, const char *requirement)
{
    Arena *arena = installer->facts->arena;
    const Manifest manifest = read_manifest(installer);
    return manifest_find(arena, &manifest, name_in(arena, requirement));
}

/* " --group dev", " --optional gpu" or "". */
static const char *place_option(Arena *arena, Declaration declaration, const char *for_extra)
{
    const char *name = declaration.extra ? declaration.extra : declaration.group;
    return name ? str_format(arena, " %s %s", declaration.extra ? for_extra : "--group",
                             escape_shell(arena, name))
                : "";
}

/* New packages go into the same extra or group as the first of the task's that the project
 * declares. */
static Declaration place_of(const Installer *installer, const WheelTask *task)
{
    const StringList *const lists[] = {&task->install, &task->uninstall};
    ARRAY_EACH (list, lists)
        LIST_EACH (text, *list)
            if (declaration_of(installer, *text).is_declared)
                return declaration_of(installer, *text);
    return (Declaration){0};
}

/* NVIDIA's wheels are for Linux alone, so they go under the marker of a framework that has one. */
static const char *marker_option(const Installer *installer, const WheelTask *task,
                                 const char *option)
{
    Arena *arena = installer->facts->arena;
    Declaration place = place_of(installer, task);
    LIST_EACH (outcome, &installer->analysis->outcomes) {
        const Consumer *consumer = (*outcome)->consumer;
        const char *names[] = {consumer->name, consumer->package ? consumer->package->name : ""};
        ARRAY_EACH (name, names)
            if (!place.is_declared && consumer->build == BUILD_CUDA)
                place = declaration_of(installer, *name);
    }
    if (!place.marker)
        return "";
    /* Either quote will do in a marker, and only double ones read well in a shell's single ones. */
    const StringList parts = str_split(arena, str_trim(arena, place.marker), "'");
    return str_format(arena, " %s %s", option,
                      escape_shell(arena, strings_join(arena, &parts, "\"")));
}

/* `start` is the tool's add, and `index_option` what names the index for it. */
static void add_requirements(const Installer *installer, const WheelTask *task, const char *start,
                             const char *index_option, StringList *lines)
{
    Arena *arena = installer->facts->arena;
    const char *add = str_format(arena, "%s%s", start,
                                 place_option(arena, place_of(installer, task), "--optional"));
    shell_add_line(arena, lines, str_format(arena, "%s %s", add, index_option), &task->from_index);
    StringList others = {0};
    LIST_EACH (text, &task->install)
        if (!strings_contain(&task->from_index, *text))
            LIST_PUSH(arena, &others, *text);
    shell_add_line(arena, lines, add, &others);
}

/* `uv remove` also drops the package's lines for other platforms, so they are added back. */
static void restore_for_others(const Installer *installer, Declaration declaration,
                               const char *option, StringList *lines)
{
    Arena *arena = installer->facts->arena;
    shell_add_line(arena, lines,
                   str_format(arena, "uv add --project %s %s%s",
                              escape_shell(arena, installer->project), option,
                              place_option(arena, declaration, "--optional")),
                   &declaration.for_others);
}

/* What the project itself asks for would come back with the next sync. */
static void remove_declared(const Installer *installer, const WheelTask *task, const char *start,
                            StringList *lines)
{
    Arena *arena = installer->facts->arena;
    LIST_EACH (name, &task->uninstall) {
        const Declaration declaration = declaration_of(installer, *name);
        const char *option = declaration.extra && str_starts(start, "poetry")
                                 ? ""
                                 : place_option(arena, declaration, "--optional");
        if (declaration.is_declared)
            LIST_PUSH(arena, lines,
                      str_format(arena, "%s%s %s", start, option, escape_shell(arena, *name)));
        if (str_starts(start, "uv"))
            restore_for_others(installer, declaration, "--no-sync", lines);
    }
}

/* uv would add the new extra to the old one, and so keep the build for the old CUDA. */
static void remove_old_extras(const Installer *installer, const WheelTask *task, StringList *lines)
{
    Arena *arena = installer->facts->arena;
    const char *project = escape_shell(arena, installer->project);
    LIST_EACH (text, &task->install) {
        const Declaration declaration = declaration_of(installer, *text);
        if (!declaration.has_extras || !str_after(*text, "[") || !task->uninstall.count)
            continue;
        /* It goes only if its successor can be had. */
        LIST_PUSH(
            arena, lines,
            only_locks(installer)
                ? str_format(arena, "echo %s | uv pip compile --directory %s -q - > /dev/null",
                             escape_shell(arena, *text), project)
                : str_format(arena, "uv pip install --directory %s --python .venv --dry-run %s",
                             project, escape_shell(arena, *text)));
        LIST_PUSH(arena, lines,
                  str_format(arena, "uv remove --project %s --frozen%s %s", project,
                             place_option(arena, declaration, "--optional"),
                             name_in(arena, *text)));
        restore_for_others(installer, declaration, "--frozen", lines);
    }
}

/* An explicit index serves only the packages that name it. */
static void add_to_uv_project(const Installer *installer, const WheelTask *task, StringList *lines)
{
    Arena *arena = installer->facts->arena;
    const char *project = escape_shell(arena, installer->project);
    const char *index_option = "";
    remove_old_extras(installer, task, lines);
    if (task->from_index.count) {
        const char *name = build_index_name(arena, task->index_build);
        const char *url = build_index_url(arena, task->index_build);
        const char *in_single_quotes = str_format(arena, "'%s'", name);
        const bool has_single =
            str_after(facts_read_text(installer->facts, manifest_of(installer)), in_single_quotes);
        LIST_PUSH(
            arena, lines,
            append_unless(
                arena, manifest_of(installer),
                has_single ? in_single_quotes : str_format(arena, "\"%s\"", name),
                str_format(arena, "[[tool.uv.index]]\nname = \"%s\"\nurl = \"%s\"\nexplicit = true",
                           name, url)));
        index_option = str_format(arena, "--index %s=%s", name, url);
    }
    add_requirements(installer, task,
                     str_format(arena, "uv add --project %s%s%s", project,
                                only_locks(installer) ? " --no-sync" : "",
                                marker_option(installer, task, "--marker")),
                     index_option, lines);
    remove_declared(installer, task, str_format(arena, "uv remove --project %s --no-sync", project),
                    lines);
}

static void add_override_step(const Installer *installer, const WheelTask *task, FixList *steps)
{
    Arena *arena = installer->facts->arena;
    const char *overrides = overrides_of(arena, task);
    StringList lines = {0};
    LIST_PUSH(arena, &lines, write_overrides(arena, manifest_of(installer), overrides));
    if (!task->install.count)
        LIST_PUSH(
            arena, &lines,
            str_format(arena, "uv lock --project %s", escape_shell(arena, installer->project)));
    shell_add_step(
        arena, steps,
        str_format(arena, "put " OVERRIDES " = [%s] under [tool.uv] in pyproject.toml", overrides),
        &lines);
}

/* Adds the steps that `uv add` or `poetry add` leaves undone: `writer` uninstalls and reinstalls,
 * and the command `restore` then brings back the shared files. A full sync would do both, but would
 * also remove what the user has installed by hand. */
static void add_rest(const Installer *installer, const WheelTask *task,
                     FixList (*writer)(const Installer *, const WheelTask *), const char *restore,
                     FixList *steps)
{
    Arena *arena = installer->facts->arena;
    WheelTask rest = {.installing =
                          task->install.count ? "write the damaged files again" : task->installing,
                      .removing = task->removing,
                      .reinstall = task->reinstall,
                      .index_build = task->index_build};
    strings_append(arena, &rest.uninstall, &task->uninstall);
    strings_append(arena, &rest.uninstall, &task->overwritten);
    const FixList more = writer(installer, &rest);
    LIST_EACH (step, &more)
        LIST_PUSH(arena, steps, *step);
    if (!task->overwritten.count)
        return;
    Fix *last = &steps->items[steps->count - 1];
    last->summary = str_format(arena, "%s, and restore the shared files", task->removing);
    last->command = str_format(arena, "%s &&\n%s", last->command, restore);
}

static const char *summary_of_edit(const WheelTask *task)
{
    return task->install.count ? task->installing : "take what goes out of pyproject.toml";
}

/* Advice in words for a package with conditional entries in [tool.uv.sources], which `uv add` would
 * replace or leave in force. NULL if `uv add` will do. */
static const char *edit_uv_by_hand(const Installer *installer, const WheelTask *task)
{
    Arena *arena = installer->facts->arena;
    const Manifest manifest = read_manifest(installer);
    bool has_conditions = false;
    LIST_EACH (text, &task->install)
        has_conditions |= manifest_has_conditional_source(arena, &manifest, name_in(arena, *text));
    if (!has_conditions)
        return NULL;
    return str_format(
        arena,
        "in pyproject.toml ask for %s, point the entries in [tool.uv.sources] that apply here at "
        "%s, and run uv %s; uv add cannot change one source among several",
        strings_enumerate(arena, &task->install),
        task->from_index.count ? build_index_url(arena, task->index_build) : "PyPI",
        only_locks(installer) ? "lock" : "sync --reinstall with your extras");
}

FixList installer_uv_project_steps(const Installer *installer, const WheelTask *task)
{
    Arena *arena = installer->facts->arena;
    FixList steps = {0};
    const char *by_hand = edit_uv_by_hand(installer, task);
    if (by_hand) {
        LIST_PUSH(arena, &steps, (Fix){.summary = by_hand});
        return steps;
    }
    if (task->broken.count)
        add_override_step(installer, task, &steps);
    StringList lines = {0};
    add_to_uv_project(installer, task, &lines);
    shell_add_step(arena, &steps, summary_of_edit(task), &lines);
    if (only_locks(installer))
        return steps;
    const char *restore = str_format(arena, "uv sync --project %s --frozen --inexact%s%s",
                                     escape_shell(arena, installer->project),
                                     place_option(arena, place_of(installer, task), "--extra"),
                                     installer_uv_from_cache(installer));
    add_rest(installer, task, installer_uv_steps, restore, &steps);
    return steps;
}

bool installer_poetry_has_work(const Installer *installer, const WheelTask *task)
{
    return task->install.count || place_of(installer, task).is_declared;
}

/* Advice in words for a declaration that Poetry's commands would damage. NULL if they will do. */
static const char *edit_poetry_by_hand(const Installer *installer, const WheelTask *task)
{
    Arena *arena = installer->facts->arena;
    const Manifest manifest = read_manifest(installer);
    const StringList *const lists[] = {&task->install, &task->uninstall};
    bool has_conditions = false;
    ARRAY_EACH (list, lists)
        LIST_EACH (text, *list)
            has_conditions |=
                manifest_is_beyond_poetry_add(arena, &manifest, name_in(arena, *text));
    if (!has_conditions)
        return NULL;
    Text words = text_new(arena);
    text_add(&words, "in the entries of pyproject.toml that apply here, ");
    if (task->install.count)
        text_format(&words, "ask for %s, ", strings_enumerate(arena, &task->install));
    if (task->from_index.count)
        text_format(&words, "with %s as an explicit source, ",
                    build_index_url(arena, task->index_build));
    if (task->uninstall.count)
        text_format(&words, "leave out %s, ", strings_enumerate(arena, &task->uninstall));
    text_format(&words, "and run poetry lock%s; poetry add would not keep them as they are",
                only_locks(installer) ? "" : ", then poetry install in a new environment");
    return words.bytes;
}

/* Poetry refuses a build that lacks wheels for some Python that the project allows, unless told. */
FixList installer_poetry_steps(const Installer *installer, const WheelTask *task)
{
    Arena *arena = installer->facts->arena;
    FixList steps = {0};
    const char *by_hand = edit_poetry_by_hand(installer, task);
    if (by_hand) {
        LIST_PUSH(arena, &steps, (Fix){.summary = by_hand});
        return steps;
    }
    const char *poetry = str_format(arena, "poetry -C %s", escape_shell(arena, installer->project));
    const VersionRange pythons = task->pythons;
    const char *add =
        str_format(arena, "%s add%s%s", poetry, only_locks(installer) ? " --lock" : "",
                   marker_option(installer, task, "--markers"));
    if (pythons.below)
        add = str_format(arena, "%s --python '>=%s,<%s'", add, pythons.from, pythons.below);
    StringList lines = {0};
    const char *source = task->from_index.count ? build_index_name(arena, task->index_build) : "";
    if (*source)
        LIST_PUSH(arena, &lines,
                  str_format(arena, "%s source add --priority=explicit %s %s", poetry, source,
                             build_index_url(arena, task->index_build)));
    add_requirements(installer, task, add, str_format(arena, "--source %s", source), &lines);
    remove_declared(installer, task, str_format(arena, "%s remove --lock", poetry), &lines);
    shell_add_step(arena, &steps, summary_of_edit(task), &lines);
    if (only_locks(installer))
        return steps;
    const Declaration place = place_of(installer, task);
    const char *with =
        place.extra || place.group
            ? str_format(arena, " %s %s", place.extra ? "--extras" : "--with",
                         escape_shell(arena, place.extra ? place.extra : place.group))
            : "";
    add_rest(installer, task, installer_pip_steps,
             str_format(arena, "%s install --no-root%s", poetry, with), &steps);
    return steps;
}
