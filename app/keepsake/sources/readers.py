"""Chooses the reader for a file, and gives every reader's results the same guarantees."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from keepsake.records import DateOrder, Problem, Record
from keepsake.sources import eml, emlx, jsonl, markdown, mbox, text
from keepsake.sources.attachments import Attachments
from keepsake.sources.chats import bookkeeping, chatgpt, claude, telegram, whatsapp
from keepsake.sources.cleaning import clean_record
from keepsake.sources.documents import apple_journal, old_office, pdf, table, webpage, word
from keepsake.sources.file import (
    UNSUPPORTED,
    Attachment,
    Companion,
    File,
    LeftOut,
    Unreadable,
    problem,
)
from keepsake.sources.folders import Entry, walk
from keepsake.sources.media import companions, photo, recording
from keepsake.sources.opening import opened
from keepsake.sources.organisers import calendars, contacts, day_one, evernote, keep

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image


class Reader(Protocol):
    """A module that reads one format. It imports slow libraries inside its functions.

    One whose records have `media` also defines `pictures` or `sound`, like those below.
    """

    def recognises(self, file: File) -> bool:
        """Judge by the file's name and head, without touching its stream."""

    def read(self, file: File) -> Iterator[Record | Problem | Attachment]:
        """Yield a Problem for a bad record; raise `Unreadable` to give up on the file."""


# The first to recognise a file reads it, so the particular come before the general.
READERS: tuple[Reader, ...] = (
    companions,
    bookkeeping,
    whatsapp,
    telegram,
    chatgpt,
    claude,
    mbox,
    eml,
    emlx,
    photo,
    recording,
    calendars,
    contacts,
    evernote,
    day_one,
    keep,
    jsonl,
    old_office,
    apple_journal,
    webpage,
    pdf,
    word,
    table,
    markdown,
    text,
)

_ITEMS_PER_POSITION = 32


def read(
    source: Entry | Path,
    on_position: Callable[[int], None] | None = None,
    date_order: DateOrder | None = None,
) -> Iterator[Record | Problem]:
    """Stream the records in a file, or under a path. What cannot be read is yielded as a Problem.

    `on_position` is told now and then how many bytes of the file have been consumed.
    """
    for entry in walk(source) if isinstance(source, Path) else [source]:
        items = _items_and_positions(entry, date_order) if isinstance(entry, Entry) else [entry]
        for item in items:
            if not isinstance(item, int):
                yield item
            elif on_position:
                # Called outside the guard below, so that it can raise to cancel the import.
                on_position(item)


def pictures(file: File) -> Iterator[tuple[float, "Image"]]:
    """Upright pictures, each with its second or page. Nothing if the format has none."""
    if pictures_in := getattr(_reader_for(file), "pictures", None):
        file.stream.seek(0)
        yield from pictures_in(file)


def sound(file: File) -> Iterator["NDArray[np.float32]"]:
    """Consecutive chunks, mono at 16 kHz. Nothing if the format has none."""
    if sound_in := getattr(_reader_for(file), "sound", None):
        file.stream.seek(0)
        yield from sound_in(file)


def _items_and_positions(
    entry: Entry, date_order: DateOrder | None
) -> Iterator[Record | Problem | int]:
    try:
        count = 0
        with opened(entry.path, date_order) as file:
            for count, item in enumerate(_items(file), 1):
                yield _cleaned(item, file, count) if isinstance(item, Record) else item
                if count % _ITEMS_PER_POSITION == 0:
                    yield file.stream.tell()
        if not count:
            raise LeftOut("The file is empty.")
        yield file.size
    except Companion:
        yield entry.size
    except Exception as error:  # Parsing libraries fail in ways that they do not document.
        yield problem(entry.path, error)


def _cleaned(record: Record, file: File, number: int) -> Record | Problem:
    try:
        return clean_record(record)
    except (TypeError, AttributeError):  # A reader passed on JSON of another type than it expected.
        error = Unreadable("A name or label in it is not text.")
        return problem(file.path, error, f"record {number}")


def _items(file: File) -> Iterator[Record | Problem]:
    attachments = Attachments(file, lambda attached: _reader_for(attached).read(attached))
    for item in _reader_for(file).read(file):
        if isinstance(item, Attachment):
            yield from attachments.read(item)
        else:
            yield item


def _reader_for(file: File) -> Reader:
    for reader in READERS:
        if reader.recognises(file):
            return reader
    raise LeftOut(UNSUPPORTED)
