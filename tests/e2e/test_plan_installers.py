"""A plan speaks to the tool that owns the environment."""

import subprocess
from dataclasses import replace

import pytest

from kit import HOME, cudnn, jax, nccl, torch
from kit.consumers import onnxruntime
from kit.environments import SitePackages
from kit.package import Distribution
from kit.plans import commands, installs, removals, words
from kit.system import PYTHON_NAME

CUDNN = "nvidia-cudnn-cu12>=9.8.0.87,<10"
OLD_DRIVER = ("--driver", "535", "--gpu", "A100")


def installed_by(tool, world, environment):
    for record in world.host(environment.site).glob("*.dist-info"):
        world.write(environment.site / record.name / "INSTALLER", tool)
    return environment


def project(world, tool, lock, *packages, manifest="[project]\n"):
    world.write(HOME / lock, "")
    world.write(HOME / "pyproject.toml", manifest)
    return installed_by(tool, world, world.venv(HOME / ".venv").install(*packages))


def verbs(report):
    known = {"wheel", "install", "uninstall", "add", "sync", "lock", "rm", "remove"}
    return [next((x for x in line if x in known), line[0]) for line in commands(report)]


def test_pip_needs_no_uv_and_removes_nothing_before_it_has_the_replacement(world):
    venv = world.venv().install(torch("2.16.0"))
    report = world.check(*OLD_DRIVER)
    assert verbs(report) == ["wheel", "uninstall", "install", "rm"]
    assert all(x[:3] == [str(venv.python), "-m", "pip"] for x in commands(report)[:3])
    assert "--no-index" in commands(report)[2]


def test_uv_restores_shared_files_from_its_cache(world):
    installed_by("uv", world, world.venv().install(torch("2.16.0")))
    report = world.check(*OLD_DRIVER)
    assert verbs(report) == ["install", "uninstall", "install"]
    assert "--offline" in commands(report)[2]
    world.variables["UV_NO_CACHE"] = "1"
    assert "--offline" not in commands(world.check(*OLD_DRIVER))[2]


def test_a_uv_project_adds_the_wheel(world):
    project(world, "uv", "uv.lock", jax("0.6.2"), cudnn("9.1.0.70"))
    assert commands(world.check()) == [["uv", "add", "--project", str(HOME), CUDNN]]


@pytest.mark.parametrize(
    "manifest",
    [
        '[project]\nname = "x"',
        "[project]\r\n[tool.uv]\r\npackage = false\r\n[tool.other]\r\n",
        "[tool.uv.sources]\n",
        '[tool.uv]\noverride-dependencies = [\n  "six<2",\n]\n',
    ],
)
def test_an_override_goes_into_any_manifest(world, tmp_path, manifest):
    tomllib = pytest.importorskip("tomllib")
    trees = Distribution("trees", "1.0", {"trees/__init__.py": ""}, ["nvidia-nccl-cu12"])
    project(world, "uv", "uv.lock", torch("2.11.0"), nccl("2.21.5", 12), trees, manifest=manifest)
    report = world.check()
    assert "will not last" not in words(report)

    edit = report["plan"]["steps"][0]["command"].partition(" &&\nuv ")[0]
    edit = edit.replace(str(HOME), str(world.host(HOME)))
    for _ in range(2):
        subprocess.run(["sh", "-c", edit], check=True)
    settings = tomllib.loads(world.host(HOME / "pyproject.toml").read_text())["tool"]["uv"]
    wanted = {
        "nvidia-nccl-cu12; sys_platform == 'never'",
        *(["six<2"] if "six" in manifest else []),
    }
    assert set(settings["override-dependencies"]) == wanted


def test_the_projects_own_bound_is_rewritten_rather_than_overridden(world):
    own = Distribution("demo", "1.0", {"demo.pth": ""}, ["torch==2.5.1"])
    venv = project(world, "uv", "uv.lock", torch("2.5.1"), own)
    world.write(venv.site / "demo-1.0.dist-info/direct_url.json", f'{{"url": "file://{HOME}"}}')
    report = world.check("--driver", "575", "--gpu", "RTX 5090")
    assert commands(report) == [["uv", "add", "--project", str(HOME), "torch==2.8.0"]]


def test_poetry_takes_a_build_from_an_explicit_source(world):
    project(world, "Poetry 2.5.1", "poetry.lock", torch("2.16.0"))
    source, add, *_ = commands(world.check(*OLD_DRIVER))
    assert source[3:7] == ["source", "add", "--priority=explicit", "pytorch-cu126"]
    assert add[-3:] == ["--source", "pytorch-cu126", "torch==2.14.1+cu126"]


