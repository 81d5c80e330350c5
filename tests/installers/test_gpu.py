import platform
import sys

import pytest

from installers import gpu
from installers.gpu import Backend

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses shell scripts")

NVIDIA = {"nvidia-smi": "echo 'GPU 0: GeForce (UUID: GPU-1)'"}
NO_NVIDIA = {"nvidia-smi": "echo 'No devices found.'; exit 6"}
NVCC = {"nvcc": ""}


def vulkan(device):
    return {"vulkaninfo": f"echo 'deviceType = PHYSICAL_DEVICE_TYPE_{device}'", "glslc": ""}


@pytest.mark.parametrize(
    ("programs", "expected"),
    [
        ({}, Backend.CPU),
        (NVCC, Backend.CPU),
        (NVCC | NO_NVIDIA, Backend.CPU),
        (NVIDIA, Backend.CPU),
        (NVCC | NVIDIA | vulkan("DISCRETE_GPU"), Backend.CUDA),
        (NVIDIA | vulkan("DISCRETE_GPU"), Backend.VULKAN),
        (vulkan("INTEGRATED_GPU"), Backend.VULKAN),
        (vulkan("CPU"), Backend.CPU),
    ],
)
def test_a_backend_needs_a_real_device_and_its_compiler(
    programs, expected, add_program, monkeypatch, tmp_path
):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(gpu, "RENDER_NODES", tmp_path)
    monkeypatch.setenv("CUDA_HOME", str(tmp_path / "no toolkit"))
    for name, script in programs.items():
        add_program(name, script)
    assert gpu.detect() is expected


@pytest.mark.parametrize(("chip", "expected"), [("arm64", Backend.METAL), ("x86_64", Backend.CPU)])
def test_metal_is_for_apple_silicon(chip, expected, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(platform, "machine", lambda: chip)
    assert gpu.detect() is expected
