"""Keeps what was lately learnt from files, until they change or the room is needed."""

from collections import OrderedDict
from collections.abc import Hashable
from threading import Lock
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """Bounded by weight, since one listing has ten names and another 100,000. Thread-safe."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._kept: OrderedDict[Hashable, tuple[Hashable, Value, int]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable, stamp: Hashable) -> Value | None:
        with self._lock:
            if key not in self._kept or self._kept[key][0] != stamp:
                return None
            self._kept.move_to_end(key)
            return self._kept[key][1]

    def put(self, key: Hashable, stamp: Hashable, value: Value, weight: int) -> None:
        with self._lock:
            self._drop(key)
            self._room -= weight
            while self._room < 0 and self._kept:
                self._drop(next(iter(self._kept)))
            self._kept[key] = stamp, value, weight

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._drop(key)

    def _drop(self, key: Hashable) -> None:
        if kept := self._kept.pop(key, None):
            self._room += kept[2]
