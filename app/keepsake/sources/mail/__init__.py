"""One mail as a record, whichever kind of file it came in."""

from keepsake.sources.mail.headers import MAIL_HEADERS, header_block
from keepsake.sources.mail.message import MAX_MAIL_BYTES, read_mail

__all__ = ["MAIL_HEADERS", "MAX_MAIL_BYTES", "header_block", "read_mail"]
