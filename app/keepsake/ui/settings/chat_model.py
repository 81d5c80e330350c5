"""Choosing and downloading the chat model."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QFileDialog

from keepsake.errors import Cancelled, KeepsakeError
from keepsake.jobs import Job
from keepsake.records import ModelInfo, Progress
from keepsake.ui.settings.options import ModelOptions, Option
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.controls import Button, menu
from keepsake.ui.widgets.dialogs import ask_for_paths, ask_for_text
from keepsake.ui.widgets.feedback import Action, Callout, ProgressStrip
from keepsake.ui.widgets.layouts import STRETCH, column, row
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Screen, Workspace


@dataclass(frozen=True, slots=True)
class _Choices:
    offered: list[ModelInfo]
    chosen: str | None
    hardware: str


class ChatModel(Screen):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "chatModel")
        self._job: Job | None = None
        self._read = self.latest_read()
        self.options = ModelOptions()
        self.options.chosen.connect(self.choose)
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
                self.options,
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
        self.error.hide()
        self.workspace.write(partial(self.vault.models.choose, name), failed=refused)

    def _show(self, choices: _Choices) -> None:
        missing = any(model.selected and not model.ready for model in choices.offered)
        self.download.setVisible(missing and self._job is None)
        self.hardware.setText(choices.hardware)
        in_use = next((model for model in choices.offered if model.selected), None)
        automatic = (
            f"Uses {in_use.title}" if in_use and not choices.chosen else "The best that fits"
        )
        self.options.offer(
            [Option(None, "Automatic", automatic), *map(Option.of, choices.offered)],
            in_use.name if in_use and choices.chosen else None,
        )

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
