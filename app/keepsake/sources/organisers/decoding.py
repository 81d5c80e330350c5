"""A file as a stream of text, in which a stray byte spoils only the record that holds it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from json import detect_encoding
from typing import TextIO

from keepsake.sources.file import File, Unreadable

_OPENING_BYTES = 1024


def opening(file: File) -> str:
    return _opening(file.head[:_OPENING_BYTES])


@contextmanager
def text_stream(file: File) -> Iterator[TextIO]:
    """Bytes that are not UTF-8 are carried along, until `raw` gives them back."""
    encoding = detect_encoding(file.head)
    # A stray byte of UTF-16 cannot be carried along, and would stop the whole stream.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    stream = io.TextIOWrapper(file.stream, encoding, errors)
    try:
        yield stream
    finally:
        if not stream.closed:
            stream.detach()


@lru_cache(maxsize=1)  # Several readers ask about each file in turn.
def _opening(head: bytes) -> str:
    return head.decode(detect_encoding(head), "replace").lstrip()


def raw(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def utf8(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise Unreadable("This is not text in UTF-8 or UTF-16. Save the file as UTF-8.") from error
