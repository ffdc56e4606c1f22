"""Plans that name PyTorch's own index, run by the real installers against a stand-in for it."""

import shutil
from pathlib import Path

import pytest

from local_index import PYTORCH_INDEX, LocalIndex

NEWEST = ["torch==2.16.0", "torchvision==0.29.2", "torchaudio==2.11.1"]
FOR_CUDA_12 = ["torch==2.14.1+cu126", "torchvision==0.29.1+cu126", "torchaudio==2.11.0+cu126"]
USE = (
    "import ctypes, torch\n"
    "print(torch.__version__, ctypes.CDLL('libcudnn.so.9').cudnnGetCudartVersion())"
)


@pytest.fixture
def index(workshop):
    folder = workshop.folder / "index"
    folder.mkdir()
    index = LocalIndex(folder)
    for requirement in NEWEST + FOR_CUDA_12:
        index.publish(requirement)
    for name in [x for x in workshop.variables if x.startswith(("PIP_", "UV_INDEX", "UV_EXTRA"))]:
        del workshop.variables[name]
    workshop.variables.update(
        PIP_CONFIG_FILE="/dev/null",
        PIP_NO_CACHE_DIR="1",
        PIP_DISABLE_PIP_VERSION_CHECK="1",
        PIP_INDEX_URL=f"{index.url}/simple",
        UV_DEFAULT_INDEX=f"{index.url}/simple",
        UV_CACHE_DIR=str(workshop.folder / "uv-cache"),
    )
    workshop.options = ["--driver", "580", "--gpu", "V100"]
    yield index
    index.close()


def follow(workshop, index):
    return workshop.follow_plan(lambda script: script.replace(PYTORCH_INDEX, index.url))


def assert_is_on_cuda_12(workshop):
    assert workshop.problems() == []
    installed = workshop.installed()
    assert {f"{name}=={version}" for name, version in installed.items()} >= set(FOR_CUDA_12)
    assert [x for x in installed if x.startswith("nvidia-") and not x.endswith("-cu12")] == []
    assert workshop.python(USE) == "2.14.1+cu126 12000"


@pytest.mark.ci
@pytest.mark.parametrize("tool", ["pip", "uv"])
def test_torch_and_its_companions_go_back_to_cuda_12(workshop, index, tool):
    workshop.venv(tool, " ".join(NEWEST))
    assert workshop.problems() == [("error", "gpu-unsupported")]
    follow(workshop, index)
    assert_is_on_cuda_12(workshop)


@pytest.mark.parametrize("tool", ["pip", "uv"])
def test_nothing_changes_if_a_wheel_cannot_be_had(workshop, index, tool):
    workshop.venv(tool, " ".join(NEWEST))
    before = workshop.installed(), workshop.python(USE)
    shutil.rmtree(index.folder / "whl/cu126/nvidia-nccl-cu12")
    assert not workshop.source(workshop.script().replace(PYTORCH_INDEX, index.url))
    assert (workshop.installed(), workshop.python(USE)) == before


@pytest.mark.parametrize("tool", ["pip", "uv"])
def test_the_index_may_go_away_once_something_is_removed(workshop, index, tool):
    workshop.venv(tool, " ".join(NEWEST))
    lines = workshop.script().replace(PYTORCH_INDEX, index.url).splitlines()
    removal = next(at for at, line in enumerate(lines) if " uninstall " in line)
    lines.insert(removal, f"rm -r {index.folder}/whl {index.folder}/simple &&")
    assert workshop.source("\n".join(lines))
    assert_is_on_cuda_12(workshop)


@pytest.mark.parametrize("tool", ["pip", "uv"])
def test_a_build_from_the_index_gives_way_to_pypis_of_the_same_release(workshop, index, tool):
    index.publish("torch==2.8.0+cu126")
    index.publish("torch==2.8.0")
    variant = f"--{'index-url' if tool == 'pip' else 'default-index'} {index.url}/whl/cu126"
    workshop.venv(tool, f"{variant} torch==2.8.0+cu126")
    workshop.options = ["--driver", "580", "--gpu", "RTX 5090"]
    follow(workshop, index)
    assert (workshop.problems(), workshop.installed()["torch"]) == ([], "2.8.0")


