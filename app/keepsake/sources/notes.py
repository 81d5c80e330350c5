"""A file that is one record: its text as a note, and the date that its name gives."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from keepsake.days import MONTH_NAMES
from keepsake.records import ME, Problem, Record
from keepsake.sources.file import MEGABYTE, File, LeftOut, Unreadable, kept_without, problem
from keepsake.sources.times import AmbiguousDate, parse_time

MAX_NOTE_BYTES = 64 * MEGABYTE

_MONTH = f"(?:{'|'.join(name[:3] for name in MONTH_NAMES)})[a-z]*"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_DATE_IN_NAME = re.compile(
    rf"""(?<!\d)
    (?P<day> {_YEAR}\d{{4}} | {_YEAR}[-.\ ]\d\d?[-.\ ]\d\d?(?!\d) | \d\d?[-.]\d\d?[-.]{_YEAR}
           | {_DAY}[-\ ]{_MONTH}[-\ ]{_YEAR} | {_MONTH}[-\ ]{_DAY},?[-\ ]{_YEAR} )
    (?: (?:[-T\ ](?!{_YEAR}(?!\d)))?
        (?P<hour>[01]\d|2[0-3]) [-.:]? (?P<minute>[0-5]\d) (?:[-.:]?[0-5]\d)? )?
    (?!\d)""",
    re.IGNORECASE | re.VERBOSE,
)


def plain_note(file: File) -> Record:
    """The file's text, as a note of the person's with no date yet."""
    text = file.text(MAX_NOTE_BYTES)
    if not text.strip():
        raise LeftOut("The note is empty.")
    return Record(text, author=ME, title=file.path.stem, whole_file=True)


def dated(record: Record, file: File) -> Iterator[Record | Problem]:
    """Yield the record with its own date, else the one in the file's name, else the file's."""
    try:
        if not record.time and (time := time_in_name(file.path.stem)):
            record = replace(record, time=time, time_origin="name")
    except AmbiguousDate as error:
        # An attachment has its mail's date to fall back on, and cannot be renamed.
        if file.folder:
            yield kept_despite(error, file, "file name")
    yield record if record.time else replace(record, time=file.modified, time_origin="file")


def kept_despite(error: Unreadable, file: File, where: str) -> Problem:
    return problem(file.path, kept_without(error, "file"), where)


def time_in_name(name: str) -> datetime | None:
    """Raises `AmbiguousDate` for a name such as 03-04-2023."""
    for match in _DATE_IN_NAME.finditer(name.replace("_", "-")):
        try:
            day = parse_time(match["day"])
        except AmbiguousDate:
            raise
        except Unreadable:
            continue  # Some other number, such as an invoice's.
        return day.replace(hour=int(match["hour"] or 0), minute=int(match["minute"] or 0))
    return None
