"""Thumbnails: decoded on a worker, and drawn with round corners."""

from collections.abc import Iterable
from functools import lru_cache

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen, QTransform

from keepsake.ui import icons
from keepsake.vault import Vault

MOST_CACHED = 300
RADIUS = 8
# On a picture, so the same in either theme.
_SCRIM, _ON_SCRIM = QColor(0, 0, 0, 150), "#ffffff"
_EDGE = QColor(128, 128, 128, 50)


def squares(vault: Vault, ids: Iterable[str], side: int) -> dict[str, QImage]:
    """The middle of each thumbnail, sharp on a dense screen. Not for the UI thread."""
    return {each: _square(jpeg, 2 * side) for each, jpeg in vault.media.thumbnails(ids).items()}


def forget() -> None:
    _square.cache_clear()


def paint(painter: QPainter, image: QImage, area: QRect) -> None:
    if image.isNull() or area.isEmpty():
        return
    # A brush alone would skip pixels when it shrinks a picture, which makes it grainy.
    fitted = image.scaled(
        area.size() * painter.device().devicePixelRatio(),
        mode=Qt.TransformationMode.SmoothTransformation,
    )
    brush = QBrush(fitted)
    brush.setTransform(
        QTransform.fromTranslate(area.left(), area.top()).scale(
            area.width() / fitted.width(), area.height() / fitted.height()
        )
    )
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    # Without an edge, a white page or a night sky would run into the window.
    painter.setPen(QPen(_EDGE, 1))
    painter.setBrush(brush)
    painter.drawRoundedRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)


def paint_video_badge(painter: QPainter, area: QRect, moment: str = "") -> None:
    font = painter.font()
    font.setPixelSize(11)
    painter.setFont(font)
    width = 18 + (painter.fontMetrics().horizontalAdvance(moment) + 6 if moment else 0)
    badge = QRect(area.left() + 5, area.bottom() - 22, width, 18)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_SCRIM)
    painter.drawRoundedRect(badge, 9, 9)
    icons.paint(painter, "play", _ON_SCRIM, QRect(badge.left() + 2, badge.top() + 2, 14, 14))
    painter.setPen(QColor(_ON_SCRIM))
    painter.drawText(badge.adjusted(17, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, moment)


@lru_cache(MOST_CACHED)
def _square(jpeg: bytes, side: int) -> QImage:
    image = QImage.fromData(jpeg)
    edge = min(image.width(), image.height())
    middle = image.copy((image.width() - edge) // 2, (image.height() - edge) // 2, edge, edge)
    return middle.scaledToWidth(min(side, edge), Qt.TransformationMode.SmoothTransformation)
