"""A mail's headers: who wrote to whom, when, and about what."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from hashlib import sha256
from typing import NamedTuple

from keepsake.sources.file import Unreadable
from keepsake.sources.mail.charsets import decode
from keepsake.sources.times import parse_time

# Every mail has at least one of these.
MAIL_HEADERS = ("from", "to", "subject", "date", "message-id", "received", "content-type")

_HEADER_BLOCK = re.compile(rb"(?:[\w-]++:.*+\n?(?:[ \t].*+\n?)*+)*+")
# Neighbouring words are decoded together, since a character may be split between two.
_ENCODED_WORD = r"=\?[\w*.:-]+\?[bq]\?[ ->@-~]*\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?:\s*{_ENCODED_WORD})*", re.IGNORECASE | re.ASCII)
_FORWARD = "fwd?|wg|tr|rv|enc|doorst|vb|vl|pd|i|转发|轉寄|転送"
_REPLY = "re|aw|sv|vs|antw|odp|res|rif|r|ynt|отв|回复|回覆|答复|返信"
_PREFIX = r"\s*(?:{})\s?(?:\[\d+\]|\(\d+\))?\s?[:：]"
_REPLY_PREFIX = re.compile(_PREFIX.format(_REPLY), re.IGNORECASE)
_FORWARD_PREFIX = re.compile(_PREFIX.format(_FORWARD), re.IGNORECASE)
_PREFIXES = re.compile(f"(?:{_PREFIX.format(f'{_REPLY}|{_FORWARD}')})*+", re.IGNORECASE)
_BRACKETED = re.compile(r"<([^<>]+)>")
# One person, even with the unquoted comma of "Doe, Jo <jo@example.com>" or a lone "@".
_ONE_PERSON = re.compile(r'(?:"([^"\\]*+)"\s*|((?:[^"<>@:]|(?<= )@)*+))<([^<>\s]++)>')
# Most lists hold only these, and need none of the slow general parser.
_PLAIN_MEMBER = re.compile(r"([\w .-]*+)<([\w.+-]++@[\w.-]++)>|([\w.+-]++@[\w.-]++)")


class Person(NamedTuple):
    name: str
    address: str

    def __str__(self) -> str:
        return f"{self.name} <{self.address}>" if all(self) else self.name or self.address


def header_block(data: bytes) -> bytes:
    """The header lines that `data` starts with."""
    block = _HEADER_BLOCK.match(data)
    return block[0] if block else b""


def decoded(value: str) -> str:
    """A header's value with its RFC 2047 words spelled out, on one line."""
    return " ".join(_ENCODED_WORDS.sub(_spelled_out, value).split())


def subject(message: Message) -> str:
    return decoded(message.get("subject", ""))


def thread(message: Message, title: str) -> str | None:
    """The subject, and a mark of the conversation's first mail to tell two "Invoice"s apart.

    Gmail's thread number is not used: only Takeout has it, and a mail must have the same thread in
    every export.
    """
    topic = _PREFIXES.sub("", title, count=1).strip()
    ancestors = (_BRACKETED.search(message.get(name, "")) for name in ("references", "in-reply-to"))
    first = next((ancestor[1] for ancestor in ancestors if ancestor), None) or message_id(message)
    if not first:
        return topic or None
    mark = sha256("".join(first.split()).encode()).hexdigest()[:6]
    return f"{topic or 'No subject'} · {mark}"


def says_reply(title: str) -> bool:
    return bool(_REPLY_PREFIX.match(title))


def is_reply(message: Message, title: str) -> bool:
    # Forwards carry In-Reply-To as well.
    if _FORWARD_PREFIX.match(title):
        return False
    return says_reply(title) or "in-reply-to" in message


def message_id(message: Message) -> str | None:
    value: str = message.get("message-id", "")
    return value.partition(">")[0].rpartition("<")[2].strip() or None


def people(message: Message, *names: str) -> list[Person]:
    found = (
        _person(name, address)
        for header in names
        for value in message.get_all(header, [])
        for name, address in _names_and_addresses(value)
    )
    return [person for person in found if any(person)]


def sent_time(message: Message) -> datetime | None:
    """The mail's own date, else when a server first received it, else its envelope's."""
    for spelling in filter(None, _time_spellings(message)):
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(spelling)
        with suppress(Unreadable):
            return parse_time(spelling)
    # With nothing to fall back on, a date that cannot be read raises, and says why.
    return parse_time(date) if (date := message.get("date")) else None


def _spelled_out(words: re.Match[str]) -> str:
    try:
        return "".join(
            decode(data, charset and charset.partition("*")[0]) if isinstance(data, bytes) else data
            for data, charset in decode_header(words[0])
        )
    except (HeaderParseError, Unreadable):
        return words[0]


def _names_and_addresses(value: str) -> list[tuple[str, str]]:
    if one := _ONE_PERSON.fullmatch(value):
        return [(one[1] or one[2] or "", one[3])]
    members = [_PLAIN_MEMBER.fullmatch(member.strip()) for member in value.split(",")]
    if all(members):
        return [(plain[1] or "", plain[2] or plain[3]) for plain in filter(None, members)]
    if "@" not in value:
        # A name alone, unless it is an empty group such as "undisclosed-recipients:;".
        return [] if value.endswith(";") else [(value.strip('"<> '), "")]

    pairs = getaddresses([value])
    # Newer Pythons give up on a whole list that has one irregular member.
    if not any(address for _, address in pairs):
        pairs = [("", address) for address in re.findall(r"(?<![\w.+-])[\w.+-]+@[\w.-]+", value)]
    return pairs


def _person(name: str, address: str) -> Person:
    name, address = decoded(name).strip("'\" "), address.lower()
    return Person("" if name.lower() == address else name, address)


def _time_spellings(message: Message) -> Iterator[str]:
    yield message.get("date", "")
    for hop in reversed(message.get_all("received", [])):
        yield hop.rpartition(";")[2]
    yield " ".join((message.get_unixfrom() or "").split()[2:])
