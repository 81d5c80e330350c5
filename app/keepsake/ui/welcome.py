"""What an empty vault shows first."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from keepsake.ui import icons
from keepsake.ui.sources.importer import Importer
from keepsake.ui.widgets.controls import Button, Glyph, Handler, Tile
from keepsake.ui.widgets.layouts import STRETCH, centered, column, row
from keepsake.ui.widgets.text import Label


class WelcomePage(QWidget):
    sample_requested = Signal()
    chat_requested = Signal()

    def __init__(self, importer: Importer) -> None:
        super().__init__()
        self.setObjectName("welcomePage")
        title = Label("Welcome to Keepsake", "hero")
        promise = Label(
            "Bring your photos, voice notes, mail, chats, calendars and documents.\n"
            "Then ask about your life. Everything stays on this computer,\n"
            "unless you choose your own server for chat.",
            "muted",
            wrap=True,
        )
        for label in (title, promise):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        own = _choice(
            "importMine",
            "sources",
            "Import my files",
            "Choose files, a folder or an export's zip, or drop them on this window.",
        )
        own.setMenu(importer.menu(own))
        sample = _choice(
            "trySample",
            "book",
            "Try the sample life",
            "Explore two years of an invented person, kept apart from your own.",
            self.sample_requested.emit,
        )
        chat = Button(
            "Or just start chatting", self.chat_requested.emit, look="link", name="justChat"
        )
        body = column(
            STRETCH,
            row(Glyph(icons.LOGO, 72)),
            title,
            promise,
            20,
            row(own, sample, gap=14),
            10,
            row(STRETCH, chat, STRETCH),
            STRETCH,
        )
        self.setLayout(centered(body, 580, margins=28))


def _choice(name: str, icon: str, title: str, text: str, on_click: Handler | None = None) -> Tile:
    content = column(
        Glyph(icon, 26, "accent"),
        4,
        Label(title, "strong"),
        Label(text, "muted", wrap=True),
        STRETCH,
        gap=5,
        margins=20,
    )
    tile = Tile(title, on_click, content, name)
    tile.setAccessibleDescription(text)
    return tile
