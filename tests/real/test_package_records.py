"""packages/ reads the METADATA and RECORD of real environments as `packaging` and importlib do."""

import subprocess

import pytest

from oracle import assert_agreement, questions_about


@pytest.fixture(scope="module")
def driver(repository, build_folder, tmp_path_factory):
    program = tmp_path_factory.mktemp("tools") / "packages_driver"
    inputs = [repository / "tests/packages/driver.c", build_folder / "libcudacheck_core.a"]
    command = ["cc", "-I", repository / "include", *inputs, "-lelf", "-lcjson", "-o", program]
    subprocess.run(command, check=True)
    return program


@pytest.mark.parametrize(
    "environment",
    [pytest.param("torch-and-tensorflow", marks=pytest.mark.ci), "torch-2.2", "jax-cuda12"],
)
def test_every_package_and_requirement(installer, driver, environment):
    folder = installer.get(environment)
    (site,) = folder.glob("lib/python3.*/site-packages")
    python = subprocess.check_output([folder / "bin/python", "--version"], text=True).split()[1]
    answers = assert_agreement(driver, questions_about(site, python))
    assert len(answers) > 100
