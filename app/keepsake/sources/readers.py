"""Chooses the reader for a file, and gives every reader's results the same guarantees."""

import stat
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Protocol

from keepsake.records import Problem, Record
from keepsake.sources import eml, jsonl, markdown, mbox, text
from keepsake.sources.cleaning import clean_record
from keepsake.sources.file import UNSUPPORTED, File, LeftOut, problem


class Reader(Protocol):
    """A module that reads one format. It imports slow libraries inside its functions."""

    def recognises(self, file: File) -> bool:
        """Judge by the file's name and head, without touching its stream."""

    def read(self, file: File) -> Iterator[Record | Problem]:
        """Yield a Problem for a bad record; raise `Unreadable` to give up on the file."""


# The first to recognise a file reads it, so the particular come before the general.
READERS: tuple[Reader, ...] = (
    mbox,
    eml,
    jsonl,
    markdown,
    text,
)

_HEAD_BYTES = 64 * 1024
_ITEMS_PER_POSITION = 32


def read(
    path: Path, on_position: Callable[[int], None] | None = None
) -> Iterator[Record | Problem]:
    """Stream the records in a file. Whatever cannot be read is yielded as a Problem.

    `on_position` is told now and then how many bytes have been consumed.
    """
    for item in _items_and_positions(path):
        if not isinstance(item, int):
            yield item
        elif on_position:
            # Called outside the guard below, so that it can raise to cancel the import.
            on_position(item)


def _items_and_positions(path: Path) -> Iterator[Record | Problem | int]:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise LeftOut(UNSUPPORTED)
        with path.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
            stream.seek(0)
            modified = datetime.fromtimestamp(int(status.st_mtime))
            file = File(path, path.suffix.lower(), status.st_size, modified, head, stream)
            count = 0
            for count, item in enumerate(_reader_for(file).read(file), 1):
                yield clean_record(item) if isinstance(item, Record) else item
                if count % _ITEMS_PER_POSITION == 0:
                    yield stream.tell()
        if not count:
            raise LeftOut("The file is empty.")
        yield file.size
    except Exception as error:  # Parsing libraries fail in ways that they do not document.
        yield problem(path, error)


def _reader_for(file: File) -> Reader:
    for reader in READERS:
        if reader.recognises(file):
            return reader
    raise LeftOut(UNSUPPORTED)
