"""The date and time that start a WhatsApp message, which follow the phone's language."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, time
from itertools import pairwise
from typing import NamedTuple, get_args

from keepsake.days import MONTH_NAMES
from keepsake.records import DateOrder

# Direction marks and the byte-order mark, which are invisible.
MARKS = "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069\u061c\ufeff"

_BETWEEN = rf"[{MARKS}]?[-./][ \xa0\u202f]?"
DATE = rf"\d{{1,4}}{_BETWEEN}\d\d?{_BETWEEN}\d{{1,4}}"
_WORDS = r"[^\d\n\[\]:–-]{0,24}"
_DIGITS = r"(\d\d?)(?:[:.]|\sh\s)(\d\d)(?:(?:[:.]|\smin\s)(\d\d))?"
# With the words on either side, such as "klo", "PM" or "下午".
CLOCK = _WORDS + r"(?<!\d)" + re.sub(r"\((?!\?)", "(?:", _DIGITS) + _WORDS + "?"

_CLOCK = re.compile(_DIGITS)
_NUMBER = re.compile(r"\d+")
# Punctuation, and words such as "at" and "o'clock" that say nothing of the time of day.
_FILLER = re.compile(rf"(?<![\w.])(?:klo?|à|às|a las?|um|uhr|г|ч|h|s|น)(?!\w)|[\s.,،{MARKS}]")
# A part of the day lies within the twelve hours that start at this one.
_PARTS_OF_DAY = {
    0: """am vm vorm morgens fm ap dop de pd rn pg sa öö to дп πμ ص قظ صباحًا priekšp priešpiet
        претпл inthemorning damanhã damadrugada delamañana delamadrugada dumatin pagi
        上午 早上 清晨 凌晨 午前 오전 새벽 सुबह पूर्वाह्न ก่อนเที่ยง ກ່ອນທ່ຽງ""",
    9: "noon mittags meiodia meio-dia delmediodía siang 中午",
    12: """pm nm nachm abends em ip odp pop du md in ptg ch ös tk пп μμ م بظ مساءً pēcp popiet
        попл intheafternoon intheevening datarde delatarde dusoir sore
        下午 傍晚 午後 오후 저녁 दोपहर शाम अपराह्न หลังเที่ยง ຫຼັງທ່ຽງ""",
    18: "atnight midnight nachts danoite delanoche malam 晚上 午夜 밤 रात",
}
_FIRST_HOUR = {word: hour for hour, words in _PARTS_OF_DAY.items() for word in words.split()}
_YEAR_FIRST_LANGUAGE = re.compile("오전|오후|午前|午後")
_FIRST_YEAR = 2009  # WhatsApp's own.
_BUDDHIST_ERA = 543


class Day(NamedTuple):
    """A date as it is written, and the days that it could mean."""

    # The year and the other two numbers sorted: the same whichever order is meant.
    key: str
    readings: dict[DateOrder, date]

    def read(self, order: DateOrder | None) -> date | None:
        """A date that fits only one day is that day, whatever the order."""
        days = set(self.readings.values())
        return days.pop() if len(days) == 1 else self.readings.get(order) if order else None


def days_of(spellings: Iterable[str], sequence: Sequence[str], clock: str) -> dict[str, Day]:
    """Read all the dates of one file.

    `sequence` has those of its messages, in order. Any one of its clocks hints at the language.
    """
    numbers = {
        spelling: [int(number) for number in _NUMBER.findall(spelling)]
        for spelling in dict.fromkeys(spellings)
    }
    short = [fields for fields in numbers.values() if max(fields) < 100]
    year_last, year_first = (
        {spelling: _day(fields, first) for spelling, fields in numbers.items()}
        for first in (False, True)
    )
    if not short or not all(_could_be_year(a) and b <= 12 and c <= 31 for a, b, c in short):
        return year_last
    # 23/09/08 starts with its year if the other end cannot be one.
    if _YEAR_FIRST_LANGUAGE.search(clock) or not all(_could_be_year(c) for *_, c in short):
        return year_first
    return year_first if _flows_better(year_first, year_last, sequence) else year_last


def order_of(
    days: Mapping[str, Day], sequence: Sequence[str], answer: DateOrder | None
) -> DateOrder | None:
    """Go by numbers over 12, then by the person's answer, then by time running forwards."""
    possible = _possible_orders(days)
    in_turn = [days[spelling] for spelling in sequence]
    if not possible:
        return answer or _usual_order(in_turn)
    if len(possible) == 2:
        possible = [answer] if answer else [o for o in possible if _runs_forwards(in_turn, o)]
    return possible[0] if len(possible) == 1 else None


