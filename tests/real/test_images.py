"""A real image with real torch, and the real ldconfig. They need mmdebstrap and umoci.

No container engine runs: `Root.start` does by hand what NVIDIA's runtime is known to do.
"""

import json
import os
import random
import re
import shutil
import subprocess

import pytest

from catalogue import CATALOGUE, CondaEnvironment, PipEnvironment
from oci_image import SYSTEM_FOLDER, bootstrap, pack, unpack

CATALOGUE.update(
    {
        "torch-2.2-for-bookworm": PipEnvironment("3.11", "torch==2.2.0 numpy<2"),
        "apptainer": CondaEnvironment("apptainer=1.4", cuda=""),
    }
)

SITE = "lib/python3.11/site-packages"
CUDA = "/usr/local/cuda-12.9"
EXCEPTIONS = [
    f"brand={brand},driver>={branch},driver<{branch + 1}"
    for branch in (535, 550, 560, 565, 570)
    for brand in ("unknown", "grid", "tesla", "nvidia", "quadro", "quadrortx", "nvidiartx")
]
VARIABLES = {
    "PATH": "/opt/venv/bin:/usr/local/cuda/bin:/usr/bin:/bin",
    "LD_LIBRARY_PATH": "/usr/local/cuda/lib64",
    "NVIDIA_REQUIRE_CUDA": " ".join(["cuda>=12.9", *EXCEPTIONS]),
    "NVIDIA_VISIBLE_DEVICES": "all",
    "NVIDIA_DRIVER_CAPABILITIES": "compute,utility",
}
REFUSED = ("error", "container-refused")
LOAD_TORCH = """
import ctypes, torch
ctypes.CDLL("libcuda.so.1")
print(open("/proc/self/maps").read())
"""


def compile_c(path, *options, source="int cuInit(void) { return 100; }"):
    command = [os.environ.get("CC", "cc"), "-x", "c", "-", "-x", "none", "-o", path, *options]
    subprocess.run(command, input=source, text=True, check=True)
    return path


def library(path, soname):
    """It needs libc, or as libcuda it would pass for NVIDIA's stub."""
    return compile_c(path, "-shared", "-fPIC", "-Wl,--no-as-needed", f"-Wl,-soname,{soname}")


def report_of(result):
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)


def problems(report):
    return sorted((x["severity"], x["code"]) for x in report["findings"] if x["severity"] != "note")


@pytest.fixture(scope="module")
def outside(cudacheck_program):
    def run(root, *arguments):
        command = [cudacheck_program, *arguments, "--json", "--root", root]
        return report_of(subprocess.run(command, capture_output=True, text=True))

    return run


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def debian(scratch):
    return bootstrap(scratch / "debian")


@pytest.fixture(scope="module")
def base(scratch, debian, installer):
    """Laid out as NVIDIA's base image, with the stub listed as in TensorFlow's, and with a venv."""
    root = debian.clone(scratch / "base")
    files = installer.get("driver-files")
    shutil.copytree(files / "cuda-compat", root.host(f"{CUDA}/compat"), symlinks=True)
    (stub,) = files.glob("targets/*/lib/stubs/libcuda.so")
    shutil.copy(stub, root.host(f"{CUDA}/lib64/stubs/libcuda.so"))
    root.host(f"{CUDA}/lib64/stubs/libcuda.so.1").symlink_to("libcuda.so")
    root.host("/etc/alternatives/cuda").symlink_to(CUDA)
    root.host("/usr/local/cuda").symlink_to("/etc/alternatives/cuda")
    root.host("/etc/ld.so.conf.d/z-cuda-stubs.conf").write_text("/usr/local/cuda/lib64/stubs\n")
    root.output("/sbin/ldconfig")
    root.output("/usr/bin/python3", "-B", "-m", "venv", "--without-pip", "/opt/venv")
    return root


