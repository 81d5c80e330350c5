"""Ways of spoiling an input."""

import json
import re
from collections.abc import Iterator
from random import Random
from typing import Any

_PUNCTUATION = [bytes([byte]) for byte in b"\n\r\t \0\"'\\/<>[](){}&;:,.=-+*#%@|_`~!?$^"]
_ODDITIES = [
    *(text.encode() for text in ("²", "٣", "İ", "ß", "\u2028", "\u202e", "\u200e", "\u0301", "😀")),
    *(b"\xff", b"\xc3", b"\xed\xa0\x80", b"\\ud800", b"&#xD800;", b"=?x?B?A?=", b"\n ", b"\n\n"),
]
_NUMBERS = [
    *(b"0", b"00", b"-1", b"13", b"32", b"61", b"99", b"0000", b"0001", b"9999", b"1e999", b"NaN"),
    *(b"00010101", b"99991231", b"9" * 20, b"9" * 5000, "²".encode(), "٣".encode(), b""),
]
_VALUES: list[object] = [
    None,
    True,
    -1,
    1e300,
    10**30,
    "",
    "x",
    "\ud800",
    [],
    [None],
    [[]],
    ["x"],
    {},
    {"x": 1},
]
_TOKEN = re.compile(rb"\d+|[A-Za-z]+|[\x80-\xff]+|.", re.DOTALL)


def mutated(data: bytes, chance: Random) -> bytes:
    tokens = _TOKEN.findall(data) or [b""]
    for _ in range(chance.choice((1, 1, 2, 4))):
        spot = chance.randrange(len(tokens))
        numbers = [index for index, token in enumerate(tokens) if token.isdigit()]
        match chance.randrange(7):
            case 0:
                tokens[spot : spot + chance.choice((1, 2, 8))] = [b""]
            case 1:
                tokens[spot] = chance.choice(tokens)
            case 2:
                tokens.insert(spot, chance.choice(_PUNCTUATION))
            case 3:
                tokens.insert(spot, chance.choice(_ODDITIES))
            case 4:
                start = chance.randrange(len(tokens))
                tokens[spot:spot] = tokens[start : start + chance.randint(1, 12)]
            case _:
                tokens[chance.choice(numbers or [spot])] = chance.choice(_NUMBERS)
    return b"".join(tokens)


def misshapen(value: Any, chance: Random) -> Any:
    """A copy of some JSON, with one member missing or of another type."""
    value = json.loads(json.dumps(value))
    if members := list(_members(value)):
        holder, key = chance.choice(members)
        if chance.random() < 0.15:
            del holder[key]
        else:
            holder[key] = chance.choice(_VALUES)
    return value


def stretchable(data: bytes, chance: Random) -> tuple[bytes, bytes, bytes]:
    """A start, a piece to repeat, and an end."""
    tokens = _TOKEN.findall(data) or [b" "]
    spot = chance.randrange(len(tokens))
    piece = b"".join(tokens[spot : spot + chance.choice((1, 1, 2, 2, 3, 4, 6, 12, 30))])
    if chance.random() < 0.3:
        piece = chance.choice([b" ", b" ", b"\n", b"1", *_PUNCTUATION])
    return b"".join(tokens[:spot]), piece, chance.choice((b"", b"\1")) + b"".join(tokens[spot:])


def _members(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _members(value[key])
