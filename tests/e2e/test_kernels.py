"""--kernel: finding a spec as Jupyter does, and judging what it would start."""

import json
import os

import pytest

from kit import HOME, cudnn, live, tensorflow, torch
from kit.live import beside, differences, kernel_spec


@pytest.fixture
def needs_library_path(world):
    """An environment whose TensorFlow works only with this shell's LD_LIBRARY_PATH."""
    venv = world.venv().install(tensorflow("2.18.0"), cudnn("9.1.0.70"))
    world.on_library_path(cudnn("9.7.1"))
    return venv


def test_a_kernel_that_lacks_the_shells_library_path(world, needs_library_path):
    kernel_spec(world, "ml", needs_library_path.python)
    jupyter = beside(world, live.server(world, needs_library_path, LD_LIBRARY_PATH=None))
    assert world.check().is_quiet
    report = world.check("--kernel", "ml", program=jupyter)
    report.only_problem("cudnn-mismatch", "error")
    assert differences(report) == {"LD_LIBRARY_PATH": (None, "/opt/site/lib")}

    kernel_spec(world, "ml", needs_library_path.python, LD_LIBRARY_PATH="/opt/site/lib")
    assert world.check("--kernel", "ml", program=jupyter).is_quiet


def test_without_a_server_a_verdict_that_hangs_on_the_shell_is_a_warning(world, needs_library_path):
    spec = kernel_spec(world, "ml", needs_library_path.python)
    not_a_server = beside(world, live.server(world, needs_library_path, "jupyter-lab", "build"))
    report = world.check("--kernel", "ml", program=not_a_server)
    finding = report.only_problem("not-checked", "warning")
    assert "without this shell's LD_LIBRARY_PATH, tensorflow needs cuDNN" in finding["summary"]
    assert str(spec) in finding.advice
    assert report["subject"]["pid"] is None

    kernel_spec(world, "ml", needs_library_path.python, LD_LIBRARY_PATH="/opt/site/lib")
    assert world.check("--kernel", "ml").is_quiet


def test_a_library_path_that_changes_nothing_is_no_warning(world):
    kernel_spec(world, "ml", world.venv().install(torch("2.8.0")).python)
    world.prepend("LD_LIBRARY_PATH", world.make_folder("/opt/mpi/lib"))
    assert world.check("--kernel", "ml").is_quiet


def test_python_means_the_servers_own_and_its_variables_fill_the_spec(world):
    hub = world.venv("/opt/hub", active=False)
    world.venv()
    spec = {"argv": ["python"], "env": {"CUDA_HOME": "${SITE}/$SITE/$$/${UNSET}", "KEY": "hunter2"}}
    text = "\ufeff" + json.dumps(spec, indent=1).replace("\n", "\r\n")
    world.write("/opt/hub/share/jupyter/kernels/ML/kernel.json", text)
    jupyter = beside(world, live.server(world, hub, "jupyter-lab", "--token=hunter2", SITE="a"))
    for name in ("python3", "mL"):
        report = world.check("--kernel", name, program=jupyter)
        assert report["python"]["prefix"] == "/opt/hub"
    assert differences(report)["CUDA_HOME"] == ("a/a/$/${UNSET}", None)
    assert "hunter2" not in str(dict(report))


def test_servers_that_differ(world):
    venv = world.venv()
    older, newer = (live.server(world, venv, CUDA_HOME=x) for x in ("/older", "/newer"))
    report = world.check("--kernel", "python3", program=beside(world, older, newer))
    assert "older Jupyter server" in report.only_problem("not-checked", "warning")["summary"]
    assert differences(report)["CUDA_HOME"] == ("/newer", None)


def test_the_order_of_the_data_folders(world):
    venv = world.venv()
    world.variables["JUPYTER_PATH"] = "/srv/jupyter"
    folders = ["/srv/jupyter", venv.prefix / "share/jupyter", HOME / ".local/share/jupyter"]
    folders += ["/usr/local/share/jupyter", "/usr/share/jupyter"]
    for spec in [kernel_spec(world, "ml", "python", folder=f"{x}/kernels") for x in folders]:
        assert world.check("--kernel", "ml")["subject"]["spec"] == str(spec)
        world.remove(spec)