@pytest.fixture(scope="module")
def image(scratch, base, installer):
    packages = installer.get("torch-2.2-for-bookworm") / SITE
    layers = {"/": base.folder, f"/opt/venv/{SITE}": packages}
    root = unpack(pack(scratch / "layout", layers, VARIABLES), scratch / "app")
    shutil.rmtree(scratch / "layout")
    return root


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--driver 535 --gpu A100", []),
        ("--driver 580 --gpu 4090", []),
        ("--driver 570 --gpu 4090", [REFUSED, ("error", "driver-compat")]),
        ("--driver 545 --gpu A100", [REFUSED, ("error", "driver-compat")]),
        ("--driver 545 --gpu A100 --runtime cdi", [("warning", "container-refused")]),
        ("--driver 580 --gpu A100 --runtime gke", [("error", "driver-stub")]),
        ("--driver 580 --gpu A100 --runtime apptainer", []),
        ("--driver 580 --gpu 5090", [("error", "gpu-unsupported")]),
    ],
)
def test_the_report_from_outside_is_that_from_inside(
    image, outside, cudacheck_program, options, expected
):
    def inside(*more):
        command = ["/tmp/cudacheck", "--json", *options.split(), *more]
        return report_of(image.run(*command, mount=cudacheck_program))

    expected = sorted([*expected, ("warning", "compiler-missing")])  # Triton has no gcc here
    report = outside(image.folder.parent, *options.split())
    assert problems(report) == expected
    assert [(x["name"], x["version"]) for x in report["consumers"]] == [("torch", "2.2.0+cu121")]
    report["image"] |= {"root": None, "variables_from": None}
    assert report == inside("--probe", "none")
    probed = inside()
    assert (problems(probed), probed["plan"]) == (expected, report["plan"])


@pytest.mark.parametrize(("driver", "enables_compat"), [("535.183.06", True), ("580.95.05", False)])
def test_torch_maps_what_was_predicted_for_the_start(
    image, outside, tmp_path, driver, enables_compat
):
    report = outside(image.folder.parent, "--driver", driver, "--gpu", "A100")
    started = image.clone(tmp_path / "started")
    try:
        started.start(library(tmp_path / f"libcuda.so.{driver}", "libcuda.so.1"), enables_compat)
        mapped = set(re.findall(r"/\S+$", started.output("python", "-Bc", LOAD_TORCH), re.M))
    finally:
        shutil.rmtree(started.folder)
    (torch,) = report["consumers"]
    predicted = {x["path"] for x in torch["loads"] if x["path"] and x["when"] == "start"}
    assert set() < {x for x in mapped if "/site-packages/nvidia/" in x} <= predicted <= mapped
    libcuda = report["driver"]["path"] or f"{SYSTEM_FOLDER}/libcuda.so.{driver}"
    assert [x for x in mapped if "/libcuda.so" in x] == [libcuda]


@pytest.mark.parametrize("runtime", ["nvidia", "cdi"])
def test_requires_names_the_drivers_that_pass(image, outside, cudacheck_program, runtime):
    bundle = image.folder.parent
    requires = outside(bundle, "requires", "--runtime", runtime)["requires"]
    command = ["/tmp/cudacheck", "requires", "--json", "--runtime", runtime]
    assert report_of(image.run(*command, mount=cudacheck_program))["requires"] == requires
    rows = {x["capability"]: x for x in requires["by_gpu"]}

    def number(driver):
        return (*map(int, driver.split(".")), 0, 0)[:3]

    for gpu, ranges in (("A100", rows["8.0"]["drivers"]), ("4090", rows["8.9"]["geforce_drivers"])):
        ends = [number(x) for each in ranges for x in each.values() if x]
        before = [(a, b, c - 1) if c else (a - 1, 999, 0) for a, b, c in ends]
        for driver in (*ends, *before, (470, 256, 2), (555, 58, 2), (595, 45, 4)):
            machine = ("--driver", ".".join(map(str, driver)), "--gpu", gpu, "--runtime", runtime)
            is_inside = any(
                number(x["from"]) <= driver and (not x["below"] or driver < number(x["below"]))
                for x in ranges
            )
            assert (outside(bundle, *machine)["status"] != "error") == is_inside, (machine, ranges)


