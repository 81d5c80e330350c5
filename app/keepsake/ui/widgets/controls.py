"""Buttons, icons and fields in the window's style."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QLayout, QLineEdit, QMenu, QPushButton, QWidget

from keepsake.ui import icons
from keepsake.ui.theme import colors
from keepsake.ui.widgets.layouts import STRETCH, row
from keepsake.ui.widgets.text import caption, tooltip

Handler = Callable[[], object]


class Button(QPushButton):
    """With the look "icon" or "send", its text is its tooltip."""

    def __init__(
        self,
        text: str,
        on_click: Handler | None = None,
        *,
        look: str = "",
        icon: str = "",
        name: str = "",
    ) -> None:
        super().__init__()
        self.setObjectName(name)
        self._look = look
        self._icon = icon
        self.setProperty("look", look)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.relabel(text)
        self.toggled.connect(self._tint)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def relabel(self, text: str, icon: str = "") -> None:
        self.setAccessibleName(text)
        if self._look in ("icon", "send"):
            self.setToolTip(tooltip(text))
        else:
            self.setText(caption(text))
        self._icon = icon or self._icon
        self._tint()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.EnabledChange):
            self._tint()
        super().changeEvent(event)

    def _tint(self) -> None:
        if not self._icon:
            return
        if self._look in ("primary", "send") and self.isEnabled():
            color = colors().on_accent
        else:
            color = colors().accent if self.isChecked() else colors().muted
        size = {"chip": 14, "nav": 19, "icon": 18, "send": 18}.get(self._look, 16)
        gap = (7 if self._look == "nav" else 3) if self.text() else 0
        self.setIcon(icons.icon(self._icon, color, size, gap))
        self.setIconSize(QSize(size + gap, size))


class Tile(Button):
    """A button as large as the layout it holds."""

    def __init__(
        self, text: str, on_click: Handler | None, content: QLayout, name: str = ""
    ) -> None:
        super().__init__("", on_click, look="tile", name=name)
        self._content = content
        self.setAccessibleName(text)
        self.setLayout(content)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._content.minimumSize()


class Glyph(QWidget):
    """An icon in one of the theme's colours, named as in `Colors`."""

    def __init__(self, name: str, size: int = 18, color: str = "muted") -> None:
        super().__init__()
        self._name = name
        self._color = color
        self.setFixedSize(size, size)

    def set_icon(self, name: str) -> None:
        self._name = name
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            icons.paint(painter, self._name, getattr(colors(), self._color), self.rect())


class Field(QLineEdit):
    def __init__(self, label: str, hint: str = "", *, look: str = "", name: str = "") -> None:
        super().__init__(placeholderText=hint or label)
        self.setObjectName(name)
        self.setAccessibleName(label)
        if look:
            self.setProperty("look", look)
        # Dropped files belong to the window, which imports them.
        self.setAcceptDrops(False)


class SearchField(Field):
    def __init__(self, label: str, hint: str = "", *, name: str = "") -> None:
        super().__init__(label, hint, name=name)
        self.setMaximumWidth(420)
        self.setTextMargins(22, 0, 0, 0)
        self.setLayout(row(Glyph("search", 16), STRETCH, margins=(10, 0, 0, 0)))
        shortcut("Escape", self, self.clear, focused=True)


def menu(parent: QWidget, entries: dict[str, Handler]) -> QMenu:
    result = QMenu(parent)
    for text, handler in entries.items():
        add_entry(result, text, handler)
    return result


def add_entry(menu: QMenu, text: str, handler: Handler, detail: str = "") -> None:
    menu.addAction(caption(text) + (detail and f"\t{detail}")).triggered.connect(lambda: handler())


def shortcut(
    keys: str | QKeySequence.StandardKey,
    widget: QWidget,
    handler: Handler,
    *,
    focused: bool = False,
) -> None:
    """It works while `widget` is visible or, if `focused`, only while it has the focus."""
    binding = QShortcut(QKeySequence(keys) if isinstance(keys, str) else keys, widget)
    if focused:
        binding.setContext(Qt.ShortcutContext.WidgetShortcut)
    binding.activated.connect(handler)
