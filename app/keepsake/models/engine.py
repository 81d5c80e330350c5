"""A model's weights and its cache of read tokens, in llama.cpp. Only one thread may use it."""

import ctypes
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsake.errors import ModelError
from keepsake.jobs import Job
from keepsake.models.native import llama, take_errors

# Reading can stop only between batches. llama.cpp's abort callback would be finer, but it would
# take Python's lock for every node of the graph.
_CPU_BATCH = 64
_GPU_BATCH = 512
_SEQUENCE = 0


class Engine:
    def __init__(
        self, path: Path, *, context_size: int, gpu_layers: int, threads: int, job: Job
    ) -> None:
        self._batch_size = _GPU_BATCH if gpu_layers else _CPU_BATCH
        self._cached: list[int] = []
        with ExitStack() as stack:
            model = _load_weights(path, gpu_layers, job)
            stack.callback(llama.llama_model_free, model)

            parameters = llama.llama_context_default_params()
            parameters.n_ctx = context_size
            parameters.n_batch = parameters.n_ubatch = self._batch_size
            parameters.n_threads = parameters.n_threads_batch = threads
            # Going back to a common prefix needs what a sliding window would have dropped.
            parameters.swa_full = True
            self._context: Any = llama.llama_init_from_model(model, parameters)
            if not self._context:
                raise ModelError(f"{path} could not be started ({take_errors()}).")
            stack.callback(llama.llama_free, self._context)

            self._batch: Any = llama.llama_batch_ext_init(self._context)
            stack.callback(llama.llama_batch_ext_free, self._batch)
            self._memory: Any = llama.llama_get_memory(self._context)
            self.vocabulary: Any = llama.llama_model_get_vocab(model)
            self._vocabulary_size = llama.llama_vocab_n_tokens(self.vocabulary)
            self._resources = stack.pop_all()

    def advance(self, tokens: Sequence[int]) -> NDArray[np.float32] | None:
        """Read one more batch of `tokens`. Once all are read, returns the next token's logits."""
        start = self._rewind(tokens)
        batch = tokens[start : start + self._batch_size]
        finishes = start + len(batch) == len(tokens)
        llama.llama_batch_ext_clear(self._batch)
        for position, token in enumerate(batch, start):
            index = llama.llama_batch_ext_add_token(self._batch, _SEQUENCE, token)
            llama.llama_batch_ext_set_pos(self._batch, index, llama.llama_pos(position))
        llama.llama_batch_ext_set_output_logits(self._batch, len(batch) - 1, finishes)
        if llama.llama_process(self._context, llama.LLAMA_PROCESS_TYPE_DECODE, self._batch):
            self.forget()
            raise ModelError(f"The chat model failed ({take_errors()}).")
        self._cached += batch
        if not finishes:
            return None
        logits = llama.llama_get_logits_ith(self._context, -1)
        return np.ctypeslib.as_array(logits, (self._vocabulary_size,)).copy()

    def forget(self) -> None:
        llama.llama_memory_clear(self._memory, True)
        self._cached.clear()

    def close(self) -> None:
        self._resources.close()

    def _rewind(self, tokens: Sequence[int]) -> int:
        """Keep what the cache shares with `tokens`, except their last, which yields the logits."""
        shared = min(len(self._cached), len(tokens) - 1)
        if self._cached[:shared] != tokens[:shared]:
            shared = next(i for i in range(shared) if self._cached[i] != tokens[i])
        if shared < len(self._cached):
            del self._cached[shared:]
            # A recurrent model cannot go back part of the way.
            if not llama.llama_memory_seq_rm(self._memory, _SEQUENCE, shared, -1):
                self.forget()
        return len(self._cached)


def _load_weights(path: Path, gpu_layers: int, job: Job) -> Any:
    parameters = llama.llama_model_default_params()
    parameters.n_gpu_layers = gpu_layers
    no_devices = (ctypes.c_void_p * 1)()
    if not gpu_layers:
        # Otherwise llama.cpp still sends large batches to a GPU that may be full or broken.
        parameters.devices = ctypes.addressof(no_devices)
    parameters.progress_callback = llama.llama_progress_callback(lambda *_: not job.cancelled)
    model = llama.llama_model_load_from_file(os.fsencode(path), parameters)
    if not model:
        reason = take_errors()
        job.raise_if_cancelled()
        raise ModelError(f"{path} could not be loaded ({reason}).")
    return model
