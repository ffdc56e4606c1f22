/* CUDA toolkits, and the settings that name one for building. */
#pragma once

#include "cudacheck/facts/facts.h"

typedef struct Toolkit {
    const char *path; /* resolved */
    Version version;
} Toolkit;

/* CUDA_HOME, CUDA_PATH or nvcc. None of them affects which library loads. */
typedef struct {
    const char *name;
    const Toolkit *toolkit;
} BuildSetting;

typedef LIST(BuildSetting) BuildSettingList;

/* The toolkit whose root is `root`, which is added to the facts; NULL if it is none. */
const Toolkit *toolkit_at(Facts *facts, const char *root);

/* The toolkit of which `folder` is a library folder, or NULL. */
const Toolkit *toolkit_of_library_folder(Facts *facts, const char *folder);

/* The library folders below `root` that exist, lib first. */
StringList toolkit_library_folders(Arena *arena, const char *root);

/* Adds the toolkits in the usual places to the facts. */
void toolkits_find_installed(Facts *facts);

/* Those that are set and name a toolkit, which is added to the facts. */
BuildSettingList toolkits_build_settings(Facts *facts, const Variables *variables);

/* What a toolkit's version.json says of one component, such as "cuda_nvcc"; may be unknown. */
Version toolkit_listed_version(Arena *arena, const char *root, const char *component);

/* The release of what is in `root`, which is not added to the facts; may be unknown. */
Version toolkit_version(Arena *arena, const char *root);

/* The release of the headers in an include folder; may be unknown. */
Version toolkit_headers_version(Arena *arena, const char *folder);
