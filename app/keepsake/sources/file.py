"""The open file that a reader is given, and the ways of saying what is wrong with it."""

import math
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, Protocol

from keepsake.records import DateOrder, Problem, Record
from keepsake.sources.cleaning import clean_text
from keepsake.sources.media.signatures import is_video_container

UNSUPPORTED = "Keepsake cannot read this kind of file."
MEGABYTE = 1024 * 1024

_HEAD_BYTES = 64 * 1024
# An edit to a compressed video shifts all that follows it, so pieces from end to end reveal it.
# Sound and scans can differ in one spot alone, and are always read whole.
_LARGEST_VIDEO_READ_WHOLE = 16 * MEGABYTE
_VIDEO_PIECES = 64
_PIECE_BYTES = 128 * 1024
# Only those that cannot be confused. Allowed more, the library silently garbles short notes.
_ENCODINGS = ["utf_8", "utf_16"]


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
class Stored:
    """A file that is not open yet: on disk, in an archive or in memory."""

    path: Path
    size: int
    # Changes when the content may have. Empty if the file cannot be found again by its path.
    stamp: str
    modified: datetime
    open: Callable[[], AbstractContextManager[BinaryIO]]
    # How many archives or attachments it is inside.
    nesting: int = 0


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
        self.stream.seek(0)
        return self.stream.read()

    def text(self, limit: int) -> str:
        """The whole of a file that does not declare its encoding, with "\\n" for line ends."""
        from charset_normalizer import from_bytes

        matches = from_bytes(self.contents(limit), cp_isolation=_ENCODINGS, threshold=math.inf)
        if (decoded := matches.best()) is None:
            raise Unreadable("This is not text in UTF-8 or UTF-16. Save the file as UTF-8.")
        return clean_text(str(decoded))

    def fingerprint(self) -> str:
        """The same for every copy of the file. Leaves the stream at its beginning."""
        starts: Iterable[int] = range(0, self.size, _PIECE_BYTES)
        if self.size > _LARGEST_VIDEO_READ_WHOLE and is_video_container(self):
            last = self.size - _PIECE_BYTES
            starts = (last * piece // (_VIDEO_PIECES - 1) for piece in range(_VIDEO_PIECES))
        digest = sha256(b"%d " % self.size)
        for start in starts:
            self.stream.seek(start)
            digest.update(self.stream.read(_PIECE_BYTES))
        self.stream.seek(0)
        return digest.hexdigest()[:32]


def with_head(
    path: Path,
    size: int,
    modified: datetime,
    stream: BinaryIO,
    folder: Folder | None = None,
    date_order: DateOrder | None = None,
) -> File:
    head = stream.read(_HEAD_BYTES)
    stream.seek(0)
    return File(path, path.suffix.lower(), size, modified, head, stream, folder, date_order)


def in_memory(name: str, content: bytes) -> File:
    now = datetime.now().replace(microsecond=0)
    return with_head(Path(name), len(content), now, BytesIO(content))


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file inside a record. A reader yields it, and the reader of its format reads it."""

    name: str
    content: bytes
    parent: Record
    # The parent's place in its file, such as "mail 3".
    where: str | None = None


def kept_without(error: Unreadable, noun: str) -> Unreadable:
    """For a bad part, such as a date, of a record that is imported all the same."""
    return Unreadable(f"{error} The {noun} was imported without it.")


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
