"""Variables of the frameworks' own that change what they load or accept."""

import json

import pytest

from kit import HOME, SYSTEM_LIBRARIES, component, cudnn, jax, tensorflow, torch
from kit.consumers import pure_package
from kit.driver import STUB
from kit.report import Report


def predicted(world, *arguments):
    """The stand-ins ignore these variables, so a checked fix cannot be held against them."""
    result = world.cudacheck(*arguments, "--json")
    return Report(json.loads(result.stdout), result.returncode)


class TestPytorchSkipCudnnCompatibilityCheck:
    @pytest.mark.parametrize(("value", "skips"), [("1", True), ("0", False), ("true", False)])
    def test_only_1_lets_an_older_cudnn_pass(self, world, value, skips):
        world.venv().install(torch("2.8.0"), cudnn("9.1.0.70"))
        world.check().only_problem("cudnn-mismatch", "error")
        world.variables["PYTORCH_SKIP_CUDNN_COMPATIBILITY_CHECK"] = value
        assert world.check().problems == ([] if skips else [("cudnn-mismatch", "error")])

    def test_tensorflow_still_refuses(self, world):
        world.venv().install(tensorflow("2.18.0"), torch("2.8.0"), cudnn("9.1.0.70"))
        world.variables["PYTORCH_SKIP_CUDNN_COMPATIBILITY_CHECK"] = "1"
        assert world.check().only_problem("cudnn-mismatch", "error")["consumers"] == ["tensorflow"]


class TestTorchUseRtldGlobal:
    @pytest.mark.parametrize(("value", "preloads"), [("1", False), ("0", False), ("", True)])
    def test_any_value_turns_the_preloads_off(self, world, value, preloads):
        def nvrtc_comes_at():
            return world.check().load("torch", "libnvrtc.so.12")["when"]

        world.venv().install(torch("2.8.0"))
        world.add_gpu()
        assert nvrtc_comes_at() == "start"
        world.variables["TORCH_USE_RTLD_GLOBAL"] = value
        assert nvrtc_comes_at() == ("start" if preloads else "use")

    def test_wheels_in_another_folder_are_no_longer_found(self, world):
        package = torch("2.8.0")
        world.venv().install(package.alone())
        world.on_python_path("/srv/wheels").install(*package.brings)
        world.add_gpu()
        assert world.check().statuses == {"torch": "ok"}
        world.variables["TORCH_USE_RTLD_GLOBAL"] = "1"
        assert ("library-missing", "error") in predicted(world).problems


class TestJaxSkipCudaConstraintsCheck:
    @pytest.mark.parametrize(("value", "skips"), [("1", True), ("0", True), ("", False)])
    def test_any_value_lifts_the_floor_on_the_runtime(self, world, value, skips):
        world.venv().install(jax("0.6.2"), component("cuda_runtime", "12.0"))
        world.check().only_problem("runtime-mismatch", "error")
        world.variables["JAX_SKIP_CUDA_CONSTRAINTS_CHECK"] = value
        assert world.check().problems == ([] if skips else [("runtime-mismatch", "error")])

    def test_xla_still_refuses_an_older_cudnn(self, world):
        world.venv().install(jax("0.6.2"), cudnn("9.1.0.70"))
        world.variables["JAX_SKIP_CUDA_CONSTRAINTS_CHECK"] = "1"
        assert world.check().problems == [("cudnn-mismatch", "error")]


class TestNumbaCudaDriver:
    @pytest.fixture(autouse=True)
    def machine(self, world):
        world.venv().install(pure_package("numba"))
        world.add_gpu()

    @staticmethod
    def drivers(world):
        return world.check("--import", "numba").loaded_paths("numba")

    def test_it_names_the_file_to_open(self, world):
        other = world.add_libcuda(folder="/opt/driver")
        assert self.drivers(world) == {world.resolve(SYSTEM_LIBRARIES / "libcuda.so.1")}
        world.variables["NUMBA_CUDA_DRIVER"] = other
        assert self.drivers(world) == {str(other)}

    def test_a_bare_name_is_a_file_in_the_working_folder(self, world):
        world.variables["NUMBA_CUDA_DRIVER"] = "libcuda.so.1"
        assert self.drivers(world) == set()
        other = world.add_libcuda(folder=HOME)
        assert self.drivers(world) == {str(other)}

    def test_a_stub_that_it_names_is_an_error(self, world):
        stub = world.write("/opt/cuda/stubs/libcuda.so", STUB)
        assert ("driver-stub", "error") not in world.check("--import", "numba").problems
        world.variables["NUMBA_CUDA_DRIVER"] = stub
        assert world.check("--import", "numba").finding("driver-stub").paths("loads") == [str(stub)]

    def test_an_empty_one_means_the_usual_search(self, world):
        world.variables["NUMBA_CUDA_DRIVER"] = ""
        assert self.drivers(world) == {world.resolve(SYSTEM_LIBRARIES / "libcuda.so.1")}


class TestKerasHome:
    @pytest.fixture(autouse=True)
    def machine(self, world):
        world.venv().install(torch("2.8.0"), jax("0.8.0"), pure_package("keras", "3.6.0"))
        world.write(HOME / ".keras/keras.json", '{"backend": "jax"}')
        world.write(HOME / "project/keras.json", '{"backend": "torch"}')

    @staticmethod
    def cuda_of_the_backend(world):
        return world.check().consumer("keras")["built_for"]["cuda"]

    @pytest.mark.parametrize("folder", [HOME / "project", "project", "~/project"], ids=str)
    def test_its_file_chooses_the_backend(self, world, folder):
        assert self.cuda_of_the_backend(world).startswith("13")
        world.variables["KERAS_HOME"] = folder
        assert self.cuda_of_the_backend(world) == "12.8"

    def test_without_a_file_there_the_one_at_home_is_not_read(self, world):
        world.variables["KERAS_HOME"] = world.make_folder("/srv/empty")
        finding = world.check("--import", "keras").finding("not-checked")
        assert "tensorflow" in finding["summary"]

    def test_keras_backend_beats_it(self, world):
        world.variables.update(KERAS_HOME=HOME / "project", KERAS_BACKEND="jax")
        assert self.cuda_of_the_backend(world).startswith("13")


class TestTfUseLegacyKeras:
    @pytest.mark.parametrize(
        ("value", "is_legacy"),
        [("1", True), ("true", True), ("True", True), ("", False), ("0", False)],
    )
    def test_tensorflow_no_longer_imports_the_backend_of_keras_3(self, world, value, is_legacy):
        def cudnn_version():
            report = predicted(world, "--import", "tensorflow")
            return report.load("tensorflow", "libcudnn.so.9")["version"]

        # torch brings in its own cuDNN, which then wins over the one on the path.
        keras = pure_package("keras", "3.6.0")
        world.venv().install(torch("2.8.0"), tensorflow("2.18.0").alone(), keras)
        world.on_library_path(cudnn("9.7.1"))
        world.variables["KERAS_BACKEND"] = "torch"
        assert cudnn_version() == "9.10.2"
        world.variables["TF_USE_LEGACY_KERAS"] = value
        assert cudnn_version() == ("9.7.1" if is_legacy else "9.10.2")
