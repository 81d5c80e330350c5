"""The time from one period to another, no more exactly than the two are known."""

from dataclasses import dataclass
from datetime import date

from dateutil.relativedelta import relativedelta

from keepsake.chat.reckoning.asking import Unit
from keepsake.recall.periods import Period

_DAYS: dict[Unit, float] = {"day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25}
# Unless a unit is asked for, each is used until it would count this many.
_UP_TO: dict[Unit, int] = {"day": 14, "week": 9, "month": 24}


@dataclass(frozen=True, slots=True)
class Length:
    count: int
    unit: Unit
    is_exact: bool

    def __str__(self) -> str:
        return f"{self.count} {self.unit}{'s' * (self.count != 1)}"


def between(one: Period, other: Period, unit: Unit | None) -> Length | None:
    """None if the periods are too vague to tell."""
    one, other = sorted((one, other), key=_middle)
    doubt = max((period.last - period.first).days for period in (one, other))
    if doubt and one.last >= other.first:
        return None
    start, end = _middle(one), _middle(other)
    if doubt > 300:
        # From some time in 2019 to any day of 2026 is seven years, as people count.
        start, end = date(start.year, 1, 1), date(end.year, 1, 1)
    days = (end - start).days
    usable = [name for name, size in _DAYS.items() if 3 * size >= doubt]
    if unit is None:
        unit = next(u for u in usable if u not in _UP_TO or days < _UP_TO[u] * _DAYS[u])
    count = round(days / _DAYS[unit])
    if unit not in usable or (days and not count):
        return None
    gap = relativedelta(end, start)
    left_over = {"day": 0, "week": days % 7, "month": gap.days, "year": gap.days + gap.months}
    return Length(count, unit, not (doubt or one.rough or other.rough or left_over[unit]))


def _middle(period: Period) -> date:
    return period.first + (period.last - period.first) / 2
