#include "cudacheck/fix/package_advice.h"

#include "cudacheck/fix/bounds.h"
#include "cudacheck/fix/installer.h"
#include "cudacheck/nvidia/gpu_targets.h"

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
              change ? installer_fix(&adviser->installer, summary, change) : (Fix){summary});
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
        return nvidia_wheel_name(adviser->arena, library, adviser->consumer->cuda.part[0]);
    return library->family == FAMILY_CUDNN && !find_installed(adviser, library->conda)
               ? "cudnn"
               : library->conda;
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
    const char *name = package_name(adviser, library);
    const Package *installed = name ? find_installed(adviser, name) : NULL;
    if (installed && bounds_contain(&bounds, version_parse(installed->version)) &&
        version_agrees(bounds.pin, version_parse(installed->version), VERSION_FULL))
        install->change.is_reinstall = install->change.only_these = true;

    const char *range = bounds_text(arena, &bounds);
    LIST_PUSH(arena, &install->titles,
              str_format(arena, "%s%s%s", library->title, *range ? " " : "", range));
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
    PackageChange change = {hints->uninstall, hints->install};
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

static bool has_gpu_that_needs(const Adviser *adviser, const char *cuda)
{
    LIST_EACH (gpu, &adviser->analysis->machine.gpus)
        if (version_known(gpu->capability) &&
            version_at_least(gpu_first_cuda(gpu->capability), cuda))
            return true;
    return false;
}

/* PyTorch's CUDA 12.6 builds are the last for GPUs before Volta, but have no code for Blackwell.
 * Not every release has a build for 12.8, and 2.7 is the last for CUDA 11. */
static void order_other_torch(const Adviser *adviser, int cuda, const char *release,
                              PackageChange *change)
{
    static const char *const companions[] = {"torchvision", "torchaudio"};
    Arena *arena = adviser->arena;
    const bool is_too_new = cuda == 11 && version_at_least(version_parse(release), "2.8");
    const bool needs_12_8 = cuda == 12 && has_gpu_that_needs(adviser, "12.8");
    change->uv_options = cuda == 11   ? "--torch-backend cu118"
                         : needs_12_8 ? "--torch-backend cu128"
                                      : "--torch-backend cu126";
    LIST_PUSH(arena, &change->uninstall, "torch");
    LIST_PUSH(
        arena, &change->install,
        str_format(arena, "torch%s%s", needs_12_8 ? "<=" : "==", is_too_new ? "2.7.1" : release));
    ARRAY_EACH (name, companions) {
        if (!find_installed(adviser, *name))
            continue;
        LIST_PUSH(arena, &change->uninstall, *name);
        LIST_PUSH(arena, &change->install, *name);
    }
}

/* Returns false if no command is known. */
static bool order_other_build(const Adviser *adviser, int cuda, PackageChange *change)
{
    Arena *arena = adviser->arena;
    const Consumer *consumer = adviser->consumer;
    const char *release = consumer->version ? str_until(arena, consumer->version, "+") : NULL;
    if (adviser->installer.kind == INSTALLER_CONDA) {
        LIST_PUSH(arena, &change->install, str_format(arena, "cuda-version=%d", cuda));
        return cuda != consumer->cuda.part[0];
    }
    if (release && str_equal(consumer->name, "torch") && cuda >= 11) {
        order_other_torch(adviser, cuda, release, change);
        return true;
    }
    if (!release || !str_equal(consumer->name, "jax") || cuda != 12 ||
        consumer->cuda.part[0] == cuda)
        return false;
    LIST_PUSH(arena, &change->uninstall,
              str_format(arena, "jax-cuda%d-plugin", consumer->cuda.part[0]));
    LIST_PUSH(arena, &change->uninstall,
              str_format(arena, "jax-cuda%d-pjrt", consumer->cuda.part[0]));
    LIST_PUSH(arena, &change->install, str_format(arena, "jax[cuda%d]==%s", cuda, release));
    return true;
}

/* Left behind, these would share their files with the new build's. */
static void uninstall_shared_wheels(const Adviser *adviser, int new_cuda, PackageChange *change)
{
    static const char *const names[] = {"cudnn", "nccl", "cusparseLt", "nvshmem_host"};
    if (adviser->installer.kind == INSTALLER_CONDA || new_cuda == adviser->consumer->cuda.part[0])
        return;
    ARRAY_EACH (name, names) {
        const char *wheel = package_name(adviser, nvidia_library_named(*name));
        if (wheel && find_installed(adviser, wheel))
            LIST_PUSH(adviser->arena, &change->uninstall, wheel);
    }
}

static void advise_other_build(const Adviser *adviser)
{
    const OtherBuild *build = &adviser->finding->hints.other_build;
    if (!version_known(build->cuda))
        return;
    const int cuda = build->cuda.part[0];
    const bool is_torch = str_equal(adviser->consumer->name, "torch");
    const char *release = is_torch && build->is_for_old_gpu && cuda == 12
                              ? "12.6 or older"
                              : version_text(adviser->arena, build->cuda);
    PackageChange change = {0};
    const bool has_order = order_other_build(adviser, cuda, &change);
    uninstall_shared_wheels(adviser, cuda, &change);
    advise(adviser,
           str_format(adviser->arena, "install %s built for CUDA %s", adviser->consumer->name,
                      release),
           has_order ? &change : NULL);
}

void package_advice_add(Facts *facts, const Analysis *analysis, Finding *finding, FixList *fixes)
{
    const Consumer *consumer = finding->hints.consumer;
    if (!consumer)
        return;
    const Adviser adviser = {facts->arena, facts,
                             analysis,     finding,
                             consumer,     installer_of(facts, analysis->scenario, consumer),
                             fixes};
    advise_named_packages(&adviser);
    advise_libraries(&adviser);
    advise_other_build(&adviser);
}
