"""What each memory says about somebody. Facts are worked out from these."""

from collections.abc import Iterable
from typing import NamedTuple

from keepsake.store.database import Sql


class Row(NamedTuple):
    memory: int
    value: str
    quote: str
    # The person entered it as a fact, so its wording is not interpreted.
    given: bool


def stage(sql: Sql, memory: int, subject: str, findings: Iterable[tuple[str, str, str]]) -> None:
    """Attribute, value and quote. They count for nothing until they are admitted."""
    sql.conn.executemany(
        "INSERT OR IGNORE INTO claims (memory, subject, attribute, value, quote) "
        "SELECT number, ?2, ?3, ?4, ?5 FROM memories WHERE number = ?1 AND instr(text, ?5)",
        [(memory, subject, *finding) for finding in findings],
    )


def give(sql: Sql, memory: int, subject: str, attribute: str, value: str, quote: str) -> None:
    sql.execute(
        "INSERT INTO claims (memory, subject, attribute, value, quote, state, given) "
        "VALUES (?, ?, ?, ?, ?, 'live', 1)",
        [memory, subject, attribute, value, quote],
    )
    unsettle(sql, subject, attribute)


def any_staged(sql: Sql) -> bool:
    return bool(sql.execute("SELECT 1 FROM claims WHERE state = 'staged' LIMIT 1").fetchall())


def admit(sql: Sql, run: int) -> None:
    sql.execute("UPDATE claims SET state = 'live', run = ? WHERE state = 'staged'", [run])


def withdraw(sql: Sql, run: int, subject: str, attribute: str) -> None:
    """They stay, so that reading their memories again does not bring them back."""
    sql.execute(
        "UPDATE claims SET state = 'undone' WHERE subject = ? AND attribute = ? AND run = ?",
        [subject, attribute, run],
    )


def live(sql: Sql, subject: str, attribute: str) -> list[Row]:
    rows = sql.execute(
        "SELECT memory, value, quote, given FROM claims "
        "WHERE subject = ? AND attribute = ? AND state = 'live'",
        [subject, attribute],
    )
    return [Row(*row) for row in rows]


def quotes_read(sql: Sql, memory: int, subject: str) -> set[str]:
    rows = sql.execute(
        "SELECT quote FROM claims WHERE memory = ? AND subject = ?", [memory, subject]
    )
    return {quote for (quote,) in rows}


def unsettle(sql: Sql, subject: str, attribute: str) -> None:
    sql.execute("INSERT OR IGNORE INTO unsettled VALUES (?, ?)", [subject, attribute])


def unsettle_all(sql: Sql) -> None:
    sql.execute("INSERT OR IGNORE INTO unsettled SELECT subject, attribute FROM claims")


def any_unsettled(sql: Sql) -> bool:
    return bool(sql.execute("SELECT 1 FROM unsettled LIMIT 1").fetchall())


def take_unsettled(sql: Sql) -> list[tuple[str, str]]:
    return sorted(sql.execute("DELETE FROM unsettled RETURNING *").fetchall())
