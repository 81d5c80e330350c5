"""Reads a date however it is spelled, and refuses one that could mean two days."""

import re
import reprlib
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from keepsake.records import DateOrder
from keepsake.sources.file import Unreadable

_FIX = "Write it year first, as in 2023-05-08 or 2023-05-08 13:56."
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})")
# Seconds since 1970, then up to nine more digits for milliseconds, microseconds or nanoseconds.
_EPOCH = re.compile(r"(\d{9,10})((?:\d{3}){0,3})(?:\.(\d+))?")
# dateutil reads "GMT+2" the POSIX way, as two hours behind; people mean two hours ahead.
_ZONE_LABEL = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\([\w ]+\)$")
_YEAR_FIRST = re.compile(r"\d{4}\D")
_YEAR_LAST = re.compile(
    r"(?:[^\W\d]+\.?,? )?(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d),?(.*)", re.DOTALL
)
_CLOCK = re.compile(r"\s+(\d\d?)(:\d\d(?::\d\d)?)\s*(?:([ap])m)?", re.IGNORECASE)
_SHORT_NUMERIC = re.compile(r"\d\d[-/.]\d\d?[-/.]\d\d?(?!\d)|\d{6}$")
# dateutil fills what is missing from a default, so two defaults reveal an incomplete date.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))
_MAX_LENGTH = 100
# A two-digit year is read as the latest one that is no further ahead than this.
_YEARS_AHEAD = 10


class AmbiguousDate(Unreadable):
    """The spelling fits more than one day."""

    def __init__(self, doubt: str) -> None:
        super().__init__(f"{doubt} {_FIX}")
        # The message without the advice, for where the person can give the order instead.
        self.doubt = doubt


def parse_time(spelling: str, order: DateOrder | None = None) -> datetime:
    """Return the wall-clock time, aware only if the spelling has an offset.

    `order` settles a date such as 03/04/2023. One that can be read only the other way still is.
    """
    spelling = spelling.strip()
    if order and (numeric := _YEAR_LAST.match(spelling)):
        with suppress(Unreadable):
            return parse_time(_year_first(numeric, order))
    try:
        if spelling[4:5] != "-" and (time := _from_digits(spelling)):
            return time
        return datetime.fromisoformat(spelling)
    except ValueError:
        return _from_words(spelling)


def date_order(spellings: Iterable[str]) -> DateOrder | None:
    """The order that dates from one source share, or None if they do not show it or disagree."""
    firsts, seconds, years = set(), set(), set()
    for numeric in filter(None, map(_YEAR_LAST.match, spellings)):
        firsts.add(int(numeric[1]))
        seconds.add(int(numeric[2]))
        years.add(int(numeric[3]))
    day_first, month_first = (any(12 < n <= 31 for n in field) for field in (firsts, seconds))
    if day_first == month_first:
        return None
    if month_first:
        return "month-first"
    # 23-05-08 may start with its year. Days vary more than years do.
    return "day-first" if max(years) > 31 or len(firsts) > len(years) else None


def on_this_clock(time: datetime) -> datetime:
    """Move a UTC time, which says nothing of where it happened, to this computer's zone."""
    # Midnight is how programs write a bare day, and the far years are placeholders.
    is_day = time.time() == datetime.min.time()
    if time.utcoffset() == timedelta() and not is_day and 1970 < time.year < 3000:
        return time.astimezone()
    return time


def _year_first(numeric: re.Match[str], order: DateOrder) -> str:
    first, second, year, rest = numeric.groups()
    day, month = (first, second) if order == "day-first" else (second, first)
    if len(year) == 2:
        latest = datetime.now().year + _YEARS_AHEAD
        year = str(latest - (latest - int(year)) % 100)
    # In ISO's spelling, the time is read without dateutil, which is many times slower.
    if (clock := _CLOCK.fullmatch(rest)) and not (clock[3] and int(clock[1]) > 12):
        hour = int(clock[1]) % 12 + 12 * (clock[3] in "pP") if clock[3] else int(clock[1])
        rest = f" {hour:02}{clock[2]}"
    return f"{year}-{month:0>2}-{day:0>2}{rest}"


def _from_digits(spelling: str) -> datetime | None:
    if compact := _COMPACT.fullmatch(spelling):
        return datetime.fromisoformat("T".join(compact.groups()))
    if epoch := _EPOCH.fullmatch(spelling):
        seconds, *fraction = epoch.groups("")
        return datetime.fromtimestamp(float(f"{seconds}.{''.join(fraction)}")).astimezone()
    return None


def _from_words(spelling: str) -> datetime:
    shown = reprlib.repr(spelling)
    readings = _readings(_ZONE_LABEL.sub("", spelling)) if len(spelling) <= _MAX_LENGTH else []
    if not readings:
        raise Unreadable(f"{shown} is not a date with a day, month and year. {_FIX}")
    days = sorted({reading.date().isoformat() for reading in readings})
    if len(days) > 1:
        raise AmbiguousDate(f"The date {shown} could be {' or '.join(days)}.")
    return readings[0]


def _readings(spelling: str) -> list[datetime]:
    first, second = (_reading(spelling, default) for default in _DEFAULTS)
    if first is None or first != second:
        return []
    others = []
    if not _YEAR_FIRST.match(spelling):
        others.append(_reading(spelling, first, day_first=True))
    if _SHORT_NUMERIC.match(spelling):
        others.append(_reading(spelling, first, year_first=True))
    return [first, *filter(None, others)]


def _reading(
    spelling: str, default: datetime, *, day_first: bool = False, year_first: bool = False
) -> datetime | None:
    from dateutil.parser import parse

    try:
        time = parse(
            spelling,
            default=default,
            dayfirst=day_first,
            yearfirst=year_first,
            # Names such as CST stand for several zones, so only an offset counts.
            tzinfos=lambda _name, offset: offset,
        )
        time.utcoffset()  # Raises for an offset of a day or more, which dateutil lets through.
    except (ValueError, ArithmeticError):
        return None
    return time