def test_wrappers_are_followed(world):
    world.venv()
    conda = world.conda(HOME / "conda/envs/ml", active=False)
    world.write(conda.prefix / "conda-meta/state", '{"env_vars": {"CUDA_HOME": "/stored"}}')
    project = world.venv(HOME / "project/.venv", active=False)
    world.write(HOME / "project/pyproject.toml", "")
    wrappers = {
        f"{HOME}/conda/bin/conda run -n ml --no-capture-output python": (conda, "/stored"),
        f"uv run --with ipykernel --project {HOME}/project": (project, None),
        f"env -u A CUDA_HOME=/set cudacheck run -q -- {project.python}": (project, "/set"),
        f"cudacheck run uv run --project {HOME}/project -- python": (project, None),
    }
    for words, (environment, cuda_home) in wrappers.items():
        kernel_spec(world, "ml", *words.split())
        report = world.check("--kernel", "ml")
        assert report.is_quiet
        assert report["python"]["prefix"] == str(environment.prefix)
        assert differences(report).get("CUDA_HOME", [None])[0] == cuda_home


@pytest.mark.parametrize(("tool", "is_kept"), [("conda", True), ("micromamba", False)])
def test_what_the_active_environment_has_stored_when_another_is_run(world, tool, is_kept):
    active = world.conda(HOME / "conda/envs/base")
    world.write(active.prefix / "conda-meta/state", '{"env_vars": {"CUDA_HOME": "/stored"}}')
    world.variables["CUDA_HOME"] = "/stored"
    other = world.conda(active=False)
    kernel_spec(world, "ml", f"{HOME}/conda/bin/{tool}", "run", "-p", other.prefix, "python")
    assert ("CUDA_HOME" not in differences(world.check("--kernel", "ml"))) == is_kept


def test_a_kernel_whose_run_changes_the_module_path_keeps_its_reason(world):
    venv = world.venv().install(torch("2.8.0"))
    stray = world.venv(HOME / "stray", active=False).install(torch("2.5.1"))
    world.variables["PYTHONPATH"] = str(stray.site)
    kernel_spec(world, "ml", "cudacheck", "run", "--", venv.python)
    report = world.check("--kernel", "ml")
    assert report["consumers"][0]["version"].startswith("2.8.0")
    assert report["python"]["chosen_as"] == "the kernel runs it"


def test_a_kernels_run_cannot_make_the_check_read_a_descriptor(world):
    venv = world.venv().install(torch("2.8.0"))
    kernel_spec(world, "ml", "cudacheck", "run", "--from-python=0", "--", venv.python)
    script = 'echo unread | { cudacheck "$@" > /dev/null; read -r line; echo "$line"; }'
    result = world.cudacheck("--kernel", "ml", program=world.script("/tmp/with-input", script))
    assert result.stdout == "unread\n"


def test_each_resource_dir_of_a_word_is_filled_in(world):
    folders = "LD_LIBRARY_PATH={resource_dir}/a:{resource_dir}/b"
    spec = kernel_spec(world, "ml", "env", folders, world.venv().python)
    value, _ = differences(world.check("--kernel", "ml"))["LD_LIBRARY_PATH"]
    assert value == f"{spec.parent}/a:{spec.parent}/b"


def test_a_fix_for_a_kernel_works_in_its_spec(world):
    venv = world.venv().install(torch("2.5.1"), tensorflow("2.18.0").alone())
    world.in_ld_cache(cudnn("9.7.1"))
    kernel_spec(world, "ml", venv.python)
    fix = world.check("--kernel", "ml").finding("cudnn-mismatch")["fixes"][0]
    kernel_spec(world, "ml", venv.python, **fix["env"])
    assert world.check("--kernel", "ml").is_quiet


def test_a_kernel_that_starts_through_run_is_judged_with_its_fix(world, repository):
    venv = world.venv().install(torch("2.5.1"), tensorflow("2.18.0").alone())
    newer = f"{world.in_ld_cache(cudnn('9.7.1'))}/libcudnn.so.9.7.1"
    world.prepend("LD_LIBRARY_PATH", world.toolkit("12.0") / "lib64")
    recipe = (repository / "recipes/kernel/kernel.json").read_text()
    world.write(live.USER_KERNELS / "ml/kernel.json", recipe)
    assert world.check("--kernel", "ml").exit_status == 1  # the environment has no cudacheck

    world.link(venv.prefix / "bin/cudacheck", "/usr/bin/cudacheck")
    report = world.check("--kernel", "ml")
    assert report.is_quiet
    assert differences(report)["LD_PRELOAD"] == (newer, None)
    assert "through cudacheck run, which will" in world.cudacheck("--kernel", "ml").stdout


