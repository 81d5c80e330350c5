"""A file as a stream of text, in which a stray byte spoils only the record that holds it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from json import detect_encoding
from typing import TextIO

from keepsake.sources.file import File, Unreadable


def opening(file: File) -> str:
    return file.head[:4096].decode(detect_encoding(file.head), "replace").lstrip()


@contextmanager
def text_stream(file: File) -> Iterator[TextIO]:
    """Bytes that are not UTF-8 are carried along, until `raw` gives them back."""
    stream = io.TextIOWrapper(file.stream, detect_encoding(file.head), "surrogateescape")
    try:
        yield stream
    finally:
        if not stream.closed:
            stream.detach()


def raw(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def utf8(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise Unreadable("This is not text in UTF-8 or UTF-16. Save the file as UTF-8.") from error
