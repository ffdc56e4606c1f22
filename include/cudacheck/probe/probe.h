/* Asking libraries for their versions. Each is loaded in a process of its own, so one that crashes,
 * hangs or prints costs only its own answer. What the files said stands unless it answers. */
#pragma once

#include "cudacheck/scan/copy.h"
#include "cudacheck/system/child.h"

/* Starts on those of the copies found so far that the probe mode wants, used or not. They run
 * beside the linking, and their answers count from the next probe_wait or probe_used. */
void probe_begin_discovered(Facts *facts);
void probe_wait(Facts *facts);

/* Probes those of the copies that a consumer loads which the probe mode wants. */
void probe_used(Facts *facts, const LibraryCopyList *copies);

/* The child that puts `question` to a copy: a library's name, or PROBE_CHILD_GPUS. */
Child *probe_prepare_child(const Facts *facts, const char *question, const LibraryCopy *copy);

/* What went wrong, such as "crashed (Aborted)", if the child did not get as far as `last_key`; or
 * NULL. */
const char *probe_child_problem(Arena *arena, const Child *child, const char *last_key);
