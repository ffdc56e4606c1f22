"""The search for a change of variables. `world.check` applies each checked fix that it sees."""

import pytest

from kit import HOME, SYSTEM_LIBRARIES, Library, component, cudnn, tensorflow, torch


def first_fix(world, code, *arguments):
    return world.check(*arguments).finding(code)["fixes"][0]


def test_an_entry_is_dropped_and_the_others_stay(world):
    world.venv().install(torch("2.5.1"))
    world.write(HOME / "venv/bin/activate", "")
    world.variables["LD_LIBRARY_PATH"] = f"/opt/mpi/lib:{world.toolkit('12.0')}/lib64/::/absent"
    fix = first_fix(world, "symbol-missing")
    assert (fix["checked"], fix["env"]) == (True, {"LD_LIBRARY_PATH": "/opt/mpi/lib::/absent"})
    assert fix["keep_in"] == f"{HOME}/venv/bin/activate"


def test_dropping_the_only_entry_unsets_the_variable(world):
    world.venv().install(torch("2.5.1"))
    world.prepend("LD_LIBRARY_PATH", world.toolkit("12.0") / "lib64")
    fix = first_fix(world, "symbol-missing")
    assert (fix["env"], fix["command"]) == ({"LD_LIBRARY_PATH": None}, "unset LD_LIBRARY_PATH")


@pytest.mark.parametrize("has_gpu", [True, False])
def test_the_drivers_folder_survives_a_fix(world, has_gpu):
    venv = world.venv().install(torch("2.5.1"))
    mount = world.on_library_path(component("nvjitlink", "12.0"), folder="/usr/local/nvidia/lib64")
    world.add_libcuda(folder=mount)
    if has_gpu:
        world.add_kernel_module()

    fix = first_fix(world, "symbol-missing")
    wheel = venv.site / "nvidia/nvjitlink/lib"
    assert (fix["checked"], fix["env"]) == (True, {"LD_LIBRARY_PATH": f"{wheel}:{mount}"})
    world.follow(fix)
    mapped = world.really_mapped("import ctypes, torch; ctypes.CDLL('libcuda.so.1')")
    assert f"{mount}/libcuda.so.580.65.06" in mapped


def test_a_fix_does_not_take_away_the_only_copy(world):
    world.venv().install(tensorflow("2.18.0")).uninstall("nvidia-cudnn-cu12")
    world.on_library_path(cudnn("9.1.0"))
    fixes = world.check().finding("cudnn-mismatch")["fixes"]
    assert not any(fix["checked"] for fix in fixes)
    assert fixes[0]["env"]["LD_LIBRARY_PATH"].endswith("/nvidia/cudnn/lib:/opt/site/lib")


def test_a_folder_that_would_split_torchs_cudnn_is_preloaded_instead(world):
    world.venv().install(torch("2.5.1"), tensorflow("2.18.0").alone())
    folder = world.in_ld_cache(cudnn("9.7.1"))
    fix = first_fix(world, "cudnn-mismatch")
    assert fix["env"] == {"LD_PRELOAD": f"{folder}/libcudnn.so.9.7.1"}
    assert fix["summary"].endswith("checked for torch and tensorflow")


def test_a_bare_name_is_taken_out_of_the_preloads(world):
    world.venv().install(torch("2.8.0"))
    world.in_ld_cache(cudnn("9.7.1"))
    world.variables["LD_PRELOAD"] = "libcudnn.so.9"
    assert first_fix(world, "cudnn-mismatch")["env"] == {"LD_PRELOAD": None}


def test_a_system_folder_is_never_put_on_the_path(world):
    world.venv().install(tensorflow("2.18.0"), cudnn("9.1.0.70"))
    world.place(SYSTEM_LIBRARIES, cudnn("9.7.1"))
    assert list(first_fix(world, "cudnn-mismatch")["env"]) == ["LD_PRELOAD"]


def test_a_copy_that_another_user_could_have_written_is_not_offered(world):
    world.venv().install(tensorflow("2.18.0"), cudnn("9.1.0.70"))
    world.host(world.in_ld_cache(cudnn("9.7.1"))).chmod(0o777)
    assert not first_fix(world, "cudnn-mismatch")["checked"]


class TestAPreloadThatBringsTheSystemsOlderCppLibrary:
    """The preloaded cuDNN asks first, and its RUNPATH keeps it from the interpreter's RPATH."""

    OLD = Library("libstand-in++.so.6", defines=("old_feature",), versioned=True)
    NEW = OLD.but(defines=("old_feature", "new_feature"))

    @pytest.fixture
    def conda(self, world):
        conda = world.conda().install(torch("2.8.0", "conda"))
        world.write(conda.prefix / "lib" / self.NEW.soname, self.NEW)
        first = Library("libtorch_global_deps.so", needs=(self.NEW,), calls=("new_feature",))
        world.write(conda.prefix / "lib" / first.soname, first)
        world.write(SYSTEM_LIBRARIES / self.OLD.soname, self.OLD)

        conda.install(cudnn("9.1.0.70"))
        world.place(SYSTEM_LIBRARIES, cudnn("9.19.0"))
        front = next(x for x in cudnn("9.19.0").libraries if x.soname == "libcudnn.so.9")
        world.write(SYSTEM_LIBRARIES / "libcudnn.so.9.19.0", front.but(needs=(self.OLD,)))
        return conda

    @pytest.mark.usefixtures("conda")
    def test_the_plain_preload_really_breaks_torch(self, world):
        world.variables["LD_PRELOAD"] = f"{SYSTEM_LIBRARIES}/libcudnn.so.9.19.0"
        assert "undefined symbol: new_feature" in world.python("import torch").stderr

    def test_the_fix_preloads_the_environments_own_too(self, world, conda):
        fix = first_fix(world, "cudnn-mismatch")
        assert fix["checked"]
        own, system_cudnn = fix["env"]["LD_PRELOAD"].split(":")
        assert world.resolve(own) == f"{conda.prefix}/lib/{self.NEW.soname}"
        assert system_cudnn.endswith("/libcudnn.so.9.19.0")
        assert "activate.d" in fix["keep_in"]


def test_the_same_facts_give_the_same_fixes(world):
    world.venv().install(tensorflow("2.16.1"))
    assert world.check()["findings"] == world.check()["findings"]
