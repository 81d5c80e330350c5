"""One attribute's values over time, each with the words that it rests on."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QWidget

from keepsake.records import Fact, FactStatus, Quote
from keepsake.ui import wording
from keepsake.ui.about.verdicts import Verdicts
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.layouts import STRETCH, column, row
from keepsake.ui.widgets.paged import Paged
from keepsake.ui.widgets.text import ElidedLabel, Label, one_line, tooltip

# Takes a memory's id, and the words to point at.
Opener = Callable[[str, str], object]

_ORDER: tuple[FactStatus, ...] = ("current", "minority", "superseded", "archived")


class AttributeCard(QFrame):
    def __init__(self, attribute: str, verdicts: Verdicts, opener: Opener) -> None:
        super().__init__()
        self.setProperty("look", "card")
        view = partial(FactView, verdicts=verdicts, opener=opener)
        self.facts: Paged[Fact, FactView] = Paged(view, 4, "Show more values", 14)
        title = ElidedLabel(wording.attribute(attribute), "section")
        self.setLayout(column(title, self.facts, gap=6, margins=(18, 14, 14, 12)))

    def present(self, facts: Sequence[Fact]) -> None:
        latest_first = reversed(facts)
        self.facts.present(sorted(latest_first, key=lambda fact: _ORDER.index(fact.status)))


class FactView(QWidget):
    def __init__(self, fact: Fact, verdicts: Verdicts, opener: Opener) -> None:
        super().__init__()
        holds = fact.status == "current"
        self.value = Label(one_line(fact.value, 400), "value" if holds else "past", wrap=True)
        self.badge = Label("Confirmed" if fact.verdict == "confirmed" else "", "badge")
        self.badge.setFixedHeight(20)
        self.standing = Label(_standing(fact), "small", wrap=True)
        self.quotes = quotes(fact, opener, 2 if holds else 1)
        offered = {
            "Confirm": not fact.verdict and verdicts.confirm,
            "Take back": fact.verdict and verdicts.reset,
            "Correct": fact.verdict != "rejected" and verdicts.correct,
            "Reject": not fact.verdict and verdicts.reject,
        }
        buttons = [_button(verb, fact, act) for verb, act in offered.items() if act]
        top = row(self.value, self.badge, 4, *buttons, gap=0, grow=self.value)
        self.setLayout(column(top, self.standing, 2, self.quotes, gap=2))
        self.badge.setVisible(bool(self.badge.text()))
        self.standing.setVisible(bool(self.standing.text()))


class QuoteView(QFrame):
    def __init__(self, quote: Quote, opener: Opener) -> None:
        super().__init__()
        self.setProperty("look", "quote")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(tooltip("Open the memory"))
        self.words = Label(f"“{one_line(quote.text)}”", wrap=True)
        self.open = Button(
            wording.day(quote.time) or "Open",
            partial(opener, quote.memory, quote.text),
            look="aside",
            name="source",
        )
        self.open.setAccessibleName(f"Open the memory that says {self.words.text()}")
        self.setLayout(
            row(self.words, column(self.open, STRETCH), margins=(10, 0, 0, 0), grow=self.words)
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.open.click()


def quotes(fact: Fact, opener: Opener, first: int) -> Paged[Quote, QuoteView]:
    """Latest first."""
    more = f"Show more of the {len(fact.sources):,} sources"
    listed: Paged[Quote, QuoteView] = Paged(
        lambda quote: QuoteView(quote, opener), first, more, gap=4
    )
    listed.present(fact.sources[::-1])
    return listed


def _button(verb: str, fact: Fact, act: Callable[[Fact], None]) -> Button:
    button = Button(verb, partial(act, fact), look="link", name=f"{verb.split()[0].lower()}Fact")
    button.setAccessibleName(f"{verb}: {one_line(fact.value, 60)}")
    return button


def _standing(fact: Fact) -> str:
    since, until = wording.day(fact.valid_from), wording.day(fact.valid_to)
    if fact.status == "current":
        return since and f"Since {since}"
    if fact.status != "superseded":
        return wording.joined(wording.STATUSES[fact.status].capitalize(), fact.reason)
    if since and until:
        return f"Past · {since} – {until}"
    return wording.joined("Past", since and f"from {since}", until and f"until {until}")
