/* Which file each of NVIDIA's libraries would come from. The linker's search is replayed with the
 * folder of the future wheel in place. */
#include "cudacheck/analysis/forecast.h"

#include "cudacheck/base/path.h"
#include "cudacheck/nvidia/drivers.h"
#include "cudacheck/nvidia/wheels.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Future *future;
    const Outcome *before;
    const PublishedBuild *build; /* NULL if the consumer stays as it is */
    Outcome *after;
} Replay;

/* The package that will have a library. */
typedef struct {
    const Package *package; /* NULL if there is none */
    int cuda_major;
    const char *folder;
    bool is_changed;
} Supplier;

static const char *find_spec(const StringList *specs, const char *name)
{
    LIST_EACH (spec, specs)
        if (name && str_starts(*spec, name) && strchr(" <>=", (*spec)[strlen(name)]))
            return *spec;
    return NULL;
}

bool future_rewrites(const Future *future, const Package *package)
{
    const Changes *changes = &future->changes;
    if (!package || !package_is_installed(package))
        return package != NULL;
    if (package->kind == PACKAGE_CONDA)
        return find_spec(&changes->conda.install, package->name) ||
               strings_contain(&changes->conda.reinstall, package->name);
    const Package *successor = package_set_find(&future->resolution.set, package->name);
    return strings_contain(&changes->wheels.uninstall, package->name) ||
           strings_contain(&changes->wheels.reinstall, package->name) ||
           (successor && !package_is_installed(successor));
}

static Supplier find_in_conda(const Replay *replay, const NvidiaLibrary *library, int major)
{
    const StringList *specs = &replay->future->changes.conda.install;
    const char *const names[] = {library->conda, library->old_conda,
                                 library->role == ROLE_TOOLKIT ? CONDA_TOOLKIT : NULL};
    ARRAY_EACH (name, names) {
        const char *spec = find_spec(specs, *name);
        if (!spec)
            continue;
        Package *package = ARENA_NEW(replay->arena, Package);
        const char *number = str_equal(*name, CONDA_TOOLKIT) ? NULL : str_after(spec, ">=");
        *package = (Package){.kind = PACKAGE_CONDA, .name = *name, .version = number};
        const char *prefix = replay->future->present->scenario->python->conda_prefix;
        return (Supplier){package, major, path_join(replay->arena, prefix, "lib"), true};
    }
    return (Supplier){0};
}

static Supplier find_wheel(const Replay *replay, const NvidiaLibrary *library, int major)
{
    Arena *arena = replay->arena;
    const char *name = wheel_name(arena, library, major);
    const Package *wheel = name ? package_set_find(&replay->future->resolution.set, name) : NULL;
    if (!wheel)
        return (Supplier){0};
    const char *site = wheel->folder ? wheel->folder : replay->future->site;
    const char *folder = path_join(arena, site, wheel_folder(arena, library, major));
    return (Supplier){wheel, major, folder,
                      future_rewrites(replay->future, wheel) ||
                          strings_contain(&replay->future->changes.folders, folder)};
}

/* Where the wheels of two majors share their files, the one that is written last has them. */
static Supplier find_supplier(const Replay *replay, const NvidiaLibrary *library, int major)
{
    const Supplier in_conda = find_in_conda(replay, library, major);
    Supplier supplier = in_conda.package ? in_conda : find_wheel(replay, library, major);
    const char *own = wheel_name(replay->arena, library, major);
    for (int other = driver_newest_cuda_major(); own && wheel_name(replay->arena, library, other);
         other--) {
        const Supplier rival = find_wheel(replay, library, other);
        if (rival.package && !supplier.is_changed && (rival.is_changed || !supplier.package) &&
            wheels_share_files(replay->arena, own, rival.package->name))
            supplier = rival;
    }
    return supplier;
}

/* A search path such as $ORIGIN/../../nvidia/cublas/lib, to a folder that need not exist yet. */
static bool leads_to(Arena *arena, const char *entry, const char *folder)
{
    return str_equal(path_folded(arena, entry), folder) || (entry && file_is_same(entry, folder));
}

static bool preloads_wheels(const Consumer *consumer)
{
    return consumer->opens_wheels || consumer->framework->loads_wheels ||
           (consumer->extends && consumer->extends->framework->loads_wheels);
}

/* For a list, which has no search paths to follow: a build is taken to find NVIDIA's wheels unless
 * it requires none. */
