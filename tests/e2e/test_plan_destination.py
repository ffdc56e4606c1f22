"""Which packages a plan chooses. tests/real/test_plans.py carries such plans out."""

from dataclasses import replace

import pytest

from kit import Library, cudnn, jax, nccl, tensorflow, torch
from kit.companions import torchaudio, torchvision
from kit.consumers import ctranslate2, module, onnxruntime
from kit.package import Distribution
from kit.plans import commands, installs, removals, words
from kit.torch import EXTENSION_SUFFIX

TORCH_2_10 = torch("2.10.0", built_for=("12.8", "9.10.2", "2.27.5"))


def on(driver, *gpus):
    return ["--driver", driver, *(f"--gpu={gpu}" for gpu in gpus)]


def extension(name, requires, needs=("libc10.so",), calls=()):
    files = {f"{name}/__init__.py": "from . import _C\n"}
    files[f"{name}/_C{EXTENSION_SUFFIX}"] = module(needs=needs, calls=calls)
    return Distribution(name, "1.0", files, requires)


def pure(name, *requires):
    return Distribution(name, "1.0", {f"{name}/__init__.py": ""}, list(requires))


class TestTheMachineDecides:
    @pytest.mark.parametrize(
        ("installed", "machine", "wanted"),
        [
            ("2.11.0", on("575"), "2.11.0+cu128"),
            ("2.11.0", on("580", "V100"), "2.11.0+cu126"),
            ("2.16.0", on("535", "A100"), "2.14.1+cu126"),
            ("2.16.0", on("580", "V100"), "2.14.1+cu126"),
            ("2.16.0", on("575", "V100", "RTX 5090"), "2.10.0"),
            ("2.8.0", on("470", "V100"), "2.7.1+cu118"),
            ("2.8.0", on("580", "P100"), "2.8.0+cu126"),
            ("2.5.1", on("575", "RTX 5090"), "2.8.0"),
        ],
    )
    def test_the_nearest_build_that_suits_it(self, world, installed, machine, wanted):
        world.venv().install(torch(installed))
        report = world.check(*machine)
        assert installs(report) == [f"torch=={wanted}"]
        assert "gpu-unsupported" not in report["plan"]["remaining"]

    def test_one_cause_is_one_finding_and_one_plan(self, world):
        world.venv().install(
            torch("2.11.0"),
            torchaudio("2.11.0", "torch==2.11.0", "13.0"),
            torchvision("0.26.0", "torch==2.11.0", "13.0"),
        )
        report = world.check(*on("580", "V100"))
        finding = report.only_problem("gpu-unsupported", "error")
        assert finding["consumers"] == ["torch", "torchaudio", "torchvision"]
        wanted = ["torch==2.11.0+cu126", "torchaudio==2.11.0+cu126", "torchvision==0.26.0+cu126"]
        assert installs(report) == wanted
        assert {"nvidia-cudnn-cu13", "nvidia-cublas"} <= set(removals(report))
        assert report["plan"]["remaining"] == []

    def test_a_release_newer_than_the_table_gets_a_range(self, world):
        world.venv().install(torch("2.40.0"))
        report = world.check(*on("535", "A100"))
        assert installs(report) == ["torch>=2.14.1,<2.40.0"]
        assert "--index-url" in commands(report)[0]

    def test_two_frameworks_move_together(self, world):
        world.venv().install(jax("0.8.0"), torch("2.11.0"))
        report = world.check(*on("570", "A100"))
        assert sorted(installs(report)) == ["jax[cuda12]==0.8.0", "torch==2.11.0+cu128"]
        assert "jax-cuda13-plugin" in removals(report)

    @pytest.mark.parametrize(
        ("machine", "collision"),
        [
            (on("580", "P100", "RTX 5090"), "P100 (sm_60) and RTX 5090 (sm_120): use two env"),
            (on("470", "RTX 5090"), "RTX 5090 (sm_120) and driver 470: use a newer driver"),
        ],
    )
    def test_demands_that_collide_are_named(self, world, machine, collision):
        world.venv().install(torch("2.8.0"))
        report = world.check(*machine)
        assert commands(report) == []
        assert collision in words(report)

    def test_frameworks_that_cannot_share_a_cuda_are_told_to_part(self, world):
        world.venv().install(jax("0.8.0"), torch("2.11.0"))
        report = world.check(*on("470", "A100"))
        assert commands(report) == []
        assert "in an environment of its own: here that would break jax" in words(report)
        assert "no published build of jax suits driver 470" in words(report)

    @pytest.mark.parametrize("gpu", ["GB10", "GB200"])
    def test_on_aarch64_pypis_torch_is_the_cpu_build(self, world, gpu):
        venv = world.venv().install(replace(torch("2.9.1", "cpu"), version="2.9.1"))
        suffix = ".cpython-311-aarch64-linux-gnu.so"
        world.write(
            venv.site / "processor.pth",
            f"import importlib.machinery as x; x.EXTENSION_SUFFIXES[0] = {suffix!r}\n",
        )
        report = world.check(*on("580", gpu))
        assert installs(report) == ["torch==2.9.1+cu130"]
        assert any(word.endswith("/cu130") for word in commands(report)[0])

    def test_the_companions_of_a_cpu_build_get_their_cuda_builds_too(self, world):
        vision = replace(torchvision("0.23.0", "torch==2.8.0", None), version="0.23.0+cpu")
        world.venv().install(torch("2.8.0", "cpu"), vision)
        assert installs(world.check(*on("570", "A100"))) == [
            "torch===2.8.0",
            "torchvision===0.23.0",
        ]


