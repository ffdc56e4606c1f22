"""--pid: what a process holds, and what it will load."""

import os

import pytest

from kit import (
    HOME,
    SYSTEM_LIBRARIES,
    Library,
    Program,
    component,
    cudnn,
    live,
    snippets,
    tensorflow,
    torch,
)
from kit.live import check_process, differences


def test_its_own_venv_variables_and_folder_are_judged_and_no_secret_is_shown(world):
    theirs = world.venv(HOME / "job/venv", active=False).install(torch("2.5.1"))
    ours = world.venv()
    world.toolkit("12.0", at=HOME / "job/cuda")
    process = live.python(
        "venv/bin/python", folder=HOME / "job", LD_LIBRARY_PATH="cuda/lib64", HF_TOKEN="hunter2"
    )
    report = check_process(world, process)
    report.only_problem("symbol-missing", "error")
    assert differences(report) == {
        "LD_LIBRARY_PATH": ("cuda/lib64", None),
        "python": (str(theirs.python), str(ours.python)),
    }
    text = world.cudacheck("-v", program=live.beside(world, process, pid=True)).stdout
    assert "LD_LIBRARY_PATH  process  cuda/lib64" in text
    assert "hunter2" not in text + str(dict(report))


def test_a_healthy_process_gets_the_shells_answer(world):
    world.conda().install(torch("2.8.0", build="conda"))
    report = check_process(world, live.python("python", "import torch"))
    assert report.is_quiet
    assert differences(report) == {}
    assert report["consumers"] == world.check()["consumers"]


def test_a_library_that_it_loaded_by_itself_beats_the_search(world):
    world.venv().install(tensorflow("2.18.0"))
    old, *_ = world.place("/opt/old", cudnn("9.1.0"))
    assert world.check().is_quiet
    report = check_process(world, live.python("python", f"import ctypes; ctypes.CDLL('{old}')"))
    assert report.load("tensorflow", "libcudnn.so.9")["path"] == str(old)
    report.only_problem("cudnn-mismatch", "error")
    really = world.really_mapped(
        f"import ctypes; ctypes.CDLL('{old}'); import tensorflow; tensorflow.use_gpu()"
    )
    assert {x for x in really if "libcudnn.so" in x} == {str(old)}


def test_the_venv_is_told_by_its_modules_when_the_arguments_no_longer_do(world):
    venv = world.venv(HOME / "job/venv", active=False).install(torch("2.8.0"))
    moves_on = "import os, torch; os.chdir('/tmp')"
    process = live.python("venv/bin/python", moves_on, folder=HOME / "job", PWD=None)
    assert check_process(world, process)["python"]["prefix"] == str(venv.prefix)


@pytest.mark.parametrize(("options", "found"), [((), ["torch"]), (("-I",), [])])
def test_the_interpreters_options_count(world, options, found):
    world.venv()
    world.on_python_path(HOME / "extra").install(torch("2.8.0"))
    assert list(check_process(world, live.python("python", "", *options)).statuses) == found


@pytest.mark.parametrize("fate", ["deleted", "replaced"])
def test_a_library_that_changed_since_it_was_loaded(world, fate):
    path = world.venv().install(torch("2.8.0")).library("libcudnn.so.9")
    newer = world.write("/tmp/newer", cudnn("9.1.0").libraries[0])
    change = f"os.remove('{path}')" if fate == "deleted" else f"os.rename('{newer}', '{path}')"
    report = check_process(world, live.python("python", f"import os, torch; {change}"))
    finding = report.finding("not-checked")
    assert ("not-checked", "warning") in report.problems
    assert {code for code, _ in report.problems} <= {"not-checked", "package-damaged"}
    assert (finding.paths(), finding["consumers"]) == ([path], ["torch"])
    assert fate in finding["summary"]
    assert "restart" in finding.advice


