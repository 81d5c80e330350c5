"""Keyed hashes by which an import knows what was erased."""

import json
from collections.abc import Iterable

from keepsake.store.database import Sql

_GIVEN = "(SELECT unhex(value) FROM json_each(?))"


def exist(sql: Sql) -> bool:
    return bool(sql.execute("SELECT 1 FROM tombstones LIMIT 1").fetchall())


def add(sql: Sql, marks: Iterable[bytes]) -> None:
    sql.conn.executemany("INSERT OR IGNORE INTO tombstones VALUES (?)", zip(marks))


def among(sql: Sql, marks: Iterable[bytes]) -> list[bytes]:
    rows = sql.execute(f"SELECT mark FROM tombstones WHERE mark IN {_GIVEN}", [_listed(marks)])
    return [mark for (mark,) in rows]


def remove(sql: Sql, marks: Iterable[bytes], identity: bytes) -> None:
    sql.execute(f"DELETE FROM tombstones WHERE mark IN {_GIVEN}", [_listed(marks)])
    sql.execute("DELETE FROM import_keys WHERE identity = ? AND memory IS NULL", [identity])


def _listed(marks: Iterable[bytes]) -> str:
    return json.dumps([mark.hex() for mark in marks])
