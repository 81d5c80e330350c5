"""The people that facts are known of, beside the facts about the selected one."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QListWidget

from keepsake.errors import KeepsakeError
from keepsake.records import ME, Fact
from keepsake.ui import wording
from keepsake.ui.about.facts import AttributeCard
from keepsake.ui.about.verdicts import Verdicts
from keepsake.ui.audit.auditor import Auditor
from keepsake.ui.upkeep.caretaker import Caretaker
from keepsake.ui.widgets.controls import SearchField
from keepsake.ui.widgets.feedback import Action, EmptyState
from keepsake.ui.widgets.layouts import (
    STRETCH,
    centered,
    column,
    frame,
    row,
    scrolling,
    side_by_side,
)
from keepsake.ui.widgets.paged import Paged
from keepsake.ui.widgets.text import ElidedLabel, Label, one_line
from keepsake.ui.workspace import Screen, Workspace

CARDS_AT_A_TIME = 8
DEBOUNCE_MS = 150

# By subject, and then by attribute.
Known = dict[str, dict[str, list[Fact]]]


class AboutPage(Screen):
    quote_requested = Signal(str, str)

    def __init__(self, workspace: Workspace, caretaker: Caretaker, auditor: Auditor) -> None:
        super().__init__(workspace, "aboutPage")
        self._caretaker = caretaker
        self._known: Known = {}
        self._matching: Known = {}
        self._subject = ME
        self._read, self._searching = self.latest_read(), self.latest_read()
        self._verdicts = Verdicts(workspace, self)
        self._debounce = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        self.search = SearchField("Search facts", name="factSearch")
        self.people = QListWidget()
        self.people.setObjectName("people")
        self.people.setAccessibleName("People")
        self.people.setUniformItemSizes(True)
        self.people.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.heading = ElidedLabel(look="heading")
        self.cards = Paged(self._card, CARDS_AT_A_TIME)
        self.empty = EmptyState("noFacts", "about")
        self.audit = auditor.button()
        self._lay_out()
        self._debounce.timeout.connect(self._search_anew)
        self.search.textChanged.connect(lambda: self._debounce.start())
        self.people.currentRowChanged.connect(self._choose)
        caretaker.changed.connect(self._refresh_if_visible)

    def refresh(self) -> None:
        self._read.run_next(lambda: _grouped(self.vault.facts.all()), self._show, self._failed)

    def let_go(self) -> None:
        self._known = {}
        self.search.setText("")
        self.heading.setText("")
        self.cards.present([])

    def _lay_out(self) -> None:
        top = row(Label("About me", "title"), 12, STRETCH, self.search, self.audit)
        top.setStretchFactor(self.search, 100)
        advice = ElidedLabel("What Keepsake holds to be true. You have the last word.", "muted")
        left = frame(row(self.people, margins=(16, 12, 8, 0)))
        left.setMinimumWidth(130)
        facts = column(self.heading, self.cards, STRETCH, gap=12)
        self._scrolled = scrolling(centered(facts, margins=(20, 14, 20, 24)))
        self._scrolled.setMinimumWidth(440)
        self._body = side_by_side(left, self._scrolled, 22)
        header = column(top, advice, gap=4, margins=(24, 20, 24, 14))
        content = column(self._body, self.empty, gap=0)
        self.setLayout(column(header, frame(look="rule"), content, gap=0, grow=content))

    def _show(self, known: Known) -> None:
        self._known = known
        self._search()

    def _search_anew(self) -> None:
        self._rewind()
        self._search()

    def _search(self) -> None:
        search = partial(_matching, self._known, self.search.text())
        self._searching.run_next(search, self._list_people)

    def _list_people(self, matching: Known) -> None:
        listed, self._matching = list(self._matching), matching
        if (subjects := list(self._matching)) != listed:
            position = self.people.verticalScrollBar().value()
            self.people.blockSignals(True)
            self.people.clear()
            self.people.addItems([one_line(wording.person(each), 80) for each in subjects])
            self.people.blockSignals(False)
            at = subjects.index(self._subject) if self._subject in subjects else 0
            self.people.setCurrentRow(at)
            self.people.verticalScrollBar().setValue(position)
        self._body.setVisible(bool(subjects))
        if self._subject not in self._known:
            self._subject = ME
        if subjects:
            self.empty.hide()
            self._show_facts()
        elif self._known:
            show_all = Action("Show all facts", self.search.clear)
            self.empty.explain("Nothing matches", "Try a name, a subject or a value.", show_all)
        elif self._caretaker.running:
            self.empty.explain("Looking for facts", "They appear here once upkeep has read.")
        else:
            self.empty.explain(
                "No facts yet",
                "Upkeep finds them in your notes, mail and chats: where you live, who your "
                "dentist is. What you say in Chat counts at once.",
                Action("Run upkeep now", self._caretaker.run_now),
            )

    def _choose(self, index: int) -> None:
        if index >= 0 and (subject := list(self._matching)[index]) != self._subject:
            self._subject = subject
            self._rewind()
            self._show_facts()

    def _rewind(self) -> None:
        self.cards.rewind()
        self._scrolled.verticalScrollBar().setValue(0)

    def _show_facts(self) -> None:
        self.heading.setText(wording.person(self._subject))
        keys = [(self._subject, attribute) for attribute in self._matching[self._subject]]
        self.cards.present(keys)
        for (subject, attribute), card in self.cards.views.items():
            card.present(self._matching[subject][attribute])

    def _card(self, key: tuple[str, str]) -> AttributeCard:
        subject, attribute = key
        card = AttributeCard(attribute, self._verdicts, self.quote_requested.emit)
        # Filled while hidden: on screen, each value added would lay out the whole page again.
        card.present(self._matching[subject][attribute])
        return card

    def _failed(self, error: KeepsakeError) -> None:
        self._body.hide()
        self.empty.explain("Facts could not be read", str(error), Action("Try again", self.refresh))


def _grouped(facts: list[Fact]) -> Known:
    known: Known = {}
    for fact in facts:
        known.setdefault(fact.subject, {}).setdefault(fact.attribute, []).append(fact)
    return known


def _matching(known: Known, text: str) -> Known:
    """The facts that have all the words, in their person, attribute or value."""

    def matches(fact: Fact) -> bool:
        told = f"{fact.subject} {wording.attribute(fact.attribute)} {fact.value}".casefold()
        return all(word in told for word in words)

    if not (words := text.casefold().split()):
        return known
    every = (fact for theirs in known.values() for facts in theirs.values() for fact in facts)
    return _grouped([*filter(matches, every)])
