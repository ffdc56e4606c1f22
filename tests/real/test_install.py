"""Each way to install cudacheck, from a clone of the last commit, ends in a working program."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from stand_ins import build_library

MANUAL = [
    "share/man/man1/cudacheck.1",
    "share/bash-completion/completions/cudacheck",
    "share/fish/vendor_completions.d/cudacheck.fish",
]
ZSH_COMPLETION = "share/zsh/site-functions/_cudacheck"
LICENSES = ["LICENSE", "NOTICE", "libelf/COPYING", "libelf/COPYING-LGPLV3", "cjson/LICENSE"]
LICENSES += ["zlib/LICENSE"]


def attempt(*command, **options):
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )


def run(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def only(paths):
    (path,) = paths
    return path


def pip_install(prefix, *arguments, **options):
    run(sys.executable, "-m", "venv", prefix)
    return attempt(prefix / "bin/python", "-m", "pip", "install", *arguments, **options)


def installed_by_pip(factory, *arguments, **options):
    prefix = factory.mktemp("environment")
    result = pip_install(prefix, *arguments, **options)
    assert result.returncode == 0, result.stdout
    return prefix


@pytest.fixture(scope="module")
def clone(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--quiet", repository, folder)
    return folder


@pytest.fixture(scope="module")
def dist(clone):
    run(clone / "scripts/package")
    return clone / "build/dist"


@pytest.fixture(scope="module")
def toolchain(clone, dist):
    script = 'source scripts/lib/portable.sh && echo "$toolchain"'
    return Path(run("bash", "-c", script, cwd=clone).strip())


@pytest.fixture(scope="module")
def cmake_build(clone):
    run("cmake", "-S", clone, "-B", clone / "build/cmake")
    run("cmake", "--build", clone / "build/cmake", "--parallel", str(os.cpu_count()))
    return clone / "build/cmake"


@pytest.fixture(scope="module")
def deb(cmake_build):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("a .deb needs dpkg-dev")
    run("cpack", cwd=cmake_build)
    return only(cmake_build.glob("*.deb"))


@pytest.fixture(scope="module")
def from_folder(clone, tmp_path_factory):
    return installed_by_pip(tmp_path_factory, ".", cwd=clone)


@pytest.fixture(scope="module")
def from_git_url(clone, tmp_path_factory):
    return installed_by_pip(tmp_path_factory, f"git+file://{clone}")


@pytest.fixture(scope="module")
def from_wheel(dist, tmp_path_factory):
    return installed_by_pip(tmp_path_factory, "--no-index", only(dist.glob("*.whl")))


@pytest.fixture(scope="module")
def from_tarball(dist, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("tarball")
    run("tar", "-xf", only(dist.glob("*-linux-*.tar.gz")), "--strip-components=1", "-C", prefix)
    return prefix


@pytest.fixture(scope="module")
def from_cmake(cmake_build, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", cmake_build, "--prefix", prefix)
    return prefix


@pytest.fixture(scope="module")
def from_deb(deb, tmp_path_factory):
    """dpkg installs into a scratch root, whose records say what this machine has."""
    root = tmp_path_factory.mktemp("root")
    records = root / "var/lib/dpkg"
    for folder in ("info", "updates"):
        (records / folder).mkdir(parents=True)
    shutil.copy("/var/lib/dpkg/status", records)
    shutil.copy("/var/lib/dpkg/info/format", records / "info")
    options = [f"--root={root}", f"--log={root}/log", "--force-not-root,bad-path", "--no-triggers"]
    run("dpkg", *options, "--install", deb)
    return root / "usr"


WAYS = ["from_folder", "from_git_url", "from_tarball", "from_cmake", "from_deb"]
WAYS += [pytest.param("from_wheel", marks=pytest.mark.ci)]


def assert_diagnoses_pinned_cudnn(machine, program):
    machine.program = program
    machine.use_environment("torch-and-tensorflow")
    machine.add_to_library_path("cuda-12.8")
    system_cudnn = machine.add_to_linker_cache("cudnn-9.7") + "/libcudnn.so.9.7.1"

    report = machine.report()
    assert report.exit_status == 1
    assert report.problems == [("error", "cudnn-mismatch")]
    assert report.finding("cudnn-mismatch")["consumers"] == ["tensorflow"]
    roles = report.evidence("cudnn-mismatch")
    assert roles[machine.wheel_file("cudnn/lib/libcudnn.so.9")] == "loads"
    assert roles[system_cudnn] == "hides"


@pytest.mark.parametrize("way", WAYS)
def test_installed_program_diagnoses_torchs_pinned_cudnn(way, request, machine):
    prefix = request.getfixturevalue(way)
    program = prefix / "bin/cudacheck"
    assert program.read_bytes()[:4] == b"\x7fELF"
    zsh = "share/zsh/vendor-completions/_cudacheck" if way == "from_deb" else ZSH_COMPLETION
    assert [file for file in [*MANUAL, zsh] if not (prefix / file).is_file()] == []
    assert_diagnoses_pinned_cudnn(machine, program)


class TestPortableBuild:
    def test_every_name_has_the_version_of_cmakelists(self, clone, dist, from_wheel):
        version = re.search(r"cudacheck VERSION (\S+)", (clone / "CMakeLists.txt").read_text())[1]
        assert run(from_wheel / "bin/cudacheck", "--version") == f"cudacheck {version}\n"
        processor = platform.machine()
        assert {file.name.removeprefix(f"cudacheck-{version}-") for file in dist.iterdir()} == {
            f"py3-none-manylinux2014_{processor}.manylinux_2_17_{processor}.whl",
            f"linux-{processor}.tar.gz",
            "sources.tar.gz",
        }

    def test_wheel_has_the_python_package_and_no_launcher(self, clone, dist):
        names = zipfile.ZipFile(only(dist.glob("*.whl"))).namelist()
        tracked = run("git", "ls-files", "python/cudacheck", cwd=clone).split()
        packed = [f"python/{name}" for name in names if name.startswith("cudacheck/")]
        assert sorted(packed) == sorted(tracked)
        assert [name for name in names if name.endswith("entry_points.txt")] == []

    def test_licences_and_sources_come_with_it(self, dist, from_wheel, from_tarball):
        in_wheel = only(from_wheel.glob("lib/*/site-packages/cudacheck-*.dist-info/licenses"))
        sources = only(dist.glob("*-sources.tar.gz"))
        for folder in (in_wheel, from_tarball / "share/doc/cudacheck"):
            assert [file for file in LICENSES if not (folder / file).is_file()] == []
            assert sources.name in (folder / "NOTICE").read_text()
        with tarfile.open(sources) as archive:
            names = {name.partition("/")[2] for name in archive.getnames()}
        assert {"src/main.c", "third-party/elfutils/libelf/elf_begin.c"} <= names

    def test_source_archive_relinks_with_a_changed_libelf(self, dist, toolchain, tmp_path):
        sources = only(dist.glob("*-sources.tar.gz"))
        run("tar", "-xf", sources, "--strip-components=1", "-C", tmp_path)
        with open(tmp_path / "third-party/elfutils/libelf/elf_begin.c", "a") as source:
            source.write("#include <stdio.h>\n__attribute__((constructor))\n")
            source.write('static void greet(void) { fputs("changed libelf\\n", stderr); }\n')
        cache = tmp_path / "cache"  # the changed library must stay out of the real one
        cache.mkdir()
        (cache / toolchain.name).symlink_to(toolchain)
        variables = {**os.environ, "CUDACHECK_PACKAGE_CACHE": str(cache)}
        run("scripts/package", "--libraries", "third-party", cwd=tmp_path, env=variables)

        tarball = only(tmp_path.glob("build/dist/*-linux-*.tar.gz"))
        run("tar", "-xf", tarball, "--strip-components=1", "-C", cache)
        assert "changed libelf" in run(cache / "bin/cudacheck", "--version")

    @pytest.mark.ci
    def test_needs_only_glibc_2_17(self, from_wheel, from_tarball):
        program = from_tarball / "bin/cudacheck"
        assert program.read_bytes() == (from_wheel / "bin/cudacheck").read_bytes()
        dynamic = run("readelf", "--dynamic", program)
        assert "libc.so.6" in dynamic
        glibc = {"libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0"}
        assert set(re.findall(r"\[(.*)\]", dynamic)) <= glibc
        minors = re.findall(r"GLIBC_2\.(\d+)", run("readelf", "--version-info", program))
        assert max(map(int, minors)) <= 17

    def test_starts_among_broken_libraries(self, from_tarball, from_cmake, tmp_path):
        for name in ("libelf.so.1", "libz.so.1", "libzstd.so.1", "libcjson.so.1"):
            (tmp_path / name).write_text("not a library")
        variables = {"LD_LIBRARY_PATH": str(tmp_path)}
        assert attempt(from_cmake / "bin/cudacheck", "--version", env=variables).returncode == 127
        assert "cudacheck" in run(from_tarball / "bin/cudacheck", "--version", env=variables)

    @pytest.fixture
    def old_glibc(self, toolchain):
        return only(toolchain.glob("*/sysroot/lib64")).resolve()

    def test_diagnoses_under_the_old_linker(
        self, from_tarball, toolchain, old_glibc, machine, tmp_path
    ):
        program = shutil.copy(from_tarball / "bin/cudacheck", tmp_path)
        run("patchelf", "--set-interpreter", old_glibc / "ld-2.17.so", program)
        run("patchelf", "--force-rpath", "--set-rpath", f"{old_glibc}:{toolchain}/lib", program)
        # The fix preloads cuDNN, which would bring this machine's copies, made for a newer glibc.
        for name in ("libm.so.6", "librt.so.1", "libgcc_s.so.1", "libstdc++.so.6", "libz.so.1"):
            run("patchelf", "--add-needed", name, program)
        assert f"{old_glibc}/libc.so.6" in run(program, env={"LD_TRACE_LOADED_OBJECTS": "1"})
        assert_diagnoses_pinned_cudnn(machine, program)

    def test_probes_in_a_root_that_has_only_the_old_glibc(self, from_tarball, old_glibc, tmp_path):
        source = "int cudaRuntimeGetVersion(int *version) { *version = 12040; return 0; }\n"
        build_library(tmp_path / "libcudart.so.12", source)
        build_library(tmp_path / "user.so", "int unused;\n")
        run("patchelf", "--add-needed", "libcudart.so.12", tmp_path / "user.so")
        sandbox = ["bwrap", "--dev", "/dev", "--proc", "/proc", "--ro-bind", tmp_path, "/mnt"]
        sandbox += ["--ro-bind", old_glibc, "/lib64", "--ro-bind", old_glibc, "/lib"]
        sandbox += ["--ro-bind", from_tarball / "bin", "/bin"]
        command = ["/bin/cudacheck", "--json", "--probe", "all", "/mnt/user.so"]
        output = run(*sandbox, "--setenv", "LD_LIBRARY_PATH", "/mnt", *command)
        library = only(json.loads(output)["libraries"])
        assert (library["version"], library["version_source"]) == ("12.4", "probe")


@pytest.mark.ci
def test_the_release_workflow_is_valid(repository, installer):
    actionlint = installer.get("actionlint") / "bin/actionlint"
    run(actionlint, repository / ".github/workflows/release.yml")


def test_deb_depends_on_the_distributions_libraries(deb):
    depends = run("dpkg-deb", "--field", deb, "Depends")
    assert re.findall(r"libcjson1|libelf1", depends) == ["libcjson1", "libelf1"]


def test_pip_names_the_missing_compiler(clone, tmp_path):
    result = pip_install(tmp_path / "environment", clone, env={**os.environ, "CC": "absent-cc"})
    assert result.returncode == 1
    assert "Building cudacheck needs a C compiler" in result.stdout


def test_cross_build_runs_no_program_of_its_own(clone, cudacheck_program, tmp_path):
    cross = ["cmake", "-S", clone, "-B", tmp_path, "-DCMAKE_SYSTEM_NAME=Linux"]
    assert "No man page or completions" in run(*cross)
    assert "cudacheck_manual" not in run("cmake", "--build", tmp_path, "--target", "help")
    run(*cross, f"-DCUDACHECK_NATIVE_PROGRAM={cudacheck_program}")
    assert "cudacheck_manual" in run("cmake", "--build", tmp_path, "--target", "help")
