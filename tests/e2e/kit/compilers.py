"""The compilers that frameworks run, and the Python code that looks for them."""

from .elf import Program
from .package import Distribution, numbers
from .system import PYTHON_NAME

LIBDEVICE = "nvvm/libdevice/libdevice.10.bc"

_TRITON_DRIVER = """\
libraries = [{linked!r}]


def libcuda_dirs():
    env_libcuda_path = os.getenv("TRITON_LIBCUDA_PATH")
    listing = ["/sbin/ldconfig", "-p"]
    fallback = os.getenv("LD_LIBRARY_PATH")
    wanted = 'libcuda.so.1'
"""


def banner(version):
    return f"Cuda compilation tools, release {version.rpartition('.')[0]}, V{version}"


def compiler_files(root, version):
    """ptxas and libdevice. The former leaves /tmp/ptxas-ran behind."""
    script = f"#!/bin/sh\n: > /tmp/ptxas-ran\necho '{banner(version)}'\n"
    return {f"{root}/bin/ptxas": script, f"{root}/{LIBDEVICE}": "bitcode"}


def place_compiler(world, root, version):
    for path, content in compiler_files(root, version).items():
        world.write(path, content)
    return f"{root}/bin/ptxas"


def nvcc_wheel(version):
    major = numbers(version)[0]
    if major >= 13:
        files = compiler_files(f"nvidia/cu{major}", version)
        return Distribution("nvidia-cuda-nvcc", version, files)
    files = compiler_files("nvidia/cuda_nvcc", version)
    return Distribution(f"nvidia-cuda-nvcc-cu{major}", version, files)


def let_jax_choose(environment, *packages):
    """Adds the module in which JAX names the folder of its compiler."""
    source = f"places = {['CUDA_ROOT', *(f'nvidia.{name}' for name in packages)]!r}\n"
    environment.world.write(environment.site / "jax/_src/lib/__init__.py", source)


def triton(version):
    linked = "libcuda.so.1" if numbers(version) >= (3, 5) else "cuda"
    files = {
        "triton/__init__.py": "",
        "triton/backends/nvidia/driver.py": _TRITON_DRIVER.format(linked=linked),
    }
    return Distribution("triton", version, files)


def ptxas(version):
    """One that tells its version without being run."""
    return Program(
        "ptxas", f'const char text[] = "{banner(version)}"; int main(void) {{ return 1; }}'
    )


def whole_triton(own="12.8.93", for_blackwell=None, knows_cuda_13=True):
    """With the sources from which cudacheck learns that it needs a C compiler, and which ptxas."""
    backend = "def ptx_get_version():\n    major == 12, minor < 6\n"
    backend += "    major >= 13\n" * knows_cuda_13
    distribution = triton("3.6.0")
    files = distribution.files
    files["triton/runtime/build.py"] = 'compilers = "gcc", "clang"\n'
    files["triton/backends/nvidia/bin/ptxas"] = ptxas(own)
    if for_blackwell:
        files["triton/backends/nvidia/bin/ptxas-blackwell"] = ptxas(for_blackwell)
        backend += "def get_ptxas(arch):\n    knobs.blackwell if arch >= 100 else knobs.other\n"
    files["triton/backends/nvidia/compiler.py"] = f"{backend}def assemble():\n    ptxas\n"
    return distribution


def add_host_tools(world, gcc=12):
    """What a system's development packages bring. Running any of it leaves /tmp/compiler-ran."""
    world.write("/etc/debian_version", "12\n")
    for name in (f"gcc-{gcc}", f"g++-{gcc}", "ninja"):
        world.script(f"/usr/bin/{name}", ": > /tmp/compiler-ran")
    world.link("/usr/bin/gcc", f"gcc-{gcc}")
    world.link("/usr/bin/c++", f"g++-{gcc}")
    for header in ("stdlib.h", f"{PYTHON_NAME}/Python.h"):
        world.write(f"/usr/include/{header}", "")


def place_headers(world, root, release, last_gcc=14):
    major, minor = numbers(release)
    world.write(f"{root}/include/cuda.h", f"#define CUDA_VERSION {major * 1000 + minor * 10}\n")
    world.write(
        f"{root}/include/crt/host_config.h", f"#error gcc versions later than {last_gcc} fail\n"
    )
    for name in ("cuda_runtime", "cuda_fp16", "curand", "cusparse", "cublas_v2", "cusolverDn"):
        world.write(f"{root}/include/{name}.h", "")


def development_toolkit(world, release, at=None, last_gcc=14):
    root = world.toolkit(release, at)
    world.script(root / "bin/nvcc", ": > /tmp/compiler-ran")
    world.write(root / "nvvm/lib64/libnvvm.so", "")
    world.write(root / "lib64/libcudart.so", "")
    place_headers(world, root, release, last_gcc)
    return root


def deepspeed(import_runs_nvcc=False, prebuilt_for=None, minors=None):
    """`prebuilt_for` is torch's release and its CUDA; `minors` the CUDAs that it lets differ."""
    release, cuda = prebuilt_for or ("0.0", "0.0")
    files = {
        "deepspeed/__init__.py": "import torch\n",
        "deepspeed/git_version_info.py": "# each.is_compatible()\n" * import_runs_nvcc,
        "deepspeed/ops/op_builder/transformer_inference.py": "# installed_cuda_version()\n",
        "deepspeed/ops/op_builder/builder.py": (
            f"cuda_minor_mismatch_ok = {{12: {minors!r}}}\n" if minors else ""
        ),
        "deepspeed/git_version_info_installed.py": (
            f"installed_ops={{'fused_adam': {bool(prebuilt_for)}}}\naccelerator_name='cuda'\n"
            f"torch_info={{'version': '{release}', 'cuda_version': '{cuda}'}}\n"
        ),
    }
    return Distribution("deepspeed", "0.18.2", files, ["torch"])


def flashinfer_part(name, version):
    folder = name.replace("-", "_")
    files = {f"{folder}/__init__.py": "", f"{folder}/_build_meta.py": f'__version__ = "{version}"'}
    return Distribution(name, version, files)


def flashinfer(passes_over_parts=False):
    rules = "# does not match; FLASHINFER_DISABLE_VERSION_CHECK\n"
    rules += "# Ignoring incompatible flashinfer-cubin\n" * passes_over_parts
    files = {
        **flashinfer_part("flashinfer", "0.6.14").files,
        "flashinfer/jit/env.py": rules,
        "flashinfer/jit/cpp_ext.py": "# tvm_ffi\n",
        "flashinfer/compilation_context.py": "# SM 12.x requires CUDA >= 12.9\n",
    }
    return Distribution("flashinfer-python", "0.6.14", files, ["torch"])
