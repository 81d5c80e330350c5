"""Ties what is read from an attachment to the mail or note that held it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from hashlib import sha256
from io import BytesIO
from pathlib import Path

from keepsake.records import ME, Memory, Problem, Record
from keepsake.sources.archives import Allowance, unpacked
from keepsake.sources.archives.limits import MAX_NESTING
from keepsake.sources.cleaning import clean_text
from keepsake.sources.file import (
    MEGABYTE,
    Attachment,
    Companion,
    File,
    Stored,
    TooLarge,
    Unreadable,
    in_memory,
    problem,
)

MAX_ATTACHMENT_BYTES = 200 * MEGABYTE

# Their reader only advises saving them in another format, which is no use inside a mailbox.
_OFFICE_SUFFIXES = {".doc", ".dot", ".xls", ".xlsx", ".ppt", ".pps", ".pptx", ".msg"}

_Read = Callable[[File], Iterator[Record | Problem | Attachment]]


class Attachments:
    """Reads the attachments of one file, and theirs in turn."""

    def __init__(self, file: File, read: _Read) -> None:
        self._file = file
        self._read = read
        self._allowance = Allowance(file.size)

    def read(self, attachment: Attachment) -> Iterator[Record | Problem]:
        """The parent was read whole, so a fault counts as skipped, unless it is a question."""
        for item in self._within(attachment, nesting=1):
            if isinstance(item, Problem) and not item.needs_date_order:
                item = replace(item, skipped=True)
            yield item

    def _within(self, attachment: Attachment, nesting: int) -> Iterator[Record | Problem]:
        """What has no reader is passed over in silence, as its parent already names it."""
        content = attachment.content
        path = Path(attachment.name.replace("/", "-") or "attachment")
        whole = Stored(path, len(content), "", self._file.modified, partial(BytesIO, content))
        # Mails attached to mails count towards the same limit as archives inside archives.
        for found in unpacked(replace(whole, nesting=nesting - 1), self._allowance):
            if isinstance(found, Stored):
                name, items = str(found.path), self._items(found, attachment.parent)
            else:
                name, items = found.file, iter([found])
            for item in items:
                if isinstance(item, Record):
                    yield item
                elif not item.skipped and Path(name).suffix.lower() not in _OFFICE_SUFFIXES:
                    where = filter(None, [attachment.where, f"attachment {name}", item.where])
                    file = clean_text(str(self._file.path))
                    yield replace(item, file=file, where=clean_text(", ".join(where)))

    def _items(self, stored: Stored, parent: Record) -> Iterator[Record | Problem]:
        try:
            if stored.nesting >= MAX_NESTING:
                raise Unreadable(f"It is nested more than {MAX_NESTING} levels deep.")
            if stored.size > MAX_ATTACHMENT_BYTES:
                raise TooLarge("file", MAX_ATTACHMENT_BYTES)
            with stored.open() as stream:
                content = stream.read()
            file = replace(in_memory(str(stored.path), content), date_order=self._file.date_order)
            adoption = _Adoption(parent, file.path.name, content)
            for item in self._read(file):
                if isinstance(item, Attachment):
                    inner = replace(item, parent=adoption.of_parent(item.parent))
                    yield from self._within(inner, stored.nesting + 2)
                else:
                    yield adoption.of(item) if isinstance(item, Record) else item
        except Companion:
            return
        except Exception as error:  # However one attachment fails, the rest of its file is read.
            yield problem(stored.path, error)


class _Adoption:
    """Gives the records of one attachment their parent's identity, sender and time."""

    def __init__(self, parent: Record, name: str, content: bytes) -> None:
        self._parent = parent
        self._name = name
        self._content = content
        self._id: str | None = None
        self._count = 0

    def of(self, record: Record) -> Record:
        self._count += 1
        return self.of_parent(record)

    def of_parent(self, record: Record) -> Record:
        parent = self._parent
        if record.kind == "event" and record.source_id and not _claims_to_be_me(record):
            return record  # An invitation is the same event as its entry in a calendar.
        if record.kind == "contact":
            record = replace(record, time=None)
        elif not _has_true_time(record):
            record = replace(record, time=parent.time, time_origin=parent.time_origin)
        if record.media and record.media.stages:
            record = replace(record, media=replace(record.media, content=self._content))
        # A chat or mail that is sent on keeps its speakers and ids, to match its other copies.
        is_conversation = record.kind in {"message", "email"}
        if not is_conversation or _claims_to_be_me(record):
            record = replace(record, author=parent.author, address=parent.address)
        if is_conversation:
            return replace(record, whole_file=False)
        if record.whole_file:
            kind = "document" if record.kind == "note" else record.kind
            record = replace(record, kind=kind, title=self._name, whole_file=False)
        return replace(
            record,
            source_id=f"{self._own_id()}/{record.source_id or self._count}",
            thread=parent.thread,
            title=record.title or self._name,
        )

    def _own_id(self) -> str:
        if not self._id:
            # Names repeat within a mail, and line ends differ between its exports.
            content_id = _digest(self._content.replace(b"\r", b""))
            self._id = f"{parent_id(self._parent)}/{content_id}"
        return self._id


def parent_id(parent: Record | Memory) -> str:
    """What the ids of its attachments start with."""
    return parent.source_id or _digest(f"{parent.title}\n{parent.text}".encode())


def parent_ids(source_id: str) -> list[str]:
    """Of all that an attachment lies within."""
    return [source_id[: part.start()] for part in re.finditer("/[0-9a-f]{16}(?=/)", source_id)]


def _claims_to_be_me(record: Record) -> bool:
    return (record.author or "").casefold() == ME


def _has_true_time(record: Record) -> bool:
    """A document's date is often its template's."""
    is_guess = record.time_origin == "file" or record.kind == "document"
    return record.time is not None and not is_guess


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]
