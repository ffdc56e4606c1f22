"""What cudacheck explain says of the machine that it runs on."""

import json
import platform
from typing import Any

import pytest

from explain_samples import NEW_TENSORFLOW
from kit import cudnn, tensorflow, torch
from kit.compilers import add_host_tools, development_toolkit
from kit.world import World

NO_TOOLKIT = 'could not select device driver "" with capabilities: [[gpu]]'
NO_MODULE = "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver."


def explain(world: World, text: str, *options: str) -> Any:
    return json.loads(world.cudacheck("explain", "--json", *options, text).stdout)


def first(world: World, text: str, *options: str) -> Any:
    return min(explain(world, text, *options)["messages"], key=lambda message: message["rank"])


def facts(world: World, text: str) -> str:
    return " ".join(fact["text"] for fact in first(world, text)["facts"])


def causes(world: World, text: str, *options: str) -> str:
    message = first(world, text, *options)
    found = " ".join(fact["text"] for fact in message["facts"] if fact["is_cause"])
    assert not found or message["standing"] == "confirmed"
    return found


def test_the_container_toolkit(world: World) -> None:
    assert (facts(world, NO_TOOLKIT), causes(world, NO_TOOLKIT)) == (
        "No container engine is installed here.",
        "",
    )
    world.script("/usr/bin/docker", "exit 1")
    assert causes(world, NO_TOOLKIT) == "The NVIDIA Container Toolkit is not installed."
    world.script("/usr/bin/nvidia-ctk", "exit 1")
    assert causes(world, NO_TOOLKIT) == ""


def test_a_container_does_not_speak_for_its_host(world: World) -> None:
    world.script("/usr/bin/docker", "exit 1")
    world.add_pci_device()
    world.become_container()
    assert causes(world, NO_TOOLKIT) == causes(world, NO_MODULE) == ""


def test_dockers_runtimes(world: World) -> None:
    text = "unknown or invalid runtime name: nvidia"
    for program in ("docker", "nvidia-ctk"):
        world.script(f"/usr/bin/{program}", "exit 1")
    assert "has no nvidia runtime" in causes(world, text)
    world.write("/etc/docker/daemon.json", '{"runtimes": {"nvidia": {"path": "x"}}}')
    assert causes(world, text) == ""
    world.write("/etc/docker/daemon.json", '{"runtimes": ')
    assert (causes(world, text), "could not be read" in facts(world, text)) == ("", True)


def test_a_cdi_specification(world: World) -> None:
    text = "unresolvable CDI devices nvidia.com/gpu=all"
    specification = "kind: nvidia.com/gpu\n- hostPath: /usr/lib/libnvidia-ptxjitcompiler.so.{}\n"
    world.script("/usr/bin/podman", "exit 1")
    world.add_gpu("580.65.06")
    assert "has a specification" in causes(world, text)
    world.write("/etc/cdi/nvidia.yaml", specification.format("570.86.10"))
    assert "is for driver 570.86.10, and 580.65.06 is loaded" in causes(world, text)
    world.write("/etc/cdi/nvidia.yaml", specification.format("580.65.06"))
    assert causes(world, text) == ""


@pytest.mark.parametrize(
    ("line", "value"), [("no-cgroups = true", "true"), ("#no-cgroups = true", "false")]
)
def test_the_cgroup_setting(world: World, line: str, value: str) -> None:
    world.write("/etc/nvidia-container-runtime/config.toml", f"[nvidia-container-cli]\n{line}\n")
    assert f"no-cgroups is {value}" in facts(world, "Failed to initialize NVML: Unknown Error")


def test_a_module_that_was_built_for_an_earlier_kernel(world: World) -> None:
    assert (facts(world, NO_MODULE), causes(world, NO_MODULE)) == (
        "This machine shows no NVIDIA GPU.",
        "",
    )
    world.add_pci_device()
    running = platform.release()
    world.write("/lib/modules/3.10.0-49/modules.dep", "updates/dkms/nvidia.ko.zst:\n")
    world.write(f"/lib/modules/{running}/modules.dep", "kernel/i2c-nvidia-gpu.ko:\nforcedeth.ko:\n")
    assert f"running kernel, {running}, only for 3.10.0-49" in causes(world, NO_MODULE)
    assert "headers are not installed" in facts(world, NO_MODULE)
    assert causes(world, NO_MODULE, "--driver", "580") == ""

    world.write(f"/lib/modules/{running}/modules.dep", "updates/dkms/nvidia.ko.zst:\n")
    world.write("/sys/firmware/efi/efivars/SecureBoot-8be4df61", b"\6\0\0\0\1")
    world.make_folder("/sys/module/nouveau")
    for words in (
        "It is installed for the running kernel",
        "Secure Boot is on",
        "nouveau is loaded",
    ):
        assert words in facts(world, NO_MODULE)


def test_a_missing_device_node_is_a_fault_only_in_a_container(world: World) -> None:
    world.add_gpu()
    text = "CUDA unknown error"
    assert ("/dev/nvidia-uvm" in facts(world, text), causes(world, text)) == (True, "")
    world.become_container()
    assert "/dev/nvidia-uvm" in causes(world, text)


