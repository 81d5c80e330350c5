"""A single mail in a file: .eml, or a Maildir's file with no extension."""

import re
from collections.abc import Iterator

from keepsake.records import Problem, Record
from keepsake.sources.file import Attachment, File
from keepsake.sources.mail import MAX_MAIL_BYTES, header_block, read_mail

_SENDER = re.compile(rb"^from:", re.IGNORECASE | re.MULTILINE)
# A note may start with "From:" and "To:", but only mail programs write these.
_TRANSPORT = re.compile(rb"^(?:message-id|return-path):", re.IGNORECASE | re.MULTILINE)


def recognises(file: File) -> bool:
    headers = header_block(file.head)
    return file.suffix == ".eml" or bool(_SENDER.search(headers) and _TRANSPORT.search(headers))


def read(file: File) -> Iterator[Record | Problem | Attachment]:
    return read_mail(file.contents(MAX_MAIL_BYTES), file.path)
