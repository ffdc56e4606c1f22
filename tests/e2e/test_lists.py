"""The verdicts on lock files and package lists. tests/real holds them to real installs."""

import pytest

from kit import Program
from kit.plans import commands, words
from samples import UV_LOCK

A100_535 = ("--driver", "535", "--gpu", "A100")
A100_580 = ("--driver", "580", "--gpu", "A100")
V100_580 = ("--driver", "580", "--gpu", "V100")


def judge(world, packages, *options, command=()):
    path = world.write("/project/requirements.txt", "\n".join(packages.split()) + "\n")
    return world.check(*command, path, *options)


def uv_lock(world, *packages):
    """Each is "name version dependency..."; the project asks for those that nothing else does."""
    rows = [x.split() for x in packages]
    direct = [x[0] for x in rows if not any(x[0] in y[2:] for y in rows)]
    text = 'version = 1\nrequires-python = ">=3.12"\n'
    for name, version, *needs in [["demo", "1", *direct], *rows]:
        source = 'virtual = "."' if name == "demo" else 'registry = "https://index.test/simple"'
        edges = ", ".join(f'{{ name = "{x}" }}' for x in needs)
        text += f'\n[[package]]\nname = "{name}"\nversion = "{version}"\n'
        text += f"source = {{ {source} }}\ndependencies = [{edges}]\n"
    world.write("/project/pyproject.toml", f'[project]\nname = "demo"\ndependencies = {direct}\n')
    return world.write("/project/uv.lock", text)


def test_the_cudnn_that_torch_pins_is_too_old_for_tensorflow(world):
    report = judge(world, "tensorflow==2.18.0 torch==2.5.1")
    finding = report.only_problem("cudnn-mismatch", "error")
    assert (finding["consumers"], finding["line"]) == (["tensorflow"], 1)
    (evidence,) = finding["evidence"]
    assert (evidence["version"], evidence["line"]) == ("9.1.0.70", 2)
    (step,) = report["plan"]["steps"]
    assert step["command"] is None
    assert "torch==2.7.1" in step["summary"]
    assert judge(world, "tensorflow==2.18.0 torch==2.7.1").is_quiet


@pytest.mark.parametrize(
    ("packages", "machine", "code"),
    [
        ("torch==2.16.0", A100_535, "driver-too-old"),
        ("torch==2.16.0", V100_580, "gpu-unsupported"),
        ("torch==2.16.0", A100_580, None),
        ("torch==2.16", A100_535, "driver-too-old"),
        ("torch==2.14.1+cu126", V100_580, None),
        ("torch==2.6.0", ("--gpu", "5090"), "gpu-unsupported"),
        ("torch==2.17.0.dev20270101+cu132", A100_535, "driver-too-old"),
        ("torch==3.0.0 nvidia-cuda-runtime==13.5.1", A100_535, "driver-too-old"),
        ("jax[cuda13]==0.10.2", V100_580, "gpu-unsupported"),
        ("jax[cuda12]==0.10.2", A100_535, None),
        ("cupy-cuda13x==13.6.0", A100_535, "driver-too-old"),
        ("cudf-cu13==26.2.0", V100_580, "gpu-unsupported"),
        ("nvidia-dali-cuda130==1.52.0", A100_535, "driver-too-old"),
        ("warp-lang==1.20.1", A100_535, "driver-too-old"),
        ("xgboost==3.3.0", V100_580, "gpu-unsupported"),
        ("xgboost==3.2.0", V100_580, None),
        ("nixl-cu12==1.2.0 nixl-cu13==1.2.0", A100_535, None),
        ("torch==2.8.0 nvidia-cudnn-cu12==9.1.0.70", (), "cudnn-mismatch"),
        ("torch==2.8.0 torchvision==0.20.1", (), "companion-mismatch"),
        ("torch==2.8.0 torchaudio==2.11.0", (), "companion-mismatch"),
        ("torch==2.8.0 torchvision==0.23.0", A100_535, None),
        ("torch==2.8.0 flash-attn==2.7.4+cu12torch2.5cxx11abiFALSE", (), "companion-mismatch"),
        ("torch==2.5.1 torch-scatter==2.1.2+pt25cu124", A100_535, None),
    ],
)
def test_errors_and_their_near_misses(world, packages, machine, code):
    report = judge(world, packages, *machine)
    assert report.problems == ([(code, "error")] if code else [])