def test_a_sandbox_has_the_variables_of_the_image_that_apptainer_made_it_from(
    base, outside, installer, tmp_path
):
    pack(tmp_path / "layout", {"/": base.folder}, VARIABLES)
    tools = installer.get("apptainer") / "bin"
    variables = {"PATH": f"{tools}:{os.defpath}", "HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    command = ["apptainer", "build", "--disable-cache", "--sandbox", "sandbox", "oci:layout"]
    subprocess.run(command, env=variables, cwd=tmp_path, check=True)
    report = outside(tmp_path / "sandbox", "--driver", "535", "--gpu", "4090")
    assert report["python"]["executable"] == "/opt/venv/bin/python3"
    assert report["image"]["runtime"] == "apptainer"
    summaries = {x["code"]: x["summary"] for x in report["findings"]}
    assert "cuda>=12.9" in summaries["container-refused"]
    assert "would have to be run" not in str(summaries)
    allowed = outside(tmp_path / "sandbox", "--driver", "535", "--gpu", "A100")
    assert ("warning", "container-refused") not in problems(allowed)


class TestTheCacheAtTheStart:
    """Generated layouts. The real linker, after the real ldconfig, says which files load."""

    DRIVER = "libcuda.so.550.54.14"
    FOLDERS = ("/opt/a", "/opt/b", "/opt/c", "/usr/local/lib", SYSTEM_FOLDER, "/usr/lib")
    CONFIGS = ("00-a.conf", "cuda.conf", "Z.conf", "z.conf", "a.conf.off", ".b.conf")
    LINES = ("{}", "{}/", "  {} # a", "# {}", "{}=libc6", "include more/*.conf")
    FILES = {  # noqa: RUF012
        "libcuda.so.1": ("libcuda.so.535.183.06", "libcuda.so.570.86.15"),
        "libcudnn.so.9": ("libcudnn.so.9", "libcudnn.so.9.2.1", "libcudnn.so.9.10.2"),
    }

    @pytest.fixture(scope="class")
    def built(self, tmp_path_factory):
        folder = tmp_path_factory.mktemp("built")
        needed = [library(folder / x, x) for x in self.FILES]
        shutil.copy(needed[0], folder / self.DRIVER)
        source = "int main(void) { return 0; }"
        compile_c(folder / "program", "-Wl,--no-as-needed", *needed, source=source)
        return folder

    def lay_out(self, root, built, dice):
        def add_libraries():
            for _ in range(dice.randint(1, 4)):
                soname = dice.choice(list(self.FILES))
                folder = dice.choice(self.FOLDERS)
                if soname != "libcuda.so.1" and dice.random() < 0.15:
                    folder += "/glibc-hwcaps/x86-64-v2"
                path = root.host(f"{folder}/{dice.choice(self.FILES[soname])}")
                path.unlink(missing_ok=True)
                shutil.copy(built / soname, path)
                if dice.random() < 0.5 and not os.path.lexists(path.with_name(soname)):
                    path.with_name(soname).symlink_to(path.name)

        def add_configs():
            for name in [*dice.sample(self.CONFIGS, 2), "more/a.conf"]:
                lines = self.LINES[:-1] if "/" in name else self.LINES
                text = (dice.choice(lines).format(x) for x in dice.sample(self.FOLDERS, 2))
                root.host(f"/etc/ld.so.conf.d/{name}").write_text("\n".join(text) + "\n")

        shutil.copy(built / "program", root.host("/opt/program"))
        add_configs()
        add_libraries()
        root.output("/sbin/ldconfig")  # the cache that the image holds is then out of date
        # ldconfig remembers SONAMEs by inode, size and second, which a replaced file may inherit.
        root.host("/var/cache/ldconfig/aux-cache").unlink()
        add_configs()
        add_libraries()

    @pytest.mark.parametrize("seed", range(int(os.environ.get("CUDACHECK_LAYOUTS", "150"))))
    def test_against_ldconfig(self, debian, built, outside, tmp_path, seed):
        root = debian.clone(tmp_path / "root")
        self.lay_out(root, built, random.Random(seed))
        report = outside(root.folder, "/opt/program", "--driver", "550.54.14", "--gpu", "A100")
        predicted = {x["request"]: x["path"] for x in report["consumers"][0]["loads"]}
        predicted["libcuda.so.1"] = predicted["libcuda.so.1"] or f"{SYSTEM_FOLDER}/{self.DRIVER}"

        root.start(built / self.DRIVER)
        root.variables["LD_TRACE_LOADED_OBJECTS"] = "1"
        found = dict(re.findall(r"(\S+) => (/\S+)", root.output("/opt/program")))
        for soname in self.FILES:
            path = soname in found and root.host(found[soname]).resolve()
            assert predicted[soname] == (f"/{path.relative_to(root.folder)}" if path else None)
        shutil.rmtree(root.folder)
