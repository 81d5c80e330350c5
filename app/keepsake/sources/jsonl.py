"""Keepsake's own format: one JSON object a line, or the same objects in an array."""

import json
import re
import reprlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from keepsake.exported import MARKER
from keepsake.records import KINDS, ME, Kind, Problem, Record
from keepsake.sources import exports
from keepsake.sources.file import MEGABYTE, File, LeftOut, TooLarge, Unreadable, problem
from keepsake.sources.places import place_at
from keepsake.sources.times import parse_time

MAX_LINE_BYTES = 64 * MEGABYTE
MAX_ARRAY_BYTES = 512 * MEGABYTE

# Numbers stay as they were written, so that an id of 1.10 does not become 1.1.
# NaN is how pandas writes a missing value.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_KINDS = {str(kind): kind for kind in KINDS}
_WORD_KEYS = {
    *("id", "source_id", "kind", "time", "date", "timestamp"),
    *("author", "address", "thread", "title", "place", "latitude", "longitude", "ocr", "summary"),
}
_WORDLESS_KINDS = {"photo", "video", "audio", "document"}
_LIST_KEYS = {"recipients", "entities", "tags"}
_KEY_OR_BRACE = re.compile(rb'[{}]|"(?:[^"\\]|\\.)*+"?(?:\s*:)?')
_ARRAY_OR_INDENTED = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\[\s*[{\]]|\{[ \r]*\n)")
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]\ufeff]*")
_EXPORTED = f'{{"{MARKER}":'.encode()
_NOT_UTF8 = "The text is not UTF-8, which JSON requires. Save the file as UTF-8."


def recognises(file: File) -> bool:
    return file.suffix in {".jsonl", ".ndjson"} or (
        file.suffix == ".json" and _has_text_key(file.head)
    )


def read(file: File) -> Iterator[Record | Problem]:
    if b"\0" in file.head[:4]:
        raise Unreadable(_NOT_UTF8)
    has_old_mac_lines = b"\r{" in file.head and b"\n" not in file.head
    is_spread = has_old_mac_lines or _ARRAY_OR_INDENTED.match(file.head)
    for line, value in _spread(file) if is_spread else _lines(file):
        try:
            if isinstance(value, Exception):
                raise value
            if isinstance(value, dict) and exports.is_exported(value):
                yield exports.record(value, str(file.path))
            else:
                yield _record(value)
        except (Unreadable, ValueError, RecursionError) as error:
            yield problem(file.path, _explained(error), f"line {line}")


def _has_text_key(head: bytes) -> bool:
    """Other programs' exports have a "text" too, but not in their outermost objects."""
    depth = 0
    for token in _KEY_OR_BRACE.findall(head):
        depth += (token == b"{") - (token == b"}")
        if depth == 1 and token.endswith(b":") and token.lower().startswith(b'"text"'):
            return True
    return False


def _lines(file: File) -> Iterator[tuple[int, object]]:
    """Yield each line's number with its value, or with the error that it gave."""
    pieces = iter(partial(file.stream.readline, MAX_LINE_BYTES), b"")
    for number, line in enumerate(pieces, 1):
        # An export's line may hold a whole attachment.
        limit = MAX_ARRAY_BYTES if line.startswith(_EXPORTED) else MAX_LINE_BYTES
        if len(line) < limit and not line.endswith(b"\n"):
            line += file.stream.readline(limit - len(line))
        if len(line) == limit and not line.endswith(b"\n"):
            next((piece for piece in pieces if piece.endswith(b"\n")), None)
            yield number, TooLarge("line", limit)
            continue
        try:
            if text := line.decode().strip("\ufeff \t\r\n,"):
                yield number, _DECODER.decode(text)
        except (ValueError, RecursionError) as error:
            yield number, error


def _spread(file: File) -> Iterator[tuple[int, object]]:
    """The same for objects that need not keep to a line each."""
    try:
        text = file.contents(MAX_ARRAY_BYTES).decode()
    except UnicodeDecodeError as error:
        raise _explained(error) from error
    line, previous, end = 1, 0, 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and (start := gap.end()) < len(text):
        line += text.count("\n", previous, start)
        previous = start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            # The next object starts a line at the same indentation as the broken one.
            indentation = gap[0].rpartition("\n")[2].lstrip("[")
            value, end = error, text.find(f"\n{indentation}{{", start)
            if end < 0:
                yield line, Unreadable(f"{_explained(error)} Nothing after it was read.")
                return
        yield line, value


def _explained(error: Exception) -> Exception:
    match error:
        case UnicodeDecodeError():
            return Unreadable(_NOT_UTF8)
        case json.JSONDecodeError():
            reason = error.msg.removesuffix(" at")
            return Unreadable(f"This is not valid JSON: {reason} at column {error.colno}.")
    return error


def _record(value: object) -> Record:
    if not isinstance(value, dict):
        raise Unreadable('A record must be a JSON object, such as {"text": "…"}.')
    text = None
    fields: dict[str, Any] = {}
    for written_key, item in value.items():
        key = written_key if written_key in _WORD_KEYS else written_key.strip().lower()
        if key == "text":
            text = item
        elif item is None:
            continue
        elif key in _WORD_KEYS:
            if not isinstance(item, str):
                raise Unreadable(f'"{key}" must be a string or a number.')
            if word := item.strip():
                fields[key] = word
        elif key in _LIST_KEYS:
            fields[key] = _words(key, item)
    field = fields.get
    kind = _kind(field("kind", "note"))
    is_described = kind in _WORDLESS_KINDS and (field("title") or field("summary") or field("ocr"))
    if text is None and is_described:
        text = ""
    if not isinstance(text, str):
        raise Unreadable('The record needs a "text" that is a string.')
    if not text.strip() and not is_described:
        raise LeftOut("The text is empty.")
    position = _position(field("latitude"), field("longitude"))
    time = field("time") or field("date") or field("timestamp")
    return Record(
        text=text,
        kind=kind,
        source_id=field("source_id") or field("id"),
        time=parse_time(time) if time else None,
        author=field("author", ME if kind == "note" else None),
        address=field("address", "").lower() or None,
        recipients=field("recipients", ()),
        thread=field("thread"),
        title=field("title"),
        place=field("place") or (place_at(*position) if position else None),
        entities=field("entities", ()),
        tags=field("tags", ()),
        position=position,
        ocr=field("ocr"),
        summary=field("summary"),
    )


def _position(latitude: str | None, longitude: str | None) -> tuple[float, float] | None:
    if latitude is None and longitude is None:
        return None
    with suppress(ValueError):
        north, east = (float((half or "").replace(",", ".")) for half in (latitude, longitude))
        if abs(north) <= 90 and abs(east) <= 180:
            # Exports write 0, 0 for "unknown".
            return (north, east) if north or east else None
    raise Unreadable('"latitude" and "longitude" must both be degrees, such as 38.71 and -9.14.')


def _kind(name: str) -> Kind:
    if kind := _KINDS.get(name.lower()):
        return kind
    raise Unreadable(f"{reprlib.repr(name)} is not a kind. Use one of: {', '.join(KINDS)}.")


def _words(key: str, value: object) -> tuple[str, ...]:
    words = value.split(",") if isinstance(value, str) else value
    if isinstance(words, list) and all(isinstance(word, str) for word in words):
        return tuple(word.strip() for word in words)
    raise Unreadable(f'"{key}" must be a list of strings.')
