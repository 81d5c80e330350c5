"""A memory's running text, with its page breaks, its moments and the passage that was cited."""

import math
import re
from collections.abc import Iterator

from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextBlock,
    QTextCursor,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from keepsake import moments
from keepsake.ui.theme import colors
from keepsake.ui.widgets.text import utf16_length

# A page break has a line to itself here, on which a rule is drawn.
_BREAK = "\n\f\n"
_ANY_BREAK = re.compile(r"\n?\f\n?")


class TextField(QPlainTextEdit):
    """As tall as its text, up to `set_tallest`."""

    # The second of a mark such as "[1:05]".
    moment_clicked = Signal(int)

    def __init__(self, label: str, name: str, hint: str = "") -> None:
        super().__init__(tabChangesFocus=True, placeholderText=hint)
        self._tallest = 200
        self._marks = _Marks(self)
        self.setObjectName(name)
        self.setAccessibleName(label)
        self.setAcceptDrops(False)
        self.viewport().setMouseTracking(True)
        self.document().setDocumentMargin(7)
        self.textChanged.connect(self._fit)

    def value(self) -> str:
        # Unlike toPlainText, this leaves no-break spaces as they are.
        return _ANY_BREAK.sub("\f", self.document().toRawText().replace("\u2029", "\n"))

    def set_value(self, text: str) -> None:
        self.setExtraSelections([])
        self.setPlainText(_shown(text))

    def add(self, text: str) -> None:
        """At the end, leaving the person's cursor where it is."""
        position, cursor = self.textCursor().position(), self.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText(_shown(text))
        cursor.setPosition(position)
        self.setTextCursor(cursor)

    def set_tallest(self, height: int) -> None:
        self._tallest = height
        self._fit()

    def set_timed(self, timed: bool) -> None:
        """Whether the text is a recording's, whose marks can be clicked."""
        if timed != (self._marks.document() is not None):
            self._marks.setDocument(self.document() if timed else None)

    def highlight(self, text: str, start: int, end: int) -> None:
        """Mark `text[start:end]`, where `text` is what the field was given."""
        first, last = (utf16_length(_shown(text[:at])) for at in (start, end))
        cursor = self.textCursor()
        cursor.setPosition(first)
        self.setTextCursor(cursor)
        cursor.setPosition(last, QTextCursor.MoveMode.KeepAnchor)
        self._mark(cursor)

    def moment_at(self, point: QPoint) -> int | None:
        cursor = self.cursorForPosition(point)
        mark = moments.MARK.match(cursor.block().text()) if self._marks.document() else None
        if mark and cursor.positionInBlock() < mark.end():
            return moments.at(mark[0], 0)
        return None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        on_mark = self.moment_at(event.position().toPoint()) is not None
        shape = Qt.CursorShape.PointingHandCursor if on_mark else Qt.CursorShape.IBeamCursor
        self.viewport().setCursor(shape)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        is_click = event.button() == Qt.MouseButton.LeftButton
        second = self.moment_at(event.position().toPoint())
        if is_click and second is not None and not self.textCursor().hasSelection():
            self.moment_clicked.emit(second)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._marks.rehighlight()
            for selection in self.extraSelections():
                self._mark(selection.cursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            for block in _blocks_from(self.firstVisibleBlock()):
                area = self.blockBoundingGeometry(block).translated(self.contentOffset())
                if area.top() > event.rect().bottom():
                    break
                if block.length() == len("\f\n") and block.text() == "\f":
                    self._paint_break(painter, area, self._page_after(block))

    def _page_after(self, block: QTextBlock) -> int:
        before = QTextCursor(block)
        before.setPosition(0, QTextCursor.MoveMode.KeepAnchor)
        return before.selectedText().count("\f") + 2

    def _paint_break(self, painter: QPainter, area: QRectF, page: int) -> None:
        margin = self.document().documentMargin()
        line = QRectF(margin, area.top(), self.viewport().width() - 2 * margin, area.height())
        font = self.font()
        font.setPixelSize(11)
        painter.setFont(font)
        painter.setPen(QColor(colors().muted))
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        label = painter.boundingRect(line, right, f"Page {page}")
        painter.drawText(line, right, f"Page {page}")
        rule = QRectF(line.left(), round(line.center().y()), label.left() - line.left() - 8, 1)
        painter.fillRect(rule, QColor(colors().outline))

    def _fit(self) -> None:
        height = self.document().documentMargin() + 1
        # Only as far as need be: a book is not laid out to learn that it is long.
        for block in _blocks_from(self.document().firstBlock()):
            height += self.blockBoundingRect(block).height()
            if height > self._tallest:
                break
        policy = Qt.ScrollBarPolicy
        overflows = height > self._tallest
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if overflows else policy.ScrollBarAlwaysOff
        )
        self.setFixedHeight(min(math.ceil(height) + 1, self._tallest))

    def _mark(self, cursor: QTextCursor) -> None:
        selection = QTextEdit.ExtraSelection()
        selection.cursor = cursor
        selection.format.setBackground(QColor(colors().highlight))
        self.setExtraSelections([selection])


class _Marks(QSyntaxHighlighter):
    def __init__(self, field: QPlainTextEdit) -> None:
        super().__init__(field)

    def highlightBlock(self, text: str) -> None:
        if mark := moments.MARK.match(text):
            self.setFormat(0, mark.end(), QColor(colors().accent))


def _shown(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", _BREAK)


def _blocks_from(block: QTextBlock) -> Iterator[QTextBlock]:
    while block.isValid():
        yield block
        block = block.next()
