"""The lines that `keepsake export` writes. Unlike others, they are taken exactly as they are."""

import base64
import math
import re
import types
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from keepsake.exported import DERIVABLE, LAYOUT, MARKER, Exported, ExportedRecord
from keepsake.sources.file import Unreadable

_Parser = Callable[[Any], Any]

_ID = re.compile("[0-9a-f]{16}")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_JPEG = b"\xff\xd8\xff"
_SHARED = (
    *("text", "kind", "source_id", "time", "time_origin", "author", "address", "recipients"),
    *("thread", "title", "place", "entities", "tags", "ocr", "summary"),
)


def is_exported(line: Mapping[str, Any]) -> bool:
    return MARKER in line and "time_origin" in line


def record(line: Mapping[str, Any], within: str) -> ExportedRecord:
    """Its numbers are strings, as the JSON Lines reader leaves them."""
    if line[MARKER] != str(LAYOUT):
        raise Unreadable("A newer Keepsake wrote this line. Update Keepsake to read it.")
    derived = line.get("derived")
    given = {
        key: value
        for key, value in line.items()
        if not (key in DERIVABLE and isinstance(derived, list) and key in derived)
    }
    exported: Exported = _parser(Exported)({**given, "memory": given})
    memory, media = exported.memory, exported.media
    if not all(map(_ID.fullmatch, (memory.id, *(turn.conversation for turn in exported.turns)))):
        raise Unreadable("An id is not one that Keepsake gives.")
    if max(abs(memory.latitude or 0), abs(memory.longitude or 0) / 2) > 90:
        raise Unreadable('"latitude" and "longitude" must be degrees.')
    if media and media.thumbnail and not media.thumbnail.startswith(_JPEG):
        exported = replace(exported, media=replace(media, thumbnail=None))
    return ExportedRecord(
        **{name: getattr(memory, name) for name in _SHARED},
        fingerprint=media.fingerprint if media else None,
        exported=exported,
        within=within,
    )


@cache
def _parser(kind: Any) -> _Parser:
    """For the JSON form of that type. It raises `ValueError` at anything else."""
    origin, members = get_origin(kind), get_args(kind)
    if origin is Literal:
        return _one_of({str(member): member for member in members})
    if origin in (Union, types.UnionType):
        present = _parser(members[0])
        return lambda value: None if value is None else present(value)
    if origin is tuple:
        each = _parser(members[0])
        return lambda value: tuple(map(each, _as(list, value)))
    if is_dataclass(kind):
        return _object(kind)
    return _SCALARS[kind]


def _object(kind: Any) -> _Parser:
    parsers = {name: _parser(hint) for name, hint in get_type_hints(kind).items()}
    required = {field.name for field in fields(kind) if field.default is MISSING}

    def parse(value: Any) -> Any:
        if missing := required - _as(dict, value).keys():
            raise Unreadable(f'"{min(missing)}" is missing.')
        values = {}
        for name in parsers.keys() & value.keys():
            try:
                values[name] = parsers[name](value[name])
            except ValueError:
                raise Unreadable(f'"{name}" is not as Keepsake writes it.') from None
        return kind(**values)

    return parse


def _one_of(choices: Mapping[str, Any]) -> _Parser:
    def parse(value: Any) -> Any:
        if _as(str, value) not in choices:
            raise ValueError
        return choices[value]

    return parse


def _as(kind: type, value: Any) -> Any:
    if not isinstance(value, kind):
        raise ValueError
    return value


def _text(value: Any) -> str:
    return _UNSTORABLE.sub("\ufffd", _as(str, value))


def _finite(value: Any) -> float:
    if not math.isfinite(number := float(_as(str, value))):
        raise ValueError
    return number


def _offset(value: Any) -> int:
    if not 0 <= (number := int(_as(str, value))) < 2**62:
        raise ValueError
    return number


_SCALARS: dict[type, _Parser] = {
    str: _text,
    bool: lambda value: _as(bool, value),
    int: _offset,
    float: _finite,
    bytes: lambda value: base64.b64decode(_as(str, value), validate=True),
    datetime: lambda value: datetime.fromisoformat(_as(str, value)),
}
