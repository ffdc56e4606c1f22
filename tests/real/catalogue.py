"""The real packages under test: Python environments, and toolkits made from NVIDIA's wheels."""

from typing import NamedTuple


class PipEnvironment(NamedTuple):
    python: str  # the interpreters that these releases have wheels for
    packages: str
    replacements: str = ""  # installed afterwards, whatever the other packages pin
    follows_pypi: bool = False  # it is meant to be the latest release, so a cached one expires


class CondaEnvironment(NamedTuple):
    packages: str
    cuda: str  # what the solver is to assume of the driver


class Toolkit(NamedTuple):
    version: str
    wheels: str


class CondaToolkit(NamedTuple):
    """A toolkit from before NVIDIA published wheels."""

    version: str


class Cudnn(NamedTuple):
    version: str
    wheels: str


def wheels(suffix, **versions):
    return " ".join(f"nvidia_{name}{suffix}=={version}" for name, version in versions.items())


WHEELS_OF_12_8 = wheels(
    "_cu12",
    cublas="12.8.4.1",
    cuda_cupti="12.8.90",
    cuda_nvrtc="12.8.93",
    cuda_runtime="12.8.90",
    cufft="11.3.3.83",
    curand="10.3.9.90",
    cusolver="11.7.3.90",
    cusparse="12.5.8.93",
    nvjitlink="12.8.93",
)

