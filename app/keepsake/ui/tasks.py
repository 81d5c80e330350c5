"""Runs vault calls on worker threads, and brings their results back to the UI thread."""

import logging
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from enum import Enum, auto
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot
from shiboken6 import isValid

from keepsake.errors import KeepsakeError
from keepsake.jobs import Job
from keepsake.records import Progress

T = TypeVar("T")
Failed = Callable[[KeepsakeError], object]

_log = logging.getLogger(__name__)


class Lane(Enum):
    """Work waits only for work in its own lane. All but reads run one at a time, in order."""

    READ = auto()
    # A read that may have to wait for a model.
    SEARCH = auto()
    WRITE = auto()
    CHAT = auto()
    IMPORT = auto()
    DOWNLOAD = auto()
    BACKGROUND = auto()
    # Opening an original, which may be deep in an archive or on a slow drive.
    MEDIA = auto()
    ENRICH = auto()
    UPKEEP = auto()
    # Audits, backups, exports and checks.
    AUDIT = auto()
    # Deriving a key from a passphrase, or asking the keyring.
    KEY = auto()
    # The one task of each lasts as long as the vault is open.
    WATCH = auto()
    SCHEDULE = auto()


class Tasks(QObject):
    """Callbacks run on the UI thread, and only while their `owner` exists."""

    # The message of an error that its task had no `failed` callback for.
    failed = Signal(str)
    _posted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._lanes = {
            lane: ThreadPoolExecutor(3 if lane is Lane.READ else 1, lane.name.lower())
            for lane in Lane
        }
        self._running: dict[Future[Any], tuple[Lane, Job | None]] = {}
        self._inbox: SimpleQueue[tuple[QObject, Callable[[], object]]] = SimpleQueue()
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return all(lane in (Lane.WATCH, Lane.SCHEDULE) for lane, _ in self._running.values())

    def run(
        self,
        lane: Lane,
        owner: QObject,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Failed | None = None,
        job: Job | None = None,
    ) -> Future[T]:
        """Start `work`. If it uses a `job`, pass that too, so that closing can cancel it."""

        def finish() -> None:
            if not self._running.pop(future, None) or future.cancelled() or not isValid(owner):
                return
            if error := future.exception():
                (failed or self.report)(_presentable(error))
            elif done:
                done(future.result())

        future = self._lanes[lane].submit(work)
        self._running[future] = lane, job
        future.add_done_callback(lambda _: self._post(self, finish))
        return future

    def relay(self, owner: QObject, callback: Callable[[T], object]) -> Callable[[T], None]:
        """A stand-in for `callback` that a worker may call."""
        return lambda value: self._post(owner, partial(callback, value))

    def job(
        self,
        owner: QObject,
        on_progress: Callable[[Progress], object],
        on_notice: Callable[[str], object],
    ) -> Job:
        # A worker can report faster than the screen redraws; only the latest is shown.
        latest: deque[Progress] = deque(maxlen=1)

        def report(progress: Progress) -> None:
            latest.append(progress)
            self._post(owner, lambda: latest and on_progress(latest.pop()))

        return Job(report, self.relay(owner, on_notice))

    def abandon(self) -> list[Future[Any]]:
        """Cancel everything but writes, drop all callbacks, and return what is still to end."""
        running, self._running = self._running, {}
        for future, (lane, job) in running.items():
            if job:
                job.cancel()
            if lane is not Lane.WRITE:
                future.cancel()
        return [future for future in running if not future.done()]

    def shut_down(self, last: Callable[[], object], patience: float) -> bool:
        """Finish the writes, stop the rest and run `last`. False if a worker is still busy."""
        unfinished = self.abandon()
        self._lanes[Lane.WRITE].submit(lambda: None).result()
        wait(unfinished, patience)
        unfinished.append(self._lanes[Lane.WRITE].submit(last))
        wait(unfinished[-1:], patience)
        for executor in self._lanes.values():
            executor.shutdown(wait=False)
        return all(future.done() for future in unfinished)

    def _post(self, owner: QObject, callback: Callable[[], object]) -> None:
        self._inbox.put((owner, callback))
        self._posted.emit()

    @Slot()
    def _deliver(self) -> None:
        owner, callback = self._inbox.get()
        if isValid(owner):
            callback()

    def report(self, error: KeepsakeError) -> None:
        self.failed.emit(str(error))


class LatestRead:
    """A read that is repeated, such as a search: only the newest one's result is delivered."""

    def __init__(self, tasks: Tasks, owner: QObject) -> None:
        self._tasks = tasks
        self._owner = owner
        self._future: Future[Any] | None = None
        self._next: Callable[[], None] | None = None

    @property
    def pending(self) -> bool:
        return self._future is not None

    def run(
        self,
        work: Callable[[], T],
        done: Callable[[T], object],
        failed: Failed | None = None,
        lane: Lane = Lane.READ,
    ) -> None:
        def finish(callback: Callable[[Any], object], outcome: object) -> None:
            if future is self._future:
                self._future = None
                callback(outcome)
                if self._next:
                    self._next()

        self.drop()
        self._future = future = self._tasks.run(
            lane,
            self._owner,
            work,
            partial(finish, done),
            partial(finish, failed or self._tasks.report),
        )

    def run_next(
        self, work: Callable[[], T], done: Callable[[T], object], failed: Failed | None = None
    ) -> None:
        """Lets a pending read deliver first, for when changes come faster than reads end."""
        self._next = partial(self.run, work, done, failed)
        if not self.pending:
            self._next()

    def drop(self) -> None:
        if self._future:
            self._future.cancel()
        self._future = self._next = None


def _presentable(error: BaseException) -> KeepsakeError:
    if isinstance(error, KeepsakeError):
        return error
    # Only where it failed: an exception's message, or its cause's, may quote a memory.
    frames = "".join(traceback.format_tb(error.__traceback__))
    _log.error("A task failed with %s\n%s", type(error).__name__, frames)
    return KeepsakeError(f"Something went wrong ({type(error).__name__}: {error}).")
