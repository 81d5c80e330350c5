"""Runs the queue of OCR, speech and captions, and shows it in the sidebar."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from keepsake.errors import KeepsakeError
from keepsake.jobs import Job
from keepsake.records import Backlog, Problem, Progress
from keepsake.ui import wording
from keepsake.ui.chore import Chore
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.feedback import Action, ProgressStrip
from keepsake.ui.widgets.text import tooltip
from keepsake.ui.workspace import Workspace


class Enricher(Chore):
    details_requested = Signal()

    def __init__(self, workspace: Workspace) -> None:
        # A lane of its own: the queue can take days, and what it finds is indexed meanwhile.
        super().__init__(workspace, Lane.ENRICH)
        self.button = Button("Pause", self._press, look="icon", icon="pause", name="pauseQueue")
        self.strip = ProgressStrip("queueProgress", button=self.button)
        self._queue = self._vault.enrichment
        self._paused = False
        # Counted over every run since the queue was last empty, so a stop does not reset the bar.
        self._done = self._left = 0
        self._seconds_left: float | None = None
        self._counted = workspace.tasks.relay(self, self._take_stock)
        self._gave_up_on = workspace.tasks.relay(self, self._tell)

    @property
    def working(self) -> bool:
        return bool(self._job and self._left and not self._paused)

    def look_again(self) -> None:
        """For the originals that were away, and the models that could not be had."""
        self._stalled = False
        self._workspace.write(self._queue.look_again)

    def give_way(self, to: QObject) -> None:
        super().give_way(to)
        self._show_standstill()

    def _work(self, job: Job) -> None:
        job.raise_if_cancelled()
        self._counted(backlog := self._queue.backlog())
        if backlog.waiting and not backlog.paused:
            try:
                self._gave_up_on(self._queue.run(job))
            finally:
                self._counted(self._queue.backlog())

    def _press(self) -> None:
        def refused(error: KeepsakeError) -> None:
            self._workspace.tasks.report(error)
            self.go_on(self)

        self._paused = not (self._paused or self._stalled)
        self._stalled = False
        # Until the choice is stored, a run would go by the old one.
        self.give_way(self)
        pause = partial(self._queue.pause, self._paused)
        self._workspace.write(pause, lambda _: self.go_on(self), refused)

    def _take_stock(self, backlog: Backlog) -> None:
        self._count(sum(backlog.waiting.values()), backlog.seconds_left)
        # A run that was stopped may have read it before the person's choice was stored.
        if self._job and not self._job.cancelled:
            self._paused = backlog.paused

    def _count(self, left: int, seconds_left: float) -> None:
        self._done = self._done + max(self._left - left, 0) if left else 0
        self._left, self._seconds_left = left, seconds_left

    def _report(self, progress: Progress) -> None:
        # The others are of a model being downloaded or loaded.
        if progress.unit == "items" and progress.seconds_left is not None:
            self._count(progress.total - progress.done, progress.seconds_left)
            progress = self._standing(progress.step)
        if self._job and not self._job.cancelled:
            self.button.relabel("Pause", "pause")
            self.strip.report(progress)

    def _ended(self, error: KeepsakeError | None) -> None:
        self._show_standstill()
        self.strip.setToolTip(tooltip(str(error)) if error else "")
        if error:
            text = f"Some pictures and recordings have to wait. {error}"
            self._workspace.toast.say(text, Action("Try again", self.retry))
        self._workspace.look_for_changes()

    def _show_standstill(self) -> None:
        if not self._left:
            self.strip.hide()
            return
        if self._paused:
            step, button = "are paused", ("Resume", "play")
        elif self._stalled:
            step, button = "cannot go on", ("Try again", "again")
        else:
            step, button = "go on shortly", ("Pause", "pause")
        self.button.relabel(*button)
        self.strip.report(self._standing(f"Pictures and sound {step}"))

    def _standing(self, step: str) -> Progress:
        return Progress(step, self._done, self._done + self._left, "items", self._seconds_left)

    def _tell(self, problems: list[Problem]) -> None:
        if files := len({problem.file for problem in problems}):
            self._workspace.toast.say(
                f"{wording.count(files, 'file')} could not be looked at or listened to.",
                Action("Details", self.details_requested.emit),
            )