class TestWhatCannotBePutBack:
    @pytest.mark.parametrize("version", ["2.11.0.dev20251201+cu130", "2.11.0a0+ecf3bae.nv25.1"])
    def test_a_nightly_or_a_vendors_build_stays(self, world, version):
        world.venv().install(replace(torch("2.11.0"), version=version))
        report = world.check(*on("535", "A100"))
        assert commands(report) == []
        assert "could not be put back" in words(report)
        assert report["plan"]["remaining"] == ["driver-too-old"]

    def test_a_build_from_a_file_is_not_reinstalled_from_an_index(self, world):
        venv = world.venv().install(torch("2.5.1"))
        world.write(venv.site / "torch-2.5.1.dist-info/direct_url.json", '{"url": "file:///x.whl"}')
        world.write(venv.site / "torch/lib/libtorch_cuda.so", "")
        report = world.check()
        assert report.problems == [("package-damaged", "error")]
        assert commands(report) == []

    def test_an_extension_that_would_have_to_be_rebuilt_stops_the_command(self, world):
        world.venv().install(torch("2.5.1"), extension("ops", ["torch"]))
        report = world.check(*on("575", "RTX 5090"))
        assert commands(report) == []
        assert "torch 2.8.0" in words(report)
        assert "ops is compiled against torch 2.5.1" in words(report)


