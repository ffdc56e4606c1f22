/* The words for how a file was found and where it came from, for findings and reports alike. */
#pragma once

#include "cudacheck/linker/link_object.h"
#include "cudacheck/scan/copy.h"

/* "LD_LIBRARY_PATH", "the RUNPATH of libcudnn.so.9". */
const char *phrase_place(Arena *arena, const SearchStep *step);

/* Why this request gets the file that it does: "found by the RPATH of libcudnn.so.9". */
const char *phrase_why_chosen(Arena *arena, const LinkRequest *request);

/* "pip", "conda", "the system", a toolkit's root, or else the file's folder. */
const char *phrase_origin(Arena *arena, const LibraryCopy *copy);

/* A version, or "of unknown version". */
const char *phrase_version(Arena *arena, Version version);
