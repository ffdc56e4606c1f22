"""--root and --env: an unpacked image, from outside."""

import json
import os
import re
import shutil
import struct

import pytest

from kit import Program, cuda, cudnn, tensorflow, torch
from kit.environments import SitePackages
from kit.system import SYSTEM_PYTHON

MACHINE = ("--driver", "580", "--gpu", "A100", "--runtime", "nvidia")
# Root without the right to pass over permissions is like any other user.
UNPRIVILEGED = ("setpriv", "--bounding-set", "-all", "--inh-caps", "-all")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")


def link_absolutely(world, path, target):
    world.write(path, "")
    world.host(path).unlink()
    world.host(path).symlink_to(target)


def give_away(folder):
    """A copy, since a world's files are hard links that others share."""
    copy = shutil.copytree(folder, folder.with_name("given"), symlinks=True)
    for path in [copy, *copy.rglob("*")]:
        os.lchown(path, 54321, 54321)
    return copy


def refusal(world, *arguments, **options):
    result = world.cudacheck_outside(*arguments, **options)
    assert (result.returncode, result.stdout) == (2, "")
    return result.stderr


@pytest.fixture
def conflict(world):
    """TensorFlow gets torch's cuDNN, though the system has one that would do."""
    venv = world.venv("/opt/venv").install(tensorflow("2.18.0"), torch("2.5.1"))
    world.place("/usr/local/cuda-12.8/lib64", cudnn("9.7.1"), *cuda("12.8"))
    link_absolutely(world, venv.python, SYSTEM_PYTHON)
    link_absolutely(world, "/etc/alternatives/cuda", "/usr/local/cuda-12.8")
    link_absolutely(world, "/usr/local/cuda", "/etc/alternatives/cuda")
    world.ldconfig("/usr/local/cuda/lib64")
    return venv


@needs_root
def test_absolute_links_and_another_users_files_give_the_report_from_inside(world, conflict):
    inside = json.loads(world.cudacheck(*MACHINE, "--probe", "none", "--json").stdout)
    variables = [f"--env={name}={value}" for name, value in world.variables.items()]
    root = give_away(world.root)
    outside = world.check_outside(*MACHINE, *variables, root=root, wrapper=UNPRIVILEGED)
    outside.only_problem("cudnn-mismatch", "error")
    assert outside["plan"]["steps"][0]["checked"]
    assert outside["image"]["root"] == str(root)
    assert {**outside, "image": None} == {**inside, "image": None}


@needs_root
def test_a_folder_that_this_user_may_not_read_is_not_taken_for_empty(world):
    world.system_python()
    world.user_site().install(torch("2.5.1"))
    world.host("/home/user").chmod(0o700)
    root = give_away(world.root)
    report = world.check_outside("--env=HOME=/home/user", root=root, wrapper=UNPRIVILEGED)
    assert "/home/user" in report.only_problem("not-checked", "warning")["summary"]


@pytest.mark.parametrize("command", [(), ("list",), ("why", "cudnn"), ("requires", "--json")])
def test_nothing_is_executed_and_no_path_is_left_to_the_kernel(world, conflict, tmp_path, command):
    world.script("/usr/bin/ptxas", "exit 1")
    log = tmp_path / "calls"
    tracer = ("strace", "-f", "-o", log, "-e", "trace=%file,%process")
    result = world.cudacheck_outside(*command, root=world.become_bundle(), wrapper=tracer)
    assert "9.1.0" in result.stdout
    calls = log.read_text()
    assert len(re.findall(r"execve\(", calls)) == 1
    in_root = calls[re.search(r'openat\(\d+, "root"', calls).start() :].splitlines()
    named = [x for x in in_root if re.search(r'\((\w+, )?"[^"]', x)]
    assert len(named) > 1000
    assert [x for x in named if not re.search(r'\(\d+, "(?!\.\.")[^/"]+"', x)] == []
    assert [x for x in named if "NOFOLLOW" not in x and "readlinkat" not in x] == []


@pytest.mark.parametrize(
    "way", ["{}", "../../../../../../../../../../../..{}", "/proc/self/root{}"]
)
def test_no_link_leads_out(world, tmp_path, way):
    world.venv().install(tensorflow("2.18.0")).uninstall("nvidia-cudnn-cu12")
    world.place("/moved", cudnn("9.7.1"))
    outside = world.host("/moved").rename(tmp_path / "outside")
    link_absolutely(world, "/opt/cudnn", way.format(outside))
    world.variables["LD_LIBRARY_PATH"] = f"/opt/cudnn:/../outside:{outside}"
    report = world.check_outside(*MACHINE, root=world.become_bundle())
    report.only_problem("library-missing", "error")
    assert report.copies("cudnn") == []


