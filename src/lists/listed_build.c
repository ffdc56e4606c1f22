#include "cudacheck/lists/listed_build.h"

#include "cudacheck/base/path.h"
#include "cudacheck/base/text.h"
#include "cudacheck/nvidia/packed.h"
#include "cudacheck/nvidia/wheels.h"

#include <fnmatch.h>
#include <string.h>

#define SYSTEM(wheel) wheel "; extra == \"system\"\n"
#define CUBLAS_12 SYSTEM("nvidia-cublas-cu12")

/* CTranslate2 has no code for Hopper, so there the driver must know the CUDA of its PTX. */
#define UP_TO_AMPERE "sm_53 sm_60 sm_61 sm_70 sm_75 sm_80 sm_86 compute_86"

/* Popular packages whose names and requirements do not show their CUDA. Read from their x86-64
 * wheels on PyPI; tests/real/test_locks.py holds the ends of each range to those. */
static const struct {
    const char *name;
    VersionRange releases;
    const char *cuda, *cudnn;
    const char *oldest_gpu;   /* all of them have PTX for the newest */
    const char *requirements; /* what it takes from the system stands under an extra */
    const char *targets;      /* where the oldest GPU does not tell all */
} known_releases[] = {
    {"ctranslate2", {"3.24", "4.0"}, "11", "8", "3.5", SYSTEM("nvidia-cublas-cu11")},
    {"ctranslate2", {"4.0", "4.5"}, "12.2", "8", NULL, CUBLAS_12, UP_TO_AMPERE},
    {"ctranslate2", {"4.5", "4.6.1"}, "12.2", "9", NULL, CUBLAS_12, UP_TO_AMPERE},
    {"ctranslate2", {"4.6.1", "4.6.3"}, "12.4", "9", NULL, CUBLAS_12, UP_TO_AMPERE},
    {"ctranslate2", {"4.6.3", "4.9"}, "12.8", NULL, NULL, CUBLAS_12, UP_TO_AMPERE},
    {"ctranslate2", {"4.9", "4.10"}, "12.8", NULL, NULL, CUBLAS_12, UP_TO_AMPERE " sm_100 sm_120"},
    {"warp-lang", {"1.2", "1.3"}, "11", NULL, "5.2", ""},
    {"warp-lang", {"1.3", "1.18"}, "12", NULL, "5.2", ""},
    {"warp-lang", {"1.18", "1.21"}, "13", NULL, "7.5", ""},
    {"xgboost", {"1.7", "2.1"}, "11", NULL, "5.0", ""},
    {"xgboost", {"2.1", "2.1.4"}, "11", NULL, "5.0", "nvidia-nccl-cu12\n"},
    {"xgboost", {"2.1.4", "3.3"}, "12", NULL, "5.0", "nvidia-nccl-cu12\n"},
    {"xgboost", {"3.3", "3.4"}, "12", NULL, "7.5", "nvidia-nccl-cu12\n"},
    {"xgboost", {"3.4", "3.6"}, "13", NULL, "7.5", "nvidia-nccl-cu13\n"},
};

/* On PyPI these pin one torch, and are compiled for the CUDA major that it has there. */
#define PINNING_TORCH "vllm"

/* 2.5.1+cu124, 0.4.28+cuda12.cudnn89, 2.7.4+cu12torch2.5cxx11abiFALSE or 0.4.0+pt25cu124. */
static Version cuda_in_tag(const char *version)
{
    const char *rest = str_after(str_after(version, "+"), "cu");
    const int number = version_parse(rest && str_starts(rest, "da") ? rest + 2 : rest).part[0];
    return number >= 90 ? packed_tenths(number) : version_of_major(number);
}

const PublishedBuild *listed_build_in_table(Arena *arena, const char *name, const char *version,
                                            const char *processor)
{
    const PublishedBuildList builds = builds_of(arena, name, processor);
    const PublishedBuild *untagged = NULL;
    LIST_EACH (build, &builds) {
        if (str_equal((*build)->version, version) ||
            (strchr(version, '+') && requirement_pin_allows(arena, version, (*build)->version)))
            return *build;
        const Version cuda = version_parse((*build)->cuda);
        if (!(*build)->index && requirement_pin_allows(arena, (*build)->version, version) &&
            (!strchr(version, '+') || (!(*build)->cuda && str_ends(version, "+cpu")) ||
             (version_known(cuda) &&
              version_compare(cuda, cuda_in_tag(version), VERSION_MINOR) == 0)))
            untagged = *build;
    }
    return untagged;
}

