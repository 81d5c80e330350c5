"""A checkpoint into a quantised GGUF file, in one pass and with one tensor in memory at a time."""

import math
import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type
from gguf.utility import LocalTensor
from numpy.typing import NDArray

from keepsake.jobs import Job
from keepsake.models.checkpoint import Checkpoint
from keepsake.models.native import quantize_rows

# Smaller models lose too much at four bits, and are fast enough at eight.
_FOUR_BITS_FROM = 10**9
_VALUES_AT_A_TIME = 2**22


def convert(folder: Path, target: Path, title: str, job: Job) -> None:
    checkpoint = Checkpoint(folder, title)
    tensors = checkpoint.tensors()
    parameters = sum(math.prod(tensor.shape) for tensor in tensors.values())
    small = parameters < _FOUR_BITS_FROM
    output = "output.weight" if "output.weight" in tensors else "token_embd.weight"
    types = {name: _type(tensor, small, name == output) for name, tensor in tensors.items()}

    with closing(gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[checkpoint.architecture])) as writer:
        writer.add_name(title)
        writer.add_file_type(
            gguf.LlamaFileType.MOSTLY_Q8_0 if small else gguf.LlamaFileType.MOSTLY_Q4_0
        )
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        _write_settings(writer, checkpoint)
        checkpoint.vocabulary.write(writer)

        derived = dict(_derived_tensors(checkpoint))
        for name, values in derived.items():
            writer.add_tensor_info(name, values.shape, values.dtype, values.nbytes)
        for name, tensor in tensors.items():
            shape = gguf.quant_shape_to_byte_shape(tensor.shape, types[name])
            writer.add_tensor_info(name, shape, np.dtype(np.uint8), math.prod(shape), types[name])
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()

        for values in derived.values():
            writer.write_tensor_data(values)
        for done, (name, tensor) in enumerate(tensors.items(), 1):
            rows = _quantise(tensor, types[name], job)
            if checkpoint.architecture == gguf.MODEL_ARCH.LLAMA and (
                ".attn_q." in name or ".attn_k." in name
            ):
                rows = _interleave(rows, tensor.shape[0], checkpoint.head_size)
            writer.write_tensor_data(rows)
            job.report(f"Converting {title}", done, len(tensors))
    with target.open("r+b") as file:
        os.fsync(file.fileno())


def _write_settings(writer: gguf.GGUFWriter, checkpoint: Checkpoint) -> None:
    writer.add_block_count(checkpoint.layers)
    writer.add_context_length(checkpoint.context_size)
    writer.add_embedding_length(checkpoint.width)
    writer.add_feed_forward_length(checkpoint.feed_forward_width)
    writer.add_head_count(checkpoint.heads)
    writer.add_head_count_kv(checkpoint.key_heads)
    writer.add_key_length(checkpoint.head_size)
    writer.add_value_length(checkpoint.head_size)
    writer.add_layer_norm_rms_eps(checkpoint.norm_epsilon)
    writer.add_rope_dimension_count(checkpoint.head_size)
    writer.add_rope_freq_base(checkpoint.rope["rope_theta"])


def _derived_tensors(checkpoint: Checkpoint) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Llama 3 slows its long position waves by a factor, and blends the middling ones."""
    rope, size = checkpoint.rope, checkpoint.head_size
    if rope["rope_type"] == "llama3":
        wavelengths = 2 * np.pi * rope["rope_theta"] ** (np.arange(0, size, 2) / size)
        speeds = np.interp(
            rope["original_max_position_embeddings"] / wavelengths,
            [rope["low_freq_factor"], rope["high_freq_factor"]],
            [1 / rope["factor"], 1],
        )
        yield "rope_freqs.weight", (1 / speeds).astype(np.float32)


def _type(tensor: LocalTensor, small: bool, is_output: bool) -> Type:
    """The same mix as llama.cpp's own Q4_0, which keeps more bits for the output layer."""
    if len(tensor.shape) == 1:
        return Type.F32
    wanted = Type.Q8_0 if small else Type.Q6_K if is_output else Type.Q4_0
    # A row must be a whole number of the type's blocks.
    return next(
        kind
        for kind in (wanted, Type.Q8_0, Type.F16)
        if tensor.shape[-1] % gguf.GGML_QUANT_SIZES[kind][0] == 0
    )


def _quantise(tensor: LocalTensor, kind: Type, job: Job) -> NDArray[np.uint8]:
    width = tensor.shape[-1]
    shape = (math.prod(tensor.shape[:-1]), width)
    source = tensor.mmap_bytes().reshape(shape[0], -1)
    result = np.empty(gguf.quant_shape_to_byte_shape(shape, kind), np.uint8)
    step = max(_VALUES_AT_A_TIME // width, 1)
    for start in range(0, len(source), step):
        job.raise_if_cancelled()
        values = gguf.dequantize(np.array(source[start : start + step]), Type[tensor.dtype])
        target = result[start:].ctypes.data
        quantize_rows(kind, values.ctypes.data, target, 0, len(values), width, None)
    return result


def _interleave(data: NDArray[np.uint8], outputs: int, head_size: int) -> NDArray[np.uint8]:
    """transformers rotates a Llama head's two halves together; llama.cpp rotates neighbours."""
    return data.reshape(outputs // head_size, 2, head_size // 2, -1).swapaxes(1, 2).copy()
