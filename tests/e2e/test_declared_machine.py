"""--driver and --gpu: the verdict for another machine, as in an image build or on a login node."""

import pytest

from kit import SYSTEM_LIBRARIES, Library, Program, compat_driver, tensorflow, torch
from kit.driver import GTX_1080, INIT_LOG, STUB

COMPAT = "/usr/local/cuda/compat"


def test_a_full_verdict_without_a_gpu(world):
    world.venv().install(torch("2.5.1"))
    arguments = ("--driver", "535.183.06", "--gpu", "a100", "--gpu=sm_86", "--gpu", "9.0")
    report = world.check(*arguments)
    assert report["findings"] == []
    driver = report["driver"]
    assert (driver["version"], driver["cuda"], driver["source"]) == (
        "535.183.06",
        "12.2",
        "declared",
    )
    assert [gpu["capability"] for gpu in report["gpus"]] == ["8.0", "8.6", "9.0"]
    text = world.cudacheck(*arguments).stdout
    assert "(declared)" in text
    assert text.endswith("No conflicts.\n")


@pytest.mark.parametrize(("option", "left_out"), [("--driver=580", "GPU"), ("--gpu=T4", "driver")])
def test_half_a_declaration_claims_half_a_verdict(world, option, left_out):
    world.venv().install(torch("2.5.1"))
    assert world.cudacheck(option).stdout.endswith(f"No conflicts; {left_out} not checked.\n")


@pytest.mark.parametrize(
    ("release", "too_old", "oldest"),
    [("2.0.1", "450.51.05", "450.80.02"), ("2.8.0", "520", "525"), ("2.11.0", "575", "580")],
)
def test_the_floor_of_each_cuda_major(world, release, too_old, oldest):
    world.venv().install(torch(release))
    world.check("--driver", too_old).only_problem("driver-too-old", "error")
    assert world.check("--driver", oldest).is_quiet


def test_before_cuda_11_the_minor_counts(world):
    world.prepend("LD_LIBRARY_PATH", world.toolkit("9.1") / "lib64")
    program = world.write("/opt/app", Program("app", needs=("libcudart.so.9.1",)))
    finding = world.check("--driver", "384.81", program).only_problem("driver-too-old", "error")
    assert "CUDA 9.1" in finding["summary"]
    assert world.check("--driver", "390", program).is_quiet


def test_this_machines_driver_and_gpu_play_no_part(world):
    world.venv().install(torch("2.11.0"))
    world.add_gpu("470.256.02", "11.4", (GTX_1080,))
    world.write(INIT_LOG, "")
    assert world.check("--driver", "580", "--gpu", "H100")["findings"] == []
    assert world.host(INIT_LOG).read_text() == ""


def test_what_is_needed_only_on_a_gpu_becomes_an_error(world):
    world.venv().install(tensorflow("2.18.0").alone())
    assert world.check().is_quiet
    assert ("library-missing", "error") in world.check("--gpu", "T4").problems


def test_the_declared_driver_has_every_symbol(world):
    calls = ("cuMemAlloc_v2", "nvmlInit_v2")
    needs = (Library("libcuda.so.1", defines=calls), "libnvidia-ml.so.1")
    path = world.write("/opt/app", Program("app", needs=needs, calls=calls))
    assert world.check("--driver", "580", path)["findings"] == []


