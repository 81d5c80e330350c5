"""The card that tells how a reply came about."""

from itertools import pairwise

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QWidget

from keepsake import explaining
from keepsake.records import ALLOWANCES, Allowance, Answer, Considered
from keepsake.ui import citations, wording
from keepsake.ui.chat.evidence import MemoryRow
from keepsake.ui.theme import colors
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.layouts import STRETCH, Part, column, frame, row
from keepsake.ui.widgets.text import ElidedLabel, Label

# Every memory that was read is listed at once, and at least this many in all.
ROWS_AT_FIRST = 5
_FIGURES_A_LINE = 4
_BUDGET_WIDTH = 152
# A row's own margin, so that the text around the rows lines up with theirs.
_INDENT = (10, 0, 10, 0)


class WhyCard(QFrame):
    def __init__(self, answer: Answer, opener: citations.Opener) -> None:
        super().__init__()
        self.setObjectName("whyCard")
        self.setProperty("look", "card")
        self.setAccessibleName("Why this answer")
        considered = answer.why.considered
        self.rows = [_row(rank, one, answer, opener) for rank, one in enumerate(considered, 1)]
        read = [rank for rank, one in enumerate(considered, 1) if one.allowance != "nothing"]
        self._folded = self.rows[max([ROWS_AT_FIRST, *read]) :]
        self._more = Button(
            f"Show {len(self._folded)} more", self._unfold, look="link", name="more"
        )

        parts: list[Part] = [_indented(Label(explaining.reason(answer), wrap=True))]
        if considered:
            heading = Label(f"Memories: {explaining.retrieval(answer)}", "section")
            more = row(4, self._more, STRETCH, gap=0)
            titles = _indented(heading, STRETCH, Label("Budget", "section"))
            parts += [_rule(), column(titles, 4, *self.rows, more, gap=0)]
        if figures := explaining.figures(answer):
            parts += [_rule(), _indented(_grid(figures))]
        if writer := explaining.writer(answer):
            parts.append(_indented(Label(writer, "small", wrap=True)))
        self.setLayout(column(*parts, gap=10, margins=(8, 14, 8, 14)))
        for one in self._folded:
            one.hide()
        if not self._folded:
            self._more.hide()

    def follow_in_tab_order(self, first: QWidget) -> None:
        """It is made on request, which puts it last in the window."""
        for before, after in pairwise([first, *self.rows, self._more] if self.rows else []):
            QWidget.setTabOrder(before, after)

    def _unfold(self) -> None:
        for one in self._folded:
            one.show()
        if self._more.hasFocus():
            self._folded[0].setFocus()
        self._more.hide()


class _Meter(QWidget):
    """Three rising bars, as many of them lit as the budget is large."""

    def __init__(self, allowance: Allowance) -> None:
        super().__init__()
        self._lit = ALLOWANCES.index(allowance)
        self.setFixedSize(16, 16)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for bar, height in enumerate((6, 11, 16)):
                painter.setBrush(QColor(colors().accent if bar < self._lit else colors().outline))
                painter.drawRoundedRect(QRectF(6 * bar, 16 - height, 4, height), 1.5, 1.5)


def _row(rank: int, one: Considered, answer: Answer, opener: citations.Opener) -> MemoryRow:
    is_read, is_cited = one.allowance != "nothing", explaining.is_cited(one, answer)
    budget = explaining.BUDGETS[one.allowance]
    cost = explaining.tokens(one.tokens) if is_read else ""
    number = Label(str(rank), "section")
    number.setFixedWidth(16)
    amounts = [Label(text, "small") for text in (budget, cost) if text]
    for label in amounts:
        label.setMinimumWidth(_BUDGET_WIDTH)
        label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    badge = [column(STRETCH, Label("Cited", "badge"), STRETCH, gap=0)] if is_cited else []
    after: list[Part] = [*badge, column(*amounts, gap=1), _Meter(one.allowance)]
    result = MemoryRow(one.hit, opener, "considered", [number], after)
    told = wording.joined(f"Budget: {budget}", cost, "cited" if is_cited else "not cited")
    result.setAccessibleName(f"Rank {rank}: {result.accessibleName()}. {told}")
    return result


def _grid(figures: list[tuple[str, str]]) -> QLayout:
    grid = QGridLayout()
    grid.setSpacing(8)
    for place, (label, value) in enumerate(figures):
        cell = column(ElidedLabel(label, "small"), ElidedLabel(value, "strong"), gap=1)
        grid.addLayout(cell, *divmod(place, _FIGURES_A_LINE))
    for place in range(_FIGURES_A_LINE):
        grid.setColumnStretch(place, 1)
    return grid


def _indented(*parts: Part) -> QLayout:
    return row(*parts, margins=_INDENT)


def _rule() -> QLayout:
    return _indented(frame(look="rule"))
