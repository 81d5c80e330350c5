"""Setting up a model server: where it is, which of its models, and what is sent there."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from keepsake.errors import KeepsakeError
from keepsake.jobs import Job
from keepsake.records import ModelServer, Progress
from keepsake.ui.lock.passphrases import SecretField
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.controls import Button, Field, add_entry
from keepsake.ui.widgets.dialogs import Dialog
from keepsake.ui.widgets.feedback import Callout, ProgressStrip
from keepsake.ui.widgets.layouts import STRETCH, column, row
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Workspace

T = TypeVar("T")

INTRODUCTION = (
    "An OpenAI-compatible server, such as llama.cpp's or Ollama, can write the replies in place "
    "of the built-in model. Use only one that you trust with your memories."
)


class ServerDialog(Dialog):
    """It stays open, and changes nothing, until the server has answered a greeting."""

    WIDTH = 540
    lasting = True

    def __init__(self, workspace: Workspace, parent: QWidget, current: ModelServer | None) -> None:
        address = Field("Address", "http://localhost:11434", name="serverAddress")
        key = SecretField("Key", "serverKey")
        connect = Button("List its models", self._list_models, name="listModels")
        picker = Button("Choose a model", look="menu", name="serverModel")
        upkeep = QCheckBox("Also send memories there for facts and summaries")
        disclosure = Label(look="small", wrap=True)
        warning, error = Callout("serverWarning", error=True), Callout("serverError", error=True)
        progress = ProgressStrip("serverProgress", self._stop)
        super().__init__(
            parent,
            "Use your own server",
            INTRODUCTION,
            column(Label("Address", "small"), address, gap=4),
            column(Label("Key", "small"), key, gap=4),
            row(connect, picker, STRETCH),
            upkeep,
            disclosure,
            warning,
            error,
            progress,
            verb="Test and use",
        )
        self.address, self.key, self.picker, self.upkeep = address, key, picker, upkeep
        self.disclosure, self.warning, self.error = disclosure, warning, error
        self._progress = progress
        self._workspace, self._servers = workspace, workspace.vault.models.servers
        self._current, self._model = current, ""
        self._job: Job | None = None
        self.models = QMenu(picker)
        picker.setMenu(self.models)
        address.setText(current.address if current else "")
        upkeep.setChecked(bool(current and current.upkeep))
        self._offer([current.model] if current else [])
        address.textChanged.connect(lambda: self._offer([]))
        key.textChanged.connect(self._note_change)
        upkeep.toggled.connect(self._note_change)
        self.finished.connect(self._stop)
        address.setFocus()
        self.fit()

    def accept(self) -> None:
        if not self._model:
            self._list_models()
            return
        use = partial(
            self._servers.use,
            self.address.text(),
            self._model,
            key=self._typed_key,
            upkeep=self.upkeep.isChecked(),
        )
        self._ask(lambda job: use(job=job), lambda _: self.done(Dialog.DialogCode.Accepted))

    @property
    def _typed_key(self) -> str | None:
        return self.key.text() or None

    def _list_models(self) -> None:
        models = partial(self._servers.models, self.address.text(), key=self._typed_key)
        self._ask(lambda job: models(job=job), self._listed)

    def _listed(self, names: list[str]) -> None:
        self._offer(names)
        self.picker.setFocus()

    def _offer(self, names: list[str]) -> None:
        self.models.clear()
        for name in names:
            add_entry(self.models, name, partial(self._pick, name))
        self.picker.setVisible(bool(names))
        self._pick(self._model if self._model in names else next(iter(names), ""))

    def _pick(self, name: str) -> None:
        self._model = name
        self.picker.relabel(name)
        self._note_change()

    def _note_change(self) -> None:
        # What is being tried is no longer what the dialog shows.
        self._stop()
        self.error.hide()
        server = self._described()
        keeps_key = server and server.has_key
        self.key.setPlaceholderText("The saved key" if keeps_key else "Only if it needs one")
        self.disclosure.setText(server.disclosure if server else "")
        self.disclosure.setVisible(server is not None)
        if server and server.warnings:
            self.warning.say(" ".join(server.warnings))
        else:
            self.warning.hide()

    def _described(self) -> ModelServer | None:
        """None until the address and key are well formed. With a key given, no file is read."""
        try:
            server = self._servers.describe(
                self.address.text(),
                self._model,
                key=self.key.text(),
                upkeep=self.upkeep.isChecked(),
            )
        except KeepsakeError:
            return None
        saved = self._current
        if saved and saved.has_key and saved.address == server.address:
            return replace(server, has_key=True)
        return server

    def _ask(self, work: Callable[[Job], T], done: Callable[[T], object]) -> None:
        def report(progress: Progress) -> None:
            if not job.cancelled:
                self._progress.report(progress)

        def finish(callback: Callable[[], object]) -> None:
            if not job.cancelled:
                self._stop()
                callback()

        self._stop()
        self.error.hide()
        tasks = self._workspace.tasks
        self._job = job = tasks.job(self, report, self.error.say)
        tasks.run(
            Lane.KEY,
            self,
            partial(work, job),
            lambda result: finish(partial(done, result)),
            lambda error: finish(partial(self.error.say, str(error))),
            job,
        )

    def _stop(self) -> None:
        if self._job:
            self._job.cancel()
        self._progress.hide()
