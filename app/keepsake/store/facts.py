"""Rows of facts, with the quotes that they rest on and the answers that used them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from keepsake.errors import NotFound
from keepsake.records import ME, Fact, FactStatus, Quote, Verdict
from keepsake.store.database import Sql


@dataclass(frozen=True, slots=True)
class Standing:
    """All that is stored of a fact, besides whose and what it is."""

    value: str
    valid_from: date | None
    valid_to: date | None
    status: FactStatus
    reason: str
    # By memory number.
    quotes: dict[int, str]
    verdict: Verdict | None = None
    # The Unix time at which the person vouched for it as current.
    confirmed_at: float | None = None
    # AUDIT has archived it.
    retired: bool = False
    # Its sources are trashed, edited or undone. The row waits for their return, and is not shown.
    unsupported: bool = False


def standings(sql: Sql, subject: str, attribute: str) -> dict[int, Standing]:
    rows = sql.execute(
        """
        SELECT id, value, valid_from, valid_to, status, reason,
               (SELECT json_group_object(memory, quote) FROM fact_quotes WHERE fact = id),
               verdict, confirmed_at, retired, unsupported
        FROM facts WHERE subject = ? AND attribute = ? ORDER BY id
        """,
        [subject, attribute],
    )
    return {
        fact: Standing(
            value,
            _day(since),
            _day(until),
            status,
            reason,
            {int(memory): quote for memory, quote in json.loads(quotes).items()},
            verdict,
            confirmed,
            *map(bool, flags),
        )
        for fact, value, since, until, status, reason, quotes, verdict, confirmed, *flags in rows
    }


def put(sql: Sql, fact: int | None, subject: str, attribute: str, standing: Standing) -> int:
    days = [day and day.isoformat() for day in (standing.valid_from, standing.valid_to)]
    (fact,) = sql.execute(
        """
        INSERT INTO facts (id, subject, attribute, value, valid_from, valid_to, status, reason)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
        ON CONFLICT DO UPDATE SET
            value = ?4, valid_from = ?5, valid_to = ?6, status = ?7, reason = ?8, unsupported = 0
        RETURNING id
        """,
        [fact, subject, attribute, standing.value, *days, standing.status, standing.reason],
    ).fetchall()[0]
    # In this order, since a fact goes with its last quote.
    sql.conn.executemany(
        "INSERT INTO fact_quotes VALUES (?1, ?2, ?3) "
        "ON CONFLICT DO UPDATE SET quote = ?3 WHERE quote != ?3",
        [(memory, fact, quote) for memory, quote in standing.quotes.items()],
    )
    sql.execute(
        "DELETE FROM fact_quotes WHERE fact = ? AND memory NOT IN (SELECT value FROM json_each(?))",
        [fact, json.dumps(list(standing.quotes))],
    )
    return int(fact)


def note_unsupported(sql: Sql, fact: int) -> None:
    sql.execute("UPDATE facts SET unsupported = 1, status = 'archived' WHERE id = ?", [fact])


def update(sql: Sql, fact: int, **values: Any) -> None:
    assignments = ", ".join(f"{name} = ?" for name in values)
    sql.execute(f"UPDATE facts SET {assignments} WHERE id = ?", [*values.values(), fact])
    sql.execute(
        "INSERT OR IGNORE INTO unsettled SELECT subject, attribute FROM facts WHERE id = ?", [fact]
    )


def get(sql: Sql, fact: int) -> Fact:
    if found := _select(sql, "id = ?", [fact]):
        return found[0]
    raise NotFound(f"There is no fact with the id {fact!r}.")


def key_of(sql: Sql, fact: int) -> tuple[str, str]:
    query = "SELECT subject, attribute FROM facts WHERE id = ?"
    subject, attribute = sql.execute(query, [fact]).fetchone()
    return subject, attribute


def every(sql: Sql, subject: str | None = None, attribute: str | None = None) -> list[Fact]:
    """The person's own first, then by subject, attribute and time."""
    given = {name: v for name, v in (("subject", subject), ("attribute", attribute)) if v}
    return _select(sql, " AND ".join(["1", *(f"{name} = ?" for name in given)]), [*given.values()])


def subjects(sql: Sql) -> list[str]:
    rows = sql.execute("SELECT DISTINCT subject FROM facts WHERE NOT unsupported")
    return [subject for (subject,) in rows]


def overruled(sql: Sql) -> dict[int, int]:
    """How many sources each had when the person confirmed another value in its place."""
    return dict(sql.execute("SELECT id, overruled FROM facts WHERE overruled"))


def note_uses(sql: Sql, turn: int, used: Iterable[int]) -> None:
    sql.conn.executemany(
        "INSERT OR IGNORE INTO fact_uses SELECT facts.id, turns.id FROM facts, turns "
        "WHERE facts.id = ? AND turns.id = ?",
        [(fact, turn) for fact in used],
    )


def used_by(sql: Sql, turn: int) -> list[int]:
    return [fact for (fact,) in sql.execute("SELECT fact FROM fact_uses WHERE turn = ?", [turn])]


def _select(sql: Sql, condition: str, values: list[Any]) -> list[Fact]:
    rows = sql.execute(
        f"""
        SELECT id, subject, attribute, value, valid_from, valid_to, status, reason, verdict, (
            SELECT json_group_array(json_array(m.id, quote, time) ORDER BY instant, number)
            FROM fact_quotes JOIN memories AS m ON number = memory WHERE fact = facts.id
        )
        FROM facts WHERE NOT unsupported AND {condition}
        ORDER BY subject != '{ME}', subject, attribute,
                 coalesce(valid_from, valid_to), valid_to IS NULL, value
        """,
        values,
    )
    return [
        Fact(
            fact,
            subject,
            attribute,
            value,
            _day(since),
            _day(until),
            status,
            tuple(
                Quote(memory, quote, datetime.fromisoformat(time) if time else None)
                for memory, quote, time in json.loads(quotes)
            ),
            reason,
            verdict,
        )
        for fact, subject, attribute, value, since, until, status, reason, verdict, quotes in rows
    ]


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None
