"""The days that a question is about."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from keepsake.recall.layout import Layout
from keepsake.recall.periods import Period

EPOCH = date(1970, 1, 1)

_MOST_PERIODS = 4
_MOST_YEARS = 50
_SIDE = r"(?P<side>before|until|after|since)"
_OPEN_ENDED = re.compile(rf"\b{_SIDE} (?:the )?$")
_LANDMARK = re.compile(rf"\b{_SIDE} (?P<event>(?:the|my|our|i|we)\b[^,.?!;]+)")


@dataclass(frozen=True, slots=True)
class Landmark:
    """A time given by an event, as in "before the move"."""

    side: str
    event: str
    start: int
    end: int

    def period(self, day: int, layout: Layout) -> Period:
        when = EPOCH + timedelta(day)
        return _extended(Period(when, when, "stretch"), self.side, layout)


def landmark(text: str) -> Landmark | None:
    match = _LANDMARK.search(text.lower())
    return Landmark(match["side"], match["event"], *match.span()) if match else None


def meant(text: str, found: list[Period], layout: Layout) -> list[Period]:
    """The periods found in a question, as its "between", "before" or "since" change them."""
    text = text.lower()
    if len(found) == 2 and re.search(r"\b(?:between|from)\b", text[: found[0].end]):
        first, second = found
        if first.yearless and not second.yearless:
            first = _in_year(first, second.first.year)
        found = [replace(first, last=max(first.last, second.last), yearless=second.yearless)]
    periods = []
    for period in found[:_MOST_PERIODS]:
        # The preposition may or may not be part of the expression.
        first_word = text[period.start :].partition(" ")[0]
        edge = _OPEN_ENDED.search(text[: period.start]) or _OPEN_ENDED.search(first_word + " ")
        if period.yearless:
            # Someone who asks about "August" may mean any of them.
            earliest, latest = (day.year for day in _span(layout))
            years = range(max(earliest - 1, latest - _MOST_YEARS, 1), min(latest, 9998) + 1)
            periods += [_in_year(period, year) for year in years]
        else:
            periods.append(_extended(period, edge["side"], layout) if edge else period)
    return periods


def _extended(period: Period, side: str, layout: Layout) -> Period:
    earliest, latest = _span(layout)
    first = {"since": period.first, "after": period.last}.get(side, min(earliest, period.first))
    last = {"until": period.last, "before": period.first}.get(side, max(latest, period.last))
    return replace(period, first=first, last=last)


def _in_year(period: Period, year: int) -> Period:
    shift = relativedelta(years=year - period.first.year)
    return replace(period, first=period.first + shift, last=period.last + shift, yearless=False)


def _span(layout: Layout) -> tuple[date, date]:
    first, last = layout.day_range
    return EPOCH + timedelta(first), EPOCH + timedelta(last)