const char *listed_build_variant_of_index(Arena *arena, const char *address)
{
    const char *rest = str_after(address, "/whl/");
    const char *name = rest ? path_name(path_without_trailing_slashes(arena, rest)) : "";
    const bool is_variant = str_equal(name, "cpu") || fnmatch("cu[0-9]*", name, 0) == 0 ||
                            fnmatch("rocm[0-9]*", name, 0) == 0;
    return is_variant ? name : NULL;
}

bool listed_build_may_exist(Arena *arena, const char *name, const char *version)
{
    const Version cuda = cuda_in_tag(version);
    const char *release = str_until(arena, version, "+");
    const PublishedBuildList builds = builds_of(arena, name, "x86_64");
    bool is_on_index = false;
    bool has_older = false;
    bool has_newer = false;
    LIST_EACH (build, &builds) {
        is_on_index |= (*build)->index != NULL;
        if (!(*build)->cuda || !strchr((*build)->version, '+') ||
            !requirement_pin_allows(arena, release, (*build)->version))
            continue;
        const int order = version_compare(cuda_in_tag((*build)->version), cuda, VERSION_MINOR);
        has_older |= order <= 0;
        has_newer |= order >= 0;
    }
    /* Both are false for a release that the table lacks. */
    return is_on_index && (!version_known(cuda) || has_older == has_newer);
}

/* The CUDA major of the list's torch, if PyPI's build of that release has the same. Otherwise NULL:
 * a vLLM beside it could be built for either. */
static const char *cuda_of_torch(const PackageSet *packages, const char *processor)
{
    Arena *arena = packages->facts->arena;
    const Package *torch = package_set_find(packages, "torch");
    const PublishedBuild *on_pypi =
        torch ? listed_build_in_table(arena, "torch", str_until(arena, torch->version, "+"),
                                      processor)
              : NULL;
    const Version major = version_cut(version_parse(on_pypi ? on_pypi->cuda : NULL), VERSION_MAJOR);
    return on_pypi && (!strchr(torch->version, '+') ||
                       cuda_in_tag(torch->version).part[0] == major.part[0])
               ? version_text(arena, major)
               : NULL;
}

bool listed_build_pins_torch(const Package *package)
{
    return str_is_among(package->name, PINNING_TORCH);
}

bool listed_build_is_expected(const Package *package, const char *processor)
{
    ARRAY_EACH (row, known_releases)
        if (str_equal(row->name, package->name) && str_equal(processor, "x86_64") &&
            version_is_in(version_parse(package->version), (VersionRange){row->releases.from}))
            return true;
    return str_is_among(package->name, PINNING_TORCH);
}

/* As in cudf-cu12, cupy-cuda12x, nvidia-dali-cuda120 and tensorrt-cu12-libs. */
static int major_in_name(Arena *arena, const char *name)
{
    int major = 0;
    for (const char *dash = name; !major && (dash = strstr(dash, "-cu")); dash++)
        major = wheel_cuda_major(str_format(arena, "-%s", str_until(arena, dash + 1, "-")));
    return major;
}

/* NVIDIA's wheels that a package needs, of the newest major among them. A flat list does not say
 * who needs what. There, a package whose `newest` known build needs such wheels is taken to need
 * all in the list. */
static PackageRefs wheels_of(const PackageSet *packages, const Package *package,
                             const PublishedBuild *newest)
{
    Arena *arena = packages->facts->arena;
    const Package *earlier = newest ? build_as_package(arena, newest) : NULL;
    const StringList needs =
        earlier ? package_set_dependencies(packages, earlier, NO_EXTRA) : (StringList){0};
    PackageRefs candidates = {0};
    if (!package->requirements.count && str_after(strings_join(arena, &needs, " "), "nvidia-"))
        candidates = packages->members;
    const RequirementRefs demands = package_set_demands(packages, package);
    LIST_EACH (demand, &demands) {
        const Package *member = package_set_find(packages, (*demand)->name);
        if (!member || !wheel_runtime_major(arena, member->name, member->version))
            continue;
        const PackageRefs brought = package_set_closure(packages, member, ANY_EXTRA);
        LIST_EACH (wheel, &brought)
            LIST_PUSH(arena, &candidates, *wheel);
    }

    PackageRefs wheels = {0};
    int newest_major = 1;
    LIST_EACH (wheel, &candidates) {
        const int major = wheel_runtime_major(arena, (*wheel)->name, (*wheel)->version);
        wheels.count = major > newest_major ? 0 : wheels.count;
        newest_major = major > newest_major ? major : newest_major;
        if (major == newest_major)
            LIST_PUSH(arena, &wheels, *wheel);
    }
    return wheels;
}