@pytest.mark.parametrize("name", ["other-AAAAAAAA-py3.11", "unrelated"])
def test_another_projects_environment_leaves_this_project_alone(world, name):
    world.write(HOME / "poetry.lock", "")
    world.write(HOME / "pyproject.toml", "[project]\n")
    venv = world.venv(f"/opt/{name}", active=False).install(torch("2.16.0"))
    installed_by("Poetry 2.5.1", world, venv)
    programs = {line[0] for line in commands(world.check("--python", venv.python, *OLD_DRIVER))}
    assert programs == {str(venv.python), "rm"}


def test_an_index_that_is_named_in_single_quotes_is_not_added_again(world):
    manifest = "[project]\n[[tool.uv.index]]\nname = 'pytorch-cu126'\n"
    project(world, "uv", "uv.lock", torch("2.16.0"), manifest=manifest)
    edit = world.check(*OLD_DRIVER)["plan"]["steps"][0]["command"].partition(" &&\nuv ")[0]
    subprocess.run(["sh", "-c", edit.replace(str(HOME), str(world.host(HOME)))], check=True)
    assert world.host(HOME / "pyproject.toml").read_text() == manifest


def test_poetry_keeps_a_marker(world):
    manifest = """[project]\ndependencies = ["torch; sys_platform == 'linux'"]\n"""
    project(world, "Poetry 2.5.1", "poetry.lock", torch("2.16.0"), manifest=manifest)
    add = commands(world.check(*OLD_DRIVER))[1]
    assert add[add.index("--markers") + 1] == 'sys_platform == "linux"'


@pytest.mark.parametrize(
    "manifest",
    [
        """[project]\ndependencies = ["torch<2.3; os_name == 'nt'", "torch; os_name != 'nt'"]""",
        '[tool.poetry.dependencies]\ntorch = {version = "*", platform = "linux"}',
        '[tool.poetry.dependencies]\ntorch = {version = "*", python = "<3.13"}',
        '[tool.poetry.dev-dependencies]\ntorch = "*"',
        '[tool.poetry.dependencies]\nTorch = [{version = "*", python = "<4"}, {version = "2.2"}]',
        """[tool.poetry.group.gpu.dependencies]\ntorch = {markers = "os_name != 'nt'"}""",
    ],
)
def test_poetry_is_not_told_to_overwrite_conditions(world, manifest):
    project(world, "Poetry 2.5.1", "poetry.lock", torch("2.16.0"), manifest=manifest)
    (step,) = world.check(*OLD_DRIVER)["plan"]["steps"]
    assert not step["command"]
    assert "ask for torch==2.14.1+cu126" in step["summary"]


def test_what_poetry_cannot_keep_is_said_not_to_last(world):
    trees = Distribution("trees", "1.0", {"trees/__init__.py": ""}, ["nvidia-nccl-cu12"])
    project(world, "Poetry 2.5.1", "poetry.lock", torch("2.11.0"), nccl("2.21.5", 12), trees)
    assert "the next poetry install undoes it" in words(world.check())


@pytest.mark.parametrize(
    ("variables", "tool"), [({}, "conda"), ({"MAMBA_EXE": "/opt/micromamba"}, "micromamba")]
)
def test_conda_is_told_to_keep_the_framework(world, variables, tool):
    conda = world.conda().install(torch("2.8.0", "conda"), cudnn("9.1.0.70"))
    world.write(conda.prefix / "conda-meta/pytorch-2.8.0-cuda128_mkl_300.json", "{}")
    world.variables.update(variables)
    [command] = commands(world.check())
    assert command[1:6] == [tool, "install", "-y", "-p", str(conda.prefix)]
    assert command[6:] == ["libcudnn>=9.10,<10", "pytorch ==2.8.0 *cuda12*"]


@pytest.mark.parametrize(
    ("machine", "specs"),
    [
        (("470", "V100"), ["pytorch <=2.5.1 *cuda11*", "cuda-version >=11,<12"]),
        (("580", "RTX 5090"), ["pytorch >2.5.1 *cuda12*", "cuda-version >=12.8,<13"]),
    ],
)
def test_conda_is_given_the_framework_and_its_cuda_build(world, machine, specs):
    conda = world.conda().install(torch("2.5.1", "conda"))
    world.write(conda.prefix / "conda-meta/pytorch-2.5.1-cuda124_mkl_300.json", "{}")
    [command] = commands(world.check("--driver", machine[0], "--gpu", machine[1]))
    assert command[0].startswith("CONDA_OVERRIDE_CUDA=")
    assert command[-2:] == specs


