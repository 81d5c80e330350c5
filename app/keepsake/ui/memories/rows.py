"""Draws one row of the memory list."""

import re

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QTextLayout, QTextOption
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from keepsake import moments
from keepsake.records import RECORDINGS, Memory
from keepsake.ui import icons, thumbnails, wording
from keepsake.ui.memories.model import THUMBNAIL_SIDE, Index, MemoryModel
from keepsake.ui.theme import colors
from keepsake.ui.widgets.text import one_line, utf16_length, utf16_prefix

ROW_HEIGHT = 82
LINE_HEIGHT = 18
# How many characters of a snippet may come before the word that was searched for.
LEAD_IN = 30


class RowPainter(QStyledItemDelegate):
    def __init__(self, model: MemoryModel, parent: QWidget) -> None:
        super().__init__(parent)
        self._model = model
        self._words: re.Pattern[str] | None = None
        self._spans: dict[str, tuple[int, int]] = {}

    def set_search(self, text: str, spans: dict[str, tuple[int, int]]) -> None:
        """Show each memory from the start of its span, with the words of `text` marked."""
        words = sorted(re.findall(r"\w+", text), key=len, reverse=True)
        # A Latin word is marked only where one starts; other scripts have no spaces to go by.
        pattern = f"(?<![a-z])(?:{'|'.join(words)})"
        self._words = re.compile(pattern, re.IGNORECASE) if words else None
        self._spans = spans

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        card = option.rect.adjusted(10, 2, -6, -2)
        painter.save()
        painter.setClipRect(card)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            _fill(painter, card, colors().accent_soft, 10)
        elif option.state & QStyle.StateFlag.State_MouseOver:
            _fill(painter, card, colors().hover, 10)
        top = QRect(card.left() + 40, card.top() + 10, card.width() - 52, LINE_HEIGHT + 2)
        if memory := self._model.memory(index.row()):
            glyph = QRect(card.left() + 12, top.top() + 1, 18, 18)
            icons.paint(painter, memory.kind, colors().accent, glyph)
            if image := self._model.thumbnails.get(memory.id):
                side = THUMBNAIL_SIDE
                area = QRect(card.right() - side - 9, card.top() + 10, side, side)
                thumbnails.paint(painter, image, area)
                if memory.kind == "video":
                    thumbnails.paint_video_badge(painter, area)
                top.setRight(area.left() - 11)
            _draw_heading(painter, option.font, memory, top)
            self._draw_snippet(painter, option.font, memory, top.translated(0, top.height() + 3))
        else:
            _fill(painter, QRect(top.left(), top.top() + 5, top.width() // 3, 10), colors().line, 5)
            _fill(painter, QRect(top.left(), top.top() + 28, top.width(), 10), colors().line, 5)
        painter.restore()

    def snippet(self, memory: Memory) -> str:
        start, end = self._spans.get(memory.id, (0, 0))
        body, opening = memory.body, wording.body_start(memory)
        start = max(start, opening)
        if self._words and (match := self._words.search(body, start, end)):
            earliest = match.start() - LEAD_IN
            if earliest > start:
                start = body.find(" ", earliest, match.start()) + 1 or earliest
        text = body[start : start + 1200]
        text = one_line(moments.unmarked(text) if memory.kind in RECORDINGS else text)
        if not text:
            # A picture that has yet to be described.
            names = (memory.title, memory.place)
            return wording.joined(*(name for name in names if name != wording.heading(memory)))
        return ("…" if start > opening else "") + text

    def _draw_snippet(self, painter: QPainter, base: QFont, memory: Memory, area: QRect) -> None:
        font = _font(base, 13)
        snippet = self.snippet(memory)
        # It needs a name: a line does not keep its layout alive, and crashes without it.
        layout = _lay_out(snippet, font, area.width())
        head = utf16_prefix(snippet, layout.lineAt(0).textLength())
        rest = QFontMetrics(font).elidedText(
            snippet[len(head) :], Qt.TextElideMode.ElideRight, area.width()
        )
        painter.setPen(QColor(colors().muted))
        for number, text in enumerate((head, rest)):
            marks = [_mark(match) for match in self._words.finditer(text)] if self._words else []
            corner = QPointF(area.left(), area.top() + number * LINE_HEIGHT)
            _lay_out(text, font, area.width() + 2).draw(painter, corner, marks)


def _lay_out(text: str, font: QFont, width: int) -> QTextLayout:
    """As much of `text` as fits on one line."""
    wrapping = QTextOption()
    wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout = QTextLayout(text, font)
    layout.setTextOption(wrapping)
    layout.beginLayout()
    layout.createLine().setLineWidth(width)
    layout.endLayout()
    return layout


def _draw_heading(painter: QPainter, base: QFont, memory: Memory, area: QRect) -> None:
    middle = Qt.AlignmentFlag.AlignVCenter
    day = wording.day(memory.time)
    painter.setFont(_font(base, 12))
    painter.setPen(QColor(colors().muted))
    painter.drawText(area, middle | Qt.AlignmentFlag.AlignRight, day)
    width = area.width() - painter.fontMetrics().horizontalAdvance(day) - 8
    if memory.pinned:
        width -= 16
        icons.paint(
            painter, "pin", colors().accent, QRect(area.left() + width + 3, area.top() + 3, 14, 14)
        )
    painter.setFont(_font(base, 14, QFont.Weight.DemiBold))
    painter.setPen(QColor(colors().text))
    heading = one_line(wording.heading(memory))
    painter.drawText(
        area, middle, painter.fontMetrics().elidedText(heading, Qt.TextElideMode.ElideRight, width)
    )


def _mark(match: re.Match[str]) -> QTextLayout.FormatRange:
    marked = QTextLayout.FormatRange()
    marked.start = utf16_length(match.string[: match.start()])
    marked.length = utf16_length(match[0])
    marked.format.setBackground(QColor(colors().highlight))
    marked.format.setForeground(QColor(colors().text))
    return marked


def _font(base: QFont, size: int, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    font = QFont(base)
    font.setPixelSize(size)
    font.setWeight(weight)
    return font


def _fill(painter: QPainter, area: QRect, color: str, radius: int) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(color))
    painter.drawRoundedRect(area, radius, radius)
