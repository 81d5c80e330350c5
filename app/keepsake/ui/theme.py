"""The light and dark colours, and the style sheet made from them."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import cast

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from keepsake.paths import ASSETS

SETTING = "appearance"
APPEARANCES = {
    "system": Qt.ColorScheme.Unknown,
    "light": Qt.ColorScheme.Light,
    "dark": Qt.ColorScheme.Dark,
}


@dataclass(frozen=True, slots=True)
class Colors:
    page: str
    sidebar: str
    card: str
    hover: str
    selected: str
    line: str
    outline: str
    text: str
    muted: str
    accent: str
    accent_hover: str
    accent_soft: str
    on_accent: str
    highlight: str
    danger: str
    danger_soft: str


LIGHT = Colors(
    page="#fbf8f3",
    sidebar="#f3ede4",
    card="#ffffff",
    hover="#efe8dd",
    selected="#e7ddcf",
    line="#e8e0d4",
    outline="#d3c7b6",
    text="#2c2520",
    muted="#6f6459",
    accent="#ab4a27",
    accent_hover="#943e1f",
    accent_soft="#f7e6da",
    on_accent="#ffffff",
    highlight="#fbe8b4",
    danger="#ad2f2f",
    danger_soft="#fae5e1",
)
DARK = Colors(
    page="#211e1b",
    sidebar="#1a1715",
    card="#2a2622",
    hover="#302b26",
    selected="#3a332d",
    line="#37312b",
    outline="#51483f",
    text="#efe8de",
    muted="#a99e91",
    accent="#e8966b",
    accent_hover="#f0a882",
    accent_soft="#3d2c22",
    on_accent="#24150d",
    highlight="#57451c",
    danger="#f29a90",
    danger_soft="#422523",
)


class Theme(QObject):
    """Dresses the whole application, and follows the system unless the person has chosen."""

    def __init__(self) -> None:
        super().__init__(QApplication.instance())
        self.appearance = "system"
        self.colors = LIGHT
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def choose(self, appearance: str) -> None:
        self.appearance = appearance if appearance in APPEARANCES else "system"
        # Where the platform allows it, this also turns the title bar and native dialogs.
        QApplication.styleHints().setColorScheme(APPEARANCES[self.appearance])
        self._apply()

    def _apply(self) -> None:
        follows = self.appearance == "system"
        scheme = (
            QApplication.styleHints().colorScheme() if follows else APPEARANCES[self.appearance]
        )
        self.colors = DARK if scheme == Qt.ColorScheme.Dark else LIGHT
        app = cast(QApplication, self.parent())
        sheet = _style_sheet(self.colors)
        if not app.styleSheet():
            app.setStyle("Fusion")
            app.setFont(_body_font())
        if sheet != app.styleSheet():
            app.setPalette(_palette(self.colors))
            app.setStyleSheet(sheet)


@cache
def current() -> Theme:
    return Theme()


def colors() -> Colors:
    return current().colors


def _first_installed(*families: str) -> str | None:
    return next(filter(QFontDatabase.hasFamily, families), None)


def _body_font() -> QFont:
    font = QFont(_first_installed("Inter") or QApplication.font().family())
    font.setPixelSize(14)
    return font


def _style_sheet(colors: Colors) -> str:
    serif = _first_installed("Iowan Old Style", "Georgia", "Noto Serif", "DejaVu Serif")
    return Template(Path(__file__).with_name("style.qss").read_text("utf-8")).substitute(
        asdict(colors),
        serif=serif or QApplication.font().family(),
        icons=(ASSETS / "icons").as_posix(),
    )


def _palette(colors: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colors.card), QColor(colors.page))
    for color, roles in (
        (colors.text, (role.WindowText, role.Text, role.ButtonText)),
        (colors.card, (role.Base,)),
        (colors.hover, (role.AlternateBase,)),
        (colors.muted, (role.PlaceholderText,)),
        (colors.accent, (role.Highlight, role.Accent, role.Link, role.LinkVisited)),
        (colors.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    return palette
