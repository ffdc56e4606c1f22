"""import-order and --import: frameworks that work alone, but share one process."""

import pytest

from kit import cudnn, jax, tensorflow, torch


@pytest.fixture
def jax_after_torch(world):
    """Each has wheels of its own, and JAX's come first on the module path."""
    world.venv().install(torch("2.5.1"))
    world.on_python_path("/opt/jax").install(jax("0.6.2"))


@pytest.mark.usefixtures("jax_after_torch")
class TestJaxNeedsANewerCudnnThanTorchBrings:
    def test_it_is_a_warning_when_the_imports_are_unknown(self, world):
        finding = world.check().only_problem("import-order", "warning")
        assert "jax" in finding["consumers"]
        assert "torch" in finding["summary"]
        assert "jax.devices()" in finding.advice

    @pytest.mark.parametrize("imports", ["torch,jax", "jax,torch"])
    def test_both_orders_fail_because_jax_opens_cudnn_late(self, world, imports):
        finding = world.check("--import", imports).only_problem("import-order", "error")
        assert "Loaded runtime CuDNN library: 9.1.0" in finding["symptom"]

    @pytest.mark.parametrize("name", ["torch", "jax"])
    def test_each_works_alone(self, world, name):
        report = world.check("--import", name)
        assert report.is_quiet
        assert report.statuses == {name: "ok"}


def test_tensorflow_gets_the_cudnn_that_torch_loaded(world):
    venv = world.venv().install(torch("2.5.1"))
    world.on_python_path("/opt/tensorflow").install(tensorflow("2.18.0"))
    report = world.check("--import", "torch,tensorflow")
    report.only_problem("import-order", "error")
    assert report.load("tensorflow", "libcudnn.so.9")["path"] == venv.library("libcudnn.so.9")


def test_two_copies_that_suit_both_frameworks(world):
    world.venv().install(torch("2.8.0"))
    world.on_python_path("/opt/jax").install(jax("0.6.2"), cudnn("9.10.2.21"))
    assert world.check().is_quiet


def test_a_framework_that_fails_alone_is_no_matter_of_order(world):
    world.venv().install(jax("0.6.2"), torch("2.5.1"))
    assert world.check().only_problem("cudnn-mismatch", "error")["consumers"] == ["jax"]


def test_import_leaves_the_other_frameworks_out(world):
    world.venv().install(torch("2.5.1"), tensorflow("2.18.0").alone())
    assert world.check("--import", "torch").is_quiet


@pytest.mark.parametrize("name", ["tensorflow", "no_such_module"])
def test_importing_what_is_absent_is_an_error(world, name):
    world.venv().install(torch("2.5.1"))
    report = world.check("--import", f"torch,{name}")
    assert name in report.only_problem("not-checked", "error")["summary"]


@pytest.mark.parametrize("name", ["tensorflow", "no_such_module"])
def test_an_absent_import_does_not_stop_the_plan(world, name):
    world.venv().install(torch("2.16.0"))
    report = world.check("--import", f"torch,{name}", "--driver", "535", "--gpu", "A100")
    assert "torch==" in report["plan"]["steps"][0]["command"]


def test_a_module_of_one_file_is_not_called_absent(world):
    world.write(world.venv().site / "helpers.py", "")
    assert (
        "no native module" in world.check("--import", "helpers").finding("not-checked")["summary"]
    )


def test_a_plan_without_steps_speaks_of_no_manual_work(world):
    world.venv()
    assert "manual work" not in world.cudacheck("plan", "--import", "absent").stdout