/* Sets the build's CUDA and cuDNN from its wheels. Only the runtime's wheel gives the minor:
 * others, such as nvJitLink, are often newer than the toolkit. */
static void learn_from_wheels(Arena *arena, const PackageRefs *wheels, PublishedBuild *build)
{
    Version cuda = version_parse(build->cuda);
    Text names = text_new(arena);
    LIST_EACH (item, wheels) {
        const Package *wheel = *item;
        const NvidiaLibrary *library = wheel_library(arena, wheel->name);
        const Version own =
            version_of_major(wheel_runtime_major(arena, wheel->name, wheel->version));
        if (!version_agrees(own, cuda, VERSION_MAJOR))
            continue;
        if (nvidia_library_is(library, "cudart") && cuda.depth < VERSION_MINOR && *wheel->version)
            cuda = version_cut(version_parse(wheel->version), VERSION_MINOR);
        cuda = version_known(cuda) ? cuda : own;
        if (nvidia_library_is(library, "cudnn"))
            build->cudnn =
                version_text(arena, version_cut(version_parse(wheel->version), VERSION_MAJOR));
        text_format(&names, "%s\n", wheel->name);
    }
    build->cuda = version_text(arena, cuda);
    build->requirements = str_format(arena, "%s%s", build->requirements, names.bytes);
}

static const ListedBuild *listed(Arena *arena, const PublishedBuild *build, const char *source,
                                 bool is_in_table)
{
    ListedBuild *made = ARENA_NEW(arena, ListedBuild);
    *made = (ListedBuild){
        .build = ARENA_COPY(arena, build), .source = source, .is_in_table = is_in_table};
    return made;
}

const ListedBuild *listed_build_infer(const PackageSet *packages, const Package *package,
                                      const char *processor)
{
    Arena *arena = packages->facts->arena;
    if (wheel_runtime_major(arena, package->name, package->version))
        return NULL;
    PublishedBuild build = {.name = package->name,
                            .version = package->version,
                            .processor = processor,
                            .cuda = version_text(arena, cuda_in_tag(package->version)),
                            .requirements = ""};
    const char *source = "its version";
    if (!build.cuda) {
        build.cuda = version_text(arena, version_of_major(major_in_name(arena, package->name)));
        source = "its name";
    }
    if (!strchr(package->version, '+') && str_is_among(package->name, PINNING_TORCH)) {
        build.cuda = cuda_of_torch(packages, processor);
        return build.cuda ? listed(arena, &build, "the torch in the list", false) : NULL;
    }
    ARRAY_EACH (row, known_releases) {
        if (build.cuda || !str_equal(row->name, package->name) || !str_equal(processor, "x86_64") ||
            !version_is_in(version_parse(package->version), row->releases))
            continue;
        build.cuda = row->cuda;
        build.cudnn = row->cudnn;
        build.oldest_gpu = row->oldest_gpu;
        build.targets = row->targets;
        build.requirements = row->requirements;
        return listed(arena, &build, "the release table", true);
    }
    /* A tag such as +cpu or +rocm6.2 rules out a neighbour's wheels. */
    const bool is_other_build = !build.cuda && strchr(package->version, '+');
    const PublishedBuildList known = builds_of(arena, package->name, processor);
    const PackageRefs wheels =
        is_other_build ? (PackageRefs){0}
                       : wheels_of(packages, package, known.count ? known.items[0] : NULL);
    source = build.cuda ? source : "NVIDIA's wheels in the list";
    if (wheels.count)
        learn_from_wheels(arena, &wheels, &build);
    if (!build.cuda)
        return NULL;
    return listed(arena, &build, source, false);
}
