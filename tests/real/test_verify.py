"""What `cudacheck verify` does on real frameworks, besides what test_predictions.py shows."""

import pytest

FRAMEWORKS = [("torch-2.5", "torch"), ("tensorflow-2.18", "tensorflow"), ("jax-cuda12", "jax")]


@pytest.mark.parametrize(("environment", "framework"), FRAMEWORKS)
def test_without_a_driver_nothing_differs_and_nothing_is_written(machine, environment, framework):
    machine.use_environment(environment)
    verification = machine.verify(with_driver=False)

    assert verification.exit_status == 0
    assert verification.consumer(framework)["imported"]
    assert {path.name for path in machine.scratch.iterdir()} == {"ld.so.cache", "ld.so.conf"}


@pytest.mark.parametrize(("environment", "framework"), FRAMEWORKS)
def test_required_gpu_is_not_replaced_by_the_cpu(machine, environment, framework):
    machine.use_environment(environment)
    seen = machine.verify("--require-gpu").consumer(framework)

    assert not seen["computed"]
    assert [(x["when"], x["verdict"]) for x in seen["failures"]] == [("compute", "confirmed")]


@pytest.mark.parametrize(("environment", "framework"), FRAMEWORKS)
def test_the_computation_is_right_on_the_cpu(machine, environment, framework):
    machine.use_environment(environment)
    truth = machine.really_run(framework, script="compute_on_cpu.py")

    assert truth.works, truth.log


def test_the_manuals_sample(machine, repository):
    machine.use_environment("torch-2.5")
    manual = (repository / "docs/usage.md").read_text()
    sample = manual.partition("$ cudacheck verify\n")[2].partition("```")[0]
    after_the_header = sample.partition("\n\n")[2]

    assert after_the_header.startswith("✓ torch")
    assert machine.cudacheck("verify").stdout.endswith(after_the_header)


def test_cudnn_8_5_without_a_driver_is_unverified(machine):
    machine.use_environment("torch-2.0")
    seen = machine.verify(with_driver=False).consumer("torch")

    assert seen["verdict"] == "partly-verified"
    assert seen["unverified"] == ["the parts of cuDNN 8.5 do not load without a driver"]


@pytest.mark.ci
@pytest.mark.parametrize("order", ["torch,tensorflow", "tensorflow,torch"])
def test_two_frameworks_in_one_process(machine, order):
    machine.use_environment("torch-and-tensorflow")
    machine.add_to_library_path("cuda-12.8")
    verification = machine.verify("--import", order)

    assert verification.consumer("torch")["verdict"] == "agrees"
    tensorflow = verification.consumer("tensorflow")
    assert {file["verdict"] for file in tensorflow["files"]} <= {"agrees"}
    assert tensorflow["untested"] == ["cudnn-mismatch"]
