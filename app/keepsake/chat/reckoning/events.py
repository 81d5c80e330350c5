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
Order = Literal["first", "last", "next"]

_NAME = r"[^\W\d_a-z][^\W_]+"
_DOER = re.compile(
    rf"(?:^|\b(?:did|does|has|is|was|will|time|that) )(?P<name>{_NAME}(?: {_NAME})?)"
)
_RELATIVE = re.compile(
    r"^(?:my|our|'s) (?:\w+ )?(sister|brother|m[ou]m|mother|dad|father|parents|son|daughter"
    r"|wife|husband|partner|(?:girl|boy)friend|grand\w+|aunt|uncle|cousin|niece|nephew|boss)\b",
    re.IGNORECASE,
)
# In "hike after the road trip" the trip only says which hike.
_LANDMARK = re.compile(r" (?:after|before|during|while|when) .+")
_SIDE = re.compile(r"\b(before|until|after|since|as of) (?:the )?$")
_ORDER = re.compile(
    r"\b(?:(?P<first>first|earliest)|(?P<next>next)|last|latest|most recent(?:ly)?)\b(?: time\b)?",
    re.IGNORECASE,
)
_ARRANGING = re.compile(
    r"^(?:(?:i|we) )?(?:book|order|buy|bought|pay|paid|reserve|sign(?:ed)? up|register|arrange"
    r"|decide|announce|invite|apply|applied|cancel|reschedule|postpone)(?:e?d)?\b",
    re.IGNORECASE,
)
_AFTER_VERB = re.compile(r"(?:I |we |(?!my |our |the ))[a-z]+ (.+)")
# Of "hip surgery" it is the first word that tells it from any other surgery.
_COMPOUND = re.compile(
    r"(?:^(?:my|our|the|'s)|\b(?:have|had)(?: an?| my| her| his)?) ([a-z]+) [a-z]+(?<!ed)$"
)
_YEARLY = re.compile(r"(?<!\d.. )\b(?:birthday|anniversary|born)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Event:
    # As it was asked, and with what the question leaves understood: "Ana move to Porto".
    label: str
    text: str
    # What tells it from other events: all but who did it, and when.
    terms: frozenset[str]
    # A memory that lacks one of these is about something else: names, "my sister", "hip".
    required: frozenset[str]
    # What it was done to. The verb alone would take any purchase for that of a kayak.
    objects: frozenset[str]
    # A name, `ME`, or None if it is nobody's doing.
    doer: str | None
    # None if the question leaves it open.
    tense: Tense | None
    order: Order | None
    within: Period | None
    # As with booking a flight: the day that goes with it in a memory is the flight's.
    is_arranging: bool

    @property
    def telling_terms(self) -> frozenset[str]:
        return vocabulary.without_vague(self.terms)

    @property
    def is_yearly(self) -> bool:
        return bool(_YEARLY.search(self.text))

    def share_in(self, held: Set[str]) -> float:
        """How much of it these terms cover, from 0 to 1."""
        whole = sum(map(vocabulary.weight, self.terms))
        return sum(map(vocabulary.weight, self.terms & held)) / whole if whole else 0.0

    def is_named_by(self, held: Set[str]) -> bool:
        return self.required <= held and (not self.objects or not self.objects.isdisjoint(held))

    def may_fall_in(self, period: Period) -> bool:
        within = self.within
        if within is None:
            return True
        if within.yearless:
            return not _months(within).isdisjoint(_months(period))
        return period.first <= within.last and within.first <= period.last


def event(label: str, tense: Tense | None, today: date, understood: str = "") -> Event:
    label = label.strip(" ,")
    rest = text = understood + label
    within = None
    if found := periods.find(text, today):
        within = widened(found[0], text)
        rest = f"{text[: found[0].start]} {text[found[0].end :]}"
    order: Order | None = None
    if ordered := _ORDER.search(rest):
        order = "first" if ordered["first"] else "next" if ordered["next"] else "last"
        rest = rest[: ordered.start()] + rest[ordered.end() :]
    doer, rest = _doer(" ".join(rest.split()))
    rest = _LANDMARK.sub("", rest)
    relative = _RELATIVE.match(rest)
    sort = _COMPOUND.search(rest)
    names = re.findall(rf"\b{_NAME}", rest) + [m[1] for m in (relative, sort) if m]
    after_verb = _AFTER_VERB.match(rest) if doer else None
    terms, *others = vocabulary.terms([rest, " ".join(names), after_verb[1] if after_verb else ""])
    required, objects = map(vocabulary.without_vague, others)
    return Event(
        label,
        text,
        frozenset(terms),
        required,
        objects,
        doer,
        tense,
        order,
        within,
        bool(_ARRANGING.match(rest)),
    )


def widened(period: Period, text: str) -> Period:
    """With the "before" or "since" that leads up to it, or that it starts with."""
    first_word = text[period.start :].partition(" ")[0]
    side = _SIDE.search(text[: period.start].lower()) or _SIDE.search(f"{first_word} ".lower())
    if side is None:
        return period
    first = {"since": period.first, "after": period.last}.get(side[1], date.min)
    last = {"before": period.first, "until": period.last, "as of": period.last}
    return Period(first, last.get(side[1], date.max), "stretch")


def _doer(text: str) -> tuple[str | None, str]:
    """Who did it, and the text without their name."""
    named = _DOER.search(text)
    if named and named["name"].split()[0].lower() not in english.STOP_WORDS:
        return named["name"], (text[: named.start("name")] + text[named.end() :]).strip()
    is_mine = not english.FIRST_PERSON.isdisjoint(english.words(text))
    return ME if is_mine else None, text


def _months(period: Period) -> set[int]:
    first, last = period.first, period.last
    count = 12 * (last.year - first.year) + last.month - first.month + 1
    return {(first.month + n) % 12 for n in range(min(count, 12))}
