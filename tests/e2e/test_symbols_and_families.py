"""symbol-missing and family-mixed."""

from kit import Library, Program, component, cudnn, nccl, tensorflow, torch


def test_nvjitlink_wheel_is_older_than_the_cusparse_wheel(world):
    venv = world.venv().install(torch("2.5.1"), component("nvjitlink", "12.1"))
    finding = world.check().only_problem("symbol-missing", "error")
    assert finding.paths("loads") == [venv.library("libnvJitLink.so.12")]
    assert "__nvJitLinkCreate_12_4" in finding["symptom"]
    assert "nvidia-nvjitlink-cu12" in finding.advice
    assert "LD_LIBRARY_PATH" not in finding.advice


def test_newer_nvjitlink_on_the_library_path_has_every_symbol(world):
    world.venv().install(torch("2.5.1"))
    folder = world.on_library_path(component("nvjitlink", "12.8"))
    report = world.check()
    assert report.is_quiet
    assert report.load("torch", "libnvJitLink.so.12")["path"].startswith(str(folder))


def test_old_nccl_is_one_finding_however_many_symbols_it_lacks(world):
    venv = world.venv().install(torch("2.5.1"), nccl("2.14.3"))
    finding = world.check().only_problem("symbol-missing", "error")
    assert finding.paths("loads") == [venv.library("libnccl.so.2")]
    assert "undefined symbol: ncclComm" in finding["symptom"]


def test_an_old_nccl_is_blamed_though_a_lazy_call_of_its_own_is_unbound(world):
    old = Library("libnccl.so.2", calls=("frobnicate",), lazy=True)
    world.write("/opt/app/libnccl.so.2", old)
    new = Library(old.soname, defines=("ncclCommSplit",))
    program = Program("train", needs=(new,), calls=new.defines, rpath="$ORIGIN")
    finding = world.check(world.write("/opt/app/train", program)).finding("symbol-missing")
    assert finding.paths("loads") == ["/opt/app/libnccl.so.2"]


def test_older_nccl_that_has_every_symbol(world):
    world.venv().install(torch("2.5.1"), nccl("2.19.3"))
    assert world.check().is_quiet


def test_cublas_wheel_binds_the_cublaslt_of_a_toolkit(world):
    venv = world.venv().install(torch("2.8.0"))
    world.place("/opt/cuda/lib64", component("cublas", "12.4"))
    world.variables["LD_PRELOAD"] = "/opt/cuda/lib64/libcublasLt.so.12"
    finding = world.check().only_problem("family-mixed", "error")
    assert venv.library("libcublas.so.12") in finding.paths()
    assert "/opt/cuda/lib64/libcublasLt.so.12.4.5" in finding.paths()


def test_preloading_cublas_by_path_lets_the_library_path_supply_cublaslt(world):
    package = torch("2.5.1")
    world.venv().install(package.alone())
    wheels = world.on_python_path("/opt/wheels").install(*package.brings)
    folder = world.on_library_path(component("cublas", "12.8"))
    mix = {wheels.library("libcublas.so.12"), f"{folder}/libcublasLt.so.12.8.4"}
    assert mix <= world.really_mapped("import torch")
    assert mix <= set(world.check().only_problem("family-mixed", "error").paths())


def test_both_halves_of_cublas_from_one_toolkit(world):
    world.venv().install(tensorflow("2.18.0"))
    world.on_library_path(component("cublas", "12.8"))
    assert world.check().is_quiet


def test_halves_of_one_cublas_release_from_two_folders(world):
    world.venv().install(tensorflow("2.18.0"))
    world.on_library_path(component("cublas", "12.5").only("libcublasLt"))
    assert world.check().is_quiet


def test_cudnn_wheel_gets_its_graph_library_from_the_library_path(world):
    venv = world.venv().install(torch("2.5.1"))
    folder = world.on_library_path(cudnn("9.7.1").only("libcudnn_graph"))
    finding = world.check().only_problem("family-mixed", "error")
    assert f"{folder}/libcudnn_graph.so.9.7.1" in finding.paths()
    assert any(path.startswith(str(venv.site)) for path in finding.paths())
    assert "LD_LIBRARY_PATH" in finding.advice


def test_whole_foreign_cudnn_behind_the_front_library_of_a_wheel(world):
    world.venv().install(torch("2.8.0"))
    folder = world.on_library_path(cudnn("9.7.1"))
    report = world.check()
    assert f"{folder}/libcudnn_graph.so.9.7.1" in report.finding("family-mixed").paths()
    assert report.exit_status == 1


def test_conda_cudnn_with_an_older_one_on_the_library_path(world):
    world.conda().install(torch("2.8.0", build="conda"))
    folder = world.on_library_path(cudnn("9.7.1"))
    finding = world.check().only_problem("family-mixed", "warning")
    assert f"{folder}/libcudnn_ops.so.9.7.1" in finding.paths()


def test_the_same_cudnn_release_on_the_library_path(world):
    world.venv().install(torch("2.5.1"))
    world.on_library_path(cudnn("9.1.0.70"))
    assert world.check().is_quiet


def test_parts_of_cudnn_8_from_two_releases(world):
    world.venv().install(torch("2.2.0"))
    folder = world.on_library_path(cudnn("8.1.0").only("libcudnn_cnn_infer"))
    finding = world.check().only_problem("family-mixed", "error")
    assert f"{folder}/libcudnn_cnn_infer.so.8.1.0" in finding.paths()


def test_nvrtc_never_takes_the_builtins_of_another_minor(world):
    venv = world.venv().install(torch("2.5.1"))
    world.on_library_path(component("cuda_nvrtc", "12.8"))
    report = world.check()
    assert report.is_quiet
    assert venv.library("libnvrtc-builtins.so.12.4") in report.loaded_paths("torch")


def test_builtins_of_another_nvrtc_under_a_borrowed_name(world):
    world.venv().install(torch("2.5.1"))
    folder = world.on_library_path()
    builtins = component("cuda_nvrtc", "12.8").libraries[1]
    other = world.write(folder / builtins.soname, builtins)
    world.link(folder / "libnvrtc-builtins.so.12.4", other)
    assert str(other) in world.check().only_problem("family-mixed", "error").paths()
