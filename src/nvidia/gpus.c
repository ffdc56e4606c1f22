#include "cudacheck/nvidia/gpus.h"

#include "cudacheck/base/str.h"
#include "cudacheck/nvidia/drivers.h"
#include "cudacheck/nvidia/packed.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define AMBIGUOUS "is the name of several models; give it in full, as nvidia-smi -L prints it"

/* https://developer.nvidia.com/cuda/gpus and https://developer.nvidia.com/cuda/gpus/legacy
 * Patterns are in upper case and without spaces, since people write "RTX A6000" and "rtxa6000". The
 * order matters: words that one row matches are hidden from the later rows, so "RTX 5000 Ada" does
 * not also match RTX5000. Names that were sold with two capabilities, such as GT 730, are left
 * out. */
static const struct Model {
    const char *patterns; /* separated by | */
    const char *capability;
    GpuClass class;
    const char *refusal; /* why a name with these words tells no GPU */
} models[] = {
    {"AMD|RADEON|INSTINCT|INTEL|ARC|APPLE|MAC|IMAC|MACBOOK|M[1-9]AIR|M[1-9]PRO|M[1-9]MAX|M[1-9]"
     "ULTRA",
     .refusal = "is not one of NVIDIA's GPUs"},
    /* AWS's p4d.24xlarge has no P4, and Google's a2-highgpu-1g no A2. */
    {"*XLARGE|HIGHGPU|MEGAGPU|ULTRAGPU|P4D|P4DE", .refusal = "is a machine type; name its GPU"},
    {"SERVEREDITION|BLACKWELLSERVER|BLACKWELLDC", NULL, GPU_CLASS_DATA_CENTER},
    {"GEFORCE", NULL, GPU_CLASS_CONSUMER},

    {"GB10|DGXSPARK", "12.1"},
    {"RTXPRO|PRO[1-6][05]00|6000PRO", "12.0"},
    {"[1-6][05]00ADA|A[1-6][05]00ADA|500ADA|5880ADA|2000EADA|4000SFFADA", "8.9"},
    {"A[1-6][05]00|A400|A500", "8.6"},
    {"QUADRORTX[3-8]000|GRIDRTX6000|RTX8000|T[456]00|T550|T1[02]00|T2000", "7.5"},
    {"RTX[2-6][05]00", .refusal = AMBIGUOUS},
    {"GV100", "7.0"},
    {"P[456]00|P[56]20|P[1-6][02]00", "6.1"},
    {"GP100", "6.0"},
    {"K620|K1200|K2200|M[56]00M|M[56]20|M[12]000M|M1200", "5.0"},
    {"M[2-6]000|M2200|M5500", "5.2"},
    {"K[56]10M|K5200|K6000", "3.5"},
    {"K420|K[56]00|K[1-5][01]00|K4200", "3.0"},

    {"50[5-9]0", "12.0", GPU_CLASS_CONSUMER},
    {"40[5-9]0", "8.9", GPU_CLASS_CONSUMER},
    {"30[5-9]0|2050|MX570|CMP[79]0HX", "8.6", GPU_CLASS_CONSUMER},
    {"20[6-8]0|16[356]0|TITANRTX|MX[45]50|CMP[345]0HX", "7.5", GPU_CLASS_CONSUMER},
    {"TITANV", "7.0", GPU_CLASS_CONSUMER},
    {"GTX9[56]0M|GTX850M|GTX750|GTX745|9[34]0MX|MX1[13]0", "5.0", GPU_CLASS_CONSUMER},
    {"GTX9[5-8]0|GTX965|GTXTITANX|TITANXMAXWELL", "5.2", GPU_CLASS_CONSUMER},
    {"10[5-8]0|GT10[13]0|NVIDIATITANX|TITANXPASCAL|TITANXP|MX[123]50|MX[23]30", "6.1",
     GPU_CLASS_CONSUMER},
    {"TITANX", .refusal = AMBIGUOUS},
    {"GTX6[5-9]0|GTX7[67]0|GTX780M|GTX8[78]0M", "3.0", GPU_CLASS_CONSUMER},
    {"GTX780|GTXTITAN|TITANBLACK|TITANZ|GT710", "3.5", GPU_CLASS_CONSUMER},

    {"B300|GB300", "10.3", GPU_CLASS_DATA_CENTER},
    {"B100|B200|GB200", "10.0", GPU_CLASS_DATA_CENTER},
    {"H100|H200|GH200|H20|H800", "9.0", GPU_CLASS_DATA_CENTER},
    {"L2|L4|L20|L40", "8.9", GPU_CLASS_DATA_CENTER},
    {"A2|A10|A16|A40", "8.6", GPU_CLASS_DATA_CENTER},
    {"A100|A30|A800", "8.0", GPU_CLASS_DATA_CENTER},
    {"T4|T10", "7.5", GPU_CLASS_DATA_CENTER},
    {"V100", "7.0", GPU_CLASS_DATA_CENTER},
    {"P4|P6|P40", "6.1", GPU_CLASS_DATA_CENTER},
    {"P100", "6.0", GPU_CLASS_DATA_CENTER},
    {"M4|M6|M40|M60", "5.2", GPU_CLASS_DATA_CENTER},
    {"M10", "5.0", GPU_CLASS_DATA_CENTER},
    {"K80", "3.7", GPU_CLASS_DATA_CENTER},
    {"K20|K40", "3.5", GPU_CLASS_DATA_CENTER},
    {"K10|K520", "3.0", GPU_CLASS_DATA_CENTER},

    {"THOR|T4000|T5000", "11.0", GPU_CLASS_JETSON},
    {"ORIN", "8.7", GPU_CLASS_JETSON},
    {"XAVIER", "7.2", GPU_CLASS_JETSON},
    {"TX2|TEGRAX2", "6.2", GPU_CLASS_JETSON},
    {"JETSONNANO|TX1|TEGRAX1", "5.3", GPU_CLASS_JETSON},
};

