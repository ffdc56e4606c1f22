/* Installed pip and conda packages. Listing them reads only names; a record is opened on demand. */
#pragma once

#include "cudacheck/facts/facts.h"

typedef enum {
    PACKAGE_PIP,
    PACKAGE_CONDA,
} PackageKind;

typedef struct {
    PackageKind kind;
    const char *name; /* for pip, normalised: lower case, with dashes */
    const char *version;
    const char *build;  /* conda's build string */
    const char *folder; /* site-packages, or the conda prefix */
    const char *record; /* the .dist-info folder, or the file in conda-meta */
} Package;

typedef LIST(Package) PackageList;

/* What one package asks of another. */
typedef struct {
    Version lowest; /* unknown if there is no such requirement, or it has no lower bound */
    bool is_pin;
    bool is_extra; /* installed only with an optional feature */
} Requirement;

/* Those in a site-packages folder or a conda prefix. */
const PackageList *packages_in(Facts *facts, PackageKind kind, const char *folder);

/* NULL if absent, or if `folder` is NULL. */
const Package *packages_find(Facts *facts, PackageKind kind, const char *folder, const char *name);

/* The first requirement on `name`, with or without a -cuNN suffix. `package` may be NULL. */
Requirement package_requirement(Facts *facts, const Package *package, const char *name);

/* The normalised names of the packages that a pip package requires. */
StringList package_dependencies(Facts *facts, const Package *package, bool with_extras);

/* The tool that installed a pip package: "pip", "uv", "conda"; "" if it left no word. */
const char *package_installer(Arena *arena, const Package *package);

/* The size that a pip package's RECORD gives for a path below its folder; -1 if it is not listed,
 * 0 if it is listed without one. */
long long package_recorded_size(Facts *facts, const Package *package, const char *relative_path);

/* Whether conda installed this pip package. `package` may be NULL. */
bool package_is_from_conda(Arena *arena, const Package *package);

/* What the installer takes for this very release. */
const char *package_pin(Arena *arena, const Package *package);
