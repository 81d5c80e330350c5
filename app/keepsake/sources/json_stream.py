"""JSON exports of any size: a look at the keys they start with, and their arrays item by item.

A path names keys from the outside in, with "item" for the members of an array, as ijson does:
`{"chats": [{"name": "Ana"}]}` has the paths "chats", "chats.item" and "chats.item.name".
"""

import codecs
import gc
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from keepsake.sources.file import MEGABYTE, File, TooLarge, Unreadable

MAX_ITEM_BYTES = 128 * MEGABYTE
MAX_DEPTH = 200

Object = dict[str, Any]
_Found = Iterator[tuple[Any, tuple[Object, ...]]]

_CHUNK = 256 * 1024
_LONGEST_PATH = 500
_OPENING = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*[\[{]")
_SPACE = re.compile(r"[ \t\r\n]*")
_MANY_DIGITS = re.compile(r"[0-9]{100,}")
# The start of a number, word or escape that the end of the text may have cut.
_LONGEST_STUMP = 8
_STUMP = re.compile(rf"[^\]}}]{{0,{_LONGEST_STUMP}}}")
# Several times quicker than building values from ijson's events, and it takes half an emoji.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_DECODER_OF_HUGE_NUMBERS = json.JSONDecoder(
    strict=False,
    parse_constant=lambda _: None,
    parse_int=lambda digits: None if _MANY_DIGITS.search(digits) else int(digits),
)
_TOO_DEEP = f"The JSON is nested deeper than the limit of {MAX_DEPTH} levels."


def keys_in_head(file: File) -> frozenset[str]:
    """The path of every key in the file's head; none if it is not JSON. It never raises."""
    return _keys(file.head) if _OPENING.match(file.head) else frozenset()


def items(file: File, *paths: str) -> Iterator[Any]:
    """Stream the values at these paths, such as "entries.item", or "" for the whole file.

    At damage it raises `Unreadable`, having yielded all that came before.
    """
    return (item for item, _ in items_with_parents(file, *paths))


def items_with_parents(file: File, *paths: str) -> _Found:
    """The same, each with the objects around it, outermost first, as far as they have been read."""
    cursor = _Cursor(file)
    try:
        while cursor.peek():
            yield from _search(cursor, "", (), paths)
    except UnicodeError as error:
        raise Unreadable("The text is not UTF-8. Save the file as UTF-8.") from error
    except RecursionError:
        raise Unreadable(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        reason = error.msg.removesuffix(" at")
        is_cut = _ran_out(error) and _OPENING.match(file.head)
        fault = "is cut short" if is_cut else f"is not valid JSON ({reason})"
        raise Unreadable(f"The file {fault}. Only what came before that was read.") from None


@lru_cache(maxsize=1)  # Several readers ask about each file in turn.
def _keys(head: bytes) -> frozenset[str]:
    import ijson

    text = head.decode(json.detect_encoding(head), "ignore")
    # Services cut text in the middle of an emoji, and ijson would give up at the half.
    text = text.replace("\\ud", "\\u0").replace("\\uD", "\\u0")
    # ijson crashes the process at an integer of more digits than Python will convert.
    text = _MANY_DIGITS.sub("1", text)
    keys = set()
    with suppress(ijson.JSONError, ValueError, ArithmeticError):
        # In small steps: the paths of a whole head of brackets would take gigabytes.
        for path, event, value in ijson.parse(text.encode(), buf_size=512):
            if len(path) > _LONGEST_PATH:
                break
            if event == "map_key":
                keys.add(_joined(path, value))
    return frozenset(keys)


class _Cursor:
    """A place in the file, with as much of the text after it as one value needs."""

    def __init__(self, file: File) -> None:
        self._stream = file.stream
        self._decoder = codecs.getincrementaldecoder(json.detect_encoding(file.head))()
        self._text = ""
        self._at = 0
        self._ended = False

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end of the file."""
        while (character := self._text[self._at : self._at + 1]) in " \t\r\n":
            if character and (space := _SPACE.match(self._text, self._at)):
                self._at = space.end()
            elif self._ended:
                break
            else:
                self._read_on()
        return character

    def take(self, expected: str) -> str:
        """Pass over the next character, which must be one of these."""
        if not (character := self.peek()) or character not in expected:
            raise json.JSONDecodeError(f"Expecting {' or '.join(expected)}", self._text, self._at)
        self._at += 1
        return character

    def members(self, opening: str, closing: str) -> Iterator[None]:
        """Stop at each member of an array or object, for the caller to read it."""
        self.take(opening)
        separators = "," + closing
        more = self.peek() != closing or not self.take(closing)
        while more:
            yield
            more = self.take(separators) == ","

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _decoded(self._text, self._at)
                if self._ended or end + _LONGEST_STUMP < len(self._text):
                    break
            except json.JSONDecodeError as error:
                if self._ended or not _ran_out(error):
                    raise
            self._read_on()
        if end - self._at > 2 * MAX_DEPTH:
            _check_depth(value)
        self._at = end
        return value

    def _read_on(self) -> None:
        rest = self._text[self._at :]
        if len(rest) > MAX_ITEM_BYTES:
            raise TooLarge("next entry in the file", MAX_ITEM_BYTES)
        # An unfinished value is parsed again after each read, so a long one gets longer reads.
        size = min(max(_CHUNK, 3 * len(rest)), MAX_ITEM_BYTES + 1 - len(rest))
        data = self._stream.read(size)
        self._ended = not data
        self._text, self._at = rest + self._decoder.decode(data), 0


def _decoded(text: str, start: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError:
        raise
    except ValueError:  # An integer too long for Python. The slower decoder leaves it out.
        return _DECODER_OF_HUGE_NUMBERS.raw_decode(text, start)


def _ran_out(error: json.JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated") or bool(_STUMP.fullmatch(error.doc, error.pos))


def _check_depth(value: object) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        # The members of all the level's lists and dicts, with no Python loop over them.
        if not (level := gc.get_referents(*level)):
            return
    raise Unreadable(_TOO_DEEP)


def _search(
    cursor: _Cursor, path: str, parents: tuple[Object, ...], wanted: Collection[str]
) -> _Found:
    """Yield what is wanted inside the value at the cursor."""
    if path in wanted:
        yield cursor.value(), parents
    elif cursor.peek() == "[" and _leads_to(wanted, inner := _joined(path, "item")):
        for _ in cursor.members("[", "]"):
            if inner in wanted:  # Spares a generator for each of a chat's messages.
                yield cursor.value(), parents
            else:
                yield from _search(cursor, inner, parents, wanted)
    elif cursor.peek() == "{":
        fields: Object = {}
        for _ in cursor.members("{", "}"):
            key = str(cursor.value())
            cursor.take(":")
            if _leads_to(wanted, inner := _joined(path, key)):
                yield from _search(cursor, inner, (*parents, fields), wanted)
            else:
                fields[key] = cursor.value()
    else:
        cursor.value()


def _leads_to(wanted: Collection[str], path: str) -> bool:
    return any(f"{goal}.".startswith(f"{path}.") for goal in wanted)


def _joined(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key
