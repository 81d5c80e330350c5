"""Choosing and downloading the chat model."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QButtonGroup, QFileDialog, QRadioButton, QWidget

from keepsake.errors import Cancelled, KeepsakeError
from keepsake.jobs import Job
from keepsake.records import ModelInfo, Progress
from keepsake.ui import wording
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.controls import Button, menu
from keepsake.ui.widgets.dialogs import ask_for_paths, ask_for_text
from keepsake.ui.widgets.feedback import Action, Callout, ProgressStrip
from keepsake.ui.widgets.layouts import STRETCH, column, frame, refill, row
from keepsake.ui.widgets.text import Label, caption, tooltip
from keepsake.ui.workspace import Screen, Workspace


@dataclass(frozen=True, slots=True)
class _Choices:
    offered: list[ModelInfo]
    chosen: str | None
    hardware: str


class ChatModel(Screen):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "chatModel")
        self.options: dict[str | None, QRadioButton] = {}
        self._choices: _Choices | None = None
        self._job: Job | None = None
        self._read = self.latest_read()
        self._group = QButtonGroup(self)
        self._list = column(gap=14)
        self.hardware = Label("Looking at this computer…", "small", wrap=True)
        self.progress = ProgressStrip("downloadProgress", self._cancel)
        self.notice = Callout("modelNotice")
        self.error = Callout("modelError", error=True)
        self.download = Button("Download", self._download, look="primary", icon="download")
        self.download.hide()
        self.other = other = Button("Use another model", look="menu", name="otherModel")
        other.setMenu(
            menu(
                other,
                {
                    "A GGUF file…": partial(
                        self._browse, "GGUF file", QFileDialog.FileMode.ExistingFile, "*.gguf"
                    ),
                    "A checkpoint folder…": partial(
                        self._browse, "checkpoint folder", QFileDialog.FileMode.Directory
                    ),
                    "A Hugging Face name…": self._ask_for_name,
                },
            )
        )
        self.setLayout(
            column(
                self._list,
                self.progress,
                self.notice,
                self.error,
                row(other, STRETCH, self.download),
                self.hardware,
                gap=14,
            )
        )

    def refresh(self) -> None:
        models = self.vault.models

        def read() -> _Choices:
            offered = [model for model in models.all() if model.role == "chat"]
            return _Choices(offered, models.chosen(), models.hardware())

        self._read.run(read, self._show, lambda error: self.error.say(str(error)))

    def choose(self, name: str | None) -> None:
        def refused(error: KeepsakeError) -> None:
            self.error.say(str(error))
            self.refresh()

        self._cancel()
        self._choices = None
        self.error.hide()
        self.workspace.write(partial(self.vault.models.choose, name), failed=refused)

    def _show(self, choices: _Choices) -> None:
        missing = any(model.selected and not model.ready for model in choices.offered)
        self.download.setVisible(missing and self._job is None)
        if choices == self._choices:
            return
        self._choices = choices
        self.hardware.setText(choices.hardware)
        self.options = {}
        in_use = next((model.title for model in choices.offered if model.selected), None)
        automatic = f"Uses {in_use}" if in_use and not choices.chosen else "The best that fits"
        rows = [self._option(None, "Automatic", automatic)]
        rows += [self._option(model.name, model.title, _state(model)) for model in choices.offered]
        refill(self._list, rows)
        selected = next((model.name for model in choices.offered if model.selected), None)
        self.options[selected if choices.chosen else None].setChecked(True)

    def _option(self, name: str | None, title: str, state: str) -> QWidget:
        self.options[name] = option = QRadioButton(caption(title, 44))
        option.setToolTip(tooltip(name or title))
        option.clicked.connect(lambda: self.choose(name))
        self._group.addButton(option)
        return frame(row(option, STRETCH, Label(state, "small")))

    def _browse(self, what: str, mode: QFileDialog.FileMode, pattern: str = "") -> None:
        ask_for_paths(self, f"Choose a {what}", mode, lambda paths: self.choose(paths[0]), pattern)

    def _ask_for_name(self) -> None:
        advice = "The name of a model on Hugging Face, such as HuggingFaceTB/SmolLM2-1.7B-Instruct."
        ask_for_text(self, "Model name", advice, "", "Use", self.choose)

    def _download(self) -> None:
        tasks = self.workspace.tasks
        self._job = job = tasks.job(self, self.progress.report, self.notice.say)
        self.error.hide()
        self.download.hide()
        self.progress.report(Progress("Starting the download"))
        fetch = partial(self.vault.models.download, "chat", job=job)
        tasks.run(Lane.DOWNLOAD, self, fetch, self._download_ended, self._download_failed, job)

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()

    def _download_failed(self, error: KeepsakeError) -> None:
        if not isinstance(error, Cancelled):
            self.error.say(str(error), Action("Try again", self._download))
        self._download_ended()

    def _download_ended(self, _: object = None) -> None:
        self._job = None
        self.progress.hide()
        self.refresh()


def _state(model: ModelInfo) -> str:
    if model.ready:
        return "On this computer"
    return (
        f"{wording.size(model.download_bytes)} download"
        if model.download_bytes
        else "Not ready yet"
    )
