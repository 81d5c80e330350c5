"""Which of llama.cpp's backends suits this machine."""

import os
import platform
import re
import shutil
import sys
from enum import StrEnum
from pathlib import Path

from installers import system_packages
from installers.console import SetupError, probe, say

OVERRIDE = "KEEPSAKE_GPU"
RENDER_NODES = Path("/dev/dri")


class Backend(StrEnum):
    CUDA = "cuda"
    METAL = "metal"
    VULKAN = "vulkan"
    CPU = "cpu"


def override() -> Backend | None:
    name = os.environ.get(OVERRIDE, "").strip().lower()
    try:
        return Backend(name) if name else None
    except ValueError:
        raise SetupError(f"{OVERRIDE} is {name!r}; use one of {', '.join(Backend)}.") from None


def detect() -> Backend:
    if sys.platform == "darwin":
        # On Intel Macs, llama.cpp's Metal backend is slower than the CPU.
        return Backend.METAL if platform.machine() == "arm64" else Backend.CPU
    if probe(["nvidia-smi", "--list-gpus"]).startswith("GPU "):
        if cuda_compiler():
            return Backend.CUDA
        say("found an NVIDIA GPU, but no CUDA toolkit (nvcc) to build for it")
    return Backend.VULKAN if _can_use_vulkan() else Backend.CPU


def cuda_compiler() -> str | None:
    toolkit = os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH") or "/usr/local/cuda"
    return shutil.which("nvcc") or shutil.which("nvcc", path=Path(toolkit, "bin"))


def _can_use_vulkan() -> bool:
    if any(RENDER_NODES.glob("renderD*")):
        system_packages.provide(optional=system_packages.VULKAN)
    # Mesa also offers a software device, which is far slower than llama.cpp's own CPU code.
    devices = probe(["vulkaninfo", "--summary"])
    has_gpu = re.search(r"DEVICE_TYPE_(DISCRETE|INTEGRATED)_GPU", devices)
    return bool(has_gpu and shutil.which("glslc"))
