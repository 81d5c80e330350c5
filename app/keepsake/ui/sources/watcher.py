"""Keeps up with the watched folders for as long as the vault is open."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from keepsake.errors import Cancelled, KeepsakeError
from keepsake.jobs import Job
from keepsake.records import ImportReport, Progress
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.feedback import QUIET_MS, Action, ProgressStrip
from keepsake.ui.workspace import Workspace


class Watcher(QObject):
    # Only around an import that takes a while.
    started = Signal()
    finished = Signal()
    # An import that brought something, or the first since the person chose a folder.
    imported = Signal(ImportReport)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.strip = ProgressStrip("watchProgress")
        self._workspace = workspace
        self._sources = workspace.vault.sources
        self._job = Job()
        self._awaited = False
        self._progress: Progress | None = None
        self._quiet = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._quiet.timeout.connect(self._show_progress)

    def start(self) -> None:
        tasks = self._workspace.tasks
        self._job.cancel()
        self._job = job = tasks.job(self, self._report, self._workspace.toast.say)
        keep_up = partial(self._sources.keep_up, job, tasks.relay(self, self._imported))
        tasks.run(Lane.WATCH, self, keep_up, lambda _: self._rest(), self._failed, job)

    def watch(self, folder: str) -> None:
        def await_import(_: None) -> None:
            self._awaited = True

        self._workspace.write(partial(self._sources.watch, folder), await_import)

    def stop_watching(self, folder: str) -> None:
        # Starting afresh ends an import of it that is under way.
        self._workspace.write(partial(self._sources.watch, folder, False), lambda _: self.start())

    def _report(self, progress: Progress) -> None:
        if self._progress is None:
            self._quiet.start()
        self._progress = progress
        if not self._quiet.isActive():
            self._show_progress()

    def _show_progress(self) -> None:
        if self._progress:
            if self.strip.isHidden():
                self.started.emit()
            self.strip.report(self._progress)

    def _imported(self, report: ImportReport) -> None:
        self._rest()
        if report.added or report.updated or self._awaited:
            self.imported.emit(report)
        self._awaited = False
        self._workspace.look_for_changes()

    def _rest(self) -> None:
        self._progress = None
        self._quiet.stop()
        if not self.strip.isHidden():
            self.strip.hide()
            self.finished.emit()

    def _failed(self, error: KeepsakeError) -> None:
        self._rest()
        if not isinstance(error, Cancelled):
            self._workspace.toast.say(str(error), Action("Try again", self.start))
