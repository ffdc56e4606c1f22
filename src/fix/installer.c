#include "cudacheck/fix/installer.h"

#include "cudacheck/base/path.h"
#include "cudacheck/fix/shell.h"
#include "cudacheck/packages/sha256.h"

#include <fnmatch.h>

#define NEW_VENV "cudacheck-venv"

static const Package *find_wheel_of_consumer(Facts *facts, const Analysis *analysis)
{
    LIST_EACH (outcome, &analysis->outcomes) {
        const Package *package = (*outcome)->consumer->package;
        if (package && !package_is_from_conda(facts, package))
            return package;
    }
    return NULL;
}

/* Whether packages must not be installed here: the user may not write to it, or it is the
 * distribution's own Python. */
static bool is_system_python(Arena *arena, const Python *python)
{
    if (file_is_protected(python->prefix))
        return true;
    if (python->conda_prefix || file_is_regular(path_join(arena, python->prefix, "pyvenv.cfg")))
        return false;
    return str_equal(python->prefix, "/usr") ||
           file_glob_first(arena, python->prefix, "lib/python3*/EXTERNALLY-MANAGED");
}

/* `folder` or the nearest above it that has the file; or NULL. */
static const char *find_upwards(Arena *arena, const char *folder, const char *name)
{
    for (; folder && *folder == '/' && folder[1]; folder = path_folder(arena, folder))
        if (file_is_regular(path_join(arena, folder, name)))
            return folder;
    return NULL;
}

/* Poetry usually keeps an environment outside its project, as NAME-HASH-py3.N, where the hash is of
 * the project's folder. An environment of another name is the project's only while it is active. */
static const char *find_poetry_project(const Installer *installer)
{
    Arena *arena = installer->facts->arena;
    const Scenario *scenario = installer->analysis->scenario;
    const char *name = path_name(installer->prefix);
    if (str_equal(name, ".venv"))
        return find_upwards(arena, path_folder(arena, installer->prefix), "poetry.lock");
    const char *project = find_upwards(arena, scenario->working_folder, "poetry.lock");
    if (!project)
        return NULL;
    if (fnmatch("*-py3.[0-9]*", name, 0) == 0) {
        const char *hash = sha256_of_string(arena, file_real_path(arena, project)).base64;
        return str_after(name, str_format(arena, "-%.8s-py3.", hash)) ? project : NULL;
    }
    const char *active =
        variables_get_or(&scenario->variables, "VIRTUAL_ENV",
                         variables_get_or(&scenario->variables, "CONDA_PREFIX", ""));
    return file_is_same(active, installer->prefix) ? project : NULL;
}

static void find_project(Installer *installer, const char *tool)
{
    Arena *arena = installer->facts->arena;
    const char *prefix = installer->prefix;
    const char *beside = path_folder(arena, prefix);
    if (file_is_regular(path_join(arena, prefix, "conda-meta/pixi"))) {
        installer->kind = INSTALLER_PIXI;
        if (str_ends(beside, "/.pixi/envs"))
            installer->project = path_grandparent(arena, beside);
    } else if (str_equal(tool, "uv") && str_equal(path_name(prefix), ".venv") &&
               file_is_regular(path_join(arena, beside, "uv.lock"))) {
        installer->kind = INSTALLER_UV_PROJECT;
        installer->project = beside;
    } else if (str_starts(str_lower(arena, tool), "poetry")) {
        installer->kind = INSTALLER_POETRY;
        installer->project = find_poetry_project(installer);
    } else if (str_equal(tool, "pdm")) {
        installer->other_tool = tool;
    }
}

Installer installer_of_wheels(Facts *facts, const Analysis *analysis)
{
    Arena *arena = facts->arena;
    const Scenario *scenario = analysis->scenario;
    const Python *python = scenario->python;
    const Package *wheel = find_wheel_of_consumer(facts, analysis);
    const char *tool = wheel ? package_installer(facts, wheel) : "";
    Installer installer = {.facts = facts,
                           .analysis = analysis,
                           .kind = str_equal(tool, "uv") ? INSTALLER_UV : INSTALLER_PIP,
                           .prefix = python->prefix};
    /* In an image the system's Python is changed: it serves only this job, and a venv's activation
     * would end with its RUN line. */
    installer.overrides_system = scenario_is_image(scenario) && is_system_python(arena, python);
    if (is_system_python(arena, python) && !installer.overrides_system) {
        const char *home = variables_get(&scenario->variables, "HOME");
        installer.kind = INSTALLER_SYSTEM;
        installer.prefix =
            path_join(arena, str_is_set(home) ? home : scenario->working_folder, NEW_VENV);
    } else {
        find_project(&installer, tool);
    }
    installer.site =
        wheel && path_below(wheel->folder, installer.prefix)
            ? wheel->folder
            : str_format(arena, "%s/lib/python%s/site-packages", installer.prefix,
                         version_text(arena, version_cut(python->version, VERSION_MINOR)));
    return installer;
}

