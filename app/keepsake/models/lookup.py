"""Prompt-lookup decoding: an answer mostly quotes, so the prompt suggests what comes next."""

from collections.abc import Sequence

import numpy as np

# With the token in hand that makes four, which llama.cpp's CPU kernels take as one block.
_GUESSED = 3
_LONGEST_MATCH = 3


def guess(tokens: Sequence[int]) -> list[int]:
    """What followed the latest, longest earlier occurrence of the last few tokens."""
    row = np.asarray(tokens)
    ends = np.flatnonzero(row[:-_GUESSED] == row[-1])
    for back in range(1, min(_LONGEST_MATCH, len(row))):
        longer = ends[(ends >= back) & (row[ends - back] == row[-1 - back])]
        if not len(longer):
            break
        ends = longer
    return list(tokens[ends[-1] + 1 : ends[-1] + 1 + _GUESSED]) if len(ends) else []