def test_where_nvcc_is(world: World) -> None:
    text = "No CMAKE_CUDA_COMPILER could be found."
    assert "There is no nvcc" in causes(world, text)
    root = development_toolkit(world, "12.4")
    assert "Also installed: nvcc 12.4" in facts(world, text)
    world.variables["CUDA_HOME"] = "/opt/gone"
    assert causes(world, text) == "/opt/gone, found through CUDA_HOME, has no bin/nvcc."
    world.variables["CUDA_HOME"] = str(root)
    assert "It is not on PATH" in facts(world, text)


@pytest.mark.parametrize(("gcc", "is_cause"), [(13, False), (14, True)])
def test_nvccs_limit_on_gcc(world: World, gcc: int, is_cause: bool) -> None:
    world.variables["CUDA_HOME"] = str(development_toolkit(world, "12.4", last_gcc=13))
    add_host_tools(world, gcc)
    text = "#error -- unsupported GNU version!"
    assert f"takes gcc up to 13, and gets gcc {gcc}" in facts(world, text)
    assert bool(causes(world, text)) == is_cause


def test_a_header_that_only_a_wheel_has(world: World) -> None:
    venv = world.venv()
    header = world.write(venv.site / "nvidia/cudnn/include/cudnn.h", "")
    text = "net.c:1:10: fatal error: cudnn.h: No such file or directory"
    assert causes(world, text) == f"{header} is there, but not on the include path."


def test_it_says_when_there_was_nothing_to_check(world: World) -> None:
    assert "none to check" in first(world, NEW_TENSORFLOW)["here"]
    venv = world.venv()
    assert "has no package that uses CUDA" in first(world, NEW_TENSORFLOW)["here"]
    venv.install(torch("2.5.1"))
    assert "from tensorflow or jax, which is not among" in first(world, NEW_TENSORFLOW)["here"]
    assert "Without a GPU" in first(world, "no kernel image is available")["here"]
    world.add_gpu()
    assert "finds nothing" in first(world, "no kernel image is available")["here"]


@pytest.mark.parametrize(
    ("file", "here"),
    [
        ("/opt/app/libplugin.so", "names no file that was checked"),
        ("/opt/app/fast.cpython-311.so", "names no file that was checked"),
        ("/srv/env/torch/lib/libtorch_cuda.so", "finds nothing"),
    ],
)
def test_a_file_that_was_not_checked_is_not_cleared(world: World, file: str, here: str) -> None:
    world.venv().install(torch("2.5.1"))
    assert here in first(world, f"ImportError: {file}: undefined symbol: frobnicate")["here"]


def test_a_library_that_nothing_here_asks_for_is_not_cleared(world: World) -> None:
    world.venv().install(torch("2.5.1"))
    text = "ImportError: {}: cannot open shared object file: No such file or directory"
    assert "Nothing that was checked asks" in first(world, text.format("libcublas.so.11"))["here"]
    assert "finds nothing" in first(world, text.format("libcublas.so.12"))["here"]


def test_an_absent_import_names_no_file(world: World) -> None:
    world.venv()
    message = first(world, "a.so: undefined symbol: frobnicate", "--import", "absent")
    assert "names no file that was checked" in message["here"]


def test_what_this_machine_confirms_comes_first_and_the_plan_last(world: World) -> None:
    world.venv().install(tensorflow("2.18.0"))
    world.add_gpu()
    world.on_library_path(cudnn("9.1.0"))
    log = f"RuntimeError: CUDA out of memory.\nWARNING: {NEW_TENSORFLOW}"
    text = world.cudacheck("explain", log).stdout
    assert text.startswith("cudnn-refused-by-xla")
    assert text.rpartition("\n\n")[2].startswith("Plan\n")
    assert explain(world, log)["plan"] == world.check()["plan"]
    assert "not known to cure" not in " ".join(text.split())
    unrelated = world.cudacheck("explain", "CUDA error 804").stdout
    assert "is not known to cure this error. Plan 1." in " ".join(unrelated.split())


def test_unknown_text_about_cuda_gets_the_check_but_no_cause(world: World) -> None:
    world.venv().install(tensorflow("2.18.0"))
    world.add_gpu()
    world.on_library_path(cudnn("9.1.0"))
    text = "the CUDA frobnicator went sideways"
    result = world.cudacheck("explain", text)
    assert result.returncode == 1
    assert "may or may not be the cause" in " ".join(result.stdout.split())
    answer = explain(world, text)
    assert (answer["recognised"], answer["messages"]) == (False, [])
    assert [finding["code"] for finding in answer["findings"]] == ["cudnn-mismatch"]
    assert not explain(world, "the frobnicator went sideways")["checked"]


@pytest.mark.parametrize(
    ("text", "options", "here"),
    [
        ("no kernel image is available", "--driver 580", "Without the GPU's model"),
        ("no kernel image is available", "--gpu A100", "finds nothing"),
        ("driver version is insufficient", "--gpu A100", "Without the driver's version"),
        ("driver version is insufficient", "--driver 580", "finds nothing"),
        ("Driver/library version mismatch", "--driver 580 --gpu A100", "on that machine"),
    ],
)
def test_what_a_declared_machine_leaves_open_is_not_ruled_out(
    world: World, text: str, options: str, here: str
) -> None:
    world.venv().install(torch("2.5.1"))
    assert here in first(world, text, *options.split())["here"]
