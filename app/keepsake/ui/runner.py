"""Slow work that the person asked for, with its progress and a way to cancel."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices

from keepsake.errors import Cancelled, KeepsakeError
from keepsake.jobs import Job
from keepsake.records import Progress
from keepsake.ui.tasks import Failed, Lane
from keepsake.ui.widgets.feedback import Action, ProgressStrip
from keepsake.ui.workspace import Workspace

T = TypeVar("T")


class Runner(QObject):
    def __init__(self, workspace: Workspace, parent: QObject, strip_name: str) -> None:
        super().__init__(parent)
        self.strip = ProgressStrip(strip_name, self.cancel)
        self._workspace = workspace
        self._jobs: set[Job] = set()

    def cancel(self) -> None:
        for job in self._jobs:
            job.cancel()

    def _start(
        self,
        step: str,
        work: Callable[[Job], T],
        done: Callable[[T], None],
        report: Failed | None = None,
    ) -> None:
        def end() -> None:
            self._jobs.remove(job)
            self.strip.setVisible(bool(self._jobs))

        def finished(result: T) -> None:
            end()
            done(result)

        def failed(error: KeepsakeError) -> None:
            end()
            if not isinstance(error, Cancelled):
                (report or tasks.report)(error)

        tasks = self._workspace.tasks
        self._jobs.add(job := tasks.job(self, self.strip.report, self._workspace.toast.say))
        self.strip.report(Progress(step))
        tasks.run(Lane.AUDIT, self, partial(work, job), finished, failed, job)

    def _say_saved(self, path: str, held: str) -> None:
        file = Path(path)
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(file.parent))
        self._workspace.toast.say(f"Saved {file.name}, with {held}.", Action("Open folder", show))
