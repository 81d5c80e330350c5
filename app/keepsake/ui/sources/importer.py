"""Imports files one batch after another, and says how it went."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from keepsake.errors import KeepsakeError
from keepsake.jobs import Job
from keepsake.records import ImportReport, Progress
from keepsake.ui import wording
from keepsake.ui.identity import ask_who_you_are
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.controls import menu
from keepsake.ui.widgets.dialogs import Dialog, ask_for_paths
from keepsake.ui.widgets.feedback import Action, ProgressStrip
from keepsake.ui.workspace import Workspace


class Importer(QObject):
    started = Signal()
    # The last batch has ended, however it went.
    finished = Signal()
    details_requested = Signal()

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.strip = ProgressStrip("importProgress", self.cancel)
        self._workspace = workspace
        self._parent = parent
        self._batches: dict[Job, list[Path]] = {}

    def is_importing(self, path: str) -> bool:
        return any(Path(path) in batch for batch in self._batches.values())

    def menu(self, parent: QWidget) -> QMenu:
        return menu(
            parent, {"Choose files…": self.choose_files, "Choose a folder…": self.choose_folder}
        )

    def choose_files(self) -> None:
        ask_for_paths(self._parent, "Import files", QFileDialog.FileMode.ExistingFiles, self.start)

    def choose_folder(self) -> None:
        ask_for_paths(self._parent, "Import a folder", QFileDialog.FileMode.Directory, self.start)

    def start(self, paths: Sequence[str]) -> None:
        if not self._workspace.vault.is_demo:
            self._begin(paths)
            return
        Dialog(
            self._parent,
            "Import into the sample life?",
            "Your files would be mixed with invented memories. To keep them apart, "
            "go to your own vault first.",
            verb="Import here",
            then=partial(self._begin, paths),
        ).open()

    def _begin(self, paths: Sequence[str]) -> None:
        tasks = self._workspace.tasks
        job = tasks.job(self, self.strip.report, self._workspace.toast.say)
        if not self._batches:
            self.strip.report(Progress("Importing"))
        self._batches[job] = batch = [Path(path) for path in paths]
        tasks.run(
            Lane.IMPORT,
            self,
            partial(self._workspace.vault.import_paths, batch, defer=["vectors"], job=job),
            partial(self._imported, job),
            partial(self._failed, job),
            job,
        )
        self.started.emit()

    def cancel(self) -> None:
        for job in self._batches:
            job.cancel()

    def _imported(self, job: Job, report: ImportReport) -> None:
        incomplete = report.errors or report.skipped or report.cancelled
        details = Action("Details", self.details_requested.emit) if incomplete else None
        self._workspace.toast.say(wording.outcome(report), details)
        self._end(job)
        if not self._batches and not report.cancelled:
            self._workspace.tasks.run(
                Lane.READ, self, self._workspace.vault.me.should_ask, self._ask
            )

    def _ask(self, should_ask: bool) -> None:
        if should_ask:
            ask_who_you_are(self._workspace, self._parent)

    def _failed(self, job: Job, error: KeepsakeError) -> None:
        paths = [str(path) for path in self._batches[job]]
        self._workspace.toast.say(str(error), Action("Try again", partial(self._begin, paths)))
        self._end(job)

    def _end(self, job: Job) -> None:
        del self._batches[job]
        if not self._batches:
            self.strip.hide()
            self.finished.emit()
        self._workspace.changed.emit()
