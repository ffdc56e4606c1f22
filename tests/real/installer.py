"""Installs entries of the catalogue on demand, into a cache outside the checkout."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from importlib import metadata
from pathlib import Path

from catalogue import CATALOGUE, CondaEnvironment, CondaToolkit, Cudnn, PipEnvironment, Toolkit

SECONDS_IN_A_WEEK = 7 * 24 * 60 * 60


def cache_folder():
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("CUDACHECK_REAL_CACHE") or user_cache / "cudacheck-real").resolve()


def has_expired(entry, folder):
    age = time.time() - folder.stat().st_mtime
    return isinstance(entry, PipEnvironment) and entry.follows_pypi and age > SECONDS_IN_A_WEEK


class Installer:
    """With `discard`, keeps no download, and of its own installs only the current test's."""

    def __init__(self, root, discard):
        self.root = root
        self.discard = discard
        self.installed = set()
        self.in_use = set()

    def get(self, name):
        """The folder of a catalogue entry, installed first if it is not there."""
        folder = self.root / name
        unfinished = self.root / f"{name}.unfinished"
        self.in_use.add(name)
        if unfinished.exists() or not folder.exists() or has_expired(CATALOGUE[name], folder):
            self.discard_unused()
            self.root.mkdir(parents=True, exist_ok=True)
            unfinished.touch()
            shutil.rmtree(folder, ignore_errors=True)
            self._install(CATALOGUE[name], folder)
            unfinished.unlink()
            self.installed.add(name)
        return folder.resolve()

    def release_all(self):
        self.in_use.clear()

    def discard_unused(self):
        if self.discard:
            for name in self.installed - self.in_use:
                shutil.rmtree(self.root / name)
                self.installed.remove(name)

    def _install(self, entry, folder):
        install = {
            PipEnvironment: install_pip_environment,
            CondaEnvironment: install_conda_environment,
            Toolkit: install_toolkit,
            CondaToolkit: install_conda_toolkit,
            Cudnn: install_cudnn,
        }[type(entry)]
        # Downloads stay on the cache's file system, so that installs are hard links to them.
        with tempfile.TemporaryDirectory(dir=self.root) as scratch:
            install(entry, folder, downloads=Path(scratch) if self.discard else self.root)


def install_pip_environment(entry, folder, downloads):
    uv(downloads, "venv", "--no-project", "--python", entry.python, folder)
    uv(downloads, "pip", "install", "--python", folder, *entry.packages.split())
    if entry.replacements:
        replacements = entry.replacements.split()
        uv(downloads, "pip", "install", "--python", folder, "--no-deps", *replacements)


def install_conda_environment(entry, folder, downloads):
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    run_tool(
        ["micromamba", "create", *options, "--prefix", folder, *entry.packages.split()],
        MAMBA_ROOT_PREFIX=str(downloads / "mamba"),
        CONDA_OVERRIDE_CUDA=entry.cuda,
    )


def install_toolkit(entry, folder, downloads):
    unpack_libraries(entry.wheels, folder / "lib64", downloads)
    record = {"cuda": {"name": "CUDA SDK", "version": entry.version}}
    (folder / "version.json").write_text(json.dumps(record, indent=3))


def install_conda_toolkit(entry, folder, downloads):
    prefix = folder / "conda"
    folder.mkdir()
    package = CondaEnvironment(f"cudatoolkit={entry.version}", cuda=entry.version)
    install_conda_environment(package, prefix, downloads)
    (prefix / "lib").rename(folder / "lib64")
    shutil.rmtree(prefix)
    (folder / "version.txt").write_text(f"CUDA Version {entry.version}\n")


def install_cudnn(entry, folder, downloads):
    unpack_libraries(entry.wheels, folder / "lib64", downloads, file_version=entry.version)


def unpack_libraries(wheels, folder, downloads, file_version=None):
    """Lays out the wheels' libraries as NVIDIA's installers do: libx.so -> SONAME -> full name."""
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as unpacked:
        uv(downloads, "pip", "install", "--no-deps", "--target", unpacked, *wheels.split())
        for package in metadata.distributions(path=[unpacked]):
            for file in package.files:
                stem, versioned, _ = file.name.partition(".so.")
                if versioned:
                    full_name = f"{stem}.so.{file_version or package.version}"
                    file.locate().rename(folder / full_name)
                    (folder / file.name).symlink_to(full_name)
                    (folder / f"{stem}.so").symlink_to(file.name)


def uv(downloads, *arguments):
    # uv does not see the interpreters of pyenv that are not selected.
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    interpreters = sorted(str(folder) for folder in pyenv.glob("versions/*/bin"))
    run_tool(
        ["uv", "--quiet", "--cache-dir", downloads / "uv-cache", *arguments],
        PATH=os.pathsep.join([os.environ["PATH"], *interpreters]),
        UV_LINK_MODE="hardlink",
    )


def run_tool(command, **variables):
    if not shutil.which(command[0]):
        raise RuntimeError(f"{command[0]} is needed to install real packages, and is not on PATH")
    subprocess.run(command, env={**os.environ, **variables}, check=True)
