"""Choosing and downloading the chat model."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QFileDialog

from keepsake.errors import KeepsakeError
from keepsake.records import ModelInfo
from keepsake.ui.settings.downloading import Downloading
from keepsake.ui.settings.options import Option, Options
from keepsake.ui.widgets.controls import Button, menu
from keepsake.ui.widgets.dialogs import ask_for_paths, ask_for_text
from keepsake.ui.widgets.layouts import STRETCH, column, row
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Workspace


@dataclass(frozen=True, slots=True)
class _Choices:
    offered: list[ModelInfo]
    chosen: str | None
    hardware: str


class ChatModel(Downloading):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "chatModel", "chat")
        self._read = self.latest_read()
        self.options = Options()
        self.options.chosen.connect(self.choose)
        self.hardware = Label("Looking at this computer…", "small", wrap=True)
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
        self._offer_download(missing)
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
