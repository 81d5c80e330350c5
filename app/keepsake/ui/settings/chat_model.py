"""Choosing and downloading the chat model."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QFileDialog

from keepsake.errors import KeepsakeError
from keepsake.records import ModelInfo, ModelServer
from keepsake.ui.settings.downloading import Downloading
from keepsake.ui.settings.options import Option, Options
from keepsake.ui.settings.server import ServerPanel
from keepsake.ui.widgets.controls import Button, menu
from keepsake.ui.widgets.dialogs import ask_for_paths, ask_for_text
from keepsake.ui.widgets.feedback import Action
from keepsake.ui.widgets.layouts import STRETCH, column, row
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Workspace


@dataclass(frozen=True, slots=True)
class _Choices:
    offered: list[ModelInfo]
    chosen: str | None
    hardware: str
    server: ModelServer | None
    has_built_in: bool


class ChatModel(Downloading):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "chatModel", "chat")
        self._read = self.latest_read()
        self.options = Options()
        self.options.chosen.connect(self.choose)
        self.server = ServerPanel(workspace)
        self._server_address: str | None = None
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
                    "Your own server…": self.server.set_up,
                },
            )
        )
        self.setLayout(
            column(
                self.options,
                self.server,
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
            return _Choices(
                offered,
                models.chosen(),
                models.hardware(),
                models.server(),
                models.has_built_in_chat(),
            )

        way_out = Action("Choose automatically", partial(self.choose, None))
        self._read.run(read, self._show, lambda error: self.error.say(str(error), way_out))

    def choose(self, name: str | None) -> None:
        def refused(error: KeepsakeError) -> None:
            self.error.say(str(error))
            self.refresh()

        if name and name == self._server_address:
            return
        self._cancel()
        self.error.hide()
        self.workspace.write(partial(self.vault.models.choose, name), failed=refused)

    def _show(self, choices: _Choices) -> None:
        server = choices.server
        self._server_address = server.address if server else None
        self.server.show_server(server)
        if server:
            missing = not (server.upkeep or choices.has_built_in)
        else:
            missing = any(model.selected and not model.ready for model in choices.offered)
        self.download.relabel("Download the built-in model" if server else "Download")
        self._offer_download(missing)
        self.hardware.setText(choices.hardware)
        in_use = next((model for model in choices.offered if model.selected), None)
        is_automatic = not (choices.chosen or server)
        automatic = f"Uses {in_use.title}" if in_use and is_automatic else "The best that fits"
        local = [Option.of(m) for m in choices.offered if m.name != self._server_address]
        served = [Option(server.address, server.model, f"On {server.host}")] if server else []
        self.options.offer(
            [Option(None, "Automatic", automatic), *local, *served],
            in_use.name if in_use and not is_automatic else None,
        )

    def _browse(self, what: str, mode: QFileDialog.FileMode, pattern: str = "") -> None:
        ask_for_paths(self, f"Choose a {what}", mode, lambda paths: self.choose(paths[0]), pattern)

    def _ask_for_name(self) -> None:
        advice = "The name of a model on Hugging Face, such as HuggingFaceTB/SmolLM2-1.7B-Instruct."
        ask_for_text(self, "Model name", advice, "", "Use", self.choose)
