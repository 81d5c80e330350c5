"""Summaries of long sources and of conversations. Each goes when a source of it changes."""

from collections.abc import Sequence
from datetime import datetime

from keepsake.store.database import Sql

_OF = "(SELECT summary FROM summary_sources WHERE memory = ?)"


def put(sql: Sql, sources: Sequence[int], text: str, distortion: float, now: datetime) -> None:
    for number in sources:
        remove(sql, number)
    summary = sql.execute(
        "INSERT INTO summaries (created, text, distortion) VALUES (?, ?, ?)",
        [now.isoformat(), text, distortion],
    ).lastrowid
    sql.conn.executemany(
        "INSERT INTO summary_sources VALUES (?, ?)", [(n, summary) for n in sources]
    )


def of(sql: Sql, number: int) -> str | None:
    row = sql.execute(f"SELECT text FROM summaries WHERE id = {_OF}", [number]).fetchone()
    return row[0] if row else None


def reword(sql: Sql, number: int, text: str) -> None:
    sql.execute(f"UPDATE summaries SET text = ? WHERE id = {_OF}", [text, number])


def remove(sql: Sql, number: int) -> None:
    sql.execute(f"DELETE FROM summaries WHERE id = {_OF}", [number])
