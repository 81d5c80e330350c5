"""Appearance, the models, the person's names, and where things are kept."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QButtonGroup, QLayout, QWidget

from keepsake.records import ModelServer
from keepsake.ui import theme
from keepsake.ui.identity import ask_who_you_are
from keepsake.ui.indexer import Indexer
from keepsake.ui.safekeeping.keeper import Safekeeper
from keepsake.ui.settings.chat_model import ChatModel
from keepsake.ui.settings.embedder import Embedder
from keepsake.ui.settings.form import FormChoice
from keepsake.ui.settings.lock import LockSettings
from keepsake.ui.settings.rows import action_row
from keepsake.ui.settings.senses import Senses
from keepsake.ui.widgets.controls import Button, Glyph, Handler, menu
from keepsake.ui.widgets.layouts import STRETCH, centered, column, frame, row, scrolling, section
from keepsake.ui.widgets.text import ElidedLabel, Label
from keepsake.ui.workspace import Screen, Workspace

PRIVACY = (
    "Your memories, questions and answers stay on this computer. There is no account and no "
    "telemetry. Keepsake uses the network only to download a model that it needs, and says so "
    "when it does. After that it works offline."
)
PRIVACY_WITH_SERVER = (
    "{notice} Chat model, above, has the details. There is no account and no telemetry. Otherwise "
    "Keepsake uses the network only to download a model that it needs, and says so when it does."
)


class SettingsPage(Screen):
    restore_requested = Signal()

    def __init__(self, workspace: Workspace, indexer: Indexer, safekeeper: Safekeeper) -> None:
        super().__init__(workspace, "settingsPage")
        self._read, self._read_server = self.latest_read(), self.latest_read()
        self.chat_model = ChatModel(workspace)
        self.embedder = Embedder(workspace, indexer)
        self.senses = Senses(workspace)
        self.form = FormChoice(workspace)
        self.lock = LockSettings(workspace)
        self.names = Label(wrap=True)
        edit = Button("Change", partial(ask_who_you_are, workspace, self), name="editNames")
        self.privacy = privacy = Label(wrap=True)
        body = column(
            Label("Settings", "title"),
            section("Appearance", self._appearance()),
            # The sample life is invented, and must open for anybody.
            *([] if self.vault.is_demo else [section("Lock", self.lock)]),
            section("Safekeeping", *self._safekeeping(safekeeper)),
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
        # With a setting that cannot be read, nothing is sent, and Chat model says why.
        self._read_server.run(
            self.vault.models.server, self._show_privacy, lambda _: self._show_privacy(None)
        )

    def _show_privacy(self, server: ModelServer | None) -> None:
        self.privacy.setText(
            PRIVACY_WITH_SERVER.format(notice=server.notice) if server else PRIVACY
        )

    def _safekeeping(self, keeper: Safekeeper) -> list[QWidget]:
        formats: dict[str, Handler] = {
            "JSON Lines, which Keepsake can import…": partial(keeper.export_to_file, "jsonl"),
            "Markdown, in one file…": partial(keeper.export_to_file, "md"),
            "Markdown, in a folder…": keeper.export_to_folder,
        }
        self.export = Button("Export", look="menu", name="export")
        self.export.setMenu(menu(self.export, formats))
        restore = Button("Restore…", self.restore_requested.emit, name="restore")
        return [
            action_row(
                "Backup",
                "The whole vault in one file, encrypted if the vault is.",
                *([] if self.vault.is_demo else [restore]),
                Button("Back up…", keeper.back_up, name="backUp"),
            ),
            frame(look="rule"),
            action_row(
                "Export",
                "Your memories as text that any program can read. An export is not encrypted.",
                self.export,
            ),
            frame(look="rule"),
            action_row(
                "Health",
                "Checks the vault, and rebuilds any index that has gone wrong.",
                Button("Check and repair", keeper.check, name="check"),
            ),
        ]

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
