#include "cudacheck/fix/advice.h"

#include "cudacheck/fix/bounds.h"
#include "cudacheck/fix/installer.h"
#include "cudacheck/nvidia/wheels.h"

typedef struct {
    Arena *arena;
    Facts *facts;
    const Analysis *analysis;
    Finding *finding;
    const Consumer *consumer;
    Installer installer;
    FixList *fixes;
} Adviser;

static void advise(const Adviser *adviser, const char *summary, const PackageChange *change)
{
    LIST_PUSH(adviser->arena, adviser->fixes,
              change ? installer_fix(&adviser->installer, summary, change)
                     : (Fix){.summary = summary});
}

static const Package *find_installed(const Adviser *adviser, const char *name)
{
    if (adviser->installer.kind == INSTALLER_CONDA)
        return packages_find(adviser->facts, PACKAGE_CONDA,
                             adviser->analysis->scenario->python->conda_prefix, name);
    const Package *own = adviser->consumer ? adviser->consumer->package : NULL;
    return packages_find(adviser->facts, PACKAGE_PIP, own ? own->folder : NULL, name);
}

/* NULL if this environment's tool has no package of it. */
static const char *package_name(const Adviser *adviser, const NvidiaLibrary *library)
{
    if (adviser->installer.kind != INSTALLER_CONDA)
        return wheel_name(adviser->arena, library, adviser->consumer->cuda.part[0]);
    return library->old_conda && !find_installed(adviser, library->conda) ? library->old_conda
                                                                          : library->conda;
}

/* Neither wheels nor conda's run-time packages have a link such as libcudnn.so. */
static bool is_asked_for_by_link(const Adviser *adviser, const NvidiaLibrary *library)
{
    LIST_EACH (outcome, &adviser->analysis->outcomes) {
        const Load *load = outcome_find(*outcome, library->name);
        if ((*outcome)->consumer == adviser->consumer && load &&
            str_ends(load->request->name, ".so"))
            return true;
    }
    return false;
}

static void note_pin(const Adviser *adviser, const NvidiaLibrary *library, const Consumer *pinner)
{
    LIST_EACH (evidence, &adviser->finding->evidence) {
        const LibraryCopy *copy = copy_at(adviser->facts, evidence->path);
        if (evidence->role == EVIDENCE_LOADS && evidence->detail && copy &&
            copy->library == library && copy->origin == ORIGIN_PIP)
            evidence->detail = str_format(adviser->arena, "%s, installed because %s pins it",
                                          evidence->detail, pinner->name);
    }
}

/* A framework's own extra brings every wheel in the right version, but heeds no neighbour. */
static bool can_use_own_extra(const Adviser *adviser)
{
    if (adviser->finding->code != CODE_LIBRARY_MISSING || !adviser->consumer->install_spec ||
        adviser->installer.kind == INSTALLER_CONDA)
        return false;
    LIST_EACH (outcome, &adviser->analysis->outcomes)
        if ((*outcome)->consumer != adviser->consumer &&
            (*outcome)->consumer->build == BUILD_CUDA && !(*outcome)->consumer->backend)
            return false;
    return true;
}

typedef struct {
    PackageChange change;
    StringList titles;
    const char *overridden; /* the pin, in words; or NULL */
    bool lacks_package;
} LibraryInstall;

/* Returns false, with advice, if no version will do. */
static bool add_library(const Adviser *adviser, LibraryInstall *install, const Wanted *wanted)
{
    Arena *arena = adviser->arena;
    const NvidiaLibrary *library = wanted->library;
    Bounds bounds = bounds_for(adviser->facts, adviser->analysis, adviser->consumer, wanted);
    if (bounds.conflict) {
        advise(
            adviser,
            str_format(
                arena,
                "no %s suits both %s: change one of them, or keep them apart, in two environments",
                library->title, bounds.conflict),
            NULL);
        return false;
    }
    if (bounds.overruled) {
        install->change.overrides_pin = true;
        install->overridden = str_format(arena, "%s's pin of %s", bounds.overruled->name,
                                         version_text(arena, bounds.overruled_pin));
        note_pin(adviser, library, bounds.overruled);
    }
    const bool needs_link = is_asked_for_by_link(adviser, library);
    const char *name = needs_link ? NULL : package_name(adviser, library);
    const Package *installed = name ? find_installed(adviser, name) : NULL;
    if (installed && bounds_contain(&bounds, version_parse(installed->version)) &&
        version_agrees(bounds.pin, version_parse(installed->version), VERSION_FULL))
        install->change.is_reinstall = install->change.only_these = true;

    const char *range = bounds_text(arena, &bounds);
    LIST_PUSH(arena, &install->titles,
              str_format(arena, "%s%s%s%s", library->title, *range ? " " : "", range,
                         needs_link ? " (with its development files)" : ""));
    if (name)
        LIST_PUSH(arena, &install->change.install, str_format(arena, "%s%s", name, range));
    install->lacks_package = install->lacks_package || !name;
    return true;
}

