/* Messages that alarm people and mean nothing. These are tried first, as some begin like errors. */
#include "cudacheck/explain/decode.h"

static const Message messages[] = {
    {"factory-registered-twice",
     "Unable to register cuDNN factory|Unable to register cuFFT factory|"
     "Unable to register cuBLAS factory|Attempting to register factory for plugin|"
     "computation placer already registered",
     "Two of TensorFlow's own libraries register the same plugin. The second attempt is refused "
     "and the GPU works all the same.",
     .is_harmless = true},
    {"numa-node",
     "successful NUMA node read from SysFS had negative value|"
     "could not open file to read NUMA node|Your kernel may have been built without NUMA support|"
     "Could not identify NUMA node of",
     "The kernel does not say which NUMA node the GPU is on, as is usual on desktops, in virtual "
     "machines and in WSL. TensorFlow assumes node 0.",
     .is_harmless = true},
    {"tensorrt-absent",
     "TF-TRT Warning|Could not find TensorRT|Cannot dlopen some TensorRT libraries|"
     "Could not load dynamic library 'libnvinfer{*}cannot open shared object file|"
     "Could not load dynamic library 'libnvinfer",
     "TensorFlow looked for TensorRT, which is optional. Only TF-TRT conversion needs it; the GPU "
     "works without it.",
     .is_harmless = true},
    {"cpu-instructions",
     "This TensorFlow binary is optimized|oneDNN custom operations are on|"
     "Your CPU supports instructions that this TensorFlow binary was not compiled to use",
     "TensorFlow says which CPU instructions it uses. This has nothing to do with CUDA.",
     .is_harmless = true},
    {"libcuda-not-a-link", "libcuda.so.1 is not a symbolic link",
     "In WSL, Windows supplies copies of libcuda where ldconfig expects links. It matters only if "
     "a program then cannot load libcuda.so.",
     .is_harmless = true},
    {"nvcc-other-minor",
     "The detected CUDA version ({loaded}) has a minor version mismatch{*}compile PyTorch "
     "({built})|"
     "has a minor version mismatch",
     "An extension is built with an nvcc of torch's CUDA major but another minor. torch allows "
     "that.",
     .is_harmless = true, .decode = decode_other_cuda},
    {"packed-version", "^{loaded}|^{name} version {loaded}|^{name} {loaded}",
     "NVIDIA's libraries state their versions as one number: 12040 is CUDA 12.4, 8902 is cuDNN "
     "8.9.2 and 90100 is cuDNN 9.1.0.",
     .is_harmless = true, .decode = decode_packed},
};

const MessageTable messages_harmless = {.items = messages, .count = ARRAY_COUNT(messages)};