class TestBounds:
    def test_a_missing_runtime_does_not_hide_which_torch_an_extension_is_for(self, world):
        server = extension("server", ["torch==2.11.0"], ("libc10.so", "libcudart.so.13"))
        world.venv().install(TORCH_2_10, server)
        assert installs(world.check(*on("580", "H100"))) == ["torch==2.11.0"]

    def test_an_extension_that_takes_either_runtime_keeps_no_old_wheels(self, world):
        source = 'const char *names[] = {"libcudart.so.12", "libcudart.so.13"};\n'
        source += "void *dlopen(const char *, int); void *load(void) { return dlopen(*names, 2); }"
        files = {"stub/__init__.py": "import torch\nfrom . import _C\n"}
        files[f"stub/_C{EXTENSION_SUFFIX}"] = module(source=source)
        server = extension("server", ["torch==2.11.0"], ("libc10.so", "libcudart.so.13"))
        world.venv().install(TORCH_2_10, server, Distribution("stub", "1", files, ["torch"]))
        report = world.check(*on("580", "H100"))
        assert report.consumer("stub")["loads"][0]["name"] == "cudart"
        assert "nvidia-cuda-runtime-cu12" in removals(report)

    def test_an_extension_with_a_module_for_each_release_holds_nothing_back(self, world):
        files = {f"ops/libtorch_addon_torch{x}.so": module(needs=("libc10.so",)) for x in (25, 28)}
        ops = Distribution("ops", "1.0", {"ops/__init__.py": "", **files}, ["torch"])
        world.venv().install(torch("2.5.1"), ops)
        report = world.check(*on("575", "RTX 5090"))
        assert "ops" in [x["name"] for x in report["consumers"]]
        assert installs(report) == ["torch==2.8.0"]

    def test_a_companion_moves_to_the_release_that_a_neighbour_pins(self, world):
        server = pure("server", "torch==2.11.0", "torchaudio==2.11.0")
        world.venv().install(torch("2.11.0"), torchaudio("2.8.0", "torch==2.8.0", "12.8"), server)
        assert "torchaudio==2.11.0" in installs(world.check())

    def test_releases_whose_pins_agree_come_first(self, world):
        world.venv().install(torch("2.5.1"), tensorflow("2.18.0").alone())
        report = world.check()
        assert installs(report) == ["torch==2.7.1"]
        assert "because torch pins it" in report.finding("cudnn-mismatch").text

    def test_an_override_is_named_and_said_not_to_last(self, world):
        world.venv().install(
            torch("2.5.1"), tensorflow("2.18.0").alone(), extension("ops", ["torch"])
        )
        report = world.check()
        assert installs(report) == ["nvidia-cudnn-cu12>=9.3,<10"]
        assert "overriding torch's nvidia-cudnn-cu12==9.1.0.70" in words(report)
        assert "will not last" in words(report)

    def test_a_third_packages_bound_on_the_framework_is_kept(self, world):
        world.venv().install(torch("2.16.0"), pure("trainer", "torch!=2.14.*"))
        assert installs(world.check(*on("535", "A100"))) == ["torch==2.13.0+cu126"]

    def test_an_extension_that_pins_the_framework_goes_along(self, world):
        world.venv().install(torch("2.5.1"), extension("ops", ["torch==2.5.1"]))
        assert installs(world.check(*on("575", "RTX 5090"))) == ["torch==2.8.0", "ops>1.0"]

    def test_a_wheel_suits_every_consumer(self, world):
        world.venv().install(tensorflow("2.18.0"), jax("0.6.2"), cudnn("9.1.0.70"))
        assert installs(world.check()) == ["nvidia-cudnn-cu12>=9.8.0.87,<10"]

    def test_a_wheel_suits_an_old_gpu(self, world):
        world.venv().install(jax("0.6.2"), cudnn("9.1.0.70"))
        assert installs(world.check("--gpu", "V100")) == ["nvidia-cudnn-cu12>=9.8.0.87,<9.11"]

    def test_a_consumer_that_import_leaves_out_comes_to_no_harm(self, world):
        world.venv().install(torch("2.5.1"), torchvision("0.20.1", "torch==2.5.1", "12.4"))
        report = world.check("--import", "torch", *on("575", "RTX 5090"))
        assert installs(report) == ["torch==2.8.0", "torchvision==0.23.0"]


class TestWhatTheUserInstalledToUse:
    def test_a_stale_companion_follows_the_framework(self, world):
        world.venv().install(torch("2.8.0"), torchvision("0.20.1", "torch==2.5.1", "12.4"))
        assert installs(world.check()) == ["torchvision==0.23.0", "torch==2.8.0"]

    def test_the_framework_follows_an_application(self, world):
        server = extension("server", ["torch==2.11.0"], needs=("libc10.so", "libcudart.so.13"))
        world.venv().install(replace(torch("2.11.0+cu128")), server)
        report = world.check(*on("580", "A100"))
        assert "built for CUDA 13, but torch for CUDA 12" in report.finding("library-missing").text
        assert installs(report) == ["torch===2.11.0"]

    def test_no_second_runtime_is_added_for_it(self, world):
        server = extension("server", ["torch==2.11.0"], needs=("libc10.so", "libcudart.so.13"))
        world.venv().install(torch("2.11.0+cu128"), server)
        report = world.check(*on("570", "A100"))
        assert installs(report) == ["torch==2.10.0", "server<1.0"]
        assert "--only-binary" in commands(report)[0]