def test_a_framework_that_was_upgraded_under_it(world):
    path = world.venv().install(torch("2.8.0")).site / "torch/lib/libtorch_cpu.so"
    upgrade = f"""import os, torch
content = open('{path}', 'rb').read(); os.remove('{path}'); open('{path}', 'wb').write(content)"""
    report = check_process(world, live.python("python", upgrade))
    assert report.only_problem("not-checked", "warning").paths() == [str(path)]
    assert report.statuses == {"torch": "unknown"}


def test_neither_a_file_linked_back_nor_an_unrelated_library_is_a_worry(world):
    path = world.venv().install(torch("2.8.0")).library("libcudnn.so.9")
    other = world.write("/opt/libother.so.1", Library("libother.so.1"))
    changes = f"""import ctypes, os, torch
os.link('{path}', '/tmp/cache'); os.remove('{path}'); os.link('/tmp/cache', '{path}')
ctypes.CDLL('{other}'); os.remove('{other}')"""
    report = check_process(world, live.python("python", changes))
    assert report.is_quiet
    assert report.finding("not-checked").paths() == [str(other)]


def test_a_program_is_judged_with_what_it_opened(world):
    runtime, *_ = world.place("/opt/app", component("cuda_runtime", "12.4"))
    source = f"""#include <dlfcn.h>
        #include <stdio.h>
        #include <unistd.h>
        int main(void) {{ dlopen("{runtime}", RTLD_NOW); {live.C_WAITS} }}"""
    libdl = tuple(x.name for x in world.host(SYSTEM_LIBRARIES).glob("libdl.so.2"))  # before 2.34
    program = world.write(HOME / "serve", Program("serve", source=source, needs=libdl))
    report = check_process(world, live.command(program))
    assert report.is_quiet
    assert report["python"] is None
    assert report.load(program, "libcudart.so.12")["path"] == str(runtime)


def test_another_mount_namespace_is_not_checked(world):
    world.venv().install(torch("2.8.0"))
    leaves = "import ctypes; assert ctypes.CDLL(None).unshare(0x10020000) == 0"  # user and mount
    report = check_process(world, live.python("python", leaves))
    assert "mount namespace" in report.only_problem("not-checked", "warning")["summary"]
    assert report["consumers"] == []
    assert check_process(world, live.python("python", leaves), "--import", "torch").exit_status == 1


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can read another user's process")
@pytest.mark.parametrize("user", [0, 4321], ids=["own", "foreign"])
def test_nothing_of_another_users_process_is_executed(world, user):
    venv = world.venv().install(torch("2.8.0"))
    runtime = component("cuda_runtime", "12.8").libraries[0]
    marking = runtime.but(source=runtime.source + snippets.creates("/tmp/loaded"))
    world.write(venv.library("libcudart.so.12"), marking)
    world.write(venv.site / "mark.pth", "import os, sys; sys.flags.quiet or os.mkdir('/tmp/ran')")
    report = check_process(world, live.python("python", f"import os; os.setuid({user})", "-q"))
    assert list(report.statuses) == ["torch"]
    marks = [world.host(x).exists() for x in ("/tmp/loaded", "/tmp/ran")]
    assert marks == [user == 0] * 2
    assert any("another user" in x["summary"] for x in report["findings"]) == (user != 0)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_a_process_that_may_not_be_read(world):
    world.system_python()
    world.root.chmod(0o755)
    result = world.python(
        "import os; os.setuid(4321); os.execlp('cudacheck', 'cudacheck', '--pid', '1')"
    )
    assert result.returncode == 2
    assert result.stderr == "cudacheck: process 1 cannot be read: it belongs to another user\n"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--pid 4000000", "process 4000000 does not exist"),
        ("--pid 1 --kernel ml", "--pid cannot be combined with --kernel"),
        ("--pid 1 --python python3", "--pid cannot be combined with --python"),
        ("--kernel ml ./train", "--kernel cannot be combined with a FILE"),
        ("--pid 1 --extra gpu", "--pid cannot be combined with the options of a lock"),
    ],
)
def test_bad_requests(world, arguments, complaint):
    result = world.cudacheck(*arguments.split())
    assert (result.returncode, result.stdout, result.stderr) == (2, "", f"cudacheck: {complaint}\n")
