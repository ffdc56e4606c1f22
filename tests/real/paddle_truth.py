"""Imports PaddlePaddle, forces its late loads, and says what got mapped.

    python paddle_truth.py paddle OUTPUT

OUTPUT is as for ground_truth.py. A library that Paddle cannot do without ends the process.
"""

import ctypes
import os
from pathlib import Path

import paddle

from ground_truth import nvidia_files, record, use_cudnn, use_nvrtc


def main():
    record(start=nvidia_files())
    phi = ctypes.CDLL(str(Path(paddle.__file__).parent / "libs/libphi.so"))
    if not phi._ZN3phi7dynload8HasCUDNNEv() & 0xFF:
        record(errors=["no cuDNN"])
        return
    for library in ("Cublas", "CublasLt", "Cusparse", "Cusolver", "CUFFT"):
        name = f"Get{library}DsoHandle"
        getattr(phi, f"_ZN3phi7dynload{len(name)}{name}Ev")()
    use_cudnn([])
    use_nvrtc()
    record(after_use=nvidia_files())


if __name__ == "__main__":
    main()
    os._exit(0)  # the libraries' exit handlers expect a real driver