static void advise_libraries(const Adviser *adviser)
{
    Arena *arena = adviser->arena;
    const FixHints *hints = &adviser->finding->hints;
    /* A new package is no use while a copy from outside the environment still wins. */
    const Via via =
        hints->wrong_request ? request_deciding(hints->wrong_request)->found.via : VIA_NOTHING;
    const bool is_outranked = via == VIA_LIBRARY_PATH || via == VIA_PRELOAD;
    if (!hints->wanted.count || (is_outranked && adviser->fixes->count))
        return;

    /* A framework may load wheels of another CUDA in place of its own, once they are installed. */
    const Consumer *base = adviser->consumer->extends;
    if (base && base->build == BUILD_CUDA &&
        !version_agrees(base->cuda, adviser->consumer->cuda, VERSION_MAJOR))
        return;

    LibraryInstall install = {.change.only_these = adviser->finding->code != CODE_LIBRARY_MISSING};
    LIST_EACH (wanted, &hints->wanted)
        if (!add_library(adviser, &install, wanted))
            return;
    if (can_use_own_extra(adviser) && !install.change.is_reinstall) {
        install.change.install.count = 0;
        LIST_PUSH(arena, &install.change.install, adviser->consumer->install_spec);
    }
    const int cuda = adviser->consumer->cuda.part[0];
    const char *summary =
        str_format(arena, "%s %s%s", install.change.is_reinstall ? "reinstall" : "install",
                   strings_enumerate(arena, &install.titles),
                   cuda ? str_format(arena, " for CUDA %d", cuda) : "");
    if (install.overridden)
        summary = str_format(arena, "%s, overriding %s", summary, install.overridden);
    if (is_outranked)
        summary = str_format(arena, "%s, in place of the copy that %s brings", summary,
                             via == VIA_PRELOAD ? "LD_PRELOAD" : "LD_LIBRARY_PATH");
    advise(adviser, summary, is_outranked || install.lacks_package ? NULL : &install.change);
}

static void advise_named_packages(const Adviser *adviser)
{
    Arena *arena = adviser->arena;
    const FixHints *hints = &adviser->finding->hints;
    PackageChange change = hints->packages;
    LIST_EACH (spec, &change.install) {
        const char *name = str_until(arena, *spec, "[<>=");
        const Package *installed = find_installed(adviser, name);
        if (installed && str_equal(str_after(*spec, "=="), installed->version)) {
            change.is_reinstall = change.is_reinstall || !strings_contain(&change.uninstall, name);
            change.only_these = true;
        }
    }
    StringList steps = {0};
    if (change.uninstall.count)
        LIST_PUSH(arena, &steps,
                  str_format(arena, "uninstall %s", strings_enumerate(arena, &change.uninstall)));
    if (change.install.count)
        LIST_PUSH(arena, &steps,
                  str_format(arena, "%s %s", change.is_reinstall ? "reinstall" : "install",
                             strings_enumerate(arena, &change.install)));
    if (steps.count)
        advise(adviser, strings_join(arena, &steps, ", then "), &change);
}

/* Left behind, these would share their files with the new build's. */
static void uninstall_colliding_wheels(const Adviser *adviser, PackageChange *change)
{
    for (const NvidiaLibrary *library = NULL; (library = nvidia_library_after(library));) {
        const char *wheel = library->wheels_collide ? package_name(adviser, library) : NULL;
        if (wheel && find_installed(adviser, wheel))
            LIST_PUSH(adviser->arena, &change->uninstall, wheel);
    }
}

static void advise_other_build(const Adviser *adviser)
{
    Arena *arena = adviser->arena;
    const Consumer *consumer = adviser->consumer;
    const WantedBuild wanted = adviser->finding->hints.other_build;
    if (!version_known(wanted.cuda))
        return;
    OtherBuild build = {0};
    if (consumer->framework->other_build)
        build = consumer->framework->other_build(adviser->facts, consumer, wanted,
                                                 &adviser->analysis->machine.gpus);

    const bool changes_major = wanted.cuda.part[0] != consumer->cuda.part[0];
    if (adviser->installer.kind == INSTALLER_CONDA) {
        build.change = (PackageChange){0};
        if (changes_major)
            LIST_PUSH(arena, &build.change.install,
                      str_format(arena, "cuda-version=%d", wanted.cuda.part[0]));
    } else if (changes_major) {
        uninstall_colliding_wheels(adviser, &build.change);
    }
    advise(adviser,
           str_format(arena, "install %s built for CUDA %s", consumer->name,
                      build.cuda ? build.cuda : version_text(arena, wanted.cuda)),
           build.change.install.count ? &build.change : NULL);
}

void package_advice_add(Facts *facts, const Analysis *analysis, Finding *finding, FixList *fixes)
{
    const Consumer *consumer = finding->hints.consumer;
    if (!consumer)
        return;
    const Adviser adviser = {.arena = facts->arena,
                             .facts = facts,
                             .analysis = analysis,
                             .finding = finding,
                             .consumer = consumer,
                             .installer = installer_of(facts, analysis->scenario, consumer),
                             .fixes = fixes};
    advise_named_packages(&adviser);
    advise_libraries(&adviser);
    advise_other_build(&adviser);
}
