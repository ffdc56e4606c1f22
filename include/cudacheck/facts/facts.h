/* All that one run has learned of the machine. Each fact is read when it is first asked for and
 * then kept, so judging another scenario costs little. */
#pragma once

#include "cudacheck/linker/linker.h"

typedef enum {
    PROBE_AUTO,
    PROBE_QUICK,
    PROBE_ALL,
    PROBE_NONE,
} ProbeMode;

/* A file that was passed over on purpose. */
typedef struct {
    const char *path;
    const char *why; /* as a predicate: "was not read, because ..." */
} Omission;

struct Framework;

typedef struct {
    Arena *arena;
    const struct Framework *const *frameworks; /* the registry, which ends in NULL */
    const char *self;                          /* cudacheck's own executable */
    ProbeMode probe_mode;
    double timeout_seconds; /* for each child process */

    ElfStore files;
    Map real_paths, texts; /* by path */
    Map linkers;           /* by PT_INTERP */
    Map package_folders;   /* by path */
    Map toolkits_by_root;
    Map copies_by_identity;
    Map answers; /* any other costly fact, under a key that begins with its kind */
    LIST(const struct Toolkit *) toolkits; /* in the order found */
    LIST(struct LibraryCopy *) copies;
    struct ProbeBatch *running_probes; /* may be NULL */
    LIST(Omission) omissions;
    Map writers;        /* by resolved path */
    bool is_trying_fix; /* a fix is being tried, so what loads now is not what the user's job loads
                         */
} Facts;

Facts *facts_create(Arena *arena, const struct Framework *const *frameworks, ProbeMode probe_mode,
                    double timeout_seconds);

/* The linker that starts `program`; the system's if `program` is NULL or names none. */
Linker *facts_linker(Facts *facts, const char *program, const Variables *variables);

/* file_real_path, file_is_folder and file_read_text, for paths that come up again and again. Each
 * call to the kernel counts where the home folder is on NFS. A text that is there but cannot be
 * read is an omission. */
const char *facts_real_path(Facts *facts, const char *path);
bool facts_is_folder(Facts *facts, const char *path);
const char *facts_read_text(Facts *facts, const char *path);

/* file_writers for a resolved path, or WRITERS_OTHER if that holds for any folder above it. */
Writers facts_writers(Facts *facts, const char *real_path);

/* The report will say so, once. */
void facts_omit(Facts *facts, const char *path, const char *why);
