"""What PDF, Word and HTML share: a file that is one document."""

import re
from collections.abc import Iterator
from datetime import datetime

from keepsake.records import Problem, Record
from keepsake.sources.file import File, Unreadable
from keepsake.sources.notes import dated
from keepsake.sources.times import on_this_clock, parse_time

# Programs with no clock write the start of 1601, 1904, 1970 or 1980.
_EARLIEST_YEAR = 1981
_OPENING_CHARACTERS = 3000
_WORD = re.compile(r"\w+")


def title(stated: str, text: str, file: File) -> str:
    """Metadata often names a template or a program, so it counts only if the text bears it out."""
    wanted, opening = (" ".join(_WORD.findall(t)) for t in (stated, text[:_OPENING_CHARACTERS]))
    borne_out = wanted and f" {wanted} ".casefold() in f" {opening} ".casefold()
    return " ".join(stated.split()) if borne_out else file.path.stem


def stated_time(*spellings: str) -> datetime | None:
    """The first of the dates in a file's metadata that can be true."""
    for spelling in filter(None, spellings):
        try:
            time = parse_time(spelling)
        except Unreadable:
            continue
        if _EARLIEST_YEAR <= time.year <= datetime.now().year + 1:
            return on_this_clock(time)
    return None


def dated_by_name(document: Record, file: File) -> Iterator[Record | Problem]:
    """Unlike a note, a document is seldom from the day on which its file was saved."""
    for item in dated(document, file):
        yield document if isinstance(item, Record) and item.time_origin == "file" else item
