"""The open file that a reader is given, and the ways of saying what is wrong with it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, Protocol

from keepsake.records import DateOrder, Problem, Record
from keepsake.sources.cleaning import clean_text

UNSUPPORTED = "Keepsake cannot read this kind of file."
MEGABYTE = 1024 * 1024


class Unreadable(Exception):
    """Content that cannot be imported. The message tells the person why."""


class LeftOut(Unreadable):
    """Content that is not imported on purpose, such as spam."""


class Companion(Exception):
    """The file only goes with another, as a photo's sidecar does, so nothing is said of it."""


class TooLarge(Unreadable):
    def __init__(self, what: str, limit: int) -> None:
        super().__init__(f"The {what} is larger than the limit of {limit // MEGABYTE} MB.")


class Folder(Protocol):
    """The files beside one that is being read, on disk or in its archive."""

    def names(self) -> Collection[str]:
        """Listed once for all the folder's files, and quick to look a name up in."""

    def read(self, name: str, limit: int) -> bytes:
        """Raises `TooLarge` past the limit."""


@dataclass(frozen=True, slots=True)
class File:
    # Inside an archive it is `export.zip/Photos/a.jpg`, so only the stream can be opened.
    path: Path
    # In lower case, with its dot.
    suffix: str
    size: int
    modified: datetime
    # The first bytes, to recognise the format by. The stream still starts at the beginning.
    head: bytes
    stream: BinaryIO
    # None for an attachment, which has no neighbours.
    folder: Folder | None = None
    # What the person said of this file's dates, if they were asked.
    date_order: DateOrder | None = None

    def contents(self, limit: int) -> bytes:
        if self.size > limit:
            raise TooLarge("file", limit)
        return self.stream.read()


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file inside a record. A reader yields it, and whichever reader knows its format reads it."""

    name: str
    content: bytes
    parent: Record
    # The parent's place in its file, such as "mail 3".
    where: str | None = None


def problem(path: Path, error: Exception, where: str | None = None) -> Problem:
    match error:
        case Unreadable():
            cause = str(error)
        case OSError():
            cause = f"It cannot be read: {error.strerror or error}."
        case RecursionError():
            cause = "It is nested too deeply to read."
        case _:
            cause = f"It seems to be damaged ({type(error).__name__}: {error})."
    return Problem(clean_text(str(path)), clean_text(cause), where, isinstance(error, LeftOut))
