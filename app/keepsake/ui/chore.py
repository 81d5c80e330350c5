"""Work that nobody waits for. It follows the vault's changes, and stops for anything urgent."""

from functools import partial

from PySide6.QtCore import QObject

from keepsake.errors import Cancelled, KeepsakeError
from keepsake.jobs import Job
from keepsake.records import Progress
from keepsake.ui.tasks import Lane
from keepsake.ui.workspace import Workspace


class Chore(QObject):
    """`_work` runs after every change, so it must write nothing when there is nothing to do."""

    def __init__(self, workspace: Workspace, lane: Lane) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._vault = workspace.vault
        self._lane = lane
        self._job: Job | None = None
        self._again = False
        self._stalled = False
        self._waiting_for: set[QObject] = set()
        workspace.changed.connect(self._catch_up)

    def give_way(self, to: QObject) -> None:
        """Stop, until `go_on` has been called for everything that was given way to."""
        self._waiting_for.add(to)
        self._interrupt()

    def go_on(self, after: QObject) -> None:
        self._waiting_for.discard(after)
        self._catch_up()

    def retry(self) -> None:
        self._stalled = False
        self._catch_up()

    def _work(self, job: Job) -> None:
        """Runs in the lane. The next run takes up whatever a cancelled one left."""
        raise NotImplementedError

    def _report(self, progress: Progress) -> None:
        raise NotImplementedError

    def _notice(self, text: str) -> None:
        self._workspace.toast.say(text)

    def _ended(self, error: KeepsakeError | None) -> None:
        """After an error, nothing runs until `retry`."""
        raise NotImplementedError

    def _interrupt(self) -> None:
        if self._job:
            self._job.cancel()

    def _catch_up(self) -> None:
        self._again = self._job is not None
        if self._job or self._stalled or self._waiting_for:
            return
        tasks = self._workspace.tasks
        self._job = job = tasks.job(self, self._report, self._notice)
        tasks.run(self._lane, self, partial(self._work, job), self._finish, self._finish, job)

    def _finish(self, error: KeepsakeError | None) -> None:
        error = None if isinstance(error, Cancelled) else error
        self._job, self._stalled = None, error is not None
        self._ended(error)
        if self._again:
            self._catch_up()
