"""Imports files one batch after another, and says how it went."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from keepsake.errors import KeepsakeError
from keepsake.jobs import Job
from keepsake.records import STAGES, DateOrder, ImportReport, Problem, Progress
from keepsake.ui import file_types, wording
from keepsake.ui.identity import ask_who_you_are
from keepsake.ui.sources import date_order
from keepsake.ui.sources.watcher import Watcher
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.controls import Button, Handler, menu
from keepsake.ui.widgets.dialogs import Dialog, ask_for_paths
from keepsake.ui.widgets.feedback import Action, ProgressStrip
from keepsake.ui.workspace import Workspace


class Importer(QObject):
    started = Signal()
    # The last batch has ended, however it went.
    finished = Signal()
    details_requested = Signal()
    # An import has ended, the person's or a watched folder's.
    imported = Signal()

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.strip = ProgressStrip("importProgress", self.cancel)
        self.watcher = Watcher(workspace)
        self.watcher.imported.connect(self._announce)
        self._workspace = workspace
        self._parent = parent
        self._batches: dict[Job, list[Path]] = {}
        # The files whose dates the person is yet to be asked about.
        self._doubts: list[Problem] = []
        self._asking = self._asked_for_names = False

    def is_importing(self, path: str) -> bool:
        return any(Path(path) in batch for batch in self._batches.values())

    def menu(self, parent: QWidget) -> QMenu:
        entries: dict[str, Handler] = {
            "Choose files…": self.choose_files,
            "Choose a folder…": self.choose_folder,
            "Watch a folder…": self.choose_watched_folder,
        }
        return menu(parent, entries)

    def choose_files(self) -> None:
        mode = QFileDialog.FileMode.ExistingFiles
        ask_for_paths(self._parent, "Import files", mode, self.start, file_types.IMPORTED)

    def choose_folder(self) -> None:
        ask_for_paths(self._parent, "Import a folder", QFileDialog.FileMode.Directory, self.start)

    def choose_watched_folder(self) -> None:
        mode = QFileDialog.FileMode.Directory
        ask_for_paths(self._parent, "Watch a folder", mode, lambda paths: self.watch(paths[0]))

    def start(self, paths: Sequence[str]) -> None:
        self._unless_sample(partial(self._begin, paths))

    def watch(self, folder: str) -> None:
        def begin() -> None:
            self.watcher.watch(folder)
            self.details_requested.emit()

        self._unless_sample(begin)

    def read_again(self, doubt: Problem, order: DateOrder) -> None:
        self._begin([doubt.file], order)

    def ask_to_bring_back(self, paths: Sequence[str]) -> None:
        confirm = Button("Bring them back", look="primary", name="confirm")
        dialog = Dialog(
            self._parent,
            "Bring back what you erased?",
            "These files hold memories that you erased, so the import left them out. "
            "Bringing them back imports all of them again.",
            choices=[confirm],
            then=partial(self._begin, paths, erased_too=True),
        )
        confirm.clicked.connect(dialog.accept)
        dialog.open()

    def _unless_sample(self, begin: Handler) -> None:
        if not self._workspace.vault.is_demo:
            begin()
            return
        Dialog(
            self._parent,
            "Import into the sample life?",
            "Your files would be mixed with invented memories. To keep them apart, "
            "go to your own vault first.",
            verb="Import here",
            then=begin,
        ).open()

    def _begin(
        self, paths: Sequence[str], order: DateOrder | None = None, erased_too: bool = False
    ) -> None:
        tasks = self._workspace.tasks
        job = tasks.job(self, self.strip.report, self._workspace.toast.say)
        if not self._batches:
            self.strip.report(Progress("Importing"))
        self._batches[job] = batch = [Path(path) for path in paths]
        tasks.run(
            Lane.IMPORT,
            self,
            partial(
                self._workspace.vault.import_paths,
                batch,
                defer=STAGES,
                date_order=order,
                erased_too=erased_too,
                job=job,
            ),
            partial(self._imported, job, paths),
            partial(self._failed, job, partial(self._begin, paths, order, erased_too)),
            job,
        )
        self.started.emit()

    def cancel(self) -> None:
        for job in self._batches:
            job.cancel()

    def _imported(self, job: Job, paths: Sequence[str], report: ImportReport) -> None:
        self._end(job)
        self._announce(report, paths)

    def _announce(self, report: ImportReport, paths: Sequence[str] = ()) -> None:
        incomplete = report.errors or report.skipped or report.cancelled
        details = Action("Details", self.details_requested.emit) if incomplete else None
        if report.erased and paths:
            details = Action("Bring back…", partial(self.ask_to_bring_back, paths))
        self._workspace.toast.say(wording.outcome(report), details)
        self.imported.emit()
        if not report.cancelled:
            self._doubts = date_order.doubts([*self._doubts, *report.errors])
            self._ask_next()

    def _ask_next(self) -> None:
        """One question at a time: each file's dates, and then who the person is."""
        if self._asking or self._batches:
            return
        if self._doubts:
            self._asking, doubt = True, self._doubts.pop(0)
            question = date_order.dialog(self._parent, doubt, partial(self.read_again, doubt))
            question.finished.connect(self._answered)
            question.open()
        else:
            should_ask = self._workspace.vault.me.should_ask
            self._workspace.tasks.run(Lane.READ, self, should_ask, self._ask_for_names)

    def _answered(self, answered: int) -> None:
        self._asking = False
        if not answered:
            self._doubts.clear()
        self._ask_next()

    def _ask_for_names(self, should_ask: bool) -> None:
        # Once only: a watched folder would ask again with every new file.
        if should_ask and not self._asked_for_names:
            self._asked_for_names = True
            ask_who_you_are(self._workspace, self._parent)

    def _failed(self, job: Job, retry: Handler, error: KeepsakeError) -> None:
        self._workspace.toast.say(str(error), Action("Try again", retry))
        self._end(job)

    def _end(self, job: Job) -> None:
        del self._batches[job]
        if not self._batches:
            self.strip.hide()
            self.finished.emit()
        self._workspace.changed.emit()