def test_the_options_of_the_kernels_run_count(world):
    venv = world.venv().install(torch("2.5.1"), tensorflow("2.18.0").alone())
    world.in_ld_cache(cudnn("9.7.1"))
    kernel_spec(world, "ml", "cudacheck", "run", "--import", "torch", "--", venv.python)
    world.check("--kernel", "ml").only_problem("cudnn-mismatch", "error")
    kernel_spec(world, "ml", "cudacheck", "run", "--nonsense", "--", venv.python)
    assert "refuses its options" in world.cudacheck("--kernel", "ml").stderr


def test_an_unknown_wrapper_is_neither_run_nor_passed(world):
    world.venv().install(torch("2.8.0"))
    kernel_spec(world, "ml", world.script(HOME / "start.sh", ": > /tmp/ran"), "python")
    report = world.check("--kernel", "ml")
    assert "start.sh" in report.only_problem("not-checked", "warning")["summary"]
    assert report["consumers"] == []
    assert not world.host("/tmp/ran").exists()


def test_a_module_that_may_start_another_python_is_not_passed(world):
    kernel_spec(world, "ml", world.venv().python, "-Xfrozen_modules=off", "-m", "remote_kernel")
    finding = world.check("--kernel", "ml").only_problem("not-checked", "warning")
    assert "runs remote_kernel" in finding["summary"]


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("other", "{}", "no Jupyter kernel is named 'other'; known: ml, python3"),
        ("ml", '{"argv": [', "kernel.json is not valid JSON, or is nested too deep"),
        ("ml", '{"argv": []}', 'has no "argv" that starts a program'),
        ("ml", '{"argv": ["python"], "env": {"A": 1}}', "whose values are not all strings"),
        ("ml", '{"argv": ["/gone/bin/python"]}', "there is no program /gone/bin/python"),
    ],
)
def test_bad_kernels(world, name, text, complaint):
    world.venv()
    world.write(live.USER_KERNELS / "ml/kernel.json", text)
    result = world.cudacheck("--kernel", name)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.endswith(f"{complaint}\n")
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("wrapper", "problems"), [("nice", []), ("srun", [("not-checked", "warning")])]
)
def test_a_kernel_behind_a_wrapper_that_only_passes_it_on(world, wrapper, problems):
    venv = world.venv(active=False).install(torch("2.8.0"))
    spec = {"argv": [wrapper, "-n", "1", str(venv.python), "-m", "ipykernel_launcher"]}
    world.write(HOME / ".local/share/jupyter/kernels/ml/kernel.json", json.dumps(spec))
    report = world.check("--kernel", "ml")
    assert (report.statuses, report.problems) == ({"torch": "ok"}, problems)


@pytest.mark.parametrize("home", ["~", "~ann"])
def test_a_tilde_in_the_specs_argv(world, home):
    world.write("/etc/passwd", f"ann:x:77:77::{HOME}:/bin/sh\n")
    venv = world.venv(active=False)
    kernel_spec(world, "ml", f"{home}/venv/bin/python")
    assert world.check("--kernel", "ml")["python"]["prefix"] == str(venv.prefix)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
@pytest.mark.parametrize("owner", [0, 4321], ids=["roots", "own"])
def test_a_venvs_spec_comes_before_the_users_only_if_the_user_owns_the_venv(world, owner):
    venv = world.venv("/opt/venv")
    in_venv = kernel_spec(world, "ml", venv.python, folder="/opt/venv/share/jupyter/kernels")
    in_home = kernel_spec(world, "ml", venv.python)
    os.chown(world.host(venv.prefix), owner, owner)
    world.root.chmod(0o755)
    start = "import os, sys; os.setuid(4321); os.execvp('cudacheck', sys.argv)"
    as_user = world.write("/tmp/as-user", f"#!{venv.python}\n{start}\n")
    report = world.check("--kernel", "ml", program=as_user)
    assert report["subject"]["spec"] == str(in_venv if owner else in_home)
