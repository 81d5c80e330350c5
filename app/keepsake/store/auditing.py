"""What an audit reads: rows as plain values, with nothing hidden that the vault holds."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from keepsake.records import ME
from keepsake.store import memories
from keepsake.store.database import Sql

Row = dict[str, Any]

_AMONG = "IN (SELECT value FROM json_each(?))"
_FLAGS = {"unsupported", "undone", "cited", "abstained", "stopped"}


def owners(sql: Sql, passages: Iterable[int]) -> set[int]:
    query = f"SELECT memory FROM passages WHERE id {_AMONG}"
    return {number for (number,) in sql.execute(query, [json.dumps(list(passages))])}


def oldest_first(sql: Sql, numbers: Iterable[int]) -> list[int]:
    query = f"SELECT number FROM memories WHERE number {_AMONG} ORDER BY instant NULLS LAST, number"
    return [number for (number,) in sql.execute(query, [json.dumps(list(numbers))])]


def measure(sql: Sql, numbers: list[int]) -> Row:
    """How many of them are trashed, their characters in every version, and the changes to them."""
    query = f"""
        SELECT coalesce(sum(trashed), 0) AS trashed,
               coalesce(sum(length(text) + length(coalesce(ocr, ''))
                   + (SELECT coalesce(sum(length(content)), 0) FROM history_content
                      WHERE memory = number)), 0) AS characters,
               coalesce(sum((SELECT count(*) FROM changes WHERE memory = number)
                   + (SELECT count(*) FROM history_content WHERE memory = number)), 0) AS changes
        FROM memories WHERE number {_AMONG}
    """
    return next(_rows(sql, query, json.dumps(numbers)))


def arrival(sql: Sql, memory: int) -> str:
    return str(sql.execute("SELECT created FROM memories WHERE number = ?", [memory]).fetchone()[0])


def is_original(sql: Sql, path: str) -> bool:
    query = "SELECT 1 FROM files JOIN memories ON file = files.id WHERE path = ? LIMIT 1"
    return bool(sql.execute(query, [path]).fetchall())


def kin(sql: Sql, fact: int) -> set[int]:
    """The facts of the same subject and attribute, itself included."""
    query = (
        "SELECT other.id FROM facts AS own JOIN facts AS other USING (subject, attribute) "
        "WHERE own.id = ?"
    )
    return {other for (other,) in sql.execute(query, [fact])}


def facts(sql: Sql) -> Iterator[Row]:
    return _rows(
        sql,
        "SELECT id, subject, attribute, value, valid_from, valid_to, status, reason, verdict, "
        "unsupported FROM facts "
        "ORDER BY subject != ?, subject, attribute, coalesce(valid_from, valid_to), id",
        ME,
    )


def quotes(sql: Sql, fact: int) -> Iterator[Row]:
    return _rows(
        sql,
        "SELECT number, id AS memory, time, quote AS text FROM fact_quotes "
        "JOIN memories ON number = memory WHERE fact = ? ORDER BY instant, number",
        fact,
    )


def upkeep_changes(sql: Sql, column: str, value: int) -> Iterator[Row]:
    """Of one "memory" or one "fact"."""
    return _rows(
        sql,
        "SELECT time, job AS actor, action, before, after, reason, run, undone FROM changes "
        f"JOIN runs ON runs.id = run WHERE {column} = ? ORDER BY changes.id",
        value,
    )


def history_of(sql: Sql, memory: int) -> Iterator[Row]:
    for entry in _history(sql, "memory = ?", memory):
        # A memory's lists are logged as its columns hold them: JSON within JSON.
        for fields in filter(None, (entry["before"], entry["after"])):
            read = {name: memories.from_column(name, value) for name, value in fields.items()}
            fields |= {name: list(v) for name, v in read.items() if isinstance(v, tuple)}
        yield entry


def vault_history(sql: Sql) -> Iterator[Row]:
    """The entries of no one memory, or of one that is erased."""
    return _history(sql, "memory IS NULL AND action != 'erase'")


def erasures(sql: Sql) -> Iterator[Row]:
    return _history(sql, "action = 'erase'")


def uses_of_memory(sql: Sql, memory: int) -> Iterator[Row]:
    return _rows(
        sql,
        "SELECT turn AS answer, time, citation NOT NULL AS cited FROM uses "
        "JOIN turns ON id = turn WHERE memory = ? ORDER BY turn",
        memory,
    )


def uses_of_fact(sql: Sql, fact: int) -> Iterator[Row]:
    return _rows(
        sql,
        "SELECT turn AS answer, time, 1 AS cited FROM fact_uses "
        "JOIN turns ON id = turn WHERE fact = ? ORDER BY turn",
        fact,
    )


def turns(sql: Sql) -> Iterator[Row]:
    return _rows(
        sql,
        "SELECT turns.id, turns.time, conversation, message, text AS question, reply, abstained, "
        "stopped, feedback FROM turns JOIN memories ON number = message ORDER BY turns.id",
    )


def shown_to(sql: Sql, turn: int) -> Iterator[Row]:
    return _rows(
        sql,
        "SELECT number, id, citation NOT NULL AS cited FROM uses "
        "JOIN memories ON number = memory WHERE turn = ? ORDER BY citation NULLS LAST",
        turn,
    )


def summaries(sql: Sql) -> Iterator[Row]:
    return _rows(sql, "SELECT id, created AS time, text FROM summaries ORDER BY id")


def summarised(sql: Sql, summary: int) -> dict[int, str]:
    """The ids of its sources, by number."""
    query = (
        "SELECT number, id FROM summary_sources JOIN memories ON number = memory "
        "WHERE summary_sources.summary = ? ORDER BY instant, number"
    )
    return dict(sql.execute(query, [summary]))


def chain_length(sql: Sql) -> int:
    return int(sql.execute("SELECT count(*) FROM history").fetchone()[0])


def erased_entries(sql: Sql) -> int:
    query = "SELECT count(*) FROM history WHERE id NOT IN (SELECT entry FROM history_content)"
    return int(sql.execute(query).fetchone()[0])


def chain_head(sql: Sql, length: int) -> str | None:
    """The last link of the chain when it had that many entries."""
    query = "SELECT chain FROM history ORDER BY id LIMIT 1 OFFSET ?"
    row = sql.execute(query, [length - 1]).fetchone() if length else None
    return row[0].hex() if row else None


def _history(sql: Sql, condition: str, *values: Any) -> Iterator[Row]:
    query = (
        "SELECT id AS entry, time, actor, action, content FROM history "
        f"LEFT JOIN history_content ON entry = id WHERE {condition} ORDER BY id"
    )
    for row in _rows(sql, query, *values):
        content = row.pop("content")
        before, after = json.loads(content or "[null, null]")
        yield row | {"before": before or None, "after": after or None, "erased": content is None}


def _rows(sql: Sql, query: str, *values: Any) -> Iterator[Row]:
    cursor = sql.execute(query, values)
    for row in cursor:
        named = zip(cursor.description, row, strict=True)
        yield {name: bool(value) if name in _FLAGS else value for (name, *_), value in named}
