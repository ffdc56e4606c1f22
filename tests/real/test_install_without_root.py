"""The README's commands, as an ordinary user in a Debian that has only a compiler and Python."""

import os
import shutil
import subprocess

import pytest

PIP_INSTALL = "python3 -m venv ~/venv && ~/venv/bin/pip install -v ."
# How this machine reaches its package indexes.
NETWORK_FILES = ["/etc/resolv.conf", "/etc/hosts", "/etc/ssl/certs", "/etc/pip.conf"]
NETWORK_VARIABLES = ("_PROXY", "_INDEX_URL", "SSL_CERT_FILE")


@pytest.fixture(scope="module")
def debian(tmp_path_factory):
    if not shutil.which("mmdebstrap"):
        pytest.skip("needs mmdebstrap")
    root = tmp_path_factory.mktemp("debian") / "root"
    packages = "--include=gcc,libc6-dev,python3-venv"
    archive = subprocess.check_output(["mmdebstrap", "-q", "--variant=apt", packages, "bookworm"])
    root.mkdir()
    subprocess.run(["tar", "-x", "--exclude=./dev/*", "-C", root], input=archive, check=True)
    for name in ("etc/hosts", "etc/pip.conf", "usr/local/bin/micromamba"):
        (root / name).touch()
    with open(root / "etc/passwd", "a") as users:
        users.write("user:x:1000:1000::/home:/bin/sh\n")
    yield root
    shutil.rmtree(root)


@pytest.fixture
def shell(debian, repository, tmp_path):
    """Runs a line in a clone. Nothing outside the home folder and /tmp can be written."""
    subprocess.run(["git", "clone", "--quiet", repository, tmp_path / "clone"], check=True)
    variables = {k: v for k, v in os.environ.items() if k.upper().endswith(NETWORK_VARIABLES)}
    variables |= {"HOME": "/home", "PATH": "/usr/local/bin:/usr/bin:/bin"}
    sandbox = [shutil.which("bwrap"), "--unshare-user", "--uid", "1000", "--gid", "1000"]
    sandbox += ["--ro-bind", debian, "/", "--bind", tmp_path, "/home", "--chdir", "/home/clone"]
    sandbox += ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
    for name in NETWORK_FILES:
        sandbox += ["--ro-bind-try", name, name]

    def run(line, *options):
        return subprocess.run(
            [*sandbox, *options, "sh", "-c", line],
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    return run


def assert_checked_a_python(result):
    assert result.returncode == 0, result.stdout
    assert "Python  3.11" in result.stdout


def test_scripts_run_fetches_all_but_the_compiler(shell):
    assert shell("command -v cmake || command -v make || ls /usr/lib/*/libcjson*").returncode != 0
    result = shell("scripts/run")
    assert_checked_a_python(result)
    assert "Fetching cmake make libelf-dev libcjson-dev with apt-get" in result.stdout
    assert_checked_a_python(shell("touch src/main.c && scripts/run", "--unshare-net"))


def test_what_pip_installs_needs_nothing_of_the_build(shell):
    result = shell(PIP_INSTALL)
    assert result.returncode == 0, result.stdout
    assert "Fetching libelf-dev libcjson-dev with apt-get" in result.stdout
    assert_checked_a_python(shell("cd && rm -r clone && venv/bin/cudacheck"))


def test_conda_supplies_libelf_where_the_distribution_does_not(shell):
    assert shell("scripts/fetch ~/own cjson").returncode == 0
    options = ["--ro-bind", "/dev/null", "/usr/bin/apt-get"]
    options += ["--ro-bind", shutil.which("micromamba"), "/usr/local/bin/micromamba"]
    result = shell(f"export CMAKE_PREFIX_PATH=~/own; {PIP_INSTALL}", *options)
    assert result.returncode == 0, result.stdout
    assert "Fetching elfutils with micromamba" in result.stdout
    assert_checked_a_python(shell("cd && rm -r clone && venv/bin/cudacheck"))


def test_scripts_run_finds_the_users_own_libraries(shell):
    install_cjson = "scripts/fetch ~/own cjson && ln -s libcjson.so.1 ~/own/lib/libcjson.so"
    assert shell(install_cjson).returncode == 0
    result = shell("CMAKE_PREFIX_PATH=~/own scripts/run")
    assert_checked_a_python(result)
    assert "Fetching cmake make libelf-dev with apt-get" in result.stdout


def test_offline_it_names_the_packages_to_install(shell):
    result = shell("scripts/run", "--unshare-net")
    assert result.returncode == 2
    assert "apt-get could not fetch them" in result.stdout
    assert result.stdout.endswith("sudo apt-get install -y cmake make libelf-dev libcjson-dev\n")


def test_the_switch_forbids_pip_to_fetch(shell):
    result = shell(f"export CUDACHECK_NO_FETCH=1; {PIP_INSTALL}")
    assert result.returncode == 1
    assert "Fetching" not in result.stdout
    assert "libelf (libelf.h): install libelf-dev" in result.stdout
    assert "libcjson (cjson/cJSON.h): install libcjson-dev" in result.stdout
