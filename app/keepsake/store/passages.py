"""Passages: the pieces of a memory that are indexed, embedded and cited."""

import enum
import json
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple

from keepsake import forms
from keepsake.records import Form, Memory, Record
from keepsake.store import memories, meta, words
from keepsake.store.database import Sql


class Trait(enum.IntFlag):
    """What kind of thing a passage says, noted once so that ranking need not read it."""

    ENDS_IN_QUESTION = 1
    ASKS = 2
    FIRST_PERSON = 4
    SECOND_PERSON = 8
    MENTIONS_TIME = 16
    HAS_NUMBER = 32
    HAS_NAME = 64
    PAST_TENSE = 128


class Piece(NamedTuple):
    start: int
    end: int
    traits: int


class Analysis(NamedTuple):
    """What is derived from a memory's text."""

    pieces: list[Piece]
    days: set[tuple[date, date]]


def add(sql: Sql, items: Iterable[tuple[int, Record | Memory, Analysis]]) -> None:
    """Stores and indexes the passages of numbered memories, and queues them for the embedder."""
    last, form = memories.last_id(sql, "passages"), meta.form(sql)
    rows: list[tuple[int, ...]] = []
    texts, days = [], []
    for number, memory, analysis in items:
        body, labels = memory.body, _labels(memory, form)
        for piece in analysis.pieces:
            passage = last + len(rows) + 1
            rows.append((passage, number, *piece))
            texts.append((passage, body[piece.start : piece.end], *labels))
        days += [(number, first.isoformat(), end.isoformat()) for first, end in analysis.days]
    sql.conn.executemany(
        "INSERT INTO passages (id, memory, start, end, traits) VALUES (?, ?, ?, ?, ?)", rows
    )
    sql.execute("INSERT INTO unembedded SELECT id FROM passages WHERE id > ?", [last])
    sql.conn.executemany("INSERT INTO mentioned_days VALUES (?, ?, ?)", days)
    words.add(sql, texts)


def remove(sql: Sql, number: int) -> None:
    sql.execute("DELETE FROM passages WHERE memory = ?", [number])
    sql.execute("DELETE FROM mentioned_days WHERE memory = ?", [number])


def relabel(sql: Sql, number: int, memory: Memory) -> None:
    """Indexes changed tags and the like, and keeps the vectors."""
    rows = sql.execute("SELECT id, start, end FROM passages WHERE memory = ?", [number]).fetchall()
    body, labels = memory.body, _labels(memory, meta.form(sql))
    words.add(sql, [(passage, body[start:end], *labels) for passage, start, end in rows])


def spans(sql: Sql, ids: Sequence[int]) -> dict[int, tuple[int, int, int]]:
    """Memory number, start and end for each of these passages that still exists."""
    rows = sql.execute(
        "SELECT id, memory, start, end FROM passages WHERE id IN (SELECT value FROM json_each(?))",
        [json.dumps(ids)],
    )
    return {passage: (number, start, end) for passage, number, start, end in rows}


def changed_since(sql: Sql, revision: int) -> Iterable[tuple[Any, ...]]:
    """What ranking needs to know of each passage whose memory changed after that revision."""
    return sql.execute(
        """
        SELECT kind, author, address, coalesce('t' || thread, 'f' || file),
               passages.id, number, end - start, traits, instant,
               unixepoch(substr(time, 1, 10)) / 86400, trashed, noise NOT NULL, pinned,
               place NOT NULL AND time NOT NULL AND time_origin != 'file', mark NOT NULL
        FROM memories INDEXED BY memories_by_revision JOIN passages ON memory = number
        WHERE revision > ?
        """,
        [revision],
    )


def mentioning(sql: Sql, first: date, last: date, longest_days: int) -> list[int]:
    """The memories that speak of a period, no longer than given, that overlaps this one."""
    rows = sql.execute(
        """
        SELECT memory FROM mentioned_days
        WHERE first_day BETWEEN coalesce(date(:first, -:longest || ' days'), '') AND :last
          AND last_day >= :first AND julianday(last_day) - julianday(first_day) < :longest
        """,
        {"first": first.isoformat(), "last": last.isoformat(), "longest": longest_days},
    )
    return [number for (number,) in rows]


def _labels(memory: Record | Memory, form: Form) -> tuple[str, str]:
    people = (memory.author, memory.address, *memory.recipients)
    return forms.labels(memory, form), "\n".join(filter(None, people))