CATALOGUE = {
    "torch-2.0": PipEnvironment(">=3.9,<3.12", "torch==2.0.1 numpy<2"),
    "torch-2.2": PipEnvironment(">=3.9,<3.13", "torch==2.2.0 numpy<2"),
    "torch-2.5": PipEnvironment(">=3.9,<3.13", "torch==2.5.1 numpy"),
    "torch-2.8": PipEnvironment(">=3.9,<3.14", "torch==2.8.0 numpy"),
    "torch-newest": PipEnvironment(">=3.12,<3.14", "torch numpy", follows_pypi=True),
    "driver-files": CondaEnvironment(
        "cuda-compat-impl=575.57.08 cuda-driver-dev_linux-64=12.1", cuda="12.9"
    ),
    "conda-tensorflow": CondaEnvironment("tensorflow=2.14.0=cuda118* numpy<2", cuda="11.8"),
    "conda-jax": CondaEnvironment("jax jaxlib=0.7.2=cuda129*", cuda="12.9"),
    "conda-torch-2.5": CondaEnvironment("python=3.11 pytorch=2.5.1=cuda12*", cuda="12.6"),
    "conda-torch": CondaEnvironment("pytorch=2.10.0=cuda129*", cuda="12.9"),
    "tensorflow-2.15": PipEnvironment(">=3.9,<3.12", "tensorflow[and-cuda]==2.15.1"),
    "tensorflow-2.16.1": PipEnvironment(">=3.9,<3.13", "tensorflow[and-cuda]==2.16.1"),
    "tensorflow-2.18": PipEnvironment(">=3.9,<3.13", "tensorflow[and-cuda]==2.18.0"),
    # TensorFlow 2.22.1 allows NumPy 2.6, but cannot be imported with it.
    "tensorflow-newest": PipEnvironment(
        ">=3.12,<3.14", "tensorflow[and-cuda] numpy<2.6", follows_pypi=True
    ),
    "tensorflow-plain": PipEnvironment(">=3.12,<3.14", "tensorflow numpy<2.6", follows_pypi=True),
    "jax-cuda12": PipEnvironment(">=3.10,<3.14", "jax[cuda12]==0.4.38"),
    "jax-0.6.1": PipEnvironment(
        "3.11", "jax[cuda12]==0.6.1 nvidia-cublas-cu12==12.8.4.1 nvidia-cusolver-cu12==11.7.3.90"
    ),
    "jax-cuda13": PipEnvironment(">=3.12,<3.14", "jax[cuda13]", follows_pypi=True),
    # The cuBLAS of CUDA 12.8 finds cuBLASLt through DT_RUNPATH. The newest ones have DT_RPATH.
    "jax-with-cublas-12.8": PipEnvironment(">=3.10,<3.14", f"jax[cuda12]==0.6.2 {WHEELS_OF_12_8}"),
    "torch-and-tensorflow": PipEnvironment(">=3.9,<3.13", "torch==2.5.1 tensorflow==2.18.0"),
    "torch-with-old-nvjitlink": PipEnvironment(
        ">=3.9,<3.13", "torch==2.5.1 numpy", replacements="nvidia-nvjitlink-cu12==12.0.140"
    ),
    "torch-with-old-cudnn": PipEnvironment(
        ">=3.9,<3.14", "torch==2.8.0 numpy", replacements="nvidia-cudnn-cu12==9.1.0.70"
    ),
    "torch-and-late-torchaudio": PipEnvironment("3.11", "torch==2.8.0 torchaudio==2.11.0 numpy"),
    "torch-and-torchvision": PipEnvironment("3.11", "torch==2.16.0 torchvision==0.29.2"),
    "torch-and-xgboost": PipEnvironment("3.11", "torch==2.16.0 xgboost==3.2.0"),
    "torch-and-jax": PipEnvironment("3.11", "torch==2.16.0 jax[cuda12]==0.10.2"),
    "torch-and-whisper": PipEnvironment(
        "3.11", "torch==2.8.0 faster-whisper ctranslate2==4.9.5 onnxruntime-gpu==1.22.0"
    ),
    "warp-for-cuda-13": PipEnvironment("3.11", "warp-lang==1.20.1"),
    "vllm": PipEnvironment("3.11", "vllm==0.11.0"),
    "paddle-2.6": PipEnvironment(">=3.9,<3.13", "paddlepaddle-gpu==2.6.2 setuptools"),
    "paddle-cpu": PipEnvironment(">=3.9,<3.14", "paddlepaddle==3.3.1 setuptools"),
    "nvcc-12.9": CondaEnvironment("cuda-nvcc-impl=12.9 cuda-cuobjdump=12.9", cuda="12.9"),
    "actionlint": CondaEnvironment("actionlint", cuda=""),
    "conda": CondaEnvironment("conda", cuda=""),
    "pixi": CondaEnvironment("pixi", cuda=""),
    "poetry": CondaEnvironment("poetry", cuda=""),
    "cuda-9.2": CondaToolkit("9.2.148"),
    "cuda-11.8": Toolkit(
        "11.8.0",
        wheels(
            "_cu11",
            cublas="11.11.3.6",
            cuda_cupti="11.8.87",
            cuda_nvrtc="11.8.89",
            cuda_runtime="11.8.89",
            cufft="10.9.0.58",
            curand="10.3.0.86",
            cusolver="11.4.1.48",
            cusparse="11.7.5.86",
        ),
    ),
    "cuda-12.0": Toolkit(
        "12.0.1",
        wheels(
            "_cu12",
            cublas="12.0.2.224",
            cuda_cupti="12.0.146",
            cuda_nvrtc="12.0.140",
            cuda_runtime="12.0.146",
            cufft="11.0.1.95",
            curand="10.3.1.124",
            cusolver="11.4.3.1",
            cusparse="12.0.1.140",
            nvjitlink="12.0.140",
        ),
    ),
    "cuda-12.8": Toolkit("12.8.1", WHEELS_OF_12_8),
    "cuda-12.9": Toolkit(
        "12.9.1",
        wheels(
            "_cu12",
            cublas="12.9.3.13",
            cuda_cupti="12.9.79",
            cuda_nvrtc="12.9.86",
            cuda_runtime="12.9.79",
            cufft="11.4.1.4",
            curand="10.3.10.19",
            cusolver="11.7.5.82",
            cusparse="12.5.10.65",
            nvjitlink="12.9.86",
        ),
    ),
    "cuda-13.0": Toolkit(
        "13.0.2",
        wheels(
            "",
            cublas="13.1.0.3",
            cuda_cupti="13.0.85",
            cuda_nvrtc="13.0.88",
            cuda_runtime="13.0.96",
            cufft="12.0.0.61",
            curand="10.4.0.35",
            cusolver="12.0.4.66",
            cusparse="12.6.3.3",
            nvjitlink="13.0.88",
        ),
    ),
    "cudnn-8.5-cuda-11": Cudnn("8.5.0", wheels("_cu11", cudnn="8.5.0.96")),
    "cudnn-8.9-cuda-11": Cudnn("8.9.6", wheels("_cu11", cudnn="8.9.6.50")),
    "cudnn-8.9": Cudnn("8.9.7", wheels("_cu12", cudnn="8.9.7.29")),
    "cudnn-9.7": Cudnn("9.7.1", wheels("_cu12", cudnn="9.7.1.26")),
    "cudnn-9.10": Cudnn("9.10.2", wheels("_cu12", cudnn="9.10.2.21")),
}
