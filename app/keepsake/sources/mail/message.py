"""Puts a mail's headers, labels and body together."""

import codecs
from collections.abc import Iterator
from datetime import datetime
from email.message import Message
from pathlib import Path

from keepsake.records import Problem, Record
from keepsake.sources.file import MEGABYTE, Attachment, LeftOut, Unreadable, kept_without, problem
from keepsake.sources.mail import headers, labels
from keepsake.sources.mail.body import body_text
from keepsake.sources.mail.parsing import parsed
from keepsake.sources.mail.parts import attached_files

MAX_MAIL_BYTES = 200 * MEGABYTE


def read_mail(
    data: bytes, path: Path, where: str | None = None
) -> Iterator[Record | Problem | Attachment]:
    try:
        message = _parsed(data.removeprefix(codecs.BOM_UTF8).lstrip())
        tags = labels.tags(message)
        try:
            time = headers.sent_time(message)
        except Unreadable as error:
            time = None
            yield problem(path, kept_without(error, "mail"), where)
        yield (record := _record(message, time, tags))
        for name, content in attached_files(message):
            yield Attachment(name, content, record, where)
    except Exception as error:  # However one mail fails, the rest of its mailbox is read.
        yield problem(path, error, where)


def _parsed(data: bytes) -> Message:
    if not data:
        raise LeftOut("The file is empty.")
    message = parsed(data)
    if not any(name in message for name in headers.MAIL_HEADERS):
        raise Unreadable("This is not a mail: it has no From, To, Subject or Date header.")
    return message


def _record(message: Message, time: datetime | None, tags: tuple[str, ...]) -> Record:
    title = headers.subject(message)
    sender = next(iter(headers.people(message, "from")), headers.Person("", ""))
    return Record(
        text=body_text(message, title) or title or "[No text]",
        kind="email",
        source_id=headers.message_id(message),
        time=time,
        author=sender.name or sender.address or None,
        address=sender.address or None,
        recipients=tuple(map(str, headers.people(message, "to", "cc", "bcc"))),
        thread=headers.thread(message, title),
        title=title or None,
        tags=tags,
    )
