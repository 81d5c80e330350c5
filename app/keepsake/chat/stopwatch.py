"""Where a reply's time goes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self) -> None:
        self._started = time.perf_counter()
        self._steps: dict[str, float] = {}

    @property
    def ms(self) -> float:
        return 1000 * (time.perf_counter() - self._started)

    @property
    def steps(self) -> tuple[tuple[str, float], ...]:
        """Those that took a time worth telling."""
        return tuple((step, ms) for step, ms in self._steps.items() if ms >= 0.5)

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        before = self.ms
        try:
            yield
        finally:
            self._steps[step] = self._steps.get(step, 0) + self.ms - before
