"""A mail's bytes as a tree of MIME parts, by the standard parser made quick and forgiving."""

from email.message import Message
from email.parser import BytesFeedParser
from email.policy import Compat32
from typing import Any

from keepsake.sources.file import MEGABYTE, Unreadable

MAX_MIME_HEADER_BYTES = 8192


class _TextHeaders(Compat32):
    """Headers as unfolded UTF-8 text. The default policy is slower, and raises on real mail."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        # The time to parse a MIME header's parameters grows with the square of its length.
        if len(value) > MAX_MIME_HEADER_BYTES and name.lower().startswith("content-"):
            raise Unreadable(f"A MIME header is longer than {MAX_MIME_HEADER_BYTES} bytes.")
        if not value.isascii():
            value = value.encode("ascii", "surrogateescape").decode("utf-8", "replace")
        return value.replace("\r", "").replace("\n", "").strip()


class _Part(Message):
    """Looks a header up at once. `Message` goes through all of them, dozens of times a mail."""

    def __init__(self, policy: Any) -> None:
        super().__init__(policy)
        self._first_values: dict[str, str] = {}
        self._content_type = ""

    def set_raw(self, name: str, value: str) -> None:
        super().set_raw(name, value)
        self._first_values.setdefault(name.lower(), value)

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._first_values

    def get(self, name: str, failobj: Any = None) -> Any:
        value = self._first_values.get(name.lower())
        return failobj if value is None else _POLICY.header_fetch_parse(name, value)

    def get_content_type(self) -> str:
        # The parser first asks when it has read all of the part's headers.
        self._content_type = self._content_type or super().get_content_type()
        return self._content_type

    def get_filename(self, failobj: Any = None) -> Any:
        labels = self.get("content-disposition", "") + self.get("content-type", "")
        return super().get_filename(failobj) if "name" in labels.lower() else failobj


_POLICY = _TextHeaders(message_factory=_Part)


def parsed(data: bytes) -> Message:
    # Given the mail all at once, the parser holds several more copies of it.
    parser = BytesFeedParser(policy=_POLICY)
    for start in range(0, len(data), MEGABYTE):
        parser.feed(data[start : start + MEGABYTE])
    return parser.close()