def doubt(spelling: str, day: Day) -> str:
    one, other = (f"{d.day} {MONTH_NAMES[d.month - 1]}" for d in day.readings.values())
    return f"{spelling} could be {one} or {other}"


def clock_of(spelling: str) -> time | None:
    """None for a time that does not exist, or a word for the part of the day that is not known."""
    before, hours, minutes, seconds, after = _CLOCK.split(spelling, maxsplit=1)
    hour = int(hours)
    if hour <= 12 and (part_of_day := _FILLER.sub("", f"{before} {after}".casefold())):
        if (first := _FIRST_HOUR.get(part_of_day)) is None:
            return None
        hour = (first + (hour - first) % 12) % 24
    try:
        return time(0 if hour == 24 else hour, int(minutes), int(seconds or 0))
    except ValueError:
        return None


def _day(fields: list[int], year_first: bool) -> Day:
    if fields[0] > 31 or (year_first and fields[2] < 100):
        year, month, day = fields
        meanings = dict.fromkeys(get_args(DateOrder), (month, day))
    else:
        day, month, year = fields
        meanings = {"day-first": (month, day), "month-first": (day, month)}
    year = _full_year(year)
    readings = {}
    for order, month_and_day in meanings.items():
        with suppress(ValueError):
            if year >= 2000:  # Earlier ones are in another calendar, such as the Persian.
                readings[order] = date(year, *month_and_day)
    return Day(f"{year} {min(day, month)} {max(day, month)}", readings)


def _full_year(year: int) -> int:
    """Thai phones count from the Buddha: their 2566, or 66, is 2023."""
    if year < 100:
        year += 2500 if 2500 + year >= _FIRST_YEAR + _BUDDHIST_ERA else 2000
    return year - _BUDDHIST_ERA if year > 2500 else year


def _could_be_year(number: int) -> bool:
    return _FIRST_YEAR <= _full_year(number) <= date.today().year + 1


def _possible_orders(days: Mapping[str, Day]) -> list[DateOrder]:
    readings = [day.readings for day in days.values() if day.readings]
    return [order for order in get_args(DateOrder) if all(order in r for r in readings)]


def _runs_forwards(days: Sequence[Day], order: DateOrder) -> bool:
    """A step back between two dates that are certain says nothing of the order."""
    return all(
        earlier.readings[order] <= later.readings[order]
        or (earlier.read(None) and later.read(None))
        for earlier, later in pairwise(day for day in days if day.readings)
    )


def _flows_better(
    days: Mapping[str, Day], others: Mapping[str, Day], sequence: Sequence[str]
) -> bool:
    """Whether time runs backwards less often, and jumps less, than in any reading of the others.

    Small jumps alone prove nothing: some chats are one greeting on each birthday.
    """
    back, distance = _flow(days, "day-first", sequence)
    rivals = (_flow(others, order, sequence) for order in _possible_orders(others))
    wins = [back < their_back and distance < theirs for their_back, theirs in rivals]
    return bool(wins) and all(wins)


def _flow(days: Mapping[str, Day], order: DateOrder, sequence: Sequence[str]) -> tuple[int, int]:
    """How many of the steps from date to date go backwards, and the days that all of them cover."""
    dates = filter(None, (days[spelling].read(order) for spelling in sequence))
    steps = [(later - earlier).days for earlier, later in pairwise(dates)]
    return sum(step < 0 for step in steps), sum(map(abs, steps))


def _usual_order(days: Sequence[Day]) -> DateOrder | None:
    """Both occur if lines were pasted from another phone, but the file's own outnumber those."""
    telling = [next(iter(day.readings)) for day in days if len(day.readings) == 1]
    return next((o for o in set(telling) if telling.count(o) >= 0.9 * len(telling)), None)
