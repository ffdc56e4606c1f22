"""Plans that change variables are sourced, and then the real framework is run."""

from catalogue import CATALOGUE, Cudnn, wheels

CATALOGUE["cudnn-9.0"] = Cudnn("9.0.0", wheels("_cu12", cudnn="9.0.0.312"))


def source_variable_steps(machine):
    """Leaves the machine with the variables of a shell that has sourced the plan."""
    script = machine.cudacheck("plan").stdout
    print(script)  # shown if the test fails
    commands = [x for x in script.splitlines() if x and not x.startswith("#")]
    # The environments are shared with other tests, so a step that installs is left out.
    [line] = [x for x in commands if x.startswith(("export ", "unset "))]
    (machine.scratch / "plan.sh").write_text(script if commands == [line] else line.rstrip("& "))
    result = machine.run(["sh", "-c", ". ./plan.sh && env"])
    assert result.returncode == 0, result.stderr
    machine.variables = dict(x.split("=", 1) for x in result.stdout.splitlines())


def test_two_bad_entries_go_in_one_line(machine):
    machine.use_environment("torch-2.2")
    machine.variables["LD_LIBRARY_PATH"] = "/opt/mpi/lib"
    machine.add_to_library_path("cuda-12.0")
    machine.add_to_library_path("cudnn-8.9-cuda-11")
    assert not machine.really_run("torch").works

    report = machine.report()
    assert len(report.problems) == 2
    [step] = report.json["plan"]["steps"]
    assert step["command"] == "export LD_LIBRARY_PATH=/opt/mpi/lib"
    assert [x["fixes"][0] for x in report.json["findings"][:2]] == [step, step]

    source_variable_steps(machine)
    assert machine.report().problems == []
    truth = machine.really_run("torch")
    assert (truth.works, truth.loaded_cudnn) == (True, 8902)


def test_torch_is_cured_although_tensorflow_is_broken_either_way(machine):
    machine.use_environment("torch-and-tensorflow")
    machine.add_to_library_path("cudnn-9.0")
    assert not machine.really_run("torch").works
    assert "Loaded runtime CuDNN library: 9.0.0" in machine.really_start_tensorflows_cudnn()

    source_variable_steps(machine)
    assert "LD_LIBRARY_PATH" not in machine.variables
    truth = machine.really_run("torch")
    assert (truth.works, truth.loaded_cudnn) == (True, 90100)
    assert "Loaded runtime CuDNN library: 9.1.0" in machine.really_start_tensorflows_cudnn()
    report = machine.report()
    assert report.problems == [("error", "cudnn-mismatch")]
    assert report.finding("cudnn-mismatch")["consumers"] == ["tensorflow"]


def test_a_toolkit_that_only_the_next_jax_would_load_is_taken_out(machine):
    machine.use_environment("jax-cuda13")
    machine.add_to_library_path("cuda-12.0")
    result = machine.cudacheck("plan", "--driver", "535", "--gpu", "A100")

    assert result.returncode == 0
    assert "'jax[cuda12]==" in result.stdout
    assert "\nunset LD_LIBRARY_PATH\n" in result.stdout
