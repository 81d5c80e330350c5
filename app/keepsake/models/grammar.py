"""Choosing only the tokens that a GBNF grammar allows."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsake.errors import ModelError
from keepsake.models.native import llama, take_errors

Chooser = Callable[[NDArray[np.float32]], int]

_TOKEN_DATA = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])


@contextmanager
def chooser(vocabulary: Any, grammar: str | None) -> Iterator[Chooser]:
    """Gives, for each step's logits, the likeliest token that may come next."""
    if grammar is None:
        yield lambda logits: int(logits.argmax())
        return
    sampler = llama.llama_sampler_init_grammar(vocabulary, grammar.encode(), b"root")
    if not sampler:
        raise ModelError(f"The grammar was refused ({take_errors()}).")

    def best(logits: NDArray[np.float32], tokens: NDArray[np.intp]) -> int | None:
        data = np.zeros(len(tokens), _TOKEN_DATA)
        data["id"], data["logit"] = tokens, logits[tokens]
        array = llama.llama_token_data_array(
            data.ctypes.data_as(llama.llama_token_data_p), len(data), -1, False
        )
        pointer: Any = ctypes.byref(array)
        llama.llama_sampler_apply(sampler, pointer)
        index = data["logit"].argmax()
        return int(data["id"][index]) if np.isfinite(data["logit"][index]) else None

    def choose(logits: NDArray[np.float32]) -> int:
        # Checking the whole vocabulary is slow, and the likeliest token is usually allowed.
        token = best(logits, np.array([logits.argmax()]))
        token = best(logits, np.arange(len(logits))) if token is None else token
        if token is None:
            raise ModelError("The grammar allows nothing that the model can write.")
        llama.llama_sampler_accept(sampler, token)
        return token

    try:
        yield choose
    finally:
        llama.llama_sampler_free(sampler)