bool installer_rewrites_bounds_of(const Installer *installer, const Package *package)
{
    Arena *arena = installer->facts->arena;
    if (package_is_listed(package))
        return installer->project && package->is_from_address;
    return installer->project &&
           str_after(file_read_text(arena, path_join(arena, package->record, "direct_url.json")),
                     str_format(arena, "%s\"", installer->project));
}

const char *installer_obstacle(const Installer *installer, const PackageChange *wheels,
                               bool has_index, bool has_conda)
{
    const bool has_wheels =
        wheels->install.count || wheels->uninstall.count || wheels->reinstall.count;
    if (installer->kind == INSTALLER_SYSTEM &&
        (!wheels->install.count || has_conda || installer->analysis->scenario->subject))
        return "this Python is the system's or another user's";
    if (installer->kind != INSTALLER_PIXI || !(has_wheels || has_conda))
        return NULL;
    if (!installer->project || !str_equal(path_name(installer->prefix), "default"))
        return "only pixi's manifest knows which feature this environment has it from";
    return has_index || wheels->uninstall.count || wheels->reinstall.count
               ? "pixi takes that only from its manifest"
               : NULL;
}

static const char *broken_in_words(Arena *arena, const BrokenBoundList *broken)
{
    StringList bounds = {0};
    LIST_EACH (bound, broken)
        strings_add(
            arena, &bounds,
            str_format(arena, "%s's %s%s", bound->owner->name, bound->is_removed ? "need for " : "",
                       bound->is_removed
                           ? bound->requirement->name
                           : str_format(arena, "%s%s", bound->requirement->name,
                                        specifiers_text(arena, &bound->requirement->specifiers))));
    return strings_enumerate(arena, &bounds);
}

static FixList pixi_steps(const Installer *installer, const WheelTask *task)
{
    Arena *arena = installer->facts->arena;
    StringList lines = {0};
    StringList arguments = {0};
    LIST_PUSH(arena, &arguments, installer->project);
    strings_append(arena, &arguments, &task->install);
    shell_add_line(arena, &lines, "pixi add --pypi --manifest-path", &arguments);
    FixList steps = {0};
    shell_add_step(arena, &steps, task->installing, &lines);
    return steps;
}

FixList installer_steps(const Installer *installer, const WheelTask *task)
{
    Arena *arena = installer->facts->arena;
    InstallerKind kind = installer->kind;
    /* Poetry has no way to override a bound. */
    const bool bypasses_poetry =
        kind == INSTALLER_POETRY && (task->broken.count || !installer->project);
    if (bypasses_poetry ||
        (kind == INSTALLER_POETRY && !installer_poetry_has_work(installer, task)))
        kind = INSTALLER_PIP;
    if (kind == INSTALLER_POETRY_LOCK &&
        (task->broken.count || !installer_poetry_has_work(installer, task)))
        kind = INSTALLER_BY_HAND;
    const char *bypassed = bypasses_poetry ? "poetry" : installer->other_tool;
    static FixList (*const writers[])(const Installer *, const WheelTask *) = {
        [INSTALLER_PIP] = installer_pip_steps,
        [INSTALLER_UV] = installer_uv_steps,
        [INSTALLER_UV_PROJECT] = installer_uv_project_steps,
        [INSTALLER_POETRY] = installer_poetry_steps,
        [INSTALLER_PIXI] = pixi_steps,
        [INSTALLER_UV_LOCK] = installer_uv_project_steps,
        [INSTALLER_POETRY_LOCK] = installer_poetry_steps,
        [INSTALLER_BY_HAND] = installer_steps_by_hand,
        [INSTALLER_SYSTEM] = installer_venv_steps,
    };
    FixList steps = writers[kind](installer, task);
    if (!steps.count) /* a lock whose manifest does not name what is to go */
        steps = installer_steps_by_hand(installer, task);
    Fix *first = steps.items;
    if (task->broken.count)
        first->summary = str_format(arena, "%s, overriding %s", first->summary,
                                    broken_in_words(arena, &task->broken));
    if (bypassed)
        first->summary = str_format(arena, "%s; this will not last: the next %s install undoes it",
                                    first->summary, bypassed);
    else if (task->broken.count && kind != INSTALLER_UV_PROJECT &&
             !installer->analysis->scenario->list)
        first->summary =
            str_format(arena, "%s; this will not last: installing anything that needs %s undoes it",
                       first->summary, task->broken.items[0].owner->name);
    return steps;
}