/* The capabilities that exist, from the same pages. Thor's was 10.1 before CUDA 13. */
static const struct {
    const char *architectures;
    GpuClass class;
} capabilities[] = {
    {"32 53 62 72 87 101 110", GPU_CLASS_JETSON},
    {"80 90 100 103 107", GPU_CLASS_DATA_CENTER},
    {"30 35 37 50 52 60 61 70 75 86 88 89 120 121", GPU_CLASS_UNKNOWN},
};

const GpuFamily gpu_families[] = {
    {"3.5", "Kepler", "K40", "GTX 780"},
    {"3.7", "Kepler", "K80"},
    {"5.0", "Maxwell", "M10", "GTX 750"},
    {"5.2", "Maxwell", "M60, GTX 980", "GTX 980"},
    {"6.0", "Pascal", "P100"},
    {"6.1", "Pascal", "P40, GTX 1080", "GTX 1080"},
    {"7.0", "Volta", "V100", "Titan V"},
    {"7.5", "Turing", "T4, RTX 2080", "RTX 2080"},
    {"8.0", "Ampere", "A100"},
    {"8.6", "Ampere", "A10, RTX 3090", "RTX 3090"},
    {"8.9", "Ada", "L4, L40, RTX 4090", "RTX 4090"},
    {"9.0", "Hopper", "H100, H200"},
    {"10.0", "Blackwell", "B200"},
    {"10.3", "Blackwell", "B300"},
    {"12.0", "Blackwell", "RTX 5090", "RTX 5090"},
    {"12.1", "Blackwell", "GB10"},
    {0},
};

enum {
    LONGEST_PATTERN = 16
};

/* Some consecutive words of a name, written as a pattern is. */
typedef struct {
    size_t start, end;
    char text[LONGEST_PATTERN + 1];
} Span;

typedef LIST(Span) SpanList;

static bool starts_word(const char *name, size_t at)
{
    return isalnum((unsigned char)name[at]) &&
           (!at || !isalnum((unsigned char)name[at - 1]) ||
            (at >= 3 && (str_starts(name + at - 3, "rtx") || str_starts(name + at - 3, "gtx"))));
}

/* Letters after a number are a word of their own, so that V100S and A100D are V100 and A100. */
static bool ends_word(const char *name, size_t at)
{
    return !isalnum((unsigned char)name[at + 1]) ||
           !isdigit((unsigned char)name[at]) != !isdigit((unsigned char)name[at + 1]);
}

static SpanList spans_of(Arena *arena, const char *lower_name)
{
    SpanList spans = {0};
    for (size_t start = 0; lower_name[start]; start++) {
        Span span = {.start = start};
        size_t length = starts_word(lower_name, start) ? 0 : LONGEST_PATTERN;
        for (span.end = start; lower_name[span.end] && length < LONGEST_PATTERN; span.end++) {
            if (!isalnum((unsigned char)lower_name[span.end]))
                continue;
            span.text[length++] = (char)toupper((unsigned char)lower_name[span.end]);
            if (ends_word(lower_name, span.end))
                LIST_PUSH(arena, &spans, span);
        }
    }
    return spans;
}

