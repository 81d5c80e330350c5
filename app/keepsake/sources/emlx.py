"""Apple Mail's own files: a line with a length, a mail of that length, and a property list."""

import re
from collections.abc import Iterator

from keepsake.records import Problem, Record
from keepsake.sources.file import Attachment, File, LeftOut
from keepsake.sources.mail import MAX_MAIL_BYTES, read_mail

_LENGTH = re.compile(rb"(\d{1,10}) *\r?\n(?=[\w-]+:)")
_FLAGS = re.compile(rb"<key>flags</key>\s*<integer>(\d{1,20})<")
_DELETED = 0x2


def recognises(file: File) -> bool:
    return file.suffix == ".emlx" and bool(_LENGTH.match(file.head))


def read(file: File) -> Iterator[Record | Problem | Attachment]:
    length, _, rest = file.contents(MAX_MAIL_BYTES).partition(b"\n")
    flags = _FLAGS.search(rest, int(length))
    if flags and int(flags[1]) & _DELETED:
        raise LeftOut("The mail was deleted in Apple Mail.")
    return read_mail(rest[: int(length)], file.path)
