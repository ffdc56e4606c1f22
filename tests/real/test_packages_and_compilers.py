"""Real wheels that overwrite or refuse each other, and the ptxas that the real XLA runs."""

import pytest

from catalogue import CATALOGUE, PipEnvironment
from machine import HERE

ANY_PYTHON = ">=3.10,<3.13"

CATALOGUE.update(
    {
        "torch-with-cuda-13-nccl": PipEnvironment(
            ANY_PYTHON, "torch==2.8.0 numpy", replacements="nvidia-nccl-cu13==2.28.9"
        ),
        "torch-with-older-companions": PipEnvironment(
            ANY_PYTHON,
            "torch==2.8.0 numpy pillow",
            replacements="torchvision==0.20.1 torchaudio==2.5.1",
        ),
        "ptxas-11.8": PipEnvironment(ANY_PYTHON, "nvidia-cuda-nvcc-cu11==11.8.89"),
        "ptxas-12.5": PipEnvironment(ANY_PYTHON, "nvidia-cuda-nvcc-cu12==12.5.82"),
    }
)


def on(gpu):
    return ("--gpu", gpu, "--driver", "595")


def put_on_path(machine, name):
    (folder,) = machine.installer.get(name).glob("lib/*/site-packages/nvidia/cuda_nvcc/bin")
    machine.variables["PATH"] = f"{folder}:{machine.variables['PATH']}"
    return str(folder / "ptxas")


def python(machine, *arguments):
    command = [machine.environment / "bin/python", *arguments]
    return machine._run(command, [], machine.variables)


def really_compile(machine, capability_major):
    return python(machine, HERE / "compile_with_jax.py", str(capability_major))


def test_nccl_for_cuda_13_over_torchs(machine):
    machine.use_environment("torch-with-cuda-13-nccl")
    ask = "import ctypes, torch; v = ctypes.c_int(); ctypes.CDLL('libnccl.so.2')"
    assert (
        python(machine, "-c", f"{ask}.ncclGetVersion(ctypes.byref(v)); print(v.value)").stdout
        == "22809\n"
    )

    report = machine.report()
    assert report.problems == [("error", "package-overwritten")]
    assert "of nvidia-nccl-cu13, are on disk" in report.finding("package-overwritten")["summary"]


def test_torchvision_and_torchaudio_for_another_torch(machine):
    machine.use_environment("torch-with-older-companions")
    report = machine.report()
    assert report.problems == [("error", "companion-mismatch")] * 2
    assert report.consumer("torch")["status"] == "ok"
    for finding in report.json["findings"]:
        if finding["code"] == "companion-mismatch":
            error = python(machine, "-c", f"import {finding['consumers'][0]}").stderr
            assert all(part in error for part in finding["symptom"].split("[...]"))


def test_an_old_ptxas_on_path_wins_over_pips_under_jax(machine):
    machine.use_environment("jax-cuda12")
    old = put_on_path(machine, "ptxas-11.8")
    assert "Unsupported .version" in really_compile(machine, 8).stderr
    report = machine.report(*on("A100"))
    assert report.problems == [("warning", "compiler-mismatch")]
    assert report.evidence("compiler-mismatch")[old] == "loads"

    machine.variables.update(report.finding("compiler-mismatch")["fixes"][0]["env"])
    assert really_compile(machine, 8).stdout == "compiled\n"
    assert machine.report(*on("A100")).problems == []


@pytest.mark.parametrize("environment", ["jax-with-cublas-12.8", "jax-cuda13"])
def test_a_later_jax_ignores_the_ptxas_on_path(machine, environment):
    machine.use_environment(environment)
    put_on_path(machine, "ptxas-11.8")
    assert really_compile(machine, 8).stdout == "compiled\n"
    assert machine.report(*on("A100")).problems == []


@pytest.mark.parametrize(("major", "is_bad"), [(8, False), (9, True)])
def test_the_ptxas_that_miscompiles_clamping(machine, major, is_bad):
    machine.use_environment("jax-cuda12")
    put_on_path(machine, "ptxas-12.5")
    assert ("around clamping" in really_compile(machine, major).stderr) == is_bad
    problems = machine.report(*on(f"{major}.0")).problems
    assert problems == [("warning", "known-bad-release")] * is_bad


def test_the_newest_jax_needs_libdevice_but_no_ptxas(machine):
    machine.use_environment("jax-cuda13")
    machine.additions += ["--tmpfs", machine.wheel_file("cu13/bin")]
    assert really_compile(machine, 8).stdout == "compiled\n"
    assert machine.report(*on("A100")).problems == []

    machine.additions += ["--tmpfs", machine.wheel_file("cu13/nvvm")]
    finding = machine.report(*on("A100")).finding("compiler-missing")
    assert finding["symptom"] in really_compile(machine, 8).stderr


@pytest.mark.parametrize(
    "environment",
    [
        "jax-cuda12",
        "jax-cuda13",
        "tensorflow-2.15",
        "tensorflow-2.18",
        "tensorflow-newest",
        "torch-2.8",
    ],
)
def test_a_fresh_install_has_sound_packages_and_its_compilers(machine, environment):
    machine.use_environment(environment)
    codes = [finding["code"] for finding in machine.report(*on("A100")).json["findings"]]
    assert [code for code in codes if code.startswith(("package", "compiler", "known"))] == []


def test_condas_triton_lacks_cuda_h_and_nothing_else(machine):
    machine.use_environment("conda-torch")
    report = machine.report(*on("A100"))
    codes = [finding["code"] for finding in report.json["findings"]]
    assert [x for x in codes if x.startswith(("package", "compiler", "known"))] == [
        "compiler-missing"
    ]

    machine.variables["TRITON_LIBCUDA_PATH"] = str(machine.scratch)
    result = python(machine, "-c", "import triton.backends.nvidia.driver as d; d.CudaUtils()")
    assert report.finding("compiler-missing")["symptom"] in result.stderr
