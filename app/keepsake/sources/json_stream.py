"""JSON exports of any size: a look at the keys they start with, and their arrays item by item.

A path names keys from the outside in, with "item" for the members of an array, as ijson does:
`{"chats": [{"name": "Ana"}]}` has the paths "chats", "chats.item" and "chats.item.name".
"""

import codecs
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any

from keepsake.sources.file import MEGABYTE, File, TooLarge, Unreadable

MAX_ITEM_BYTES = 128 * MEGABYTE
MAX_DEPTH = 200

Object = dict[str, Any]
_Events = Iterator[tuple[str, Any]]

_CHUNK = 64 * 1024
_PLAIN = frozenset({"string", "null", "boolean"})
_LONGEST_PATH = 500
_OPENING = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*[\[{]")
# An escaped backslash, a whole surrogate pair, or (captured) half of one.
_SURROGATE = re.compile(r"\\(?:\\|u[dD](?:[89abAB]..\\u[dD][c-fC-F]..|([89a-fA-F]..)))")
# Much quicker to search for, but fooled by an escaped backslash.
_LIKELY_HALF = re.compile(
    r"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|[c-fC-F](?<![^\\]\\u[dD][89abAB]..\\u[dD].))"
)
_PAIR_LENGTH = len(r"\ud83d\ude00")


def keys_in_head(file: File) -> frozenset[str]:
    """The path of every key in the file's head; none if it is not JSON. It never raises."""
    return _keys(file.head) if _OPENING.match(file.head) else frozenset()


def items(file: File, *paths: str) -> Iterator[Any]:
    """Stream the values at these paths, such as "entries.item", or "" for the whole file.

    At damage it raises `Unreadable`, having yielded all that came before.
    """
    return (item for item, _ in items_with_parents(file, *paths))


def items_with_parents(file: File, *paths: str) -> Iterator[tuple[Any, tuple[Object, ...]]]:
    """The same, each with the objects around it, outermost first, as far as they have been read."""
    import ijson

    source = _Source(file)
    events = ijson.basic_parse(source, buf_size=_CHUNK, multiple_values=True)
    try:
        for event, value in events:
            for found in _search(events, event, value, "", (), paths):
                source.since_item = 0
                yield found
    except UnicodeError as error:
        raise Unreadable("The text is not UTF-8. Save the file as UTF-8.") from error
    except ijson.JSONError as error:
        # The library's message goes on to quote the person's text.
        reason = str(error).splitlines()[0].partition(": ")[2].rstrip(".")
        fault = "is cut short" if source.ended else f"is not valid JSON ({reason})"
        raise Unreadable(f"The file {fault}. Only what came before that was read.") from None


@lru_cache(maxsize=1)  # Several readers ask about each file in turn.
def _keys(head: bytes) -> frozenset[str]:
    import ijson

    text = _whole_characters(head.decode(json.detect_encoding(head), "ignore"))
    keys = set()
    with suppress(ijson.JSONError, ValueError, ArithmeticError):
        # In small steps: the paths of a whole head of brackets would take gigabytes.
        for path, event, value in ijson.parse(text.encode(), buf_size=512):
            if len(path) > _LONGEST_PATH:
                break
            if event == "map_key":
                keys.add(_joined(path, value))
    return frozenset(keys)


class _Source:
    """The file as the UTF-8 that ijson takes."""

    def __init__(self, file: File) -> None:
        self._text = codecs.getreader(json.detect_encoding(file.head))(file.stream)
        self.since_item = 0
        self.ended = False

    def read(self, size: int) -> bytes:
        # ijson scans an unfinished string again after each read, so a long one gets longer reads.
        pieces = [self._piece(max(size, self.since_item // 8) if size else 0)]
        # An escape must not be split between two reads.
        while "\\" in pieces[-1][-_PAIR_LENGTH:]:
            pieces.append(self._piece(size))
        self.ended = not pieces[0]
        return _whole_characters("".join(pieces)).encode()

    def _piece(self, size: int) -> str:
        piece = self._text.read(size)
        self.since_item += len(piece)
        if self.since_item > MAX_ITEM_BYTES:
            raise TooLarge("next entry in the file", MAX_ITEM_BYTES)
        return piece


def _whole_characters(text: str) -> str:
    """Services cut text in the middle of an emoji, and ijson gives up on the file at the half."""
    if not _LIKELY_HALF.search(text):
        return text
    return _SURROGATE.sub(lambda match: "\ufffd" if match[1] else match[0], text)


def _search(
    events: _Events,
    event: str,
    value: Any,
    path: str,
    parents: tuple[Object, ...],
    wanted: Collection[str],
) -> Iterator[tuple[Any, tuple[Object, ...]]]:
    """Yield what is wanted inside the value that starts with this event."""
    if path in wanted:
        yield _build(events, event, value), parents
    elif event == "start_array" and _leads_to(wanted, inner := _joined(path, "item")):
        for event, value in events:
            if event == "end_array":
                break
            yield from _search(events, event, value, inner, parents, wanted)
    elif event == "start_map":
        fields: Object = {}
        for event, key in events:
            if event == "end_map":
                break
            if _leads_to(wanted, inner := _joined(path, key)):
                yield from _search(events, *next(events), inner, (*parents, fields), wanted)
            else:
                fields[key] = _build(events, *next(events))
    else:
        _build(events, event, value)


def _build(events: _Events, event: str, value: Any, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        raise Unreadable(f"The JSON is nested deeper than the limit of {MAX_DEPTH} levels.")
    if event == "start_map":
        fields = {}
        for event, key in events:
            if event == "end_map":
                break
            event, value = next(events)
            # A call for each plain value would double the time.
            fields[key] = value if event in _PLAIN else _build(events, event, value, depth + 1)
        return fields
    if event == "start_array":
        members = []
        for event, value in events:
            if event == "end_array":
                break
            members.append(_build(events, event, value, depth + 1))
        return members
    # Asked for floats itself, ijson refuses a file with an integer of more than 64 bits.
    return float(value) if type(value) is Decimal else value


def _leads_to(wanted: Collection[str], path: str) -> bool:
    return any(f"{goal}.".startswith(f"{path}.") for goal in wanted)


def _joined(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key
