#include "cudacheck/rules/phrases.h"

#include "cudacheck/base/path.h"
#include "cudacheck/model/outcome.h"

const char *phrase_place(Arena *arena, const SearchStep *step)
{
    switch (step->via) {
    case VIA_RPATH:
        return str_format(arena, "the RPATH of %s", path_name(step->owner->path));
    case VIA_RUNPATH:
        return str_format(arena, "the RUNPATH of %s", path_name(step->owner->path));
    case VIA_LIBRARY_PATH:
        return "LD_LIBRARY_PATH";
    case VIA_PRELOAD:
        return "LD_PRELOAD";
    case VIA_CACHE:
        return "ld.so.cache";
    case VIA_DEFAULT:
        return "the default folders";
    case VIA_PATH:
        return "its path";
    case VIA_LOADED:
    case VIA_NOTHING:
        break;
    }
    return "the process";
}

const char *phrase_why_chosen(Arena *arena, const LinkRequest *request)
{
    const LinkRequest *deciding = request_deciding(request);
    if (deciding->found.via == VIA_LOADED)
        return "already loaded in the process";
    const char *verb = deciding->found.via == VIA_PATH      ? "opened by"
                       : deciding->found.via == VIA_DEFAULT ? "found in"
                                                            : "found by";
    return str_format(arena, "%s%s %s", deciding == request ? "" : "loaded earlier, ", verb,
                      phrase_place(arena, &deciding->found));
}

const char *phrase_origin(Arena *arena, const LibraryCopy *copy)
{
    switch (copy->origin) {
    case ORIGIN_PIP:
        return "pip";
    case ORIGIN_CONDA:
        return "conda";
    case ORIGIN_SYSTEM:
        return "the system";
    case ORIGIN_TOOLKIT:
        return copy->root;
    case ORIGIN_OTHER:
        break;
    }
    return path_folder(arena, copy->path);
}

const char *phrase_version(Arena *arena, Version version)
{
    return version_known(version) ? version_text(arena, version) : "of unknown version";
}
