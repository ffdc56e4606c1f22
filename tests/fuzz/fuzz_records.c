/* What installers record of a package: METADATA, RECORD and conda-meta. */
#include "fuzz.h"

#include "cudacheck/base/path.h"
#include "cudacheck/packages/claims.h"
#include "cudacheck/packages/native_files.h"

#include <stdio.h>

#define DIST_INFO "site/torch-2.5.1.dist-info/"

static void read_package(Facts *facts, const Package *package)
{
    const Requirement cudnn = package_requirement(facts, package, "nvidia-cudnn");
    fuzz_touch(version_text(facts->arena, cudnn.lowest));
    LIST_EACH (claim, claims_of(facts, package)) {
        FUZZ_REQUIRE(claim->size >= -1);
        fuzz_touch(claim->path);
        fuzz_touch(claim->digest);
    }
}

/* The claims of a package that names no installer are not read. */
static void name_installer(Arena *arena, const char *record)
{
    const char *path = path_join(arena, record, "INSTALLER");
    if (file_is_regular(path))
        return;
    FILE *file = fopen(path, "w");
    FUZZ_REQUIRE(file && fputs("pip\n", file) >= 0 && fclose(file) == 0);
}

static void read_pip_package(Facts *facts)
{
    Arena *arena = facts->arena;
    fuzz_file(arena, DIST_INFO "METADATA");
    const char *record = path_folder(arena, fuzz_file(arena, DIST_INFO "RECORD"));
    name_installer(arena, record);
    const Package *package = packages_find(facts, PACKAGE_PIP, path_folder(arena, record), "torch");
    read_package(facts, package);

    const StringList needed = package_dependencies(facts, package, false);
    FUZZ_REQUIRE(needed.count <= package_dependencies(facts, package, true).count);
    FUZZ_REQUIRE(package_recorded_size(facts, package, "torch/lib/libtorch.so") >= -1);
    LIST_EACH (file, native_files_of(facts, package))
        fuzz_touch(file->path);
}

void fuzz_one(Arena *arena, FileBytes input)
{
    (void)input;
    Facts *facts = facts_create(arena, NULL, PROBE_NONE, 1);
    read_pip_package(facts);
    const char *record = fuzz_file(arena, "conda/conda-meta/pytorch-2.5.1-cuda_0.json");
    const char *prefix = path_grandparent(arena, record);
    read_package(facts, packages_find(facts, PACKAGE_CONDA, prefix, "pytorch"));
}