class TestVariables:
    def test_the_bundle_and_its_rootfs_have_the_same(self, world, conflict):
        bundle = world.become_bundle()
        for root in (bundle, world.root, f"{world.root}/"):
            report = world.check_outside(root=root)
            assert report["python"]["executable"] == str(conflict.python)
            assert report["image"]["variables_from"] == str(bundle / "config.json")

    def test_none_come_from_this_shell(self, world):
        world.system_python()
        world.write("/config.json", '{"process": {"env": ["PATH=/absent"]}}')
        report = world.check_outside("--gpu", "A100")
        assert report["python"]["executable"] == "/usr/bin/python3"
        assert "gpu-hidden" not in dict(report.problems)
        assert "it records no variables" in world.cudacheck_outside().stdout

    def test_env_overrides_the_config(self, world):
        world.venv().install(tensorflow("2.18.0"))
        world.on_library_path(cudnn("9.1.0"))
        bundle = world.become_bundle()
        world.check_outside(root=bundle).only_problem("cudnn-mismatch", "error")
        assert world.check_outside("--env", "LD_LIBRARY_PATH=", root=bundle).is_quiet

    @pytest.mark.parametrize("value", [".", ":/opt/more"])
    def test_a_relative_module_path_starts_at_the_working_folder(self, world, value):
        world.system_python()
        world.on_python_path(world.working_folder).install(torch("2.5.1"))
        world.variables["PYTHONPATH"] = value
        report = world.check_outside(root=world.become_bundle())
        assert [consumer["name"] for consumer in report["consumers"]] == ["torch"]

    def test_an_empty_module_path_is_no_folder(self, world):
        world.system_python()
        world.on_python_path(world.working_folder).install(torch("2.5.1"))
        world.variables["PYTHONPATH"] = ""
        assert world.check()["consumers"] == []

    def test_env_without_a_root_changes_this_shells(self, world):
        world.venv().install(tensorflow("2.18.0"))
        world.place("/opt/old", cudnn("9.1.0"))
        assert world.cudacheck().returncode == 0
        assert "cudnn-mismatch" in world.cudacheck("--env", "LD_LIBRARY_PATH=/opt/old").stdout

    @pytest.mark.parametrize("rootfs", ["/", "../..", "link", "/usr/lib/../.."])
    def test_a_config_cannot_name_this_machine_as_its_root(self, world, tmp_path, rootfs):
        (tmp_path / "link").symlink_to("/")
        config = {"ociVersion": "1.0.2", "root": {"path": rootfs}}
        (tmp_path / "config.json").write_text(json.dumps(config))
        assert "config.json" in refusal(world, root=tmp_path)

    @pytest.mark.parametrize(
        ("count", "length", "words"), [(1001, 1, "more than 1000 variables"), (1, 2**17, "128 KiB")]
    )
    def test_a_config_past_the_limits(self, world, count, length, words):
        world.variables |= {f"A{x}": "a" * length for x in range(count)}
        assert words in refusal(world, root=world.become_bundle())


class TestApptainer:
    @pytest.fixture(autouse=True)
    def sandbox(self, world):
        world.venv("/opt/venv", active=False).install(tensorflow("2.18.0"))
        world.place("/opt/old", cudnn("9.1.0"))
        docker = 'export PATH="/opt/venv/bin:/usr/bin"\nexport OLD="${OLD:-"/opt/old"}"\n'
        world.write("/.singularity.d/env/10-docker2singularity.sh", f"#!/bin/sh\n{docker}")
        world.write("/.singularity.d/env/99-base.sh", "if true; then PS1=x; fi\n")

    def test_the_scripts_are_read_in_order(self, world):
        assert world.check_outside(*MACHINE[:4]).is_quiet
        line = "export LD_LIBRARY_PATH=$OLD:/opt/more\n"
        world.write("/.singularity.d/env/90-environment.sh", line)
        report = world.check_outside(*MACHINE[:4])
        report.only_problem("cudnn-mismatch", "error")
        assert report["image"]["runtime"] == "apptainer"
        recipe = "%environment\n    export LD_LIBRARY_PATH=/opt/more"
        assert report["plan"]["steps"][0]["recipe"] == recipe

    def test_a_line_that_would_have_to_be_run_is_named(self, world):
        world.write("/.singularity.d/env/90-environment.sh", "export A=1\n. /opt/activate\n")
        finding = world.check_outside().only_problem("not-checked", "warning")
        assert "line 2 of /.singularity.d/env/90-environment.sh" in finding["summary"]
        assert world.check_outside("--env", "VIRTUAL_ENV=/opt/venv").is_quiet


