"""Something that a question speaks of: who did what, and within which days."""

import re
from collections.abc import Set
from dataclasses import dataclass
from datetime import date
from typing import Literal

from keepsake.chat.reckoning import vocabulary
from keepsake.recall import english, periods
from keepsake.recall.periods import Period
from keepsake.records import ME

Tense = Literal["past", "present", "future"]

_NAME = re.compile(r"[^\W\d_a-z][^\W_]+(?: [A-Z][^\W_]+)?")
_SIDE = re.compile(r"\b(before|until|after|since|as of) (?:the )?$")


@dataclass(frozen=True, slots=True)
class Event:
    # As it was asked: "Ana move to Porto".
    text: str
    # What tells it from other events: all but who did it, and when.
    words: str
    terms: frozenset[str]
    # A name, `ME`, or None if it is nobody's doing.
    doer: str | None
    # None if the question leaves it open.
    tense: Tense | None
    within: Period | None

    def share_in(self, held: Set[str]) -> float:
        """How much of it these terms cover, from 0 to 1."""
        whole = sum(map(vocabulary.weight, self.terms))
        return sum(map(vocabulary.weight, self.terms & held)) / whole if whole else 0.0

    def may_fall_in(self, period: Period) -> bool:
        within = self.within
        if within is None:
            return True
        if within.yearless:
            months = range(within.first.month, within.first.month + _months_touched(within))
            return period.grain == "year" or not {m % 12 for m in months}.isdisjoint(
                {period.first.month % 12, period.last.month % 12}
            )
        return period.first <= within.last and within.first <= period.last


def event(text: str, tense: Tense | None, today: date) -> Event:
    text = text.strip(" ,")
    rest, within = text, None
    if found := periods.find(text, today):
        within = _widened(found[0], text)
        rest = f"{text[: found[0].start]} {text[found[0].end :]}"
    doer = None
    if not english.FIRST_PERSON.isdisjoint(english.words(rest)[:3]):
        doer = ME
    elif (name := _NAME.match(rest)) and name[0].split()[0].lower() not in english.STOP_WORDS:
        doer, rest = name[0], rest[name.end() :]
    words = " ".join(vocabulary.telling_words(rest))
    return Event(text, words, frozenset(vocabulary.terms([words])[0]), doer, tense, within)


def _widened(period: Period, text: str) -> Period:
    """The preposition may or may not be part of the expression."""
    first_word = text[period.start :].partition(" ")[0]
    side = _SIDE.search(text[: period.start].lower()) or _SIDE.search(f"{first_word} ".lower())
    if side is None:
        return period
    first = {"since": period.first, "after": period.last}.get(side[1], date.min)
    last = {"before": period.first, "until": period.last, "as of": period.last}
    return Period(first, last.get(side[1], date.max), "stretch")


def _months_touched(period: Period) -> int:
    return (period.last.month - period.first.month) % 12 + 1