@pytest.mark.parametrize(
    ("packages", "code"),
    [
        ("torch==2.16.0 xgboost==3.2.0", "package-overwritten"),
        ("torch==2.16.0 jax[cuda12]==0.10.2", "package-overwritten"),
        ("onnxruntime==1.22.0 onnxruntime-gpu==1.22.0", "package-overwritten"),
        ("torch==2.16.0 ctranslate2==4.9.4", "library-missing"),
        ("torch==2.8.0+cpu", "cpu-only-build"),
        ("jax==0.10.2 jaxlib==0.10.2", "cpu-only-build"),
        ("onnxruntime-gpu==9.0.0", "not-checked"),
        ("requests==2.32.0", "not-checked"),
        ("torch==2.8.0 warp-lang==9.0.0", "not-checked"),
        ("torch==2.8.0 ctranslate2==9.0.0", "not-checked"),
        ("torch==2.11.0+cu128 vllm==0.21.0", "not-checked"),
    ],
)
def test_what_only_the_install_can_settle_is_a_warning(world, packages, code):
    assert judge(world, packages, *A100_580).problems == [(code, "warning")]


@pytest.mark.parametrize(("release", "errors"), [("4.6.0", []), ("4.6.1", ["ptx-too-new"])])
def test_ctranslate2_reaches_hopper_only_through_ptx(world, release, errors):
    report = judge(world, f"ctranslate2=={release}", "--driver", "535", "--gpu", "H100")
    assert [code for code, severity in report.problems if severity == "error"] == errors


def test_vllm_goes_back_to_cuda_12_with_its_torch(world):
    assert judge(world, "torch==2.11.0 vllm==0.21.0", *A100_580).is_quiet
    assert judge(world, "torch==2.8.0 vllm==0.11.0", *A100_535).is_quiet
    report = judge(world, "torch==2.11.0 vllm==0.21.0", *A100_535)
    assert report.finding("driver-too-old")["consumers"] == ["torch", "vllm"]
    assert "torch==2.10.0 and vllm<0.21.0" in words(report)


def test_vllm_goes_on_to_a_new_gpu_with_its_torch(world):
    report = judge(world, "torch==2.6.0 vllm==0.8.5", "--driver", "580", "--gpu", "5090")
    assert "torch==2.8.0 and vllm>0.8.5" in words(report)


def test_an_extra_whose_name_ends_in_an_underscore(world):
    report = judge(world, "torch[a_]==2.5.1", "--driver", "580", "--gpu", "A100")
    assert report.is_quiet


def test_an_absent_library_may_come_from_the_system(world):
    report = judge(world, "tensorflow==2.18.0", *A100_535)
    assert report.is_quiet
    assert "libcudnn.so.9" in report.finding("library-missing")["summary"]


def test_a_lock_with_nothing_to_judge_points_at_its_extras(world):
    assert "with --extra or --group" in words(world.check(uv_lock(world, "six 1.0"), *A100_535))


def test_a_build_that_no_table_has_gets_no_tick(world):
    report = judge(world, "torch==3.0.0+cu132", *A100_580)
    assert (report.statuses, report.exit_status) == ({"torch": "unknown"}, 0)


def test_condas_torch_in_pip_list_is_not_taken_for_pypis(world):
    table = "Package Version\n------- -------\ntorch 2.5.1\ntorchvision 0.20.1\n"
    machine = "--driver", "470", "--gpu", "V100"
    report = world.check(world.write("/list.txt", table), *machine)
    assert report.problems == [("not-checked", "warning")]
    report = world.check(world.write("/list.txt", f"{table}nvidia-cudnn-cu12 9.1.0.70\n"), *machine)
    assert report.finding("driver-too-old")["consumers"] == ["torch", "torchvision"]


def test_an_index_decides_the_build(world):
    pins = "--index-url=https://index.test/whl/cu118 torch==2.5.1"
    assert judge(world, pins, "--driver", "470", "--gpu", "V100").is_quiet


def extra_index(variant, project="pytorch"):
    return f"--extra-index-url=https://index.test/{project}/whl/{variant}"


