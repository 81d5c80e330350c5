"""Runs upkeep when the person asks, and on schedule while they are away."""

import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

from PySide6.QtCore import QObject, Signal

from keepsake.errors import KeepsakeError
from keepsake.jobs import Job
from keepsake.records import UPKEEP_JOBS, Progress, Run
from keepsake.ui.chore import Chore
from keepsake.ui.enricher import Enricher
from keepsake.ui.tasks import Lane
from keepsake.ui.upkeep.presence import Presence
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.feedback import Action, ProgressStrip
from keepsake.ui.workspace import Workspace

AWAY_SECONDS = 5 * 60


class Caretaker(Chore):
    # `running` has changed.
    changed = Signal()
    progressed = Signal(Progress)
    noticed = Signal(str)
    details_requested = Signal()

    def __init__(self, workspace: Workspace, enricher: Enricher) -> None:
        super().__init__(workspace, Lane.UPKEEP)
        stop = Button("Stop upkeep", self.stop, look="icon", icon="close", name="cancelUpkeep")
        self.strip = ProgressStrip("upkeepProgress", button=stop)
        # A run that the person asked for has yet to end. It may be giving way.
        self.running = False
        self._enricher = enricher
        self._last_active = time.monotonic()
        self._stop_scheduled: Callable[[], None] = lambda: None
        self._ran = workspace.tasks.relay(self, self._announce)
        self.progressed.connect(self.strip.report)
        Presence(self).noticed.connect(self._rouse)

    def keep_schedule(self) -> None:
        """Until the tasks are abandoned, at exit or for another vault."""
        job = Job()
        self._workspace.tasks.run(Lane.SCHEDULE, self, partial(self._keep, job), job=job)

    def is_idle(self) -> bool:
        """Called on the scheduler's thread."""
        is_busy = self.running or self._waiting_for or self._enricher.working
        return not is_busy and time.monotonic() - self._last_active >= AWAY_SECONDS

    def run_now(self) -> None:
        self._set_running(True)
        self._show_standstill()
        self.retry()

    def stop(self) -> None:
        self._set_running(False)
        self._interrupt()

    def give_way(self, to: QObject) -> None:
        super().give_way(to)
        self._rouse()
        self._show_standstill()

    def go_on(self, after: QObject) -> None:
        self._rouse()
        super().go_on(after)

    def _keep(self, job: Job) -> None:
        tasks = self._workspace.tasks
        rest = tasks.relay(self, lambda _: self._rest())

        def make_job() -> Job:
            # Each tick makes one, and only after the last has ended.
            rest(None)
            return tasks.job(self, self._report_scheduled, self.noticed.emit)

        with closing(self._vault.upkeep.keep_schedule(self.is_idle, make_job)) as scheduler:
            self._stop_scheduled = scheduler.give_way
            while not job.wait(3600):
                pass

    def _rouse(self) -> None:
        self._last_active = time.monotonic()
        self._stop_scheduled()
        self._rest()

    def _rest(self) -> None:
        if not self.running:
            self.strip.hide()

    def _set_running(self, running: bool) -> None:
        self.running = running
        self._rouse()
        self.changed.emit()

    def _catch_up(self) -> None:
        if self.running:
            super()._catch_up()

    def _work(self, job: Job) -> None:
        job.raise_if_cancelled()
        self._ran(self._vault.upkeep.run(job=job))

    def _report(self, progress: Progress) -> None:
        if self.running and self._job and not self._job.cancelled:
            self.progressed.emit(progress)

    def _notice(self, text: str) -> None:
        super()._notice(text)
        self.noticed.emit(text)

    def _report_scheduled(self, progress: Progress) -> None:
        if self.is_idle():
            self.strip.report(progress)

    def _show_standstill(self) -> None:
        if self.running:
            step = "Upkeep goes on shortly" if self._waiting_for else "Starting upkeep"
            self.progressed.emit(Progress(step))

    def _announce(self, run: Run) -> None:
        self._set_running(False)
        # No count of changes: if it gave way, this run is only the last of several.
        is_whole = set(run.finished) == set(UPKEEP_JOBS)
        text = "Upkeep has finished." if is_whole else "Upkeep could not finish every job."
        self._workspace.toast.say(text, Action("Review", self.details_requested.emit))

    def _ended(self, error: KeepsakeError | None) -> None:
        if error:
            self._set_running(False)
            self._notice(f"Upkeep failed. {error}")
        self._workspace.changed.emit()
