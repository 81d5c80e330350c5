"""The vault's own values: its secret, its revision and the person's settings."""

import hashlib
import json
from typing import Any

from keepsake.records import Form
from keepsake.store.database import Sql


def get(sql: Sql, key: str) -> Any:
    row = sql.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()
    return row[0] if row else None


def put(sql: Sql, key: str, value: str | int) -> None:
    sql.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, value])


def revision(sql: Sql) -> int:
    """Rises with every change to a memory."""
    return int(get(sql, "revision"))


def next_revision(sql: Sql) -> int:
    sql.execute("UPDATE meta SET value = value + 1 WHERE key = 'revision'")
    return revision(sql)


def epoch(sql: Sql) -> str:
    """Changes when rows vanish, as by an erasure. An index cannot catch up across that."""
    return str(get(sql, "epoch") or "")


def form(sql: Sql) -> Form:
    chosen: Form = get(sql, "form") or "schema"
    return chosen


class Hasher:
    """Hashes keyed with the vault's secret: outside the vault they cannot confirm a guess."""

    def __init__(self, sql: Sql) -> None:
        self._keyed = hashlib.blake2b(key=get(sql, "secret"), digest_size=16)

    def __call__(self, *parts: str | int | None) -> bytes:
        hasher = self._keyed.copy()
        hasher.update("\0".join(map(str, parts)).encode())
        return hasher.digest()


def setting(sql: Sql, key: str, default: Any = None) -> Any:
    row = sql.execute("SELECT value FROM settings WHERE key = ?", [key]).fetchone()
    return json.loads(row[0]) if row else default


def set_setting(sql: Sql, key: str, value: Any) -> None:
    sql.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [key, json.dumps(value)])