@pytest.mark.parametrize(
    ("lines", "version"),
    [
        (f"{extra_index('cu118')} torch==2.5.1", "2.5.1+cu118"),
        (f"{extra_index('cu118')} torch==2.10.0", "2.10.0"),
        (f"{extra_index('cu129')} torch==2.10.0", "2.10.0+cu129"),
        (f"{extra_index('cu118')} {extra_index('cu121')} torch==2.5.1", "2.5.1+cu121"),
        (f"{extra_index('cu130')} {extra_index('cu118')} torch==2.5.1", "2.5.1+cu118"),
        (f"--extra-index-url=https://index.test {extra_index('cpu')} torch==2.5.1", "2.5.1+cpu"),
        (f"{extra_index('cpu', 'llama-cpp-python')} torch==2.5.1", "2.5.1"),
        (f"{extra_index('cu118')} tensorflow[and-cuda]==2.18.0", "2.18.0"),
        (f"{extra_index('cpu')} onnxruntime-gpu==1.22.0", "1.22.0"),
        (f"{extra_index('cu118')} torch==2.10", "2.10.0"),
        (f"{extra_index('cu118')} torch==2.4", "2.4.0+cu118"),
        (f"{extra_index('cu118')} --index-url=https://index.test torch==2.5.1", "2.5.1"),
        ("--find-links=https://index.test/whl/cu118/torch_stable.html torch==2.5.1", "2.5.1+cu118"),
        ("torch==2.9.1 six==1;python_version<'3.9' six==2;python_version>='3.9'", "2.9.1"),
        ("torch==2.1.2 six==1;python_version<'3.13' six==2;python_version>='3.13'", "2.1.2"),
        ("torch==2.5.1 torch==2.5.1+cu118", "2.5.1+cu118"),
        ("torch==2.5.0+cu118 torch==2.5", "2.5.0+cu118"),
    ],
)
def test_the_build_that_pip_would_choose(world, lines, version):
    assert judge(world, lines, *A100_580)["consumers"][0]["version"] == version


@pytest.mark.parametrize(
    ("lines", "driver", "gpu", "wanted"),
    [
        ("torch==2.10.0+cu130", "550", "A100", "torch===2.10.0"),
        ("jax[cuda13]==0.8.0", "550", "A100", "jax[cuda12]==0.8.0"),
        ("--extra-index-url=https://x.github.io/simple torch==2.5.1", "470", "A100", "+cu118"),
        ("--find-links=./wheels torch==2.5.1", "470", "A100", "+cu118"),
        ("torch==2.5.1 zipp==3.0;python_version<'3.8'", "580", "5090", "torch==2.8.0"),
    ],
)
def test_an_ordinary_list_gets_its_plan(world, lines, driver, gpu, wanted):
    advice = words(judge(world, lines, "--driver", driver, "--gpu", gpu))
    assert wanted in advice
    assert "no safe command" not in advice


def test_cupy_is_never_a_cpu_build(world):
    assert judge(world, "cupy==13.3.0", *A100_535).problems == [("not-checked", "warning")]


def test_tensorrt_without_its_metapackage_is_one_framework(world):
    pins = " ".join(f"tensorrt-cu13{part}==10.13.3.9" for part in ("", "-libs", "-bindings"))
    assert judge(world, pins, *A100_535).finding("driver-too-old")["consumers"] == ["tensorrt"]


def test_a_torch_from_a_folder_brings_no_wheels(world):
    lines = "torch@file:///opt/torch nvidia-cudnn-cu12==9.1.0.70 nvidia-cuda-runtime-cu12==12.4.127"
    assert judge(world, lines, *A100_535).is_quiet


def test_the_processor_decides_the_build(world):
    assert judge(world, "torch==2.9.1", "--gpu", "H200").is_quiet
    report = judge(world, "torch==2.9.1", "--gpu", "H200", "--python-platform", "aarch64")
    assert report.problems == [("cpu-only-build", "warning")]


def test_a_gpu_that_comes_with_an_arm_processor_chooses_it(world):
    report = judge(world, "torch==2.9.1", "--gpu", "NVIDIA GH200 480GB")
    assert report.problems == [("cpu-only-build", "warning")]
    assert judge(world, "torch==2.9.1", "--gpu", "GH200", "--python-platform", "x86_64").is_quiet
    assert judge(world, "torch==2.16.0", "--gpu", "Thor", "--driver", "580").is_quiet


