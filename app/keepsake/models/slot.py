"""A place for one loaded model."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from keepsake.jobs import Job
from keepsake.models.waiting import holding

T = TypeVar("T")


class Slot(Generic[T]):
    """Loads once, however many threads ask. Those that wait can still be cancelled."""

    def __init__(self, unload: Callable[[T], None] = lambda _: None) -> None:
        self._unload = unload
        self._loading = threading.Lock()
        self._held: tuple[str | None, T] | None = None

    def holds(self, key: str | None) -> bool:
        held = self._held
        return held is not None and held[0] == key

    def get(self, key: str | None, load: Callable[[], T], job: Job) -> T:
        """What is held under `key`. Anything else is unloaded first: two may not fit in memory."""
        with holding(self._loading, job):
            held = self._held
            if held is None or held[0] != key:
                self.clear()
                held = self._held = key, load()
            return held[1]

    def clear(self) -> None:
        held, self._held = self._held, None
        if held:
            self._unload(held[1])
