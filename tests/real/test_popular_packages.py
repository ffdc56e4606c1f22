"""Popular packages, installed as their makers say, are listed and quiet on a GPU they support."""

import pytest

from catalogue import CATALOGUE, CondaEnvironment, PipEnvironment

H100 = ("--driver", "580", "--gpu", "H100")
TORCH = "torch==2.8.0 numpy"
CUBLAS = "nvidia-cublas-cu12==12.8.4.1"
CUDNN = "nvidia-cudnn-cu12==9.10.2.21"

PACKAGES = {
    "sglang": "sglang[all]==0.5.5",
    "torchcodec": f"{TORCH} torchcodec==0.7.0",
    "faster-whisper": f"faster-whisper==1.2.1 {CUBLAS} {CUDNN}",
    "torch-kernels": f"{TORCH} bitsandbytes==0.50.2 torchao==0.13.0 spconv-cu126==2.3.8",
    "onnxruntime-with-torch": f"{TORCH} onnxruntime-gpu==1.23.0",
    "catboost-and-taichi": "catboost==1.2.10 taichi==1.7.4",
    "cudf": "cudf-cu12==25.10.0",
    "cucim-and-drjit": "cupy-cuda12x[ctk]==14.3.0 cucim-cu12==26.10.0 drjit==1.5.0",
    "faiss": f"faiss-gpu-cu12==1.14.1.post1 {CUBLAS}",
    "media": "nvidia-dali-cuda120==2.4.0 cvcuda-cu12==0.19.0 pynvvideocodec==3.0.0",
    "openmm": "openmm[cuda12]==8.6.1",
}
CATALOGUE.update({name: PipEnvironment("3.11", wanted) for name, wanted in PACKAGES.items()})
CATALOGUE["ffmpeg-7"] = CondaEnvironment("ffmpeg=7", cuda="12.9")


def assert_listed_and_quiet(machine, names, options=H100):
    report = machine.report(*options)
    assert (report.problems, report.exit_status) == ([], 0)
    assert {name: report.consumer(name)["status"] for name in names} == dict.fromkeys(names, "ok")


@pytest.mark.parametrize(
    ("environment", "names"),
    [
        ("vllm", "vllm xformers torchvision torchaudio cupy cuda.core"),
        ("torch-kernels", "bitsandbytes torchao spconv"),
        ("catboost-and-taichi", "catboost taichi"),
        ("cucim-and-drjit", "cucim drjit"),
        ("media", "nvidia.dali cvcuda PyNvVideoCodec"),
        ("openmm", "OpenMM"),
    ],
)
def test_those_that_need_nothing_more(machine, environment, names):
    machine.use_environment(environment)
    assert_listed_and_quiet(machine, names.split())
    assert machine.report().problems == []


def test_sglang_with_a_compiler(machine):
    python = machine.use_environment("sglang") + "/bin/python"
    machine.variables["CUDA_HOME"] = str(machine.installer.get("nvcc-12.9"))
    assert_listed_and_quiet(machine, ["sgl_kernel", "torch_memory_saver"])

    # As published, it pins a torchao whose kernels do not fit its torch, and does without them.
    assert machine.report(*H100).consumer("torchao")["status"] == "unknown"
    assert machine.run([python, "-c", "import torchao"]).returncode == 0


def test_cudf_with_a_toolkit(machine):
    machine.use_environment("cudf")
    machine.add_to_linker_cache("cuda-12.8")
    assert_listed_and_quiet(machine, ["cudf", "rmm"])


def test_faiss_on_the_gpus_that_it_is_built_for(machine):
    machine.use_environment("faiss")
    assert_listed_and_quiet(machine, ["faiss"], ("--driver", "580", "--gpu", "A100"))
    assert machine.report(*H100).problems == [("error", "gpu-unsupported")]


def test_onnxruntime_after_torch(machine):
    machine.use_environment("onnxruntime-with-torch")
    assert_listed_and_quiet(machine, ["onnxruntime"], (*H100, "--import=torch,onnxruntime"))


def test_faster_whisper_with_the_wheels_on_the_path(machine):
    machine.use_environment("faster-whisper")
    folders = [machine.wheel_file(f"{name}/lib") for name in ("cublas", "cudnn")]
    machine.variables["LD_LIBRARY_PATH"] = ":".join(folders)
    assert_listed_and_quiet(machine, ["ctranslate2"], (*H100, "--import=faster_whisper"))


def test_torchcodec_needs_one_ffmpeg(machine):
    importing = [machine.use_environment("torchcodec") + "/bin/python", "-c", "import torchcodec"]
    assert "Could not load libtorchcodec" in machine.run(importing).stderr
    assert machine.report(*H100).problems == [("error", "library-missing")]

    machine.variables["LD_LIBRARY_PATH"] = str(machine.installer.get("ffmpeg-7") / "lib")
    assert machine.run(importing).returncode == 0
    assert_listed_and_quiet(machine, ["torchcodec"])
