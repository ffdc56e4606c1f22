/* What a package's name and version tell of its files. */
#pragma once

#include "cudacheck/packages/builds.h"
#include "cudacheck/packages/package_set.h"

typedef struct {
    const PublishedBuild *build;
    const char *source; /* where its CUDA was read from, for people: "its name" */
    bool is_in_table;   /* otherwise `build` is inferred */
} ListedBuild;

/* Whether it pins one release of torch, though a lock does not record which: vLLM does. */
bool listed_build_pins_torch(const Package *package);

/* The row of the table of published builds, or NULL. `version` may call PyPI's build by the local
 * tag that it gives itself, as in 2.5.1+cu124. */
const PublishedBuild *listed_build_in_table(Arena *arena, const char *name, const char *version,
                                            const char *processor);

/* "cu118" for an index such as .../whl/cu118. NULL for any other `address`, and for NULL. */
const char *listed_build_variant_of_index(Arena *arena, const char *address);

/* Whether PyTorch's index may have this `version`, such as 2.5.1+cu118. It has none of a package
 * that it does not build, nor for a CUDA outside the range of that release's builds. */
bool listed_build_may_exist(Arena *arena, const char *name, const char *version);

/* For a member of `packages` that has no row. NULL if nothing shows a CUDA. */
const ListedBuild *listed_build_infer(const PackageSet *packages, const Package *package,
                                      const char *processor);

/* Whether the package is known to use CUDA, even where nothing tells which. */
bool listed_build_is_expected(const Package *package, const char *processor);
