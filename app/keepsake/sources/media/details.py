"""What one set of tags or one sidecar says about a photo or recording."""

import re
from dataclasses import dataclass
from datetime import date, datetime

from keepsake.sources.file import Unreadable
from keepsake.sources.places import is_position
from keepsake.sources.times import parse_time

_EXIF_DATE = re.compile(r"^(\d{4}):(\d\d):(\d\d)")
# What a clock that was never set reads, in QuickTime and in Unix.
_NO_DATES = {date(1904, 1, 1), date(1970, 1, 1)}


@dataclass(frozen=True, slots=True)
class Details:
    # The wall-clock time of capture.
    taken: datetime | None = None
    # The moment of capture, from a source that does not say what the clocks there read.
    instant: datetime | None = None
    # When it was last edited or scanned.
    saved: datetime | None = None
    position: tuple[float, float] | None = None
    captions: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()


def tag_time(*spellings: str) -> datetime | None:
    """The first that is a whole date. Cameras fill unknown ones with zeros or spaces."""
    for spelling in filter(None, spellings):
        # Some phones count the hours from 1 to 24.
        spelling = _EXIF_DATE.sub(r"\1-\2-\3", spelling).replace(" 24:", " 00:")
        try:
            time = parse_time(spelling)
        except Unreadable:
            continue
        if time.date() not in _NO_DATES:
            return time
    return None


def position(latitude: float, longitude: float) -> tuple[float, float] | None:
    return (latitude, longitude) if is_position(latitude, longitude) else None


def degrees(parts: list[float], negative: bool) -> float:
    """From degrees, then minutes and seconds if there are any."""
    total = sum(part / 60.0**index for index, part in enumerate(parts[:3]))
    return -abs(total) if negative else total
