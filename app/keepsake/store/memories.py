"""Rows of memories, and their conversion to and from `Memory`.

Inside the vault a memory goes by its `number`; the person only ever sees its `id`.
"""

import json
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from datetime import datetime
from itertools import islice
from operator import attrgetter
from typing import Any

from keepsake import forms
from keepsake.errors import NotFound
from keepsake.records import Memory, Record
from keepsake.store import meta
from keepsake.store.database import Sql

_FIELDS = tuple(field.name for field in fields(Memory))
_PAGE = 1000
_LISTS = ("recipients", "entities", "tags", "edited")
_FLAGS = ("pinned", "trashed")
RECORD_FIELDS = tuple(name for name in _FIELDS if hasattr(Record, name))

_record_values = attrgetter(*RECORD_FIELDS)

_SELECT = "SELECT number, {} FROM memories AS m LEFT JOIN files ON files.id = m.file".format(
    ", ".join("files.path" if name == "source" else f"m.{name}" for name in _FIELDS)
)
_INSERT = (
    "INSERT INTO memories (number, id, revision, created, file, noise, {}) VALUES ({})".format(
        ", ".join(RECORD_FIELDS), ", ".join("?" * (6 + len(RECORD_FIELDS)))
    )
)


def to_column(value: Any) -> Any:
    if value is None or type(value) is str:
        return value
    if isinstance(value, tuple):
        return json.dumps(value, ensure_ascii=False) if value else "[]"
    return value.isoformat() if isinstance(value, datetime) else value


def from_column(name: str, value: Any) -> Any:
    if name in _LISTS:
        return () if value == "[]" else tuple(json.loads(value))
    if name in _FLAGS:
        return bool(value)
    return datetime.fromisoformat(value) if name == "time" and value else value


def last_id(sql: Sql, table: str) -> int:
    """The highest id that an AUTOINCREMENT table has ever given out."""
    row = sql.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", [table]).fetchone()
    return int(row[0]) if row else 0


def insert(
    sql: Sql, records: Sequence[Record], file: int | None = None, noise: str | None = None
) -> range:
    """Returns the new memories' numbers."""
    first = last_id(sql, "memories") + 1
    numbers = range(first, first + len(records))
    shared = (meta.next_revision(sql), datetime.now().astimezone().isoformat(), file, noise)
    sql.conn.executemany(
        _INSERT,
        (
            (number, secrets.token_hex(8), *shared, *map(to_column, _record_values(record)))
            for number, record in zip(numbers, records, strict=True)
        ),
    )
    return numbers


def update(sql: Sql, number: int, values: Mapping[str, Any]) -> None:
    columns = {name: to_column(value) for name, value in values.items()}
    columns["revision"] = meta.next_revision(sql)
    assignments = ", ".join(f"{name} = ?" for name in columns)
    sql.execute(f"UPDATE memories SET {assignments} WHERE number = ?", [*columns.values(), number])


def by_number(sql: Sql, numbers: Iterable[int]) -> dict[int, Memory]:
    return _select(sql, "number", list(numbers))


def by_id(sql: Sql, ids: Iterable[str]) -> dict[str, Memory]:
    return {memory.id: memory for memory in _select(sql, "m.id", list(ids)).values()}


def each(sql: Sql, numbers: Iterable[int]) -> Iterator[Memory]:
    """However many there are, a page at a time."""
    remaining = iter(numbers)
    while page := list(islice(remaining, _PAGE)):
        yield from by_number(sql, page).values()


def get(sql: Sql, number: int) -> Memory:
    return by_number(sql, [number])[number]


def number_of(sql: Sql, memory_id: str) -> int:
    row = sql.execute("SELECT number FROM memories WHERE id = ?", [memory_id]).fetchone()
    if row is None:
        raise NotFound(f"There is no memory with the id {memory_id!r}.")
    return int(row[0])


def _select(sql: Sql, column: str, values: Sequence[int | str]) -> dict[int, Memory]:
    rows = sql.execute(
        f"{_SELECT} WHERE {column} IN (SELECT value FROM json_each(?))", [json.dumps(values)]
    )
    return {n: forms.completed(Memory(*map(from_column, _FIELDS, row))) for n, *row in rows}
