"""Sorts a mail's MIME parts into its text and its files."""

import re
from binascii import a2b_base64
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from io import BytesIO
from typing import cast

from keepsake.sources.file import Unreadable
from keepsake.sources.mail import headers
from keepsake.sources.mail.charsets import decode

MARKUP = {"text/html", "text/enriched"}

_TEXT = {"text/plain", "text/markdown", *MARKUP}
# Other parts with no name are the mail again, for watches and the like, or a server's report.
_WORTH_A_NAME = re.compile(r"(?:image|audio|video)/.*|application/pdf|text/calendar")
_SIGNATURE = re.compile(r"application/(?:x-)?(?:pkcs7|pgp)-.*")
# Outlook turns the pictures of a quoted signature into attachments with such names.
_RENAMED_BY_OUTLOOK = re.compile(r"image\d{3}\.\w+")
# A picture within the text must be larger than a logo or banner, and any must be more than a dot.
_LEAST_EMBEDDED_PIXELS = 400 * 400
_LEAST_PIXELS = 10 * 10
_LEAST_UNMEASURED_BYTES = 20_000


def is_body(part: Message) -> bool:
    content_type = part.get_content_type()
    # A multipart whose boundary never comes has its text directly inside.
    is_text = content_type in _TEXT or content_type.startswith("multipart/")
    return is_text and part.get_content_disposition() != "attachment"


def payload(part: Message) -> bytes:
    if part.get("content-transfer-encoding", "").lower() == "base64":
        # The library makes three more copies on the way, but can also mend a damaged ending.
        with suppress(ValueError):
            return a2b_base64(cast(str, part.get_payload()))
    return cast(bytes, part.get_payload(decode=True))


def attached_files(message: Message) -> Iterator[tuple[str, bytes]]:
    """The names and contents of the files worth reading, those of forwarded mails included."""
    # An invitation usually comes twice, as a version of the text and as a file.
    invitations: set[bytes] = set()
    for part in message.walk():
        if part.is_multipart() or is_body(part) or _is_for_programs(part):
            continue
        if not (name := _name(part)) or not (content := _content(part)):
            continue
        if part.get_content_maintype() == "image" and _is_decoration(part, name, content):
            continue
        if content.startswith(b"BEGIN:VCALENDAR"):
            words = b"".join(content.split())
            # "Accepted" and "Declined" repeat an event that is known already.
            if words in invitations or b"METHOD:REPLY" in words:
                continue
            invitations.add(words)
        yield name, content


def _is_for_programs(part: Message) -> bool:
    return bool(_SIGNATURE.fullmatch(part.get_content_type()))


def _name(part: Message) -> str | None:
    if name := part.get_filename():
        return headers.decoded(name)
    if not _WORTH_A_NAME.fullmatch(part.get_content_type()):
        return None
    subtype = part.get_content_subtype()
    return "invite.ics" if subtype == "calendar" else f"attachment.{subtype}"


def _content(part: Message) -> bytes:
    """Text is handed on as UTF-8, since its reader will not see the mail's label for it."""
    content, charset = payload(part), part.get_content_charset()
    # A web page has a label of its own.
    is_text = part.get_content_maintype() == "text" and part.get_content_type() not in MARKUP
    if is_text and charset not in {None, "us-ascii", "utf-8"}:
        with suppress(Unreadable):
            return decode(content, charset).encode()
    return content


def _is_decoration(part: Message, name: str, content: bytes) -> bool:
    from PIL import Image

    embedded = part.get_content_disposition() != "attachment" or _RENAMED_BY_OUTLOOK.fullmatch(name)
    try:
        with Image.open(BytesIO(content), formats=("JPEG", "PNG", "GIF", "WEBP")) as picture:
            pixels = picture.width * picture.height
    except Exception:  # Its reader says what is wrong with it, if it is large enough to matter.
        return bool(embedded) and len(content) < _LEAST_UNMEASURED_BYTES
    return pixels < (_LEAST_EMBEDDED_PIXELS if embedded else _LEAST_PIXELS)
