"""XLA's ptxas, torch's nvcc, and where Triton looks for libcuda."""

from dataclasses import replace

import pytest

from kit import SYSTEM_LIBRARIES, Program, component, cudnn, driver, jax, tensorflow, torch
from kit.compilers import (
    banner,
    let_jax_choose,
    nvcc_wheel,
    place_compiler,
    triton,
)


def on(gpu, driver_version="595"):
    return ("--gpu", gpu, "--driver", driver_version)


def jax_venv(world, version, ptxas="12.9.86"):
    venv = world.venv().install(jax(version), nvcc_wheel(ptxas))
    let_jax_choose(venv, "cuda_nvcc")
    return venv


def tensorflow_venv(world, version="2.18.0"):
    return world.venv().install(tensorflow(version), nvcc_wheel("12.5.82"))


def put_on_path(world, version):
    world.prepend("PATH", "/srv/cuda/bin")
    return place_compiler(world, "/srv/cuda", version)


def assert_cured(world, finding, *arguments):
    world.follow(finding["fixes"][0])
    assert world.check(*arguments).is_quiet


class TestMissing:
    def test_tensorflow_with_no_ptxas_or_libdevice_in_reach(self, world):
        tensorflow_venv(world).uninstall("nvidia-cuda-nvcc-cu12")
        finding = world.check(*on("A100")).only_problem("compiler-missing", "warning")
        assert "ptxas and libdevice" in finding["summary"]
        assert "nvidia-cuda-nvcc-cu12>=12.5" in finding.advice

        without_gpu = world.check()
        assert without_gpu.is_quiet
        assert "compiler-missing" in without_gpu.notes

    def test_conda_tensorflow_does_not_look_in_its_own_prefix(self, world):
        conda = world.conda().install(tensorflow("2.18.0"))
        conda.uninstall("nvidia-cuda-nvcc-cu12")
        place_compiler(world, conda.prefix, "12.5.82")
        world.write(conda.prefix / "conda-meta/cuda-nvcc-tools-12.5.82-h0_0.json", "{}")
        world.variables.update(XLA_FLAGS="--xla_dump_to=/tmp", LD_LIBRARY_PATH=conda.prefix / "lib")
        finding = world.check(*on("A100")).only_problem("compiler-missing", "warning")
        assert "will not find libdevice" in finding["summary"]
        assert_cured(world, finding, *on("A100"))
        assert "--xla_dump_to=/tmp" in world.variables["XLA_FLAGS"]

    def test_the_default_toolkit_serves(self, world):
        tensorflow_venv(world).uninstall("nvidia-cuda-nvcc-cu12")
        place_compiler(world, "/usr/local/cuda", "12.8.93")
        assert world.check(*on("A100")).is_quiet

    def test_the_first_libdevice_folder_ends_the_search(self, world):
        tensorflow_venv(world)
        world.make_folder("/usr/local/cuda/nvvm/libdevice")
        assert world.check(*on("A100")).problems == [("compiler-missing", "warning")]


class TestMismatch:
    def test_an_old_ptxas_on_path_wins_over_pips_under_jax(self, world):
        jax_venv(world, "0.4.38")
        old = put_on_path(world, "11.8.89")
        finding = world.check().only_problem("compiler-mismatch", "warning")
        assert finding.paths("loads") == [old]
        assert_cured(world, finding)

    def test_a_later_jax_prefers_pips(self, world):
        jax_venv(world, "0.6.2")
        put_on_path(world, "11.8.89")
        assert world.check(*on("H100")).is_quiet
        assert not world.host("/tmp/ptxas-ran").exists()

    def test_another_frameworks_cuda_13_folder_distracts_jax(self, world):
        venv = jax_venv(world, "0.6.2")
        let_jax_choose(venv, "cu13", "cuda_nvcc")
        world.make_folder(venv.site / "nvidia/cu13/lib")
        put_on_path(world, "12.4.131")
        finding = world.check(*on("sm_120")).only_problem("compiler-mismatch", "warning")
        assert "does not know sm_120" in finding["summary"]
        assert_cured(world, finding, *on("sm_120"))

    def test_xla_passes_over_a_ptxas_that_it_refuses(self, world):
        tensorflow_venv(world)
        put_on_path(world, "11.5.119")
        report = world.check(*on("A100"))
        assert report.is_quiet
        assert "compiler-mismatch" not in report.notes

    def test_a_cuda_13_ptxas_needs_its_driver_and_its_gpus(self, world):
        tensorflow_venv(world)
        place_compiler(world, "/usr/local/cuda", "13.0.88")
        assert world.check(*on("A100")).is_quiet
        for machine in (on("A100", "570"), on("V100", "580")):
            assert world.check(*machine).problems == [("compiler-mismatch", "warning")]

    def test_a_toolkit_whose_ptxas_is_blamed_is_not_called_harmless(self, world):
        tensorflow_venv(world)
        world.variables["CUDA_HOME"] = world.toolkit("13.0")
        place_compiler(world, world.variables["CUDA_HOME"], "13.0.88")
        world.prepend("PATH", world.variables["CUDA_HOME"] / "bin")
        assert "building extensions" in world.cudacheck(*on("A100")).stdout
        assert "building extensions" not in world.cudacheck(*on("A100", "570")).stdout

    def test_torchs_nvcc_is_a_note_and_is_not_said_twice(self, world):
        world.venv().install(torch("2.8.0"))
        fitting = world.toolkit("12.8")
        world.variables["CUDA_HOME"] = world.toolkit("11.7")
        report = world.check()
        assert report.is_quiet
        finding = report.finding("compiler-mismatch")
        assert "nvcc 11.7, but was built for CUDA 12.8" in finding["summary"]
        assert finding["fixes"][0]["env"] == {"CUDA_HOME": str(fitting)}
        assert world.cudacheck().stdout.count("CUDA 11.7") == 1
        world.variables["CUDA_HOME"] = fitting
        assert "compiler-mismatch" not in world.check().notes


