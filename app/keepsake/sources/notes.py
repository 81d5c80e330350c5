"""What Markdown and plain text share: a file that is one note."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from keepsake.records import ME, Problem, Record
from keepsake.sources.cleaning import clean_text
from keepsake.sources.file import MEGABYTE, File, LeftOut, Unreadable, problem
from keepsake.sources.times import AmbiguousDate, parse_time

MAX_NOTE_BYTES = 64 * MEGABYTE

# Only those that cannot be confused: allowed even cp1252, the library garbles short UTF-8 notes.
_ENCODINGS = ["utf_8", "utf_16"]
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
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
    from charset_normalizer import from_bytes

    data = file.contents(MAX_NOTE_BYTES)
    decoded = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf).best()
    if decoded is None:
        raise Unreadable("This is not text in UTF-8 or UTF-16. Save the file as UTF-8.")
    text = clean_text(str(decoded))
    if not text.strip():
        raise LeftOut("The note is empty.")
    return Record(text, author=ME, title=file.path.stem, whole_file=True)


def dated(note: Record, file: File) -> Iterator[Record | Problem]:
    """Yield the note with its own date, else the one in the file's name, else the file's."""
    try:
        if not note.time and (time := _time_in_name(file.path.stem)):
            note = replace(note, time=time, time_origin="name")
    except AmbiguousDate as error:
        yield kept_despite(error, file, "file name")
    yield note if note.time else replace(note, time=file.modified, time_origin="file")


def kept_despite(error: Unreadable, file: File, where: str) -> Problem:
    return problem(file.path, Unreadable(f"{error} The note was imported without it."), where)


def _time_in_name(name: str) -> datetime | None:
    for match in _DATE_IN_NAME.finditer(name.replace("_", "-")):
        try:
            day = parse_time(match["day"])
        except AmbiguousDate:
            raise
        except Unreadable:
            continue  # Some other number, such as an invoice's.
        return day.replace(hour=int(match["hour"] or 0), minute=int(match["minute"] or 0))
    return None
