"""What the machine has, as llama.cpp sees it, and how much of a model fits on its GPU."""

import ctypes
import os
from dataclasses import dataclass

from keepsake.models.catalog import GB, Model, size_in_words

# Left free on each GPU for llama.cpp's working buffers, the encoders and the desktop.
_GPU_RESERVE = 1 * GB


@dataclass(frozen=True, slots=True)
class Gpu:
    name: str
    total: int
    free: int
    # It borrows the main memory and is slow, so its size says little.
    integrated: bool = False


@dataclass(frozen=True, slots=True)
class Hardware:
    memory: int
    cores: int
    gpus: tuple[Gpu, ...] = ()

    def fits(self, model: Model) -> bool:
        gpu_memory = sum(gpu.total for gpu in self.gpus if not gpu.integrated)
        return self.memory >= model.memory and gpu_memory >= model.gpu_memory

    def gpu_layers(self, layers: int, size: int) -> int:
        """How many of a model's `layers` fit, if all of them together take `size` bytes."""
        room = sum(max(gpu.free - _GPU_RESERVE, 0) for gpu in self.gpus)
        return min(layers, room * layers // size)

    def describe(self) -> str:
        gpus = ", ".join(f"{gpu.name} with {size_in_words(gpu.total)}" for gpu in self.gpus)
        return (
            f"{gpus or 'No GPU that llama.cpp can use'}; "
            f"{self.cores} CPU core{'s' * (self.cores > 1)}, {size_in_words(self.memory)} of memory"
        )


def survey() -> Hardware:
    import psutil

    return Hardware(psutil.virtual_memory().total, usable_cores(), _gpus())


def usable_cores() -> int:
    import psutil

    # A model's threads wait for each other by spinning, so one too many slows them all.
    cores = psutil.cpu_count(logical=False) or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    return cores


def _gpus() -> tuple[Gpu, ...]:
    from keepsake.models import native

    gpus = []
    for device in map(native.device_at, range(native.device_count())):
        kind = native.device_type(device)
        if kind in (native.DEVICE_GPU, native.DEVICE_INTEGRATED_GPU):
            free, total = ctypes.c_size_t(), ctypes.c_size_t()
            native.device_memory(device, free, total)
            name = native.device_description(device).decode()
            gpus.append(Gpu(name, total.value, free.value, kind == native.DEVICE_INTEGRATED_GPU))
    # llama.cpp turns to an integrated GPU only when there is no other.
    return tuple(gpu for gpu in gpus if not gpu.integrated) or tuple(gpus)
