"""A model's weights and its cache of read tokens, in llama.cpp. Only one thread may use it."""

import ctypes
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.ctypeslib import as_ctypes
from numpy.typing import NDArray

from keepsake.errors import ModelError
from keepsake.jobs import Job
from keepsake.models.native import llama, take_errors
from keepsake.models.parking import Parked, Parking, shared

# Reading can stop only between batches. llama.cpp's abort callback would be finer, but it would
# take Python's lock for every node of the graph.
_CPU_BATCH = 64
_GPU_BATCH = 512
_SEQUENCE = 0
# Prompts that open with so many tokens in common are of one kind.
_ALIKE = 32


class Engine:
    def __init__(
        self, path: Path, *, context_size: int, gpu_layers: int, threads: int, job: Job
    ) -> None:
        self._batch_size = _GPU_BATCH if gpu_layers else _CPU_BATCH
        self._cached: list[int] = []
        self._parking = Parking()
        with ExitStack() as stack:
            model = _load_weights(path, gpu_layers, job)
            stack.callback(llama.llama_model_free, model)
            # A recurrent model cannot go back part of the way.
            self.can_go_back = not (
                llama.llama_model_is_recurrent(model) or llama.llama_model_is_hybrid(model)
            )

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

    def advance(self, tokens: Sequence[int], outputs: int = 1) -> NDArray[np.float32] | None:
        """Read one more batch of `tokens`.

        Once all are read, returns a row of logits for what follows each of the last `outputs`.
        """
        first_output = len(tokens) - outputs
        start = self._rewind(tokens[:first_output])
        finishes = len(tokens) - start <= self._batch_size
        batch = tokens[start : None if finishes else min(start + self._batch_size, first_output)]
        llama.llama_batch_ext_clear(self._batch)
        for position, token in enumerate(batch, start):
            index = llama.llama_batch_ext_add_token(self._batch, _SEQUENCE, token)
            llama.llama_batch_ext_set_pos(self._batch, index, llama.llama_pos(position))
            llama.llama_batch_ext_set_output_logits(self._batch, index, position >= first_output)
        if llama.llama_process(self._context, llama.LLAMA_PROCESS_TYPE_DECODE, self._batch):
            self.forget()
            raise ModelError(f"The chat model failed ({take_errors()}).")
        self._cached += batch
        if not finishes:
            return None
        logits = llama.llama_get_logits(self._context)
        return np.ctypeslib.as_array(logits, (outputs, self._vocabulary_size)).copy()

    def forget(self) -> None:
        llama.llama_memory_clear(self._memory, True)
        self._cached.clear()
        self._parking.clear()

    def close(self) -> None:
        self._parking.clear()
        self._resources.close()

    def _rewind(self, tokens: Sequence[int]) -> int:
        """Keep what the cache shares with `tokens`, and return how much that is."""
        if shared(self._cached, tokens) < _ALIKE:
            self._change_kind(tokens)
        if (kept := shared(self._cached, tokens)) < len(self._cached):
            del self._cached[kept:]
            if not llama.llama_memory_seq_rm(self._memory, _SEQUENCE, kept, -1):
                self.forget()
        return len(self._cached)

    def _change_kind(self, tokens: Sequence[int]) -> None:
        """Sets the cache aside, and brings back one that was read for a prompt like this."""
        found = self._parking.take(tokens, _ALIKE)
        size = llama.llama_state_seq_get_size(self._context, _SEQUENCE)
        if self.can_go_back and len(self._cached) >= _ALIKE and self._parking.has_room_for(size):
            state = np.empty(size, np.uint8)
            llama.llama_state_seq_get_data(self._context, as_ctypes(state), size, _SEQUENCE)
            self._parking.add(Parked(self._cached.copy(), state))
        if found:
            self._cached, state = found.tokens, found.state
            read = llama.llama_state_seq_set_data(
                self._context, as_ctypes(state), len(state), _SEQUENCE
            )
            state.fill(0)
            if not read:
                self.forget()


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