static bool may_reach_wheels(const Replay *replay)
{
    const char *requirements = replay->build ? replay->build->requirements : "nvidia-";
    return replay->after->consumer->framework->needs_wheels_loaded ||
           str_after(requirements, "nvidia-") || str_after(requirements, "cuda-toolkit");
}

static bool is_environments_own(const Replay *replay, const SearchStep *found)
{
    const LibraryCopy *copy = found->file ? copy_at(replay->future->facts, found->path) : NULL;
    return copy && (copy->origin == ORIGIN_PIP || copy->origin == ORIGIN_CONDA);
}

/* Whether the supplier's file would be found before the one that `request` finds now. */
static bool would_be_found(const Replay *replay, const LinkRequest *request,
                           const Supplier *supplier)
{
    const Consumer *consumer = replay->after->consumer;
    /* A new build has a search path of its own, which is taken to rank as the old one's did. */
    const bool has_new_path = replay->build && !consumer->framework->needs_wheels_loaded;
    const Via via = request->found.via;
    if (replay->future->present->scenario->list)
        return may_reach_wheels(replay);
    LIST_EACH (step, &request->trail)
        if (leads_to(replay->arena, step->folder, supplier->folder) ||
            (has_new_path && step->owner && str_after(step->folder, "/nvidia/")))
            return true;
    if (via == VIA_PRELOAD || via == VIA_RPATH)
        return false;
    if (via == VIA_PATH || via == VIA_LOADED)
        return is_environments_own(replay, &request->found);
    if (strings_contain(&replay->future->changes.folders, supplier->folder))
        return true;
    return via != VIA_LIBRARY_PATH && (has_new_path || preloads_wheels(consumer));
}

/* Gives the load a file that is yet to be installed. */
static void supply(const Replay *replay, Load *load, LinkRequest *request, const Supplier *supplier)
{
    Arena *arena = replay->arena;
    const bool is_wheel = supplier->package->kind == PACKAGE_PIP;
    load->path = package_is_listed(supplier->package)
                     ? supplier->package->record
                     : path_join(arena, supplier->folder, request->name);
    ElfFile *file = ARENA_NEW(arena, ElfFile);
    *file = (ElfFile){.soname = request->name, .info.inode = (uintptr_t)file};
    LinkObject *object = ARENA_NEW(arena, LinkObject);
    *object = (LinkObject){.file = file, .path = load->path, .request = request};
    request->object = object;
    request->found = (SearchStep){.via = VIA_PATH, .path = load->path, .file = file};
    load->copy = ARENA_NEW(arena, LibraryCopy);
    *load->copy = (LibraryCopy){.library = load->library,
                                .file = file,
                                .path = load->path,
                                .found_as = load->path,
                                .origin = is_wheel ? ORIGIN_PIP : ORIGIN_CONDA,
                                .package = supplier->package,
                                .version = version_parse(supplier->package->version),
                                .cuda = version_of_major(supplier->cuda_major)};
}

/* The file of LD_PRELOAD that has this SONAME. Its `file` is NULL if there is none. */
static SearchStep find_preloaded(const Replay *replay, const char *name)
{
    const Scenario *scenario = replay->future->present->scenario;
    const StringList entries =
        str_words(replay->arena, variables_get(&scenario->variables, "LD_PRELOAD"), ": ");
    LIST_EACH (entry, &entries) {
        const char *path = path_join(replay->arena, scenario->working_folder, *entry);
        const ElfFile *file = facts_elf(replay->future->facts, path);
        if (file->state == ELF_USABLE && str_equal(file->soname, name))
            return (SearchStep){.via = VIA_PRELOAD, .path = path, .file = file};
    }
    return (SearchStep){0};
}

/* The search as it goes today, for a name that the consumer may not have asked for so far. */
static LinkRequest search_for(const Replay *replay, const LinkRequest *old, const char *name)
{
    if (old && str_equal(path_name(old->name), name))
        return *request_deciding(old);
    LinkRequest request = {.name = name,
                           .requester = old ? request_deciding(old)->requester : NULL};
    if (!replay->before->search.linker)
        return request;
    request.found = find_preloaded(replay, name);
    if (!request.found.file)
        search_resolve(&replay->before->search, &request);
    return request;
}

static void add_fault_of_absence(const Replay *replay, const Load *load, const Load *old)
{
    Fault fault = {.problem = {.kind = LINK_NOT_FOUND, .is_fatal = true, .request = load->request},
                   .when = load->when,
                   .blamed = load->request};
    LIST_EACH (known, &replay->before->faults)
        fault.is_partial |= old && known->blamed == old->request && known->is_partial;
    if (!load->is_optional)
        LIST_PUSH(replay->arena, &replay->after->faults, fault);
}