class TestFaultsOfTheImage:
    @pytest.fixture(autouse=True)
    def image(self, world):
        world.become_container()
        world.venv().install(torch("2.5.1"))

    def test_a_stub_that_would_win(self, world):
        stub = world.write(world.on_library_path(folder="/opt/stubs") / "libcuda.so.1", STUB)
        finding = world.check("--driver", "580").only_problem("driver-stub", "error")
        assert finding.paths() == [str(stub)]

    def test_a_stub_that_the_hosts_driver_would_replace(self, world):
        world.write(SYSTEM_LIBRARIES / "libcuda.so.1", STUB)
        world.ldconfig()
        assert world.check("--driver", "580")["findings"] == []

    def test_an_empty_libcuda_that_would_win(self, world):
        world.write(world.on_library_path() / "libcuda.so.1", "")
        world.check("--driver", "580").only_problem("library-broken", "error")

    @pytest.mark.parametrize(
        ("arguments", "severity"),
        [
            ("--driver 550 --gpu RTX4090", "error"),
            ("--driver 580 --gpu A100", "error"),
            ("--driver 550 --gpu 8.6", "warning"),
            ("--driver 550", "warning"),
        ],
    )
    def test_a_compat_copy_that_would_win(self, world, arguments, severity):
        world.in_ld_cache(compat_driver(), folder=COMPAT)
        world.check(*arguments.split()).only_problem("driver-compat", severity)

    def test_the_rtx_pro_6000_server_edition_accepts_a_compat_copy(self, world):
        world.venv("/opt/new").install(torch("2.11.0"))
        world.on_library_path(compat_driver("580.65.06", "13.0"), folder=COMPAT)
        gpu = "NVIDIA RTX PRO 6000 Blackwell Server Edition"
        assert world.check("--driver", "570", "--gpu", gpu).is_quiet

    def test_a_compat_copy_on_no_search_path_loads_only_if_the_runtime_enables_it(self, world):
        world.place(COMPAT, compat_driver())
        machine = ("--driver", "550", "--gpu", "RTX 4090")
        assert world.check(*machine, "--runtime", "apptainer")["findings"] == []
        world.check(*machine).only_problem("driver-compat", "error")

    @pytest.mark.parametrize("gpu", ["A100", "9.0"])
    def test_a_compat_copy_carries_cuda_13_over_an_old_driver(self, world, gpu):
        world.venv("/opt/new").install(torch("2.11.0"))
        world.on_library_path(compat_driver("580.65.06", "13.0"), folder=COMPAT)
        assert world.check("--driver", "535", "--gpu", gpu).is_quiet

    def test_a_compat_copy_that_is_too_old_itself(self, world):
        world.venv("/opt/new").install(torch("2.11.0"))
        world.on_library_path(compat_driver(), folder=COMPAT)
        assert ("driver-too-old", "error") in world.check("--driver", "535").problems


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--driver=12.4", "550"),
        ("--driver=13", "580"),
        ("--driver=latest", "535.183.06"),
        ("--driver=535.", "535.183.06"),
        ("--gpu=MI300", "sm_86"),
        ("--driver=535-550", "535.183.06"),
        ("--driver=36.4", "535.183.06"),
        ("--gpu=12.2", "CUDA version"),
        ("--gpu=13.0", "CUDA version"),
        ("--gpu=8.5", "sm_86"),
        ("--gpu=A100;T4", "repeat"),
        ("--gpu=A100 T4", "repeat"),
        ("--gpu=rtx6000", "several models"),
        ("--gpu=a2-highgpu-1g", "machine type"),
        ("--gpu=p4d.24xlarge", "machine type"),
        ("--gpu=Apple M4", "NVIDIA"),
        ("--gpu=M4 Pro", "NVIDIA"),
        ("--gpu=Mac mini M4", "NVIDIA"),
        ("--gpu=MacBook Air M4", "NVIDIA"),
        ("--gpu=V100,H100", "repeat"),
    ],
)
def test_bad_declarations_are_refused(world, option, words):
    result = world.cudacheck(option)
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr


def test_gpus_as_people_type_them(world):
    meanings = {
        "Quadro K4000": "3.0",
        "Quadro RTX A6000": "8.6",
        "4090": "8.9",
        "86": "8.6",
        "SM_86": "8.6",
        "8.6+PTX": "8.6",
        "GRID A100D-40C": "8.0",
        "GPU 0: NVIDIA H100 80GB HBM3 (UUID: GPU-5d5ba0d6-a10f-4090-924d-9e3d8d2b8a77)": "9.0",
    }
    report = world.check(*(f"--gpu={text}" for text in meanings))
    assert [gpu["capability"] for gpu in report["gpus"]] == list(meanings.values())


@pytest.mark.parametrize(
    ("text", "version"),
    [("r535", "535"), ("535.183.06-1", "535.183.06"), ("nvidia-driver-535-server", "535")],
)
def test_drivers_as_people_type_them(world, text, version):
    assert world.check("--driver", text)["driver"]["version"] == version


@pytest.mark.parametrize(
    ("driver", "gpu", "problems"),
    [
        ("535", "B200", [("driver-too-old", "error")]),
        ("570", "B200", [("not-checked", "warning")]),
        ("590", "V100", [("gpu-unsupported", "error")]),
        ("580", "V100", [("not-checked", "warning")]),
    ],
)
def test_the_declared_driver_must_support_the_declared_gpu(world, driver, gpu, problems):
    assert world.check("--driver", driver, "--gpu", gpu).problems == problems
