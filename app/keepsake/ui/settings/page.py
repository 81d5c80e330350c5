"""Appearance, the models, the person's names, and where things are kept."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QButtonGroup, QLayout

from keepsake.ui import theme
from keepsake.ui.identity import ask_who_you_are
from keepsake.ui.indexer import Indexer
from keepsake.ui.settings.chat_model import ChatModel
from keepsake.ui.settings.embedder import Embedder
from keepsake.ui.settings.form import FormChoice
from keepsake.ui.settings.senses import Senses
from keepsake.ui.widgets.controls import Button, Glyph
from keepsake.ui.widgets.layouts import STRETCH, centered, column, frame, row, scrolling, section
from keepsake.ui.widgets.text import ElidedLabel, Label
from keepsake.ui.workspace import Screen, Workspace

PRIVACY = (
    "Your memories, questions and answers stay on this computer. There is no account and no "
    "telemetry. Keepsake uses the network only to download a model that it needs, and says so "
    "when it does. After that it works offline."
)


class SettingsPage(Screen):
    def __init__(self, workspace: Workspace, indexer: Indexer) -> None:
        super().__init__(workspace, "settingsPage")
        self._read = self.latest_read()
        self.chat_model = ChatModel(workspace)
        self.embedder = Embedder(workspace, indexer)
        self.senses = Senses(workspace)
        self.form = FormChoice(workspace)
        self.names = Label(wrap=True)
        edit = Button("Change", partial(ask_who_you_are, workspace, self), name="editNames")
        privacy = Label(PRIVACY, wrap=True)
        body = column(
            Label("Settings", "title"),
            section("Appearance", self._appearance()),
            section("Chat model", self.chat_model),
            section("Search model", self.embedder),
            section("Picture and speech models", self.senses),
            section("Form of memories", self.form),
            section("Your names", row(self.names, edit, gap=16, grow=self.names)),
            section(
                "Folders",
                _folder("Vault", self.vault.folder),
                frame(look="rule"),
                _folder("Models", self.vault.models.folder),
            ),
            section(
                "Privacy",
                row(column(Glyph("lock", 20, "accent"), STRETCH), privacy, gap=12, grow=privacy),
            ),
            STRETCH,
            gap=22,
        )
        self.setLayout(column(scrolling(centered(body, margins=(28, 20, 28, 28)))))

    def refresh(self) -> None:
        advice = "Add your names, so that Keepsake knows which mail and messages are yours."
        self._read.run(
            self.vault.me.names, lambda names: self.names.setText(", ".join(names) or advice)
        )

    def _appearance(self) -> QLayout:
        group = QButtonGroup(self)
        for appearance in theme.APPEARANCES:
            choose = partial(self._choose_appearance, appearance)
            option = Button(appearance.capitalize(), choose, look="option", name=appearance)
            option.setCheckable(True)
            option.setChecked(appearance == theme.current().appearance)
            group.addButton(option)
        return row(Label("Colours"), STRETCH, *group.buttons(), gap=6)

    def _choose_appearance(self, appearance: str) -> None:
        theme.current().choose(appearance)
        self.workspace.write(partial(self.vault.settings.set, theme.SETTING, appearance))


def _folder(title: str, path: Path) -> QLayout:
    names = column(
        Label(title), ElidedLabel(str(path), "small", Qt.TextElideMode.ElideMiddle), gap=2
    )
    show = Button("Open", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path)), icon="folder")
    show.setAccessibleName(f"Open the {title.lower()} folder")
    return row(names, show, gap=16, grow=names)