/* Whether the name has one of the model's patterns. Those words then match nothing else. */
static bool take_words(Arena *arena, const struct Model *model, const SpanList *spans)
{
    bool has_match = false;
    const StringList patterns = str_words(arena, model->patterns, "|");
    LIST_EACH (pattern, &patterns) {
        LIST_EACH (span, spans) {
            if (fnmatch(*pattern, span->text, 0) != 0)
                continue;
            has_match = true;
            LIST_EACH (other, spans)
                if (other->start <= span->end && span->start <= other->end)
                    other->text[0] = '\0';
        }
    }
    return has_match;
}

static Gpu look_up_name(Arena *arena, const char *name, const char **refusal)
{
    const SpanList spans = spans_of(arena, str_lower(arena, name));
    Gpu gpu = {.name = name};
    ARRAY_EACH (model, models) {
        if (!take_words(arena, model, &spans))
            continue;
        const Version capability = version_parse(model->capability);
        *refusal = version_agrees(gpu.capability, capability, VERSION_MINOR)
                       ? model->refusal
                       : "names more than one GPU; repeat the option for each";
        if (*refusal)
            return (Gpu){.name = name, .class = model->refusal ? gpu.class : GPU_CLASS_UNKNOWN};
        gpu.capability = model->capability ? capability : gpu.capability;
        gpu.class = gpu.class ? gpu.class : model->class;
    }
    return gpu;
}

Gpu gpu_from_name(Arena *arena, const char *name)
{
    return look_up_name(arena, name, &(const char *){NULL});
}

/* 86 for "8.6" or "86", which may end as nvcc's and PyTorch's targets do; otherwise 0. */
static int parse_architecture(const char *text)
{
    const Version number = version_parse(text);
    const char *rest = text + strspn(text, "0123456789.");
    rest += *rest == 'a' || *rest == 'f';
    if (*rest && !str_is_among(rest, "+ptx -real -virtual"))
        return 0;
    if (number.depth == VERSION_MINOR && number.part[0] < 100 && number.part[1] < 10)
        return number.part[0] * 10 + number.part[1];
    return number.depth == VERSION_MAJOR && number.part[0] < 1000 ? number.part[0] : 0;
}

/* nvidia-smi -L prints "GPU 0: NAME (UUID: ...)", and a UUID may have a model's name in it. */
static const char *name_in_listing(Arena *arena, const char *line)
{
    const char *name = fnmatch("GPU [0-9]*: *", line, 0) == 0 ? str_after(line, ": ") : line;
    const char *uuid = strstr(name, " (UUID:");
    return uuid && !strchr(uuid, '\n') ? str_slice(arena, name, (size_t)(uuid - name)) : name;
}

const char *gpu_parse(Arena *arena, const char *text, Gpu *gpu)
{
    text = name_in_listing(arena, text);
    const char *lower = str_lower(arena, str_trim(arena, text));
    const bool is_target = str_starts(lower, "sm") || str_starts(lower, "compute");
    const char *number = is_target ? lower + strcspn(lower, "0123456789") : lower;
    const int architecture = parse_architecture(number);
    *gpu = (Gpu){.capability = packed_tenths(architecture)};
    ARRAY_EACH (row, capabilities) {
        if (str_is_among(str_format(arena, "%d", architecture), row->architectures)) {
            gpu->class = row->class;
            return NULL;
        }
    }
    /* Written as sm_130, it is plainly meant as a GPU that is newer than the table. */
    if (is_target && architecture >= 100)
        return NULL;

    const char *refusal = NULL;
    *gpu = look_up_name(arena, text, &refusal);
    if (refusal || version_known(gpu->capability))
        return refusal;
    if (strchr(number, '.') && driver_first_for(version_parse(number)))
        return "is a CUDA version; give the GPU's name, or its compute capability as sm_86";
    return "is no GPU that cudacheck knows; give its compute capability, as 8.6 or sm_86";
}

bool gpus_are_jetsons(const GpuList *gpus)
{
    LIST_EACH (gpu, gpus)
        if (gpu->class != GPU_CLASS_JETSON)
            return false;
    return gpus->count > 0;
}

bool gpus_come_with_arm(Arena *arena, const GpuList *gpus)
{
    static const struct Model with_grace = {"GH200|GB200|GB300|GB10|DGXSPARK"};
    LIST_EACH (gpu, gpus) {
        const SpanList spans = spans_of(arena, str_lower(arena, gpu->name ? gpu->name : ""));
        if (gpu->class != GPU_CLASS_JETSON && !take_words(arena, &with_grace, &spans))
            return false;
    }
    return gpus->count > 0;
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
