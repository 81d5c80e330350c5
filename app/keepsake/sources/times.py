"""Reads a date however it is spelled, and refuses one that could mean two days."""

import re
import reprlib
from datetime import datetime

from keepsake.sources.file import Unreadable

_FIX = "Write it year first, as in 2023-05-08 or 2023-05-08 13:56."
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})")
# Seconds since 1970, then up to nine more digits for milliseconds, microseconds or nanoseconds.
_EPOCH = re.compile(r"(\d{9,10})((?:\d{3}){0,3})(?:\.(\d+))?")
# dateutil reads "GMT+2" the POSIX way, as two hours behind; people mean two hours ahead.
_ZONE_LABEL = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\([\w ]+\)$")
_YEAR_FIRST = re.compile(r"\d{4}\D")
_SHORT_NUMERIC = re.compile(r"\d\d[-/.]\d\d?[-/.]\d\d?(?!\d)|\d{6}$")
# dateutil fills what is missing from a default, so two defaults reveal an incomplete date.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))
_MAX_LENGTH = 100


class AmbiguousDate(Unreadable):
    """The spelling fits more than one day."""


def parse_time(spelling: str) -> datetime:
    """Return the wall-clock time, aware only if the spelling has an offset."""
    spelling = spelling.strip()
    try:
        if spelling[4:5] != "-" and (time := _from_digits(spelling)):
            return time
        return datetime.fromisoformat(spelling)
    except ValueError:
        return _from_words(spelling)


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
        raise AmbiguousDate(f"The date {shown} could be {' or '.join(days)}. {_FIX}")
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
