/* The shared libraries that a package's record lists, beside what is on disk. */
#pragma once

#include "cudacheck/packages/packages.h"

typedef struct {
    const Package *package;
    const char *path;
    long long size;     /* -1 if the record gives none, as for a symlink */
    const char *digest; /* SHA-256; may be NULL */
    FileInfo on_disk;
} RecordedFile;

typedef LIST(RecordedFile) RecordedFileList;

/* Empty for a RECORD that conda or a distribution installed: they change the files afterwards. */
const RecordedFileList *claims_of(Facts *facts, const Package *package);

/* Whether a regular file of another size is there. A symlink in its place is the user's choice. */
bool claim_has_other_size(Arena *arena, const RecordedFile *claim);

/* Whether the bytes on disk have the claim's digest. Costly: for when sizes cannot tell. */
bool claim_has_digest(Facts *facts, const RecordedFile *claim);
