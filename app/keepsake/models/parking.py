"""Caches set aside while the model reads a prompt of another kind.

Answering, conversing and finding facts each open with their own long prefix. Copying a cache out
and back takes milliseconds, and reading the prefix again takes seconds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_MOST_BYTES = 400 * 10**6


@dataclass(frozen=True, slots=True, eq=False)
class Parked:
    tokens: list[int]
    state: NDArray[np.uint8]


class Parking:
    def __init__(self) -> None:
        self._parked: list[Parked] = []

    def has_room_for(self, size: int) -> bool:
        return size <= _MOST_BYTES

    def add(self, parked: Parked) -> None:
        self._parked.append(parked)
        while sum(one.state.nbytes for one in self._parked) > _MOST_BYTES:
            self._parked.pop(0).state.fill(0)

    def take(self, tokens: Sequence[int], sharing: int) -> Parked | None:
        """The one that opens most like `tokens`, if it shares at least so many."""
        best = max(self._parked, key=lambda one: shared(one.tokens, tokens), default=None)
        if best is None or shared(best.tokens, tokens) < sharing:
            return None
        self._parked.remove(best)
        return best

    def clear(self) -> None:
        while self._parked:
            self._parked.pop().state.fill(0)


def shared(one: Sequence[int], other: Sequence[int]) -> int:
    """The length of their common opening."""
    length = min(len(one), len(other))
    if one[:length] == other[:length]:
        return length
    return next(position for position in range(length) if one[position] != other[position])
