#include "cudacheck/nvidia/gpus.h"

#include "cudacheck/base/str.h"
#include "cudacheck/base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* https://developer.nvidia.com/cuda-gpus
 * Names mislead, so the first match counts: an RTX 5000 Ada
 * is no Quadro RTX 5000, nor an RTX 5090. Patterns match whole words in upper case. */
static const struct {
    const char *patterns; /* separated by | */
    const char *capability;
    GpuClass class;
} models[] = {
    {"GB10|DGX SPARK", "12.1"},
    {"RTX PRO*", "12.0"},
    {"RTX*ADA", "8.9"},
    {"QUADRO RTX*|T400|T600|T1000|T1200|T2000", "7.5"},
    {"RTX A[0-9]*|A[2-6][05]00", "8.6"},
    {"RTX 50[5-9]0*", "12.0", GPU_CLASS_CONSUMER},
    {"RTX 40[5-9]0*", "8.9", GPU_CLASS_CONSUMER},
    {"RTX 30[5-9]0*|RTX 2050", "8.6", GPU_CLASS_CONSUMER},
    {"RTX 20[6-8]0*|GTX 16[0-9]0*|TITAN RTX", "7.5", GPU_CLASS_CONSUMER},
    {"TITAN V", "7.0", GPU_CLASS_CONSUMER},
    {"GTX 9[56]0 M|GTX 9[56]0M|GTX 750*", "5.0", GPU_CLASS_CONSUMER},
    {"GTX 9[5-8]0*|GTX TITAN X", "5.2", GPU_CLASS_CONSUMER},
    {"GTX 10[5-8]0*|GT 1030|TITAN X|TITAN XP", "6.1", GPU_CLASS_CONSUMER},
    {"B300|GB300", "10.3", GPU_CLASS_DATA_CENTER},
    {"B100|B200|GB200", "10.0", GPU_CLASS_DATA_CENTER},
    {"H100|H200|GH200|H20|H800", "9.0", GPU_CLASS_DATA_CENTER},
    {"L4|L20|L40|L40S", "8.9", GPU_CLASS_DATA_CENTER},
    {"A2|A10|A10G|A16|A40", "8.6", GPU_CLASS_DATA_CENTER},
    {"A100|A30|A800", "8.0", GPU_CLASS_DATA_CENTER},
    {"T4|T4G", "7.5", GPU_CLASS_DATA_CENTER},
    {"V100|V100S", "7.0", GPU_CLASS_DATA_CENTER},
    {"GV100", "7.0"},
    {"P4|P40", "6.1", GPU_CLASS_DATA_CENTER},
    {"QUADRO P[0-9]*", "6.1"},
    {"P100", "6.0", GPU_CLASS_DATA_CENTER},
    {"GP100", "6.0"},
    {"M40|M60", "5.2", GPU_CLASS_DATA_CENTER},
    {"K620|K2200", "5.0"},
    {"K80", "3.7", GPU_CLASS_DATA_CENTER},
    {"K20*|K40*", "3.5", GPU_CLASS_DATA_CENTER},
    {"THOR|T4000|T5000", "11.0", GPU_CLASS_JETSON},
    {"ORIN", "8.7", GPU_CLASS_JETSON},
    {"XAVIER", "7.2", GPU_CLASS_JETSON},
    {"TX2", "6.2", GPU_CLASS_JETSON},
    {"JETSON NANO", "5.3", GPU_CLASS_JETSON},
    {"GEFORCE", NULL, GPU_CLASS_CONSUMER},
};

/* " RTX 4090 " for "rtx4090", and " A100 SXM4 80GB " for "A100-SXM4-80GB". */
static const char *as_words(Arena *arena, const char *name)
{
    Text words = text_new(arena);
    text_add(&words, " ");
    for (; *name; name++) {
        if (isdigit((unsigned char)*name) &&
            (str_ends(words.bytes, "RTX") || str_ends(words.bytes, "GTX")))
            text_add(&words, " ");
        text_format(&words, "%c",
                    isalnum((unsigned char)*name) ? toupper((unsigned char)*name) : ' ');
    }
    text_add(&words, " ");
    return words.bytes;
}

Gpu gpu_from_name(Arena *arena, const char *name)
{
    const char *words = as_words(arena, name);
    ARRAY_EACH (model, models) {
        const StringList patterns = str_words(arena, model->patterns, "|");
        LIST_EACH (pattern, &patterns)
            if (fnmatch(str_format(arena, "* %s *", *pattern), words, 0) == 0)
                return (Gpu){.name = name,
                             .capability = version_parse(model->capability),
                             .class = model->class};
    }
    return (Gpu){.name = name};
}

static Gpu with_capability(int major, int minor)
{
    if (major < 3 || major > 99 || minor > 9)
        return (Gpu){0};
    /* No other kind of GPU has these. */
    const bool is_data_center =
        (major >= 8 && major <= 10 && minor == 0) || (major == 10 && minor == 3);
    return (Gpu){.name = NULL,
                 .capability = version_of(major, minor),
                 .class = is_data_center ? GPU_CLASS_DATA_CENTER : GPU_CLASS_UNKNOWN};
}

Gpu gpu_parse(Arena *arena, const char *text)
{
    const char *digits = str_starts(text, "sm_")  ? text + 3
                         : str_starts(text, "sm") ? text + 2
                                                  : text;
    const Version number = version_parse(digits);
    const char *rest = digits + strspn(digits, "0123456789.");
    if (!version_known(number) || (*rest && !str_equal(rest, "a") && !str_equal(rest, "f")))
        return gpu_from_name(arena, text);
    if (number.depth == VERSION_MINOR)
        return with_capability(number.part[0], number.part[1]);
    return number.depth == VERSION_MAJOR && digits != text
               ? with_capability(number.part[0] / 10, number.part[0] % 10)
               : (Gpu){0};
}

const char *gpu_architecture(Arena *arena, Version capability)
{
    return str_format(arena, "sm_%d%d", capability.part[0], capability.part[1]);
}

const char *gpu_describe(Arena *arena, const Gpu *gpu)
{
    const char *name =
        gpu->name && str_starts(gpu->name, "NVIDIA ") ? gpu->name + strlen("NVIDIA ") : gpu->name;
    if (!version_known(gpu->capability))
        return name ? name : "an unknown GPU";
    const char *architecture = gpu_architecture(arena, gpu->capability);
    return name ? str_format(arena, "%s (%s)", name, architecture) : architecture;
}