FORKS = {
    "pins.txt": "xgboost==3.2.0; python_version < '3.12'\nxgboost==3.5.0; python_version >= '3.12'",
    "pylock.toml": """lock-version = "1.0"\nrequires-python = ">=3.11"\npackages = [
        { name = "xgboost", version = "3.2.0", marker = "python_full_version < '3.12'" },
        { name = "xgboost", version = "3.5.0", marker = "python_full_version >= '3.12'" }]""",
}


@pytest.mark.parametrize("name", FORKS)
def test_a_guessed_python_does_not_hide_the_cuda_13_build_of_another(world, name):
    path = world.write(f"/project/{name}", FORKS[name])
    finding = world.check(path, *A100_535).only_problem("not-checked", "warning")
    assert [x["version"] for x in finding["evidence"]] == ["3.5.0"]
    assert "for a newer Python than 3.11" in world.cudacheck("requires", path).stdout
    assert world.check(path, *A100_535, "--python", "3.11").is_quiet
    world.check(path, *A100_535, "--python", "3.12").only_problem("driver-too-old", "error")
    world.write(path, FORKS[name].replace("xgboost", "numpy") + "\n")
    assert world.check(path)["findings"] == []


def test_this_machines_gpu_is_the_default(world):
    world.add_gpu()
    installed = world.check()
    report = judge(world, "torch==1.13.1 cupy-cuda14x==20.0.0")
    assert report["gpus"] == installed["gpus"] != []
    assert report.finding("driver-too-old")["consumers"] == ["cupy"]


COLLECT_ENV = """Collecting environment information...
PyTorch version: 2.5.1+cu124
Is debug build: False
CUDA used to build PyTorch: 12.4
Python version: 3.11.7 (main) [GCC 12.2.0] (64-bit runtime)
Is CUDA available: True
GPU models and configuration: GPU 0: NVIDIA GeForce RTX 5090
Nvidia driver version: 575.57.08

Versions of relevant libraries:
[pip3] onnxruntime-gpu==1.18.1
[pip3] torch==2.5.1
[conda] Could not collect
"""


def test_a_pasted_report_declares_its_machine_and_proves_no_absence(world):
    report = world.check("-", input=COLLECT_ENV, stdin=None)
    assert report["driver"]["version"] == "575.57.08"
    assert report.problems == [("gpu-unsupported", "error")]
    assert "library-missing" not in report.notes
    assert world.check("-", "--gpu", "A100", input=COLLECT_ENV, stdin=None).is_quiet


def test_a_pasted_report_of_a_failure_is_not_called_fine(world):
    failed = COLLECT_ENV.replace("available: True", "available: False")
    report = world.check("-", input=failed.replace("RTX 5090", "RTX 4090"), stdin=None)
    assert "CUDA is not available" in report.only_problem("not-checked", "warning")["summary"]
    assert world.check("-", input=failed, stdin=None).problems == [("gpu-unsupported", "error")]


def test_a_lock_is_cured_in_its_manifest_and_nothing_is_installed(world):
    lock = uv_lock(
        world,
        "tensorflow 2.18.0",
        "torch 2.5.1 nvidia-cudnn-cu12",
        "nvidia-cudnn-cu12 9.1.0.70",
    )
    result = world.cudacheck("plan", lock)
    assert result.returncode == 0
    assert "uv add --project /project --no-sync torch==2.7.1\n" in result.stdout


def with_manifest(world, manifest, *packages):
    lock = uv_lock(world, *packages)
    world.write("/project/pyproject.toml", manifest)
    return lock


def test_the_plan_changes_the_extra_that_was_chosen(world):
    manifest = '[project.optional-dependencies]\ncpu = ["torch"]\nMy_GPU = ["torch"]\n'
    lock = with_manifest(world, manifest, "torch 2.6.0")
    text = world.host(lock).read_text()
    extra = 'optional-dependencies = { my-gpu = [{ name = "torch" }] }'
    world.write(lock, text.replace('dependencies = [{ name = "torch" }]', extra))
    [add] = commands(world.check(lock, "--extra", "my-gpu", "--gpu", "5090"))
    assert add[-3:] == ["--optional", "My_GPU", "torch==2.8.0"]


def test_the_plan_changes_uvs_older_list_for_development(world):
    lock = with_manifest(world, '[tool.uv]\ndev-dependencies = ["torch"]\n', "torch 2.6.0")
    [add] = commands(world.check(lock, "--gpu", "5090"))
    assert add[-3:] == ["--group", "dev", "torch==2.8.0"]


