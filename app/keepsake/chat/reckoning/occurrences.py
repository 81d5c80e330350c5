"""Every time that something happened, from all the memories that hold its words."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace
from datetime import date, timedelta

from keepsake.chat.reckoning import choosing, dating, vocabulary
from keepsake.chat.reckoning.asking import Wrote
from keepsake.chat.reckoning.choosing import Dated
from keepsake.chat.reckoning.events import Event
from keepsake.chat.reckoning.tellings import Telling, tellings
from keepsake.chat.request import Library
from keepsake.records import PICTURES, Filter, Hit

_MOST_READ = 80
_HABIT = re.compile(r"\b(?:always|usually|often|every|each|used to|sometimes|regularly)\b")
# For so long after an occasion, a mention without a date is taken to be of that one.
STILL_TALKED_OF = timedelta(21)


def holding(
    terms: Set[str], library: Library, where: Filter, oldest_first: bool = False
) -> tuple[int, list[Hit]]:
    """How many memories hold all the terms, and as many of them as can be read."""
    wanted = [vocabulary.as_indexed(term) for term in terms]
    return library.holding(wanted, where, _MOST_READ, oldest_first)


def occasions(event: Event, told: Sequence[Telling], today: date) -> list[Dated]:
    """One for each, oldest first."""
    real = [one for one in choosing.fitting(event, told) if not one.is_unreal]
    return _merged(_happened(event, real, today))


def in_order(event: Event, terms: Set[str], library: Library, today: date) -> list[Dated]:
    """The first, the last or the next occasion, and then those nearest to it."""
    if event.order == "next":
        # A plan is made before today, and a calendar's entry is dated after it.
        plans = _matches(event, terms, library, Filter(until=today))
        entries = _matches(event, terms, library, Filter(since=today), oldest_first=True)
        coming = [
            Dated(one.dating, one)
            for one in [*plans, *entries]
            if one.dating and one.dating.period.last >= today and _is_ahead(one)
        ]
        return sorted(coming, key=lambda one: (one.period.last, one.period.first))
    until = min(today, event.within.last) if event.within and not event.within.yearless else today
    told = _matches(event, terms, library, Filter(until=until), event.order == "first")
    return occasions(event, told, today)[:: 1 if event.order == "first" else -1]


def written(asked: Wrote, library: Library, today: date) -> Telling | None:
    """The first or the last memory that the event's doer wrote of it, or wrote at all."""
    event = asked.event
    where = Filter(asked.kinds, event.doer, until=today)
    if within := event.within:
        within = dating.come_round(within, today, True) if within.yearless else within
        where = replace(where, since=within.first, until=min(within.last, today))
    wanted = [vocabulary.as_indexed(term) for term in event.telling_terms]
    _, hits = library.holding(wanted, where, 1, event.order == "first")
    return next(iter(tellings(event, hits, library.is_mine)), None)


def _matches(
    event: Event, terms: Set[str], library: Library, where: Filter, oldest_first: bool = False
) -> list[Telling]:
    hits = holding(terms, library, where, oldest_first)[1] if terms else []
    told = choosing.fitting(event, tellings(event, hits, library.is_mine))
    return [one for one in told if terms <= one.held and not one.is_unreal]


def _is_ahead(one: Telling) -> bool:
    return one.is_plan or one.hit.memory.kind == "event"


def _happened(event: Event, told: Sequence[Telling], today: date) -> list[Dated]:
    found = []
    for one in told:
        is_entry = one.hit.memory.kind == "event"
        if not is_entry and (one.is_plan or _HABIT.search(dating.plain(one.sentence))):
            continue
        is_past = dating.tense_of(one.sentence) == "past"
        when = one.dating if one.distance == 0 or is_past else None
        if when is None and one.written:
            when = dating.as_told(one.sentence, one.written)
        if when and when.period.first <= today and event.may_fall_in(when.period):
            found.append(Dated(when, one))
    return found


def _merged(found: list[Dated]) -> list[Dated]:
    """Mentions of the same days are of one occasion, which the most exact of them stands for."""
    kept: list[Dated] = []
    # The photos of a stay run on from day to day.
    last_photo = date.min
    for one in sorted(found, key=_vagueness):
        first, last = one.period.first, one.period.last
        if one.telling and one.telling.hit.memory.kind in PICTURES:
            runs_on, last_photo = abs((first - last_photo).days) <= 1, first
            if runs_on:
                continue
        if not any(
            first - o.period.last <= _slack(one, o) and o.period.first <= last for o in kept
        ):
            kept.append(one)
    return sorted(kept, key=lambda one: one.period.first)


def _slack(later: Dated, earlier: Dated) -> timedelta:
    if later.dating.basis == "told":
        return STILL_TALKED_OF
    # A diary tells on Sunday of what Saturday's photo shows.
    kinds = {one.telling.hit.memory.kind for one in (later, earlier) if one.telling}
    return timedelta(2 * (later.period.rough or (later.dating.basis == "own" and len(kinds) > 1)))


def _vagueness(one: Dated) -> tuple[bool, timedelta, date]:
    return one.period.rough, one.period.last - one.period.first, one.period.first
