"""Trips and days out: memories that are close in time and place, and those that speak of them.

They are worked out on demand, so an edit, a trashing or a late import is reflected at once.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from keepsake.recall.periods import Period
from keepsake.recall.timeframe import EPOCH
from keepsake.store import passages, places, words
from keepsake.store.database import Sql
from keepsake.store.places import Visit

_NEAR_KILOMETRES = 120
_EARTH_KILOMETRES = 6371
_LONGEST_GAP_DAYS = 2
_LONGEST_TRIP_DAYS = 30
_DAYS_LOOKED_AT = 60
# Somewhere visited on this many other days nearby is home, where each day stands alone.
_DAYS_THAT_MAKE_HOME = 4
_MOST_NAMES = 12


@dataclass(frozen=True, slots=True)
class Gathered:
    place: str
    period: Period
    # The memories made there and then, and the others that name both the place and the time.
    present: list[int]
    speaking: list[int]


def around(sql: Sql, number: int, one_day: bool = False) -> Gathered | None:
    """The occasion of a memory, if it has a place and a true time."""
    anchor = places.visit(sql, number)
    if anchor is None:
        return None
    visits = places.around(sql, anchor.day, _DAYS_LOOKED_AT)
    earlier = [visit for visit in reversed(visits) if visit.day < anchor.day]
    later = [visit for visit in visits if visit.day >= anchor.day and visit != anchor]
    stay = [anchor, *_chained(anchor, earlier), *_chained(anchor, later)]
    days = {visit.day for visit in stay}
    other_days = {visit.day for visit in visits if visit.day not in days and _near(anchor, visit)}
    is_home = len(other_days) >= _DAYS_THAT_MAKE_HOME or max(days) - min(days) > _LONGEST_TRIP_DAYS
    # A trip begins before its first photo and ends after its last.
    margin = timedelta(0 if one_day or is_home else _LONGEST_GAP_DAYS)
    if not margin:
        stay = [visit for visit in stay if visit.day == anchor.day]
    first, last = (EPOCH + timedelta(end(visit.day for visit in stay)) for end in (min, max))
    period = Period(first, last, "day" if first == last else "stretch")
    present = [visit.memory for visit in stay]
    speaking = sorted(_speaking_of(sql, stay, period, margin).difference(present))
    towns = Counter(", ".join(visit.place.split(", ")[-2:]) for visit in stay)
    return Gathered(towns.most_common(1)[0][0], period, present, speaking)


def _chained(anchor: Visit, visits: Iterable[Visit]) -> Iterator[Visit]:
    """Each near the one before, so that a road trip is one trip."""
    previous = anchor
    for visit in visits:
        if abs(visit.day - previous.day) > _LONGEST_GAP_DAYS:
            return
        if _near(previous, visit) or _near(anchor, visit):
            yield visit
            previous = visit


def _near(one: Visit, other: Visit) -> bool:
    if (here := _radians(one)) and (there := _radians(other)):
        across = (there[1] - here[1] + math.pi) % math.tau - math.pi
        angle = math.hypot(there[0] - here[0], across * math.cos((here[0] + there[0]) / 2))
        return angle * _EARTH_KILOMETRES <= _NEAR_KILOMETRES
    # A shared country alone would join a trip to the days at home around it.
    first, second = _names(one), _names(other)
    return any(not set(a[:-1] or a).isdisjoint(b) for a, b in ((first, second), (second, first)))


def _radians(visit: Visit) -> tuple[float, float] | None:
    if visit.latitude is None or visit.longitude is None:
        return None
    return math.radians(visit.latitude), math.radians(visit.longitude)


def _names(visit: Visit) -> list[str]:
    return [part.strip().casefold() for part in visit.place.split(",")]


def _speaking_of(sql: Sql, stay: Sequence[Visit], period: Period, margin: timedelta) -> set[int]:
    """A booking is written weeks ahead, and tells its trip by naming the town and the days."""
    timely = {
        *passages.mentioning(sql, period.first - margin, period.last + margin, _LONGEST_TRIP_DAYS),
        *places.dated_within(sql, period.first, period.last),
    }
    names = Counter(name for visit in stay for name in _names(visit)).most_common(_MOST_NAMES)
    return timely.intersection(words.memories_naming(sql, [name for name, _ in names]))
