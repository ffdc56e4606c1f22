"""Set-ups that people really met. Each test shows the real failure, then cudacheck's finding."""

import pytest


@pytest.mark.ci
class TestTorchPinsACudnnTooOldForTensorflow:
    @pytest.fixture
    def system_cudnn(self, machine):
        machine.use_environment("torch-and-tensorflow")
        machine.add_to_library_path("cuda-12.8")
        return machine.add_to_linker_cache("cudnn-9.7") + "/libcudnn.so.9.7.1"

    @pytest.mark.usefixtures("system_cudnn")
    def test_torch_is_fine(self, machine):
        truth = machine.really_run("torch")
        assert truth.works
        assert truth.loaded_cudnn == 90100

        report = machine.report()
        assert report.consumer("torch")["status"] == "ok"
        assert report.files("torch", "start") == truth.start
        assert report.files("torch", "start", "use") == truth.after_use

    def test_tensorflow_gets_the_pinned_copy_and_not_the_systems(self, machine, system_cudnn):
        symptom = "Loaded runtime CuDNN library: 9.1.0 but source was compiled with: 9.3.0"
        assert symptom in machine.really_start_tensorflows_cudnn()
        truth = machine.really_run("tensorflow")
        pinned_cudnn = truth.file("libcudnn.so")
        assert "/site-packages/nvidia/" in pinned_cudnn

        report = machine.report()
        assert report.exit_status == 1
        assert report.problems == [("error", "cudnn-mismatch")]
        assert report.finding("cudnn-mismatch")["consumers"] == ["tensorflow"]
        assert symptom in report.finding("cudnn-mismatch")["symptom"]
        assert report.evidence("cudnn-mismatch")[pinned_cudnn] == "loads"
        assert report.evidence("cudnn-mismatch")[system_cudnn] == "hides"
        assert report.files("tensorflow", "start") == truth.start
        assert report.files("tensorflow", "start", "use") == truth.after_use


def test_cluster_toolkit_hides_pips_nvjitlink(machine):
    machine.use_environment("torch-2.2")
    toolkit = machine.add_to_library_path("cuda-12.0")
    (error,) = machine.really_run("torch").errors
    assert "libcusparse.so.12: undefined symbol: __nvJitLink" in error

    report = machine.report()
    assert report.exit_status == 1
    assert report.problems == [("error", "symbol-missing")]
    assert "undefined symbol: __nvJitLink" in report.finding("symbol-missing")["symptom"]
    roles = report.evidence("symbol-missing")
    assert roles[f"{toolkit}/libnvJitLink.so.12.0.140"] == "loads"
    assert roles[machine.wheel_file("nvjitlink/lib/libnvJitLink.so.12")] == "hides"


def test_pips_nvjitlink_is_older_than_pips_cusparse(machine):
    machine.use_environment("torch-with-old-nvjitlink")
    (error,) = machine.really_run("torch").errors
    assert "libcusparse.so.12: undefined symbol: __nvJitLink" in error

    report = machine.report()
    assert report.problems == [("error", "symbol-missing")]
    nvjitlink = machine.wheel_file("nvjitlink/lib/libnvJitLink.so.12")
    assert report.evidence("symbol-missing")[nvjitlink] == "loads"


def test_pips_cublas_binds_a_toolkits_cublaslt(machine):
    machine.use_environment("jax-with-cublas-12.8")
    toolkit = machine.add_to_library_path("cuda-12.9")
    truth = machine.really_run("jax")
    pair = {machine.wheel_file("cublas/lib/libcublas.so.12"), f"{toolkit}/libcublasLt.so.12.9.3.13"}
    assert pair <= truth.after_use

    report = machine.report()
    assert report.problems == [("error", "family-mixed")]
    assert pair <= report.evidence("family-mixed").keys()
    assert report.files("jax", "start", "use") == truth.after_use


def test_pips_cudnn_gets_its_graph_from_the_library_path(machine):
    machine.use_environment("torch-2.5")
    folder = machine.add_to_library_path("cudnn-9.7")
    truth = machine.really_run("torch")
    pair = {machine.wheel_file("cudnn/lib/libcudnn.so.9"), f"{folder}/libcudnn_graph.so.9.7.1"}
    assert pair <= truth.after_use
    assert truth.loaded_cudnn == 90701

    report = machine.report()
    assert report.problems == [("error", "family-mixed")]
    assert pair <= report.evidence("family-mixed").keys()
    assert report.files("torch", "start", "use") == truth.after_use


def test_pips_cudnn_gets_its_engines_from_the_library_path(machine):
    """The newest front libraries have DT_RPATH, which shields graph but not what graph opens."""
    machine.use_environment("torch-newest")
    machine.add_to_library_path("cudnn-9.7")
    truth = machine.really_run("torch")
    assert truth.errors == ["cuDNN's engines did not load: status 1008"]

    assert machine.report().problems == [("error", "family-mixed")]


def test_older_cudnn_on_library_path_breaks_conda_in_one_order_only(machine):
    machine.use_environment("conda-torch")
    foreign_ops = machine.add_to_library_path("cudnn-9.7") + "/libcudnn_ops.so.9.7.1"
    assert machine.really_run("torch", first_cudnn_parts=["Ops"]).works
    cnn_first = machine.really_run("torch", first_cudnn_parts=["Cnn"])
    assert foreign_ops in cnn_first.after_use
    assert "cudnnCnnVersionCheck returned 1002" in cnn_first.errors

    report = machine.report()
    assert report.exit_status == 0
    assert report.problems == [("warning", "family-mixed")]
    assert foreign_ops in report.evidence("family-mixed")


def test_tensorflow_cannot_reach_its_own_wheels(machine):
    machine.use_environment("tensorflow-2.16.1")
    truth = machine.really_run("tensorflow")
    assert truth.after_use == {machine.wheel_file("cuda_runtime/lib/libcudart.so.12")}
    assert any("libcudnn.so.8: cannot open shared object file" in error for error in truth.errors)

    report = machine.report()
    assert report.exit_status == 1
    assert report.problems == [("error", "library-missing")]
    assert machine.wheel_file("cudnn/lib/libcudnn.so.8") in report.evidence("library-missing")


def test_a_jax_that_opens_cusparse_before_cusolver(machine):
    python = machine.use_environment("jax-0.6.1") + "/bin/python"
    folder = machine.add_to_library_path("cuda-12.8")
    checking = "import jax_plugins.xla_cuda12 as x; x._check_cuda_versions(True)"
    assert "Unable to load cuSPARSE" in machine.run([python, "-c", checking]).stderr

    findings = machine.report().json["findings"]
    blamed = {item["path"] for finding in findings for item in finding["evidence"]}
    assert any(path.startswith(f"{folder}/libnvJitLink") for path in blamed)