class TestThePathToAWheel:
    def test_a_consumer_that_does_not_search_wheels_gets_a_path_step(self, world):
        venv = world.venv().install(ctranslate2("4.9.0"))
        report = world.check("--gpu", "A100")
        assert installs(report) == ["nvidia-cublas-cu12"]
        step = report["plan"]["steps"][-1]
        assert step["env"] == {"LD_LIBRARY_PATH": f"{venv.site}/nvidia/cublas/lib"}
        assert not step["checked"]

    def test_one_that_does_gets_none(self, world):
        world.venv().install(tensorflow("2.18.0").alone())
        report = world.check("--gpu", "A100")
        assert installs(report)[0] == "tensorflow[and-cuda]==2.18.0"
        assert [x["env"] for x in report["plan"]["steps"]] == [{}]
        assert report["plan"]["remaining"] == []

    def test_a_gpu_build_that_comes_back_from_under_its_cpu_twin(self, world):
        twins = [replace(onnxruntime(gpu=x), version="1.22.0") for x in (True, False)]
        world.venv().install(*twins)
        report = world.check(*on("570", "A100"))
        assert removals(report) == ["onnxruntime"]
        assert {"onnxruntime-gpu==1.22.0", "nvidia-cudnn-cu12>=9,<10"} <= set(installs(report))

    def test_the_gpu_twin_of_a_cpu_build(self, world):
        world.venv().install(replace(onnxruntime(gpu=False), version="1.22.0"))
        report = world.check(*on("570", "A100"))
        assert installs(report)[0] == "onnxruntime-gpu[cuda,cudnn]==1.22.0"
        assert "onnxruntime" in removals(report)
        assert "nvidia/cudnn/lib" in report["plan"]["steps"][-1]["env"]["LD_LIBRARY_PATH"]


class TestLeftovers:
    def test_wheels_that_nothing_loads_are_a_note(self, world):
        world.venv().install(
            torch("2.8.0"), *[x for x in torch("2.11.0").brings if x.is_part_of_toolkit]
        )
        report = world.check()
        assert report.is_quiet
        assert "nvidia-cublas " in report.finding("package-leftover").advice

    def test_one_that_loads_is_a_warning(self, world):
        old = [x for x in torch("2.8.0").brings if x.is_part_of_toolkit]
        world.venv().install(torch("2.11.0"), *old)
        report = world.check()
        report.only_problem("package-leftover", "warning")
        assert sorted(removals(report)) == sorted(x.wheel_name for x in old)

    def test_what_a_package_requires_is_no_leftover(self, world):
        runtime = torch("2.11.0").brings[0]
        world.venv().install(torch("2.8.0"), runtime, pure("tool", runtime.wheel_name))
        assert "package-leftover" not in world.check().notes

    def test_the_shared_files_of_a_leftover_are_written_again(self, world):
        world.venv().install(torch("2.11.0"), nccl("2.21.5", 12))
        report = world.check()
        assert report.finding("package-overwritten")["severity"] != "note"
        assert (removals(report), installs(report)) == (
            ["nvidia-nccl-cu12"],
            ["nvidia-nccl-cu13==2.27.3"],
        )


def test_a_wheel_for_a_newer_glibc_is_no_reason_to_replace_glibc(world):
    future = Library("libm.so.6", defines=("later",), version_node="GLIBC_2.99")
    world.venv().install(
        torch("2.8.0"), extension("ops", ["torch"], ("libc10.so", future), ("later",))
    )
    advice = world.check().finding("symbol-missing").advice
    assert "newer lib" not in advice
    assert "a glibc before 2.99, or build it from source" in advice
    assert "an image with glibc 2.99" in advice


class TestTheVariablesMeetTheNewBuild:
    @pytest.mark.parametrize("variable", ["LD_LIBRARY_PATH", "LD_PRELOAD"])
    def test_a_cudnn_9_that_torch_does_not_ask_for_yet(self, world, variable):
        world.venv().install(torch("2.2.0"))
        world.place("/opt/cudnn", cudnn("9.1.0"))
        file = "/libcudnn.so.9" if variable == "LD_PRELOAD" else ""
        world.variables[variable] = f"/opt/cudnn{file}"
        report = world.check(*on("580", "RTX 5090"))
        assert installs(report)[0] == "torch==2.8.0"
        assert report["plan"]["steps"][-1]["command"] == f"unset {variable}"

    def test_a_toolkit_that_only_jax_for_cuda_12_would_load(self, world):
        world.venv().install(jax("0.8.0"))
        world.prepend("LD_LIBRARY_PATH", world.toolkit("12.0") / "lib64")
        report = world.check(*on("535", "A100"))
        assert "jax[cuda12]==0.8.0" in installs(report)
        assert report["plan"]["steps"][-1]["command"] == "unset LD_LIBRARY_PATH"