/* Returns `old`, which may be NULL, if nothing would change. */
static const Load *replay_load(const Replay *replay, const Load *old, const NvidiaLibrary *library,
                               const char *name)
{
    Arena *arena = replay->arena;
    const Consumer *consumer = replay->after->consumer;
    const int suffix = library->follows_cuda ? nvidia_file_suffix(name).part[0] : 0;
    const int major = suffix ? suffix : consumer->cuda.part[0];
    const Supplier supplier = find_supplier(replay, nvidia_family_head(library), major);
    const Package *owner = old && old->copy ? old->copy->package : NULL;
    const bool loses_file = owner && future_rewrites(replay->future, owner) &&
                            !strings_contain(&replay->future->changes.conda.reinstall, owner->name);
    if (old && str_equal(name, path_name(old->request->name)) && !supplier.is_changed &&
        !loses_file && (!replay->build || (owner && owner == supplier.package)))
        return old;

    LinkRequest *request = ARENA_NEW(arena, LinkRequest);
    *request = search_for(replay, old ? old->request : NULL, name);
    request->name = name;
    Load *load = ARENA_NEW(arena, Load);
    *load = (Load){.library = library,
                   .request = request,
                   .when = old ? old->when : WHEN_USE,
                   .is_optional = old && old->is_optional};
    const Version offered = version_parse(supplier.package ? supplier.package->version : NULL);
    const bool has_name = !str_ends(name, ".so") &&
                          (library->family != FAMILY_CUDNN ||
                           version_agrees(offered, nvidia_file_suffix(name), VERSION_MAJOR));
    if (supplier.package && has_name && would_be_found(replay, request, &supplier)) {
        supply(replay, load, request, &supplier);
        return load;
    }
    LibraryCopy *other =
        request->found.file ? copy_at(replay->future->facts, request->found.path) : NULL;
    if (other && !future_rewrites(replay->future, other->package)) {
        if (old && old->copy == other)
            return old;
        load->copy = other;
        load->path = other->path;
        request->object = ARENA_NEW(arena, LinkObject);
        return load;
    }
    *request = (LinkRequest){.name = name, .requester = request->requester};
    add_fault_of_absence(replay, load, old);
    return load;
}

/* The name by which a new build asks for a library; NULL if it does not. */
static const char *new_name(const Replay *replay, const NvidiaLibrary *library,
                            const char *old_name)
{
    const Consumer *consumer = replay->after->consumer;
    const int cudnn = consumer->cudnn.part[0];
    if (consumer->framework->loads_wheels && !str_after(replay->build->requirements, "nvidia-"))
        return NULL; /* then it carries them */
    if (library->family == FAMILY_CUDNN)
        return cudnn && (!library->part_of_major || library->part_of_major == cudnn) &&
                       library != &nvidia_unlisted_cudnn_part
                   ? str_format(replay->arena, "lib%s.so.%d", library->name, cudnn)
                   : NULL;
    if (library->role == ROLE_SEPARATE)
        return find_wheel(replay, library, consumer->cuda.part[0]).package ? old_name : NULL;
    /* The builtins are named after the release of NVRTC, and come with it. */
    return nvidia_library_is(library, "nvrtc-builtins")
               ? NULL
               : nvidia_soname(replay->arena, library, consumer->cuda);
}

/* A build that requires any of NVIDIA's wheels needs those that it requires, plus cuBLAS and cuDNN.
 * Any other is taken to need the runtime, cuBLAS and cuDNN. */
static bool is_needed_by(const PublishedBuild *build, const NvidiaLibrary *library)
{
    return str_after(build->requirements, library->wheel) ||
           str_is_among(library->name, str_after(build->requirements, "nvidia-")
                                           ? "cublas cudnn"
                                           : "cudart cublas cudnn");
}

/* Adds the libraries that the new build needs and the old one did not load: all of them after a CPU
 * build, and otherwise only cuDNN. */
static void add_basic_loads(const Replay *replay)
{
    static const char *const names[] = {"cudart", "cublas",   "cudnn",    "cudnn_graph", "cufft",
                                        "curand", "cusolver", "cusparse", "nvrtc"};
    const bool was_for_cuda = replay->before->consumer->build == BUILD_CUDA;
    ARRAY_EACH (each, names) {
        const NvidiaLibrary *library = nvidia_library_named(*each);
        const char *name = new_name(replay, library, NULL);
        if (name && !outcome_find(replay->after, *each) &&
            (!was_for_cuda || library->family == FAMILY_CUDNN) &&
            is_needed_by(replay->build, nvidia_family_head(library)))
            LIST_PUSH(replay->arena, &replay->after->loads,
                      (Load *)replay_load(replay, NULL, library, name));
    }
}

