"""A conversation's turns, and the reply that is being written."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from keepsake import explaining
from keepsake.records import Hit, Progress, Turn
from keepsake.ui import citations, icons, wording
from keepsake.ui.chat.evidence import BeingRead, Nearest
from keepsake.ui.chat.markdown import Prose
from keepsake.ui.chat.why import WhyCard
from keepsake.ui.widgets.controls import Button, Glyph
from keepsake.ui.widgets.feedback import ProgressStrip
from keepsake.ui.widgets.layouts import (
    STRETCH,
    Flow,
    centered,
    column,
    frame,
    refill,
    row,
    scrolling,
)
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Workspace

TURNS_AT_A_TIME = 20
REDRAW_MS = 40
THUMBNAIL_SIDE = 136
# The label and the icon of each rating.
THUMBS = {1: ("This answer is right", "approve"), -1: ("This answer is wrong", "rebut")}


class Exchange(QWidget):
    """The person's message in a bubble, with Keepsake's reply under it."""

    def __init__(self) -> None:
        super().__init__()
        self.question = Prose("Your message")
        self.reply = Prose("Keepsake's reply")
        self.body = column(self.reply, gap=6)
        bubble = frame(row(self.question, margins=(16, 11, 14, 11)), "bubble")
        mark = column(Glyph(icons.LOGO, 24), STRETCH)
        self.setLayout(
            column(
                row(90, STRETCH, bubble),
                row(mark, column(3, self.body, gap=0), gap=12),
                gap=18,
            )
        )


class TurnView(Exchange):
    def __init__(
        self,
        workspace: Workspace,
        turn: Turn,
        on_citation: citations.Opener,
        on_rating: Callable[[int, int], None],
    ) -> None:
        super().__init__()
        self.turn = turn
        self._on_rating = on_rating
        self._on_citation = on_citation
        answer = turn.answer
        self.question.setPlainText(answer.question)
        self.question.setToolTip(wording.moment(turn.time).capitalize())
        self.reply.set_markdown(answer.text)
        self.reply.setVisible(bool(answer.text))
        if answer.general and answer.text:
            self.body.addLayout(row(Label(explaining.GENERAL, "badge"), STRETCH))
        if answer.nearest and answer.text:
            self.body.addWidget(Nearest(answer.nearest, on_citation))
        self.gallery = citations.Gallery(workspace, answer.citations, THUMBNAIL_SIDE, on_citation)
        self.body.addWidget(self.gallery)
        self.chips = citations.chips(answer.citations, on_citation)
        self.copy = Button("Copy", self._copy, look="icon", icon="copy", name="copy")
        # A turn that is off the record has no id, as it is not stored.
        is_rated = answer.citations and turn.id
        self.thumbs = {rating: self._thumb(rating) for rating in THUMBS if is_rated}
        self.why = Button("Why this answer", look="aside", icon="collapsed", name="why")
        self.why.setCheckable(True)
        self.why.toggled.connect(self._explain)
        self.card: WhyCard | None = None
        if answer.text:
            tools = frame(row(self.copy, *self.thumbs.values(), self.why, gap=0))
            self.body.addWidget(Flow(*self.chips, tools))
        self.remark = Label(_remark(turn), "small", wrap=True)
        self.body.addWidget(self.remark)
        self.remark.setVisible(bool(self.remark.text()))

    def show_feedback(self, feedback: int) -> None:
        self.turn = replace(self.turn, feedback=feedback)
        for rating, thumb in self.thumbs.items():
            thumb.setChecked(rating == feedback)

    def _explain(self, is_open: bool) -> None:
        if self.card is None:
            self.card = WhyCard(self.turn.answer, self._on_citation)
            self.body.addWidget(self.card)
            self.card.follow_in_tab_order(self.why)
        self.card.setVisible(is_open)
        self.why.relabel("Why this answer", "expand" if is_open else "collapsed")

    def _thumb(self, rating: int) -> Button:
        text, icon = THUMBS[rating]
        thumb = Button(text, partial(self._rate, rating), look="icon", icon=icon, name=icon)
        thumb.setCheckable(True)
        return thumb

    def _rate(self, rating: int) -> None:
        self.show_feedback(0 if rating == self.turn.feedback else rating)
        self._on_rating(self.turn.id, self.turn.feedback)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.turn.answer.text)
        self.copy.relabel("Copied", "check")
        QTimer.singleShot(1500, self, lambda: self.copy.relabel("Copy", "copy"))


def _remark(turn: Turn) -> str:
    if turn.erased:
        return "This reply drew on something that you erased, and is erased too."
    answer = turn.answer
    return wording.joined(
        ("Stopped" if answer.text else "No reply") if answer.stopped else None,
        "A memory this rests on has changed since. Ask again for a fresh answer."
        if turn.outdated
        else None,
    )


class LiveTurn(Exchange):
    def __init__(self, workspace: Workspace, on_source: citations.Opener) -> None:
        super().__init__()
        self._being_read = partial(BeingRead, workspace, opener=on_source)
        self.progress = ProgressStrip("replyProgress")
        self.progress.setMaximumWidth(360)
        self.body.addLayout(row(self.progress, STRETCH, grow=self.progress))
        self._sources = column()
        self.body.addLayout(self._sources)
        self._text = ""
        self._redraw = QTimer(self, singleShot=True, interval=REDRAW_MS)
        self._redraw.timeout.connect(self._draw)
        self.hide()

    def begin(self, message: str, attachments: Sequence[str]) -> None:
        self.clear()
        names = ", ".join(PurePath(path).name for path in attachments)
        self.question.setPlainText("\n".join(filter(None, [names, message])))
        self.question.updateGeometry()
        self.reply.hide()
        self.progress.report(Progress("Opening" if attachments else "Thinking"))

    def clear(self) -> None:
        self._text = ""
        self._redraw.stop()
        self.question.clear()
        self.reply.clear()
        self.show_sources(())

    def show_sources(self, hits: Sequence[Hit]) -> None:
        refill(self._sources, [self._being_read(hits)] if hits else [])
        if hits:
            self.progress.report(Progress("Thinking"))

    def write(self, piece: str) -> None:
        self._text += piece
        if not self._redraw.isActive():
            self._redraw.start()

    def _draw(self) -> None:
        self.progress.hide()
        self.reply.show()
        self.reply.set_markdown(self._text)


class Transcript(QWidget):
    cited = Signal(Hit)
    # A turn's id, and its new feedback.
    rated = Signal(int, int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("transcript")
        self._workspace = workspace
        self.views: list[TurnView] = []
        self.live = LiveTurn(workspace, self.cited.emit)
        self._turns: list[Turn] = []
        self._first = 0
        self._list = column(gap=24)
        self._earlier = Button(
            "Show earlier messages", self._show_earlier, look="quiet", name="earlier"
        )
        self._earlier.hide()
        body = column(self._earlier, self._list, self.live, STRETCH, gap=24)
        self._area = area = scrolling(centered(body, margins=(28, 28, 28, 16)))
        self.setLayout(column(area))

        # The distance from the end to hold as the content grows; None holds the position.
        self._from_end: int | None = 0
        self._bar = area.verticalScrollBar()
        self._bar.rangeChanged.connect(self._hold_place)
        self._bar.actionTriggered.connect(self._scrolled)

    def start_over(self) -> None:
        self.show_turns([])
        self.follow()

    def follow(self) -> None:
        self._from_end = 0
        self._hold_place()

    def show_turns(self, turns: list[Turn]) -> None:
        if not self._turns or self._first >= len(turns):
            self._first = max(0, len(turns) - TURNS_AT_A_TIME)
        self._turns = turns
        # A view outlives its rating, so the thumb that was pressed keeps the focus.
        known = {replace(view.turn, feedback=0): view for view in self.views}
        explained = {view.turn.time for view in self.views if view.why.isChecked()}
        self.views = []
        for turn in turns[self._first :]:
            view = known.pop(replace(turn, feedback=0), None)
            self.views.append(view or self._view_of(turn, turn.time in explained))
            self.views[-1].show_feedback(turn.feedback)
        refill(self._list, self.views)
        self._earlier.setVisible(self._first > 0)

    def _view_of(self, turn: Turn, is_explained: bool) -> TurnView:
        view = TurnView(self._workspace, turn, self.cited.emit, self.rated.emit)
        view.why.setChecked(is_explained and bool(turn.answer.text))
        view.why.toggled.connect(partial(self._make_room_for_card, view))
        return view

    def _make_room_for_card(self, view: TurnView, is_open: bool) -> None:
        """Scrolls to the card's end, but never so far that its button leaves the top."""

        def scroll() -> None:
            viewport = self._area.viewport()
            top = view.why.mapTo(viewport, view.why.rect().topLeft()).y()
            overhang = view.mapTo(viewport, view.rect().bottomLeft()).y() - viewport.height()
            self._bar.setValue(self._bar.value() + max(0, min(top - 12, overhang + 12)))

        self._from_end = None
        if is_open:
            # Once the card has been laid out.
            QTimer.singleShot(REDRAW_MS, view, scroll)

    def _show_earlier(self) -> None:
        self._from_end = self._bar.maximum() - self._bar.value()
        self._first = max(0, self._first - TURNS_AT_A_TIME)
        self.show_turns(self._turns)

    def _hold_place(self) -> None:
        if self._from_end is not None:
            self._bar.setValue(self._bar.maximum() - self._from_end)

    def _scrolled(self) -> None:
        self._from_end = 0 if self._bar.sliderPosition() >= self._bar.maximum() - 8 else None
