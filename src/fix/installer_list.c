/* Fixes for a lock file or a package list, which is changed through its source. Only a lock beside
 * its pyproject.toml gets commands; for any other list the plan says in words what to ask for. */
#include "cudacheck/base/path.h"
#include "cudacheck/fix/installer.h"
#include "cudacheck/lists/listed_set.h"

Installer installer_of_list(Facts *facts, const Analysis *analysis)
{
    Arena *arena = facts->arena;
    const Scenario *scenario = analysis->scenario;
    const Listing *listing = scenario->list->listing;
    Installer installer = {.facts = facts,
                           .analysis = analysis,
                           .kind = INSTALLER_BY_HAND,
                           .site = scenario->list->name};
    const bool is_uv = listing->format == LISTING_UV_LOCK;
    const char *folder = file_real_path(
        arena, path_folder(arena, path_join(arena, scenario->working_folder, listing->path)));
    if ((is_uv || listing->format == LISTING_POETRY_LOCK) &&
        str_equal(path_name(listing->path), is_uv ? "uv.lock" : "poetry.lock") &&
        file_is_regular(path_join(arena, folder, "pyproject.toml"))) {
        installer.kind = is_uv ? INSTALLER_UV_LOCK : INSTALLER_POETRY_LOCK;
        installer.project = folder;
    }
    return installer;
}

/* The wheels that a framework leaves behind go by themselves when the list is made again. */
static StringList names_to_drop(const Installer *installer, const WheelTask *task)
{
    StringList names = {0};
    LIST_EACH (name, &task->uninstall)
        if (!task->install.count || !(str_starts(*name, "nvidia-") || str_starts(*name, "cuda-")))
            LIST_PUSH(installer->facts->arena, &names, *name);
    return names;
}

FixList installer_steps_by_hand(const Installer *installer, const WheelTask *task)
{
    Arena *arena = installer->facts->arena;
    StringList clauses = {0};
    if (task->install.count)
        LIST_PUSH(arena, &clauses,
                  str_format(arena, "ask for %s%s%s", strings_enumerate(arena, &task->install),
                             task->index_build ? ", with the index " : "",
                             task->index_build ? build_index_url(arena, task->index_build) : ""));
    const StringList dropped = names_to_drop(installer, task);
    if (dropped.count)
        LIST_PUSH(arena, &clauses,
                  str_format(arena, "leave out %s", strings_enumerate(arena, &dropped)));
    const ListingFormat format = installer->analysis->scenario->list->listing->format;
    const bool is_installed = format == LISTING_PIP_LIST || format == LISTING_COLLECT_ENV;
    FixList steps = {0};
    LIST_PUSH(arena, &steps,
              (Fix){.summary = str_format(arena,
                                          is_installed
                                              ? "install the environment anew, and %s"
                                              : "make the list anew from its sources, and there %s",
                                          strings_join(arena, &clauses, " and "))});
    return steps;
}
