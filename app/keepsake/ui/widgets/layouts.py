"""Short ways to arrange widgets."""

from collections.abc import Iterable
from typing import TypeVar

from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from keepsake.ui.widgets.text import Label

# A number is a gap in pixels, and STRETCH takes up the slack.
Part = QWidget | QLayout | int | None
STRETCH = None
# One number for all sides, or left, top, right and bottom.
Margins = int | tuple[int, int, int, int]
Box = TypeVar("Box", bound=QBoxLayout)

READING_WIDTH = 760


def row(*parts: Part, gap: int = 8, margins: Margins = 0, grow: Part = None) -> QHBoxLayout:
    return _fill(QHBoxLayout(), parts, gap, margins, grow)


def column(*parts: Part, gap: int = 8, margins: Margins = 0, grow: Part = None) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, gap, margins, grow)


def frame(layout: QLayout | None = None, look: str = "", name: str = "") -> QFrame:
    widget = QFrame()
    widget.setObjectName(name)
    widget.setProperty("look", look)
    if layout is not None:
        widget.setLayout(layout)
    return widget


def section(title: str, *parts: Part) -> QLayout:
    card = frame(column(*parts, gap=12, margins=(18, 14, 18, 14)), "card")
    return column(row(2, Label(title, "section"), gap=0), card)


def centered(layout: QLayout, width: int = READING_WIDTH, margins: Margins = 0) -> QHBoxLayout:
    """As wide as there is room for, up to `width`."""
    body = frame(layout)
    body.setMaximumWidth(width)
    outer = row(STRETCH, body, STRETCH, gap=0, margins=margins)
    outer.setStretchFactor(body, 1000)
    return outer


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(frame(layout, name="scrolled"))
    return area


def side_by_side(left: QWidget, right: QWidget, left_percent: int = 42) -> QSplitter:
    splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
    splitter.addWidget(left)
    splitter.addWidget(right)
    splitter.setSizes([100 * left_percent, 100 * (100 - left_percent)])
    return splitter


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


def refill(layout: QBoxLayout, widgets: Iterable[QWidget]) -> None:
    """Make `widgets` the layout's contents, and delete those it held that are not among them."""
    kept = list(widgets)
    while item := layout.takeAt(0):
        if (widget := item.widget()) and widget not in kept:
            discard(widget)
    for widget in kept:
        layout.addWidget(widget)
        widget.show()


class Flow(QWidget):
    """Sets its widgets side by side, wrapping them as words wrap."""

    GAP = 6

    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        self.widgets: list[QWidget] = []
        self.set_widgets(widgets)

    def set_widgets(self, widgets: Iterable[QWidget]) -> None:
        previous, self.widgets = self.widgets, list(widgets)
        for widget in previous:
            if widget not in self.widgets:
                discard(widget)
        for widget in self.widgets:
            if widget not in previous:
                widget.setParent(self)
                widget.show()
        self._arrange()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.LayoutRequest):
            self._arrange()
        return super().event(event)

    def _arrange(self) -> None:
        corner, bottom = QPoint(), 0
        for widget in self.widgets:
            if widget.isHidden():
                continue
            size = widget.sizeHint().boundedTo(widget.maximumSize())
            size.setWidth(min(size.width(), self.width()))
            if corner.x() + size.width() > self.width():
                corner = QPoint(0, bottom + self.GAP)
            widget.setGeometry(QRect(corner, size))
            bottom = max(bottom, corner.y() + size.height())
            corner += QPoint(size.width() + self.GAP, 0)
        self.setFixedHeight(bottom)


def _fill(box: Box, parts: Iterable[Part], gap: int, margins: Margins, grow: Part) -> Box:
    box.setSpacing(gap)
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for part in parts:
        if part is STRETCH:
            box.addStretch(1)
        elif isinstance(part, int):
            box.addSpacing(part)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grow))
        else:
            box.addWidget(part, int(part is grow))
    return box