@pytest.mark.ci
def test_a_uv_project(workshop, index):
    project = workshop.project(["torch", "torchvision", "torchaudio"])
    workshop.run("uv sync", project)
    follow(workshop, index)
    assert_is_on_cuda_12(workshop)
    assert "explicit = true" in (project / "pyproject.toml").read_text()
    workshop.run("uv sync", project)
    assert_is_on_cuda_12(workshop)


def test_poetry(workshop, index):
    workshop.add_tool("poetry")
    source = f'[[tool.poetry.source]]\nname = "local"\nurl = "{index.url}/simple"\n'
    project = workshop.project(NEWEST, f"[tool.poetry]\npackage-mode = false\n{source}")
    workshop.run('poetry env use "$UV_PYTHON" && poetry install', project)
    follow(workshop, index)
    assert_is_on_cuda_12(workshop)
    workshop.run("poetry sync", project)
    assert_is_on_cuda_12(workshop)


def test_poetry_with_its_environment_outside_the_project(workshop, index):
    workshop.add_tool("poetry")
    workshop.variables["POETRY_VIRTUALENVS_IN_PROJECT"] = "0"
    source = f'[[tool.poetry.source]]\nname = "local"\nurl = "{index.url}/simple"\n'
    project = workshop.project(NEWEST, f"[tool.poetry]\npackage-mode = false\n{source}")
    workshop.run('poetry env use "$UV_PYTHON" && poetry install', project)
    environment = workshop.use(Path(workshop.run("poetry env info --path", project).strip()))

    def plan_in(folder):
        command = f"{workshop.machine.program} plan --python {environment} --driver 580 --gpu V100"
        return workshop.run(command, folder)

    assert f"poetry -C {project}" in plan_in(project)
    other = workshop.folder / "other"
    shutil.copytree(project, other)
    assert "poetry -C" not in plan_in(other)


def test_poetry_keeps_the_markers(workshop, index):
    workshop.add_tool("poetry")
    source = f'[[tool.poetry.source]]\nname = "local"\nurl = "{index.url}/simple"\n'
    on_linux = [f'{requirement}; sys_platform == "linux"' for requirement in NEWEST]
    project = workshop.project(on_linux, f"[tool.poetry]\npackage-mode = false\n{source}")
    workshop.run('poetry env use "$UV_PYTHON" && poetry install', project)
    follow(workshop, index)
    workshop.run("poetry sync", project)
    assert_is_on_cuda_12(workshop)
    manifest = (project / "pyproject.toml").read_text()
    assert manifest.count("sys_platform") == len(NEWEST)


@pytest.mark.parametrize("tool", ["uv", "poetry"])
def test_a_project_that_asks_for_jax_with_the_extra_for_cuda_13(workshop, index, tool):
    index.publish("jax[cuda13]==0.8.0")
    index.publish("jax[cuda12]==0.8.0")
    source = f'[[tool.poetry.source]]\nname = "local"\nurl = "{index.url}/simple"\n'
    more = f"[tool.poetry]\npackage-mode = false\n{source}"
    project = workshop.project(["jax[cuda13]==0.8.0"], more)
    if tool == "poetry":
        workshop.add_tool("poetry")
        workshop.run('poetry env use "$UV_PYTHON"', project)
    workshop.run(f"{tool} sync", project)

    follow(workshop, index)
    workshop.run(f"{tool} sync", project)
    assert workshop.problems() == []
    assert [x for x in workshop.installed() if "cuda13" in x or "cu13" in x] == []
    workshop.python("import jax; assert jax.use_gpu()")


def test_a_uv_project_that_has_torch_in_an_extra(workshop, index):
    project = workshop.project([], f"[project.optional-dependencies]\ngpu = {NEWEST!r}\n")
    workshop.run("uv sync --extra gpu", project)
    follow(workshop, index)
    workshop.run("uv sync --extra gpu", project)
    assert_is_on_cuda_12(workshop)
