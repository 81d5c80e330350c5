"""What each memory says about somebody. Facts are worked out from these."""

import json
from collections.abc import Iterable
from typing import Literal, NamedTuple

from keepsake.store.database import Sql

Given = Literal["begins", "ends"]


class Row(NamedTuple):
    memory: int
    value: str
    quote: str
    # The person entered it as a fact, so its wording is not interpreted.
    given: Given | None
    # The memory's text has changed since, and may no longer say it.
    reworded: bool


def stage(sql: Sql, memory: int, subject: str, findings: Iterable[tuple[str, str, str]]) -> None:
    """Attribute, value and quote. They count for nothing until they are admitted."""
    sql.conn.executemany(
        "INSERT OR IGNORE INTO claims (memory, subject, attribute, value, quote) "
        "SELECT number, ?2, ?3, ?4, ?5 FROM memories WHERE number = ?1 AND instr(text, ?5)",
        [(memory, subject, *finding) for finding in findings],
    )


def give(sql: Sql, subject: str, attribute: str, row: Row) -> None:
    sql.execute(
        "INSERT INTO claims (subject, attribute, memory, value, quote, given, reworded, state) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, 'live')",
        [subject, attribute, *row],
    )
    sql.execute("INSERT OR IGNORE INTO unsettled VALUES (?, ?)", [subject, attribute])


def admit(sql: Sql, run: int, memories: list[int] | None = None) -> None:
    """All that are staged, or only those of these memories."""
    sql.execute(
        "UPDATE claims SET state = 'live', run = ?1 WHERE state = 'staged' "
        "AND (?2 = 'null' OR memory IN (SELECT value FROM json_each(?2)))",
        [run, json.dumps(memories)],
    )


def withdraw(sql: Sql, run: int, subject: str, attribute: str) -> None:
    """They stay, so that reading their memories again does not bring them back."""
    sql.execute(
        "UPDATE claims SET state = 'undone' WHERE subject = ? AND attribute = ? AND run = ?",
        [subject, attribute, run],
    )


def live(sql: Sql, subject: str, attribute: str) -> list[Row]:
    rows = sql.execute(
        "SELECT memory, value, quote, given, reworded FROM claims "
        "WHERE subject = ? AND attribute = ? AND state = 'live'",
        [subject, attribute],
    )
    return [Row(*row) for row in rows]


def quotes_read(sql: Sql, memory: int, subject: str) -> set[str]:
    rows = sql.execute(
        "SELECT quote FROM claims WHERE memory = ? AND +subject = ?", [memory, subject]
    )
    return {quote for (quote,) in rows}


def unsettle_all(sql: Sql) -> None:
    sql.execute("INSERT OR IGNORE INTO unsettled SELECT subject, attribute FROM claims")


def any_unsettled(sql: Sql) -> bool:
    return bool(sql.execute("SELECT 1 FROM unsettled LIMIT 1").fetchall())


def take_unsettled(sql: Sql) -> list[tuple[str, str]]:
    return sorted(sql.execute("DELETE FROM unsettled RETURNING *").fetchall())
