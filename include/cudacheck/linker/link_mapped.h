/* The libraries that a real process holds already. The kernel tells only their resolved paths, and
 * neither who asked for them nor how. So they are not put in a link map beforehand: each takes the
 * place of the search's answer when its name is asked for. Where the two agree, the object keeps
 * the $ORIGIN and the chain of RPATHs that it really has. */
#pragma once

#include "cudacheck/linker/elf_file.h"

typedef struct {
    const char *path;
    const ElfFile *file; /* NULL if it has been deleted or replaced since */
    bool is_replaced;    /* another file has its path now */
    /* Without `file`: it cannot be read, so requests for it are taken as met. */
    bool is_assumed;
} LinkMapped;

typedef LIST(LinkMapped) LinkMappedList; /* oldest first */

/* The one that the linker would hand out for `name` without a search, or NULL. */
const LinkMapped *link_mapped_find(const LinkMappedList *list, const char *name);

bool link_mapped_has(const LinkMappedList *list, const ElfFile *file);

/* Whether a file that is gone was the library `name`, as far as its own name tells. */
bool link_mapped_was(const LinkMapped *gone, const char *name);
