"""The hash-chained log of changes. Its content is kept apart, so that it can be erased."""

import hashlib
import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from keepsake.errors import NotFound
from keepsake.records import Revision
from keepsake.store import memories, meta
from keepsake.store.database import Sql

_SELECT = (
    "SELECT memory, time, actor, action, content FROM history JOIN history_content ON entry = id"
)


def append(
    sql: Sql,
    actor: str,
    action: str,
    memory: int | None = None,
    before: Mapping[str, Any] | None = None,
    after: Mapping[str, Any] | None = None,
) -> int:
    content = json.dumps(
        [
            {name: memories.to_column(value) for name, value in (values or {}).items()}
            for values in (before, after)
        ],
        ensure_ascii=False,
    )
    time = datetime.now().astimezone().isoformat()
    digest = meta.Hasher(sql)(memory, content)
    last = sql.execute("SELECT chain FROM history ORDER BY id DESC LIMIT 1").fetchone()
    chain = _link(last[0] if last else b"", time, actor, action, digest)
    entry = sql.execute(
        "INSERT INTO history (time, actor, action, digest, chain) VALUES (?, ?, ?, ?, ?)",
        [time, actor, action, digest, chain],
    ).lastrowid
    sql.execute("INSERT INTO history_content VALUES (?, ?, ?)", [entry, memory, content])
    return int(entry or 0)


def of_memory(sql: Sql, memory: int) -> list[Revision]:
    rows = sql.execute(f"{_SELECT} WHERE memory = ? ORDER BY id DESC", [memory])
    return [_revision(*row) for _, *row in rows]


def entry(sql: Sql, entry_id: int) -> tuple[int, Revision]:
    """The memory that an entry changed, and how."""
    row = sql.execute(f"{_SELECT} WHERE id = ?", [entry_id]).fetchone()
    if row is None:
        raise NotFound("That change is no longer in the history.")
    return row[0], _revision(*row[1:])


def is_intact(sql: Sql) -> bool:
    """Whether every link holds, and all content that has not been erased matches its digest."""
    hasher = meta.Hasher(sql)
    previous = b""
    for time, actor, action, digest, chain, memory, content in sql.execute(
        "SELECT time, actor, action, digest, chain, memory, content FROM history "
        "LEFT JOIN history_content ON entry = id ORDER BY id"
    ).fetchall():
        if chain != _link(previous, time, actor, action, digest):
            return False
        if content is not None and digest != hasher(memory, content):
            return False
        previous = chain
    return True


def _link(previous: bytes, time: str, actor: str, action: str, digest: bytes) -> bytes:
    return hashlib.sha256(previous + json.dumps([time, actor, action]).encode() + digest).digest()


def _revision(time: str, actor: str, action: str, content: str) -> Revision:
    before, after = (
        {name: memories.from_column(name, value) for name, value in values.items()}
        for values in json.loads(content)
    )
    return Revision(datetime.fromisoformat(time), actor, action, before, after)
