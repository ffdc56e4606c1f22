"""`cudacheck requires` names the edge at which the check starts to pass."""

import pytest

from kit import Library, cudnn, gpu_code, tensorflow, torch
from kit.consumers import ctranslate2
from kit.edges import assert_requires_is_the_edge


def passes(world, *target):
    def run(driver, gpu):
        return world.cudacheck(*target, "-q", "--driver", driver, "--gpu", gpu).returncode == 0

    return run


def test_an_environment(world):
    world.venv().install(torch("2.8.0"))
    report = world.check("requires")
    assert report["requires"]["driver"] == "525.60.13"
    assert report["requires"]["driver_set_by"] == ["torch"]
    assert report.consumer("torch")["requires"] == report["requires"]
    assert_requires_is_the_edge(report["requires"], passes(world))


@pytest.mark.parametrize(
    ("pins", "driver", "oldest", "newest"),
    [
        ("torch==2.0.1", "450.80.02", "3.7", "8.9"),
        ("torch==2.16.0", "580", "7.5", "12.1"),
        ("tensorflow[and-cuda]==2.18.0", "525.60.13", "6.0", "12.1"),
    ],
)
def test_a_list(world, pins, driver, oldest, newest):
    path = world.write("/pins.txt", f"{pins}\n")
    requires = world.check("requires", path)["requires"]
    assert (requires["driver"], requires["gpus"][0]) == (driver, oldest)
    assert requires["gpus"][-1] == newest
    assert_requires_is_the_edge(requires, passes(world, path))


def test_a_library_that_an_import_order_would_find_moves_no_bound(world):
    world.venv().install(torch("2.8.0"), ctranslate2("4.9.5"))
    assert world.check().problems == [("library-missing", "warning")]
    assert world.check("requires")["requires"]["driver"] == "525.60.13"


def test_each_bound_names_the_package_that_sets_it(world):
    path = world.write("/pins.txt", "torch==2.6.0\nwarp-lang==1.20.1\n")
    requires = world.check("requires", path)["requires"]
    by_gpu = {x["capability"]: x["set_by"] for x in requires["by_gpu"]}
    assert (requires["driver"], requires["driver_set_by"]) == ("580", ["warp_lang"])
    assert (by_gpu["7.0"], by_gpu["12.0"]) == (["warp_lang"], ["torch"])
    text = world.cudacheck("requires", path).stdout
    assert "driver 580 or later (for warp_lang), and a GPU of compute capability 7.5 to 9.0" in text


def test_files_for_different_gpus_suit_no_machine(world):
    paths = [
        world.write(f"/opt/lib{x}.so", Library(f"lib{x}.so", gpu_code(x)))
        for x in ("sm_75", "sm_90")
    ]
    report = world.check("requires", *paths)
    assert (report["requires"]["gpus"], report.exit_status) == ([], 1)
    assert [x["requires"]["gpus"] for x in report["consumers"]] == [["7.5"], ["9.0"]]


def test_an_error_of_every_machine_moves_no_bound(world):
    world.venv().install(tensorflow("2.18.0"), cudnn("9.1.0"))
    result = world.cudacheck("requires")
    assert result.returncode == 0
    assert "Requires driver 525.60.13" in result.stdout
    assert "On any machine, the check also finds cudnn-mismatch" in result.stdout


def test_without_cuda_nothing_is_required(world):
    world.venv()
    report = world.check("requires")
    assert (report["requires"]["driver"], report["requires"]["gpus"]) == (None, None)
    assert report.exit_status == 0


def test_a_mistyped_import_does_not_pass(world):
    world.venv()
    assert world.cudacheck("requires", "--import", "toch").returncode == 1


def test_a_declared_machine_is_refused(world):
    result = world.cudacheck("requires", "--gpu", "A100")
    assert result.returncode == 2
    assert "give --driver and --gpu to the check" in result.stderr
