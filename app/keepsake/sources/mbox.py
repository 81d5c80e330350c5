"""Mailboxes, as Gmail's Takeout, Thunderbird and Apple Mail write them."""

import codecs
import re
from collections.abc import Iterator

from keepsake.records import Problem, Record
from keepsake.sources.file import MEGABYTE, Attachment, File, TooLarge, problem
from keepsake.sources.mail import MAIL_HEADERS, MAX_MAIL_BYTES, header_block, read_mail

_CHUNK_BYTES = MEGABYTE
_LOOKAHEAD_BYTES = 16 * 1024
_ENVELOPE = re.compile(rb"From (?:\S*+ *+\r?|.{0,300}\d:\d\d.{0,40})\n")
_MAIL_HEADER = re.compile(
    rb"^(?:x-[\w-]+|%s):" % "|".join(MAIL_HEADERS).encode(), re.IGNORECASE | re.MULTILINE
)
_ESCAPED_FROM = re.compile(rb"\n>(>*From )")


def recognises(file: File) -> bool:
    if file.suffix in {".mbox", ".mbx"}:
        return True
    return file.suffix != ".eml" and _starts_mail(file.head.removeprefix(codecs.BOM_UTF8), 0)


def read(file: File) -> Iterator[Record | Problem | Attachment]:
    for number, mail in enumerate(_mails(file), 1):
        where = f"mail {number}"
        if mail is None:
            yield problem(file.path, TooLarge("mail", MAX_MAIL_BYTES), where)
        else:
            yield from read_mail(_ESCAPED_FROM.sub(rb"\n\1", mail), file.path, where)


def _mails(file: File) -> Iterator[bytes | None]:
    """Yield each mail's bytes, or None for one that is over the limit."""
    pieces: list[bytes] = []
    size = 0
    for piece, ends_mail in _pieces(file):
        size += len(piece)
        if size <= MAX_MAIL_BYTES:
            pieces.append(piece)
        if ends_mail:
            mail = b"".join(pieces) if size <= MAX_MAIL_BYTES else None
            pieces, size = [], 0
            if mail is None or mail.removeprefix(codecs.BOM_UTF8).strip():
                yield mail


def _pieces(file: File) -> Iterator[tuple[bytes, bool]]:
    """Cut the file into pieces of bounded size, and say which of them end a mail."""
    # Old Mac mailboxes end their lines with a carriage return alone.
    newline = b"\n" if b"\n" in file.head else b"\r"
    buffer = b""
    while True:
        chunk = file.stream.read(_CHUNK_BYTES).replace(newline, b"\n")
        buffer += chunk
        # A separator is judged by what follows it, so the buffer's end waits for the next chunk.
        settled = max(0, len(buffer) - _LOOKAHEAD_BYTES) if chunk else len(buffer)
        start = line = 0
        while 0 < (line := buffer.find(b"\nFrom ", line) + 1) <= settled:
            if _starts_mail(buffer, line):
                yield buffer[start:line], True
                start = line
        yield buffer[start:settled], not chunk
        if not chunk:
            return
        buffer = buffer[settled:]


def _starts_mail(data: bytes, position: int) -> bool:
    """Some programs leave "From " unescaped in a body, so mail headers must follow it."""
    envelope = _ENVELOPE.match(data, position, position + _LOOKAHEAD_BYTES)
    if not envelope:
        return False
    following = data[envelope.end() : position + _LOOKAHEAD_BYTES]
    return bool(_MAIL_HEADER.search(header_block(following)))
