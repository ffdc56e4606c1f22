"""Real packages that no table knows, on machines that they do not fit."""

import shutil
import subprocess

import pytest

from catalogue import CATALOGUE, CondaEnvironment, Cudnn, PipEnvironment
from installer import uv

CATALOGUE.update(
    {
        "warp": PipEnvironment("3.11", "warp-lang==1.20.1"),
        "xgboost": PipEnvironment("3.11", "xgboost==3.2.0"),
        "nixl": PipEnvironment("3.11", "torch==2.8.0 nixl-cu12==1.2.0"),
        "sgl-kernel": PipEnvironment("3.11", "torch==2.11.0 sgl-kernel==0.3.21"),
        "llama.cpp": CondaEnvironment("llama.cpp=7880=cuda129*", cuda="12.9"),
        "pycuda": CondaEnvironment("python=3.11 pycuda=2025.1.1 cuda-version=12.9", cuda="12.9"),
        "torch-with-cudnn-9.20": PipEnvironment(
            "3.11", "torch==2.8.0 numpy", replacements="nvidia-cudnn-cu12==9.20.0.48"
        ),
        "conda-numba-0.43": CondaEnvironment("numba=0.43.1 cudatoolkit=10.0", cuda="10.0"),
        "onnxruntime-1.15": PipEnvironment("3.11", "onnxruntime-gpu==1.15.0 numpy<2"),
        "cudnn-9.22": Cudnn("9.22.0", "nvidia-cudnn-cu12==9.22.0.52"),
    }
)

SETUP = """
import setuptools
setuptools.setup(name="ops", version="1", packages=["ops"], package_data={"ops": ["*.so"]})
"""


def on(driver, gpu):
    return ("--driver", driver, "--gpu", gpu)


def names(report):
    return {consumer["name"] for consumer in report.json["consumers"]}


@pytest.mark.parametrize(
    ("package", "unfit", "code", "fit"),
    [
        ("warp", on("570", "H100"), "driver-too-old", on("580", "H100")),
        ("xgboost", on("470", "A100"), "driver-too-old", on("570", "A100")),
        ("pycuda", on("470", "A100"), "driver-too-old", on("575", "A100")),
        ("llama.cpp", on("535", "A100"), "ptx-too-new", on("575", "A100")),
        # It is built with -compress-mode=size, and has machine code for this GPU.
        ("llama.cpp", on("535", "RTX 3090"), "driver-too-old", on("570", "RTX 3090")),
    ],
)
def test_a_package_is_held_against_the_machine(machine, package, unfit, code, fit):
    machine.use_environment(package)
    report = machine.report(*unfit)
    assert report.problems == [("error", code)]
    assert report.finding(code)["consumers"] == [package]
    assert machine.report(*fit).problems == []
    assert machine.report().problems == []


def test_a_conda_package_whose_record_says_that_pip_installed_it(machine):
    machine.use_environment("conda-numba-0.43")
    assert machine.report(*on("390", "GTX 1080")).problems == [("warning", "ptx-too-new")]


def test_an_onnxruntime_that_opens_cuda_from_python(machine):
    python = machine.use_environment("onnxruntime-1.15") + "/bin/python"
    machine.add_to_library_path("cuda-11.8")
    asking = [python, "-c", "import onnxruntime, os; print(os.getenv('ORT_CUDA_UNAVAILABLE'))"]
    assert machine.run(asking).stdout.strip() == "1"
    assert "libcudnn.so.8" in machine.report(*on("525", "T4")).finding("library-missing")["summary"]

    machine.add_to_library_path("cudnn-8.9-cuda-11")
    assert machine.run(asking).stdout.strip() == "None"
    assert machine.report(*on("525", "T4")).problems == []


def test_every_cuda_module_is_for_another_cuda_than_torch(machine):
    python = machine.use_environment("sgl-kernel") + "/bin/python"
    really = machine.run([python, "-c", "import sgl_kernel"])
    assert ".so.12: cannot open shared object file" in really.stderr

    report = machine.report(*on("580", "H100"))
    assert report.consumer("sgl_kernel")["status"] == "error"
    assert ("error", "library-missing") in report.problems


def test_a_side_package_for_another_gpu(machine):
    machine.use_environment("nixl")
    report = machine.report(*on("570", "A100"), "--ignore=compiler-missing")
    assert report.json["status"] == "ok"
    assert report.finding("gpu-unsupported")["consumers"] == ["nixl_ep"]


def test_a_part_of_cudnn_from_another_release(machine):
    machine.use_environment("torch-with-cudnn-9.20")
    assert machine.report().problems == []
    folder = machine.add_to_linker_cache("cudnn-9.22")
    evidence = machine.report().evidence("family-mixed")
    assert any(path.startswith(f"{folder}/libcudnn_engines_tensor_ir") for path in evidence)


@pytest.mark.parametrize(
    ("environment", "module", "expected"),
    [
        ("vllm", "vllm", {"torch", "vllm", "xformers"}),
        ("vllm", "transformers", {"torch"}),
        ("xgboost", "xgboost", {"xgboost"}),
    ],
)
def test_import_follows_dependencies(machine, environment, module, expected):
    machine.use_environment(environment)
    report = machine.report("--import", module, *on("470", "A100"))
    assert names(report) >= expected
    assert ("error", "driver-too-old") in report.problems


@pytest.mark.parametrize("options", [[], ["--editable"]], ids=["none-any", "editable"])
def test_an_extension_however_it_is_installed(machine, installer, tmp_path, options):
    project = tmp_path / "project"
    (project / "ops").mkdir(parents=True)
    (project / "ops/__init__.py").touch()
    (project / "setup.py").write_text(SETUP)
    (project / "ops.cu").write_text("__global__ void set(int *value) { *value = 1; }")
    nvcc = shutil.which("nvcc") or installer.get("nvcc-12.9") / "bin/nvcc"
    flags = ["-shared", "-Xcompiler=-fPIC", "-gencode=arch=compute_80,code=sm_80"]
    subprocess.run([nvcc, *flags, "ops.cu", "-o", "ops/_C.so"], cwd=project, check=True)
    machine.environment = tmp_path / "venv"
    uv(tmp_path, "venv", "--no-project", machine.environment)
    uv(tmp_path, "pip", "install", "--python", machine.environment, *options, project)

    assert machine.report(*on("580", "H100")).problems == [("error", "gpu-unsupported")]
    assert machine.report(*on("580", "A100")).problems == []
