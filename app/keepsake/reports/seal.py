"""The digest and signature of a JSON audit, which depend on its values and not on their layout."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from keepsake.store.meta import Hasher

FORMAT = "keepsake-audit-1"
HEADER, SEAL = "audit", "seal"

_PIECE = 65_536
# Any escape, so that an escaped backslash starts none. The group is half of a surrogate pair.
_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f])|.)", re.IGNORECASE)

_Events = Iterator[tuple[str, Any]]


class Damaged(Exception):
    """The file is not JSON as Keepsake writes it."""


class Sealed(NamedTuple):
    header: Any
    seal: Any
    # Of what the file holds now.
    digest: str


class Digest:
    """Takes each top-level key with its value or, for a list, with its members one by one."""

    def __init__(self) -> None:
        self._parts: dict[str, Any] = {}

    def begin(self, key: str, is_list: bool) -> None:
        self._parts[key] = hashlib.sha256(b"[" if is_list else b"")

    def add(self, key: str, value: Any) -> None:
        self._parts[key].update(json.dumps(value, sort_keys=True).encode() + b"\n")

    def hex(self) -> str:
        parts = sorted((key, part.hexdigest()) for key, part in self._parts.items())
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def number(value: str | float) -> float:
    """Some programs write 41.0 as 41."""
    return int(real) if (real := float(value)).is_integer() else real


def vault_id(hasher: Hasher) -> str:
    return hasher(FORMAT, "vault").hex()


def signature(hasher: Hasher, digest: str) -> str:
    return hasher(FORMAT, "signature", digest).hex()


def read(file: Path) -> Sealed:
    import ijson

    try:
        return _read(ijson.basic_parse(ijson.from_iter(_as_utf8(file)), use_float=True))
    except (ijson.JSONError, ValueError, RecursionError):
        raise Damaged("it is not valid JSON, or is cut short") from None


def _as_utf8(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        encoding = json.detect_encoding(stream.read(4))
    with file.open(encoding=encoding) as lines:
        for line in lines:
            # The parser would read it as a question mark, and so miss that edit.
            if any(_ESCAPE.findall(line)):
                raise Damaged("it holds half a character")
            yield from (line[at : at + _PIECE].encode() for at in range(0, len(line), _PIECE))


def _read(events: _Events) -> Sealed:
    if next(events)[0] != "start_map":
        raise Damaged("it is some other JSON file")
    digest, found = Digest(), {}
    for key in _keys(events):
        event = next(events)
        if key in (HEADER, SEAL):
            found[key] = _value(event, events)
        if key != SEAL:
            digest.begin(key, is_list := key not in found and event[0] == "start_array")
            if is_list:
                for member in _members(events):
                    digest.add(key, member)
            else:
                digest.add(key, found[key] if key in found else _value(event, events))
    next(events, None)  # The parser objects to anything after the end.
    return Sealed(found.get(HEADER), found.get(SEAL), digest.hex())


def _value(event: tuple[str, Any], events: _Events) -> Any:
    kind, value = event
    if kind == "start_map":
        return {key: _value(next(events), events) for key in _keys(events)}
    if kind == "start_array":
        return list(_members(events))
    return number(value) if type(value) is float else value


def _members(events: _Events) -> Iterator[Any]:
    while (event := next(events))[0] != "end_array":
        yield _value(event, events)


def _keys(events: _Events) -> Iterator[str]:
    seen = set()
    while (key := next(events)[1]) is not None:
        # Readers differ on which of the two counts, so one could be shown and the other signed.
        if key in seen:
            raise Damaged("a field occurs twice")
        seen.add(key)
        yield key