def test_a_cuda_11_conda_environment_is_not_advised_packages_of_cuda_12(world):
    conda = world.conda().install(torch("2.0.1", "conda"))
    conda.uninstall("nvidia-cuda-runtime-cu11")
    report = world.check("--gpu", "V100")
    assert "cudatoolkit>=11.7,<12" in commands(report)[0]
    assert not any(x.startswith("cuda-") for line in commands(report) for x in line)


@pytest.mark.parametrize(("name", "has_command"), [("default", True), ("gpu", False)])
def test_pixi(world, name, has_command):
    conda = world.conda(HOME / ".pixi/envs" / name).install(torch("2.5.1", "conda"))
    world.write(conda.prefix / "conda-meta/pytorch-2.5.1-cuda124_mkl_300.json", "{}")
    world.write(conda.prefix / "conda-meta/pixi", "{}")
    report = world.check("--driver", "470", "--gpu", "V100")
    assert all("pixi" in line for line in commands(report))
    assert bool(commands(report)) == has_command
    assert "torch built for CUDA 11" in words(report)


def test_the_systems_python_is_left_alone(world):
    python = world.system_python()
    SitePackages(world, HOME / ".local/lib" / PYTHON_NAME / "site-packages").install(
        torch("2.16.0")
    )
    report = world.check(*OLD_DRIVER)
    make, install, activate = commands(report)
    assert make[:3] == [str(python), "-m", "venv"]
    assert install[0] == f"{make[-1]}/bin/python"
    assert activate == [".", f"{make[-1]}/bin/activate"]
    assert installs(report) == ["torch==2.14.1+cu126"]


def test_uv_restores_all_that_cuda_11_and_12_have_in_one_folder(world):
    installed_by("uv", world, world.venv().install(torch("2.2.0")))
    report = world.check("--driver", "470", "--gpu", "V100")
    assert {"nvidia-cublas-cu12", "nvidia-cublas-cu11"} <= set(removals(report))


@pytest.mark.parametrize(
    ("manifest", "option"),
    [
        ('[project]\ndependencies = [\n  "numpy", # "torch"\n  "ONNXRuntime>=1",\n]\n', []),
        ("[project.optional-dependencies]\r\ngpu = ['onnxruntime']\r\n", ["--optional", "gpu"]),
        ('[dependency-groups]\nlint = ["a"]\nrun = [\n"onnxruntime"]', ["--group", "run"]),
    ],
)
def test_a_project_no_longer_asks_for_what_goes(world, manifest, option):
    cpu = replace(onnxruntime(gpu=False), version="1.22.0")
    project(world, "uv", "uv.lock", cpu, manifest=manifest)
    add, remove, *_ = commands(world.check("--driver", "570", "--gpu", "A100"))
    assert add[4 : 4 + len(option)] == option
    assert remove == ["uv", "remove", "--project", str(HOME), "--no-sync", *option, "onnxruntime"]


def test_of_several_extras_the_one_that_is_installed_changes(world):
    manifest = '[project.optional-dependencies]\nold = ["torch<2.5"]\nnew = ["torch>=2.5"]\n'
    project(world, "uv", "uv.lock", torch("2.5.1"), manifest=manifest)
    [add] = commands(world.check("--driver", "575", "--gpu", "RTX 5090"))
    assert add[-3:] == ["--optional", "new", "torch==2.8.0"]


def test_poetry_also_repairs_what_its_add_does_not_touch(world):
    venv = project(world, "Poetry 2.5.1", "poetry.lock", jax("0.6.2"), cudnn("9.1.0.70"))
    world.write(venv.library("libcufft.so.11"), "")
    assert installs(world.check()) == [CUDNN, "nvidia-cufft-cu12==11.3.3.83"]


def test_pip_cannot_replace_what_pythonpath_brings(world):
    world.venv()
    world.on_python_path("/opt/modules/torch").install(torch("2.16.0"))
    report = world.check(*OLD_DRIVER)
    assert commands(report) == []
    assert "comes from /opt/modules/torch, outside this environment" in words(report)


def test_an_environment_that_is_not_the_users_to_write_is_left_alone(world):
    venv = world.venv("/opt/shared").install(torch("2.16.0"))
    world.host(venv.prefix).chmod(0o555)
    world.user = 1000
    assert commands(world.check(*OLD_DRIVER))[0][1:3] == ["-m", "venv"]


def test_a_range_is_not_offered_beside_pypi(world):
    world.venv().install(jax("0.8.0"), torch("2.40.0"))
    assert "torch==2.14.1+cu126" in installs(world.check(*OLD_DRIVER))
