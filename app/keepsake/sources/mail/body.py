"""The text of a mail's tree of MIME parts."""

import re
from collections.abc import Iterable, Iterator
from email.message import Message
from typing import cast

from keepsake.sources.cleaning import clean_text
from keepsake.sources.file import Unreadable
from keepsake.sources.html import html_to_text
from keepsake.sources.mail import headers
from keepsake.sources.mail.charsets import decode
from keepsake.sources.mail.parts import MARKUP, is_body, payload
from keepsake.sources.mail.quotes import without_quoted_tail

MAX_DEPTH = 50

_FORWARDS = {"message/rfc822", "message/global"}
# A plain part that only says "please view this mail as HTML".
_PLACEHOLDER = re.compile(r"(?=.{0,200}\Z).*(?<![./])\bhtml\b", re.IGNORECASE | re.DOTALL)
_FLOWED = re.compile(r'format="?flowed', re.IGNORECASE)
_SOFT_BREAK = re.compile(r"^(?!>|-- $)(.+) \n(?!>|-- $|$)", re.MULTILINE)


def body_text(message: Message, title: str) -> str:
    """What the mail says, then the names of its attachments."""
    text = _text(message, 0)
    if headers.is_reply(message, title):
        text = without_quoted_tail(text, message, title)
    return _with_attachment_names(text, message)


def _with_attachment_names(text: str, message: Message) -> str:
    names = dict.fromkeys(_attachment_names(message))
    return _paragraphs([text, "\n".join(f"[Attachment: {name}]" for name in names)])


def _text(part: Message, depth: int) -> str:
    if depth > MAX_DEPTH:
        raise Unreadable(f"The mail's parts are nested more than {MAX_DEPTH} levels deep.")
    content_type = part.get_content_type()
    if not part.is_multipart():
        return _leaf_text(part, content_type)
    if content_type in _FORWARDS:
        return _paragraphs(_forward(inner, depth + 1) for inner in _children(part))
    if content_type == "multipart/alternative":
        return _best_alternative(_children(part), depth + 1)
    return _paragraphs(_text(child, depth + 1) for child in _children(part))


def _best_alternative(parts: list[Message], depth: int) -> str:
    """Alternatives come plainest first, and the plainest is nearest to what was typed."""
    placeholder = ""
    for part in parts:
        text = _text(part, depth)
        if text and not _PLACEHOLDER.match(text):
            return text
        placeholder = text or placeholder
    return placeholder


def _leaf_text(part: Message, content_type: str) -> str:
    if not is_body(part):
        return ""
    text = clean_text(decode(payload(part), part.get_content_charset()))
    if content_type in MARKUP:
        return html_to_text(text)
    if _FLOWED.search(part.get("content-type", "")):
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = _SOFT_BREAK.sub(rf"\1{joint}", text).replace("\n From ", "\nFrom ")
    return text.rstrip().lstrip("\n\ufeff")


def _forward(message: Message, depth: int) -> str:
    heading = ["---------- Forwarded message ----------"]
    for name in ("From", "Date", "Subject", "To"):
        if value := message.get(name):
            heading.append(f"{name}: {headers.decoded(value)}")
    return _paragraphs(["\n".join(heading), _with_attachment_names(_text(message, depth), message)])


def _attachment_names(part: Message) -> Iterator[str]:
    if name := part.get_filename():
        yield headers.decoded(name)
    # A forward lists its own.
    if part.is_multipart() and part.get_content_type() not in _FORWARDS:
        for child in _children(part):
            yield from _attachment_names(child)


def _children(part: Message) -> list[Message]:
    return cast(list[Message], part.get_payload())


def _paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, texts))
