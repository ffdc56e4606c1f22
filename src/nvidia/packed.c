#include "cudacheck/nvidia/packed.h"

#include "cudacheck/base/list.h"

enum {
    LARGEST = 9999999
};

Version packed_cuda(long number)
{
    if (number <= 0 || number > LARGEST)
        return (Version){0};
    return version_of((int)(number / 1000), (int)(number % 1000 / 10));
}

Version packed_release(long number)
{
    if (number <= 0 || number > LARGEST)
        return (Version){0};
    const long unit = number < 10000 ? 1000 : 10000;
    return (Version){
        .depth = VERSION_PATCH,
        .part = {(int)(number / unit), (int)(number % unit / 100), (int)(number % 100)}};
}

Version packed_bytes(uint32_t number)
{
    if (!(number >> 16) || number >> 24)
        return (Version){0};
    return (Version){
        .depth = VERSION_PATCH,
        .part = {(int)(number >> 16), (int)(number >> 8 & 0xff), (int)(number & 0xff)}};
}

Version packed_cupti(long number)
{
    /* From cupti_version.h: https://docs.nvidia.com/cupti/api/group__CUPTI__VERSION__API.html */
    static const char *const releases[] = {
        [18] = "11.8", [19] = "12.0", [20] = "12.2", [21] = "12.3", [22] = "12.4",
        [23] = "12.5", [24] = "12.6", [26] = "12.8", [27] = "12.9", [28] = "12.9",
    };
    if (number >= 0 && (size_t)number < ARRAY_COUNT(releases))
        return version_parse(releases[number]);
    return number >= 130000 ? version_cut(packed_release(number), VERSION_MINOR) : (Version){0};
}

long packed_from_cudnn(Version version)
{
    const long unit = version.part[0] < 9 ? 1000 : 10000;
    return version.part[0] * unit + version.part[1] * 100L + version.part[2];
}

Version packed_tenths(int number)
{
    return version_of(number / 10, number % 10);
}
