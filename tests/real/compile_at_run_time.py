"""Has a real package compile, as far as that goes without a GPU, and prints "compiled".

python compile_at_run_time.py STEP CAPABILITY
"""

import sys
import types


def pretend_torch_has(capability):
    import torch

    major, minor = capability
    torch.cuda.is_available = lambda: True
    torch.cuda.device_count = lambda: 1
    torch.cuda.current_device = lambda: 0
    torch.cuda.get_device_capability = lambda *_: capability
    torch.cuda.get_device_properties = lambda *_: types.SimpleNamespace(major=major, minor=minor)


def triton_launcher(_):
    """The module with which Triton calls the driver. With a stand-in for that it does not load."""
    from triton.backends.nvidia import driver

    try:
        driver.CudaUtils()
    except ImportError as error:
        if "undefined symbol: cu" not in str(error):
            raise


def triton_kernel(capability):
    import triton
    from triton.backends.compiler import GPUTarget

    @triton.jit
    def kernel(pointer):
        pass

    names = {0: "*fp32"} if triton.__version__ < "3.2" else {"pointer": "*fp32"}
    target = GPUTarget("cuda", capability[0] * 10 + capability[1], 32)
    triton.compile(triton.compiler.ASTSource(kernel, names), target=target)


def deepspeed_import(capability):
    pretend_torch_has(capability)
    import deepspeed  # noqa: F401


def deepspeed_op(capability):
    pretend_torch_has(capability)
    from deepspeed.ops.op_builder import builder

    builder.assert_no_cuda_mismatch()


def flashinfer_kernel(capability):
    """Up to the point at which it would run ninja."""
    pretend_torch_has(capability)
    from flashinfer.jit.norm import gen_norm_module

    gen_norm_module().write_ninja()


def cupy_reduction(capability):
    """Prints what CuPy asks of NVRTC for this GPU."""
    from cupy._core import core
    from cupy.cuda import compiler

    options = core.assemble_cupy_compiler_options(("--device-as-default-execution-space",))
    if hasattr(core, "add_cupy_include_dirs"):
        options = core.add_cupy_include_dirs(core.add_runtime_include_dirs(options))
    elif hasattr(compiler, "_get_extra_include_dir_opts"):
        options += compiler._get_extra_include_dir_opts()
    asked = min(capability[0] * 10 + capability[1], int(compiler._get_max_compute_capability()))
    headers = ["cupy/carray.cuh", "cupy/cuda_workaround.h", "cub/block/block_reduce.cuh"]
    source = "".join(f"#include <{header}>\n" for header in ["cupy/complex.cuh", *headers])
    source += "#include <cub/block/block_load.cuh>\n"
    compiler._NVRTCProgram(source, method="cubin").compile((*options, f"-arch=sm_{asked}"))
    print(f"sm_{asked}")


def numba_ptx(capability):
    from numba import cuda, float32

    def kernel(array):
        array[0] = 1

    ptx, _ = cuda.compile_ptx(kernel, (float32[:],), cc=capability)
    print(*(line for line in ptx.splitlines() if line.startswith(".version")))
    return ptx


def numba_cubin(capability):
    from cuda.bindings import nvjitlink

    ptx = numba_ptx(capability).encode()
    linker = nvjitlink.create(1, ["-arch=sm_{}{}".format(*capability)])
    nvjitlink.add_data(linker, nvjitlink.InputType.PTX, ptx, len(ptx), "kernel")
    nvjitlink.complete(linker)


def numba_driver(_):
    from numba.cuda.cudadrv import driver

    driver.find_driver()
    with open("/proc/self/maps") as maps:
        print(*{line.split()[-1] for line in maps if "libcuda.so" in line})


globals()[sys.argv[1]](tuple(map(int, sys.argv[2].split("."))))
print("compiled")
