"""The line icons in `assets/icons`, drawn in any colour."""

from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from keepsake.paths import ASSETS

LOGO = "keepsake"


def logo() -> QIcon:
    return QIcon(str(ASSETS / "icons" / f"{LOGO}.svg"))


def paint(painter: QPainter, name: str, color: str, area: QRect) -> None:
    _renderer(name, color).render(painter, QRectF(area))


@cache
def icon(name: str, color: str, size: int, gap: int = 0) -> QIcon:
    """`gap` is empty space on the right: a button has no other way to space icon and text."""
    result = QIcon()
    for scale in (1, 2, 3):
        pixmap = QPixmap(QSize(size + gap, size) * scale)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            paint(painter, name, color, QRect(0, 0, size * scale, size * scale))
        result.addPixmap(pixmap)
    return result


@cache
def _renderer(name: str, color: str) -> QSvgRenderer:
    drawing = (ASSETS / "icons" / f"{name}.svg").read_bytes()
    return QSvgRenderer(drawing.replace(b"currentColor", color.encode()))
