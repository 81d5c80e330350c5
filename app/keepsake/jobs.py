"""The handle through which slow work reports its progress and is cancelled."""

import threading
from collections.abc import Callable

from keepsake.errors import Cancelled
from keepsake.records import Progress, Unit


class Job:
    """Pass one to any slow call. Callbacks run on the working thread; any thread may cancel."""

    def __init__(
        self,
        on_progress: Callable[[Progress], None] | None = None,
        on_notice: Callable[[str], None] | None = None,
    ) -> None:
        self._on_progress = on_progress
        self._on_notice = on_notice
        self._cancelled = threading.Event()

    def report(
        self,
        step: str,
        done: int = 0,
        total: int = 0,
        unit: Unit = "items",
        seconds_left: float | None = None,
    ) -> None:
        if self._on_progress:
            self._on_progress(Progress(step, done, total, unit, seconds_left))

    def without_cancel(self) -> "Job":
        """For the part of some work that must not be left undone."""
        return Job(self._on_progress, self._on_notice)

    def notice(self, text: str) -> None:
        """Tell the person something that should outlast the progress bar."""
        if self._on_notice:
            self._on_notice(text)

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def wait(self, seconds: float) -> bool:
        """Sleeps that long at most, and returns whether it was cancelled."""
        return self._cancelled.wait(seconds)

    def raise_if_cancelled(self) -> None:
        if self.cancelled:
            raise Cancelled
