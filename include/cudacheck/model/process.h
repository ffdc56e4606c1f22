/* A modelled process in which load plans are played. Each step is written to the outcome of the
 * consumer whose turn it is. */
#pragma once

#include "cudacheck/linker/link_map.h"
#include "cudacheck/model/outcome.h"

struct Process {
    Arena *arena;
    Facts *facts;
    const Scenario *scenario;
    LinkMap map;
    LinkResult start;
    Outcome *outcome;
    When when;
    StringList imported; /* the frameworks, by name */
    size_t first_own;    /* earlier objects were loaded by the framework that it extends */
};

typedef enum {
    NEED_REQUIRED,
    NEED_OPTIONAL,
} Need;

/* Starts `program`, which may be NULL, under the scenario's variables. */
Process process_start(Facts *facts, const Scenario *scenario, const char *program);

/* A checkpoint that can be extended apart, writing to an outcome that nobody reads. */
Process process_fork(const Process *process);

/* The steps of a plan. `caller` is the object that calls dlopen; NULL will do for a path. */

/* The consumer fails if this does. The plan goes on as if it had not, to find what else is wrong.
 * Returns NULL if the library itself cannot be mapped. */
const LinkObject *process_require(Process *process, const LinkObject *caller, const char *name,
                                  LinkMode mode);

/* The same, where a failure costs the consumer only some of its features. */
void process_require_for_feature(Process *process, const LinkObject *caller, const char *name);

/* The consumer does without a library that it does not find, but one that it finds must work for
 * some feature. Returns whether it is found. */
bool process_require_if_found(Process *process, const LinkObject *caller, const char *name);

/* A step cannot be worked out, so the consumer gets no tick. `why` follows its name. */
void process_cannot_tell(Process *process, const char *why);

/* The consumer ignores a failure, which leaves the process as it was. */
LinkResult process_try(Process *process, const LinkObject *caller, const char *name, LinkMode mode);

/* Requires the extension module `name` in `folder`. Returns NULL if there is no such file. */
const LinkObject *process_require_extension(Process *process, const char *folder, const char *name);

/* Whether a search for `name` from `caller` ends at a usable file. Nothing is loaded. */
bool process_would_find(const Process *process, const LinkObject *caller, const char *name);

/* Writes the result of a load to the current outcome. An optional load that fails is no fault. */
void process_record(Process *process, const LinkResult *result, Need need);

/* The copy that a program without search paths of its own gets for `name`; NULL if none. */
const LibraryCopy *process_plain_load(Facts *facts, const Scenario *scenario, const char *name);