static bool is_kept(const Replay *replay, const Load *load)
{
    LIST_EACH (kept, &replay->after->loads)
        if (*kept == load)
            return true;
    return false;
}

/* Whether a fault outlives the changes. It is gone once the library at fault, the library that asks
 * for it, or the build that it lies in is replaced. */
static bool would_remain(const Replay *replay, const Fault *fault)
{
    const LinkRequest *blamed = fault->blamed;
    const LinkObject *user = fault->problem.user ? fault->problem.user
                             : blamed            ? blamed->requester
                                                 : NULL;
    LIST_EACH (item, &replay->before->loads) {
        const Load *load = *item;
        const ElfFile *file = load->request->found.file;
        const bool is_blamed = blamed && (file ? blamed->found.file == file
                                               : str_equal(blamed->name, load->request->name));
        const bool is_user = user && file && user->file == file;
        if ((is_blamed || is_user) && !is_kept(replay, load))
            return false;
    }
    const Consumer *base = replay->before->consumer->extends;
    if (base && base != replay->after->consumer->extends && base->framework->interface) {
        const NativeInterface *interface = base->framework->interface;
        /* Another CUDA build of the same release has the same symbols. */
        const bool has_other_symbols =
            base->build != BUILD_CUDA ||
            !version_known(version_parse(replay->after->consumer->extends->version)) ||
            version_compare(version_parse(base->version),
                            version_parse(replay->after->consumer->extends->version),
                            VERSION_MINOR) != 0;
        if ((has_other_symbols && fault->problem.symbol &&
             interface->has_symbol(fault->problem.symbol)) ||
            (blamed && interface->has_library(blamed->name)))
            return false;
    }
    const Consumer *consumer = replay->before->consumer;
    return !replay->build ||
           (blamed && !path_below(blamed->found.path ? blamed->found.path : "", consumer->path) &&
            !(consumer->extends && !blamed->found.file));
}

/* Whether it is a library of another CUDA major that loads only because its wheel is there, and the
 * changes remove or replace that wheel. */
static bool goes_with_its_wheel(const Replay *replay, const Load *load)
{
    return load->copy && load->library->follows_cuda && load_is_incidental(load) &&
           future_rewrites(replay->future, load->copy->package) &&
           !version_agrees(nvidia_file_suffix(load->request->name), replay->before->consumer->cuda,
                           VERSION_MAJOR);
}

/* An extension that names a library of several majors takes the one that its framework loads. */
static const char *name_beside_base(const Replay *replay, const Load *load)
{
    const Consumer *extension = replay->after->consumer;
    const Consumer *base = extension->extends;
    const bool follows_base = base && base != replay->before->consumer->extends &&
                              !version_known(extension->cuda) && load->library->follows_cuda;
    const char *name =
        follows_base ? nvidia_soname(replay->arena, load->library, base->cuda) : NULL;
    return name ? name : path_name(load->request->name);
}

bool forecast_loads(const Future *future, const Outcome *before, const PublishedBuild *build,
                    Outcome *after)
{
    const Replay replay = {future->facts->arena, future, before, build, after};
    bool differs = build != NULL;
    after->loads = (LoadList){0};
    after->faults.count = 0;
    LIST_EACH (item, &before->loads) {
        const Load *load = *item;
        const NvidiaLibrary *library = load->library;
        const char *name = name_beside_base(&replay, load);
        const bool is_bundled = load->copy && load->copy->is_bundled;
        if (goes_with_its_wheel(&replay, load))
            continue;
        if (build && library->role != ROLE_DRIVER &&
            (load->is_optional || is_bundled || !build->cuda ||
             !(name = new_name(&replay, library, name))))
            continue;
        if (library->role != ROLE_DRIVER && !is_bundled)
            load = replay_load(&replay, load, library, name);
        differs |= load != *item;
        LIST_PUSH(replay.arena, &after->loads, (Load *)load);
    }
    if (build && build->cuda && !after->consumer->extends)
        add_basic_loads(&replay);
    LIST_EACH (fault, &before->faults)
        if (would_remain(&replay, fault))
            LIST_PUSH(replay.arena, &after->faults, *fault);
    after->order_dependent.count = differs ? 0 : before->order_dependent.count;
    return differs || after->loads.count != before->loads.count ||
           after->faults.count != before->faults.count;
}
