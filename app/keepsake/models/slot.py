"""A place for one loaded model."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from keepsake.jobs import Job
from keepsake.models.waiting import holding

T = TypeVar("T")


class Slot(Generic[T]):
    """Loads once, however many threads ask. Those that wait can still be cancelled."""

    def __init__(
        self,
        wanted: Callable[[T], bool] = lambda _: True,
        unload: Callable[[T], None] = lambda _: None,
    ) -> None:
        self._wanted = wanted
        self._unload = unload
        self._loading = threading.Lock()
        self._held: T | None = None

    def current(self) -> T | None:
        held = self._held
        return held if held is not None and self._wanted(held) else None

    def get(self, load: Callable[[], T], job: Job) -> T:
        with holding(self._loading, job):
            held = self.current()
            if held is None:
                # First, as two models may not fit in memory.
                self.clear()
                held = self._held = load()
            return held

    def clear(self) -> None:
        held, self._held = self._held, None
        if held is not None:
            self._unload(held)
