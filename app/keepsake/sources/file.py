"""The open file that a reader is given, and the ways of saying what is wrong with it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from keepsake.records import Problem
from keepsake.sources.cleaning import clean_text

UNSUPPORTED = "Keepsake cannot read this kind of file."
MEGABYTE = 1024 * 1024


class Unreadable(Exception):
    """Content that cannot be imported. The message tells the person why."""


class LeftOut(Unreadable):
    """Content that is not imported on purpose, such as spam."""


class TooLarge(Unreadable):
    def __init__(self, what: str, limit: int) -> None:
        super().__init__(f"The {what} is larger than the limit of {limit // MEGABYTE} MB.")


@dataclass(frozen=True, slots=True)
class File:
    path: Path
    # In lower case, with its dot.
    suffix: str
    size: int
    modified: datetime
    # The first bytes, to recognise the format by. The stream still starts at the beginning.
    head: bytes
    stream: BinaryIO

    def contents(self, limit: int) -> bytes:
        if self.size > limit:
            raise TooLarge("file", limit)
        return self.stream.read()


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
