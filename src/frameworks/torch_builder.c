/* torch.utils.cpp_extension, which builds extensions at their install or at their first use.
 * https://github.com/pytorch/pytorch/blob/main/torch/utils/cpp_extension.py */
#include "cudacheck/frameworks/torch.h"

void torch_need_builder_tools(Compilers *compilers, Toolchain *chain, const ToolNeed *nvcc)
{
    /* ATen/cuda/CUDAContext.h includes these. */
    compilers_need_cuda_headers(compilers, chain, nvcc,
                                "cuda_runtime.h cusparse.h cublas_v2.h cusolverDn.h");
    compilers_need_cxx_compiler(compilers, chain);
    compilers_need_host_compiler(compilers, chain, nvcc);
    compilers_need_python_headers(compilers, chain);
    compilers_need_ninja(compilers, chain);
}

/* Most programs build nothing, so a lack of tools is not mentioned, and an unfit one is a note. */
void torch_add_builder_chain(Compilers *compilers, const Consumer *torch)
{
    Arena *arena = compilers->facts->arena;
    const Version own = version_cut(torch->cuda, VERSION_MINOR);
    Toolchain *chain = compilers_add_chain(
        compilers,
        (Toolchain){.feature = "building an extension", .severity = SEVERITY_NOTE, .cuda = own});
    ToolNeed *nvcc = compilers_need_nvcc(compilers, chain, compilers_find_toolkit(compilers));
    if (!nvcc->tool.path) {
        chain->needs.count = 0;
        return;
    }
    const char *built = str_format(arena, "but was built for CUDA %s", version_text(arena, own));
    const char *detected =
        str_format(arena, "The detected CUDA version (%s)",
                   version_text(arena, version_cut(nvcc->tool.version, VERSION_MINOR)));
    LIST_PUSH(arena, &nvcc->limits,
              (ToolLimit){.lowest = version_cut(own, VERSION_MAJOR),
                          .below = version_of_major(own.part[0] + 1),
                          .problem = built,
                          .symptom = {.text = str_format(arena,
                                                         "%s mismatches the version that was used "
                                                         "to compile",
                                                         detected),
                                      .message = "nvcc-other-major"}});
    LIST_PUSH(
        arena, &nvcc->limits,
        (ToolLimit){
            .lowest = own,
            .below = version_of(own.part[0], own.part[1] + 1),
            .problem =
                str_format(arena, "%s, and warns of that when it builds an extension", built),
            .symptom.text = str_format(
                arena, "%s has a minor version mismatch with the version that was used to compile",
                detected),
            .is_tolerated = true});
    if (compilers->machine->has_gpu)
        compilers_need_host_compiler(compilers, chain, nvcc);
}
