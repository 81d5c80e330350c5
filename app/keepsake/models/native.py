"""llama.cpp, started and silenced, with the ggml calls that llama-cpp-python leaves unbound."""

import ctypes
from collections import deque
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_void_p
from typing import Any

import llama_cpp as llama
from llama_cpp._ctypes_extensions import load_shared_library
from llama_cpp._ggml import libggml, libggml_base_path

from keepsake.models.crashes import may_use_gpu

__all__ = ["llama"]

# From ggml.h and ggml-backend.h.
_LOG_LEVEL_ERROR = 4
DEVICE_GPU = 1
DEVICE_INTEGRATED_GPU = 2

_errors: deque[str] = deque(maxlen=8)


def take_errors() -> str:
    """The first error llama.cpp logged since the last call; later ones only echo it."""
    reason = _errors[0] if _errors else "llama.cpp gave no reason"
    _errors.clear()
    return reason


def device_count() -> int:
    """No device is on offer to a model that has crashed before."""
    count = int(_device_count())
    kinds = {device_type(device_at(index)) for index in range(count)}
    return 0 if kinds & {DEVICE_GPU, DEVICE_INTEGRATED_GPU} and not may_use_gpu() else count


def _keep_errors(level: int, text: bytes, _: object) -> None:
    if level == _LOG_LEVEL_ERROR:
        _errors.append(text.decode(errors="replace").strip())


def _bind(library: ctypes.CDLL, name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((name, library))


_base = load_shared_library("ggml-base", libggml_base_path)
_device_count = _bind(libggml, "ggml_backend_dev_count", c_size_t)
device_at = _bind(libggml, "ggml_backend_dev_get", c_void_p, c_size_t)
device_type = _bind(_base, "ggml_backend_dev_type", c_int, c_void_p)
device_description = _bind(_base, "ggml_backend_dev_description", c_char_p, c_void_p)
device_memory = _bind(
    _base, "ggml_backend_dev_memory", None, c_void_p, POINTER(c_size_t), POINTER(c_size_t)
)
# (type, source, target, first value, rows, values in a row, importance matrix)
quantize_rows = _bind(
    _base, "ggml_quantize_chunk", c_size_t, c_int, *[c_void_p] * 2, *[c_int64] * 3, c_void_p
)

_log = llama.llama_log_callback(_keep_errors)
llama.llama_log_set(_log, c_void_p())
llama.llama_backend_init()