def test_the_plan_keeps_a_project_installable_on_other_systems(world):
    mac, linux = "jax; sys_platform == 'darwin'", 'sys_platform == "linux"'
    manifest = f"[project]\ndependencies = {[mac, f'jax[cuda13]; {linux}']}\n"
    old = "jax-cuda13-plugin 0.10.2", "jax-cuda13-pjrt 0.10.2", "jaxlib 0.10.2"
    lock = with_manifest(world, manifest, " ".join(["jax 0.10.2", *(x[:-7] for x in old)]), *old)
    *_, remove, restore, add = commands(world.check(lock, *A100_535))
    assert (remove[1], remove[-1], restore[1], restore[-1]) == ("remove", "jax", "add", mac)
    assert add[-3:] == ["--marker", linux, "jax[cuda12]==0.10.2"]


def test_a_bound_on_nvidias_wheel_gets_the_marker_of_its_framework(world):
    manifest = "[project]\ndependencies = [\"tensorflow[and-cuda]; os_name == 'posix'\"]\n"
    packages = "tensorflow 2.18.0 nvidia-cudnn-cu12", "nvidia-cudnn-cu12 9.20.0.48"
    [add] = commands(world.check(with_manifest(world, manifest, *packages), *V100_580))
    assert add[-3:-1] == ["--marker", 'os_name == "posix"']


def test_sources_for_each_extra_are_not_replaced_by_one(world):
    manifest = """[project]\ndependencies = ["torch"]\n[tool.uv.sources]
        torch = [{ index = "cpu", extra = "cpu" }, { index = "cu130", extra = "cu130" }]"""
    report = world.check(with_manifest(world, manifest, "torch 2.16.0"), *A100_535)
    assert commands(report) == []
    assert "ask for torch==2.14.1+cu126, point the entries in [tool.uv.sources]" in words(report)


def test_a_plan_of_words_alone_leaves_the_error(world):
    path = world.write("/pins.txt", "tensorflow==2.18.0\ntorch==2.5.1\n")
    assert world.cudacheck("plan", path).returncode == 1


def test_the_graph_tells_the_cuda_of_an_unknown_package(world):
    lock = uv_lock(world, "solver 1.0 nvidia-cusparse", "nvidia-cusparse 12.6.3.3")
    assert world.check(lock, *A100_535).finding("driver-too-old")["consumers"] == ["solver"]


def test_annotations_point_at_the_line(world):
    world.write("/project/a,b.txt", "numpy==2.0.0\ntorch==2.16.0\n")
    world.working_folder = "/project"
    output = world.cudacheck("./a,b.txt", "--format=github", *A100_535).stdout
    assert output.startswith("::error file=a%2Cb.txt,line=2,title=cudacheck driver-too-old::")


@pytest.mark.parametrize("view", ["text", "markdown", "github"])
def test_each_view_says_what_a_list_cannot_show(world, view):
    path = world.write("/pins.txt", "torch==2.8.0\n")
    assert world.cudacheck(path, "--format", view).stdout.count("A list cannot show") == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["list", "/pins.txt"], "only check, plan and requires"),
        (["/pins.txt", "--import", "torch"], "cannot be combined with --import"),
        (["/pins.txt", "/opt/app"], "cannot be combined with another FILE"),
        (["/pins.txt", "--python", "/usr/bin/python3"], "takes a version"),
        (["/pins.txt", "--python-platform", "macos"], "takes Linux"),
        (["--extra", "gpu"], "need a lock file"),
        (["-"], "standard input is empty"),
    ],
)
def test_misuse_names_its_cause(world, arguments, cause):
    world.write("/pins.txt", "torch==2.8.0\n")
    world.write("/opt/app", Program("app"))
    result = world.cudacheck(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_move_to_a_build_that_pins_a_post_release(world):
    """torch 2.16 asks for cuSPARSELt 0.8.1.post1."""
    plan = judge(world, "torch==2.16.0+cpu", *A100_580)["plan"]
    assert "ask for torch===2.16.0" in plan["steps"][0]["summary"]


def test_the_members_of_a_workspace(world):
    lock = world.write("/project/uv.lock", UV_LOCK)
    chosen = {(): 2, ("--package", "tool"): 1, ("--all-packages",): 3}
    for options, count in chosen.items():
        assert len(world.check(lock, *options)["consumers"]) == count
