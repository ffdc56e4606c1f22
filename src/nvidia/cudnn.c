#include "cudacheck/nvidia/cudnn.h"

bool cudnn_is_accepted(CudnnRule rule, Version built, Version version)
{
    if (rule == CUDNN_ANY || version_agrees(version, built, VERSION_MINOR))
        return true;
    return rule == CUDNN_MINOR_AT_LEAST && version.part[0] == built.part[0] &&
           version.part[1] > built.part[1];
}

Version cudnn_first_refused(CudnnRule rule, Version built)
{
    return rule == CUDNN_MINOR_EQUAL ? version_of(built.part[0], built.part[1] + 1)
                                     : version_of_major(built.part[0] + 1);
}

const NvidiaLibrary *cudnn_next_part(const NvidiaLibrary *part, int major)
{
    do
        part = nvidia_library_after(part);
    while (part && part->part_of_major != (major > 8 ? 9 : 8));
    return part;
}

const NvidiaLibrary *cudnn_first_part(int major)
{
    return cudnn_next_part(NULL, major);
}