class TestLearningTheVersion:
    def test_without_probes_nothing_is_run(self, world):
        jax_venv(world, "0.4.38")
        put_on_path(world, "11.8.89")
        assert "not-checked" in world.check("--probe", "none").notes
        assert not world.host("/tmp/ptxas-ran").exists()

    def test_from_the_programs_own_text(self, world):
        jax_venv(world, "0.4.38")
        source = f'const char text[] = "{banner("11.8.89")}"; int main(void) {{ return 1; }}'
        world.write(put_on_path(world, "12.9.86"), Program("ptxas", source))
        assert "ptxas 11.8.89" in world.check().finding("compiler-mismatch")["summary"]


class TestKnownBadReleases:
    def test_ptxas_below_12_6_85_under_jax_on_sm_90(self, world):
        jax_venv(world, "0.6.2", ptxas="12.6.77")
        finding = world.check(*on("H100")).only_problem("known-bad-release", "warning")
        assert "nvidia-cuda-nvcc-cu12>=12.6.85" in finding.advice
        assert world.check(*on("A100")).is_quiet

    def test_the_first_mended_ptxas(self, world):
        jax_venv(world, "0.6.2", ptxas="12.6.85")
        assert world.check(*on("H100")).is_quiet

    def test_the_ptxas_that_tensorflow_pins_is_a_note(self, world):
        tensorflow_venv(world)
        report = world.check(*on("H100"))
        assert report.is_quiet
        assert "known-bad-release" in report.notes

    @pytest.mark.parametrize(
        ("version", "problems"), [("9.10.0", [("known-bad-release", "warning")]), ("9.10.2", [])]
    )
    def test_cudnn_under_jax(self, world, version, problems):
        jax_venv(world, "0.6.2").install(cudnn(version))
        assert world.check().problems == problems

    def test_cudnn_with_a_late_cublas_on_several_gpus(self, world):
        cublas = replace(component("cublas", "12.8"), version="12.9.1.4")
        jax_venv(world, "0.6.2").install(cublas)
        assert world.check(*on("A100")).is_quiet
        report = world.check(*on("A100"), "--gpu", "A100")
        assert report.problems == [("known-bad-release", "warning")]

    def test_cublas_that_frees_tensor_memory_twice(self, world):
        venv = jax_venv(world, "0.8.0", ptxas="13.0.88")
        assert world.check(*on("sm_100")).is_quiet
        startup = venv.site / "jax_plugins/xla_cuda13/__init__.py"
        world.write(startup, world.host(startup).read_text() + "# TMEM\n")
        assert world.check(*on("sm_100")).problems == [("known-bad-release", "warning")]
        assert world.check(*on("sm_120")).is_quiet


class TestTriton:
    @pytest.fixture
    def venv(self, world):
        world.add_gpu()
        world.script("/sbin/ldconfig", "")
        return world.venv().install(torch("2.8.0"), triton("3.6.0"))

    @pytest.mark.usefixtures("venv")
    def test_a_driver_that_is_not_in_the_cache(self, world):
        finding = world.check().finding("compiler-missing")
        assert finding["severity"] == "warning"
        assert finding["fixes"][0]["env"] == {"TRITON_LIBCUDA_PATH": str(SYSTEM_LIBRARIES)}
        assert world.check("--driver", "595").is_quiet

    @pytest.mark.usefixtures("venv")
    def test_a_driver_on_the_library_path(self, world):
        world.on_library_path(driver())
        assert "compiler-missing" not in dict(world.check().problems)

    def test_an_older_triton_links_against_libcuda_so(self, world, venv):
        world.ldconfig()
        assert "compiler-missing" not in dict(world.check().problems)
        venv.install(triton("3.1.0"))
        world.remove(SYSTEM_LIBRARIES / "libcuda.so")
        assert "cannot find -lcuda" in world.check().finding("compiler-missing")["symptom"]
        world.link(SYSTEM_LIBRARIES / "libcuda.so", "libcuda.so.1")
        assert "compiler-missing" not in dict(world.check().problems)