class TestPythonFromItsFiles:
    def test_pth_files_add_folders(self, world):
        venv = world.venv()
        SitePackages(world, "/src/a").install(torch("2.5.1"))
        SitePackages(world, "/src/b").install(tensorflow("2.18.0"))
        relative = os.path.relpath("/src/a", venv.site)
        world.write(venv.site / "a.pth", f"# /src/b\nimport sys\r\n{relative}/ \n/absent\n")
        assert world.check_image().statuses == {"torch": "ok"}

    def test_a_link_on_path_leads_to_its_installation(self, world):
        conda = world.conda("/opt/conda", active=False).install(torch("2.5.1"))
        link_absolutely(world, "/usr/bin/python3", conda.python)
        report = world.check_image(*MACHINE)
        assert (report["python"]["prefix"], report.statuses) == ("/opt/conda", {"torch": "ok"})

    def test_a_shim_cannot_be_followed(self, world):
        venv = world.venv(active=False).install(torch("2.5.1"))
        world.script("/usr/bin/python3", f'exec {venv.python} "$@"')
        assert "shim" in world.check_outside().only_problem("not-checked", "warning")["summary"]
        assert world.check_outside("--python", venv.prefix).statuses == {"torch": "ok"}


def test_a_file_is_named_as_from_inside(world):
    world.write("/opt/bin/serve", Program("serve", needs=("libcudnn.so.9",)))
    world.prepend("PATH", "/opt/bin")
    world.working_folder = "/opt"
    bundle = world.become_bundle()
    for name in ("serve", "bin/serve", "/opt/bin/serve"):
        world.check_outside(name, *MACHINE, root=bundle).only_problem("library-missing", "error")
    assert "No such file" in refusal(world, "ls", root=bundle)


def test_an_image_has_no_hardware(world):
    world.venv().install(torch("2.5.1"))
    world.become_jetson()
    report = world.check_outside(root=world.become_bundle())
    assert (report.is_quiet, report["gpus"]) == (True, [])


class TestRefusals:
    @pytest.mark.parametrize(
        "arguments",
        ["verify", "env", "diff a.json b.json", "--pid 1", "--kernel python3", "--probe all"],
    )
    def test_what_would_execute_or_look_at_this_machine(self, world, arguments):
        assert "--root" in refusal(world, *arguments.split())

    def test_explain_without_a_machine(self, world):
        assert "--driver" in refusal(world, "explain", "could not select device driver")

    def test_a_package_list_is_no_image(self, world):
        path = world.write("/pins.txt", "torch==2.5.1\n")
        assert "cannot be combined with --root" in refusal(world, path)
        assert "cannot be combined with --runtime" in world.cudacheck(path, "--runtime=cdi").stderr

    def test_run(self, world):
        result = world.run("cudacheck", "run", "--root", "/", "sh", "-c", "echo ran")
        assert (result.returncode, result.stdout) == (125, "")

    @pytest.mark.parametrize("arguments", ["--env A", "--env =1", "env --env A=1", "--runtime lxc"])
    def test_bad_values(self, world, arguments):
        assert world.cudacheck(*arguments.split()).returncode == 2

    @pytest.mark.parametrize(("machine", "name"), [(21, "POWER"), (243, "RISC-V")])
    def test_an_image_for_another_processor(self, world, machine, name):
        shell = world.host("/bin/sh").read_bytes()
        world.write("/bin/sh", shell[:18] + struct.pack("<H", machine) + shell[20:])
        assert f"is an image for {name}" in refusal(world)

    @pytest.mark.parametrize(
        ("file", "root", "words"),
        [
            ("image.tar", "image.tar", "tar -x"),
            ("image.sif", "image.sif", "apptainer build --sandbox"),
            ("image/oci-layout", "image", "umoci unpack"),
            ("image/lib/ld-musl-x86_64.so.1", "image", "musl"),
            ("image/README", "image", "no root file system"),
            ("other", "image", "No such file"),
        ],
    )
    def test_what_is_no_root(self, world, file, root, words):
        world.write(f"/srv/{file}", "")
        assert words in refusal(world, root=world.host(f"/srv/{root}"))
