"""The record of upkeep: each run, and each change with its before, after and reason."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from keepsake.errors import NotFound
from keepsake.records import Change, Run, UpkeepJob
from keepsake.store import history
from keepsake.store.database import Sql


class Entry(NamedTuple):
    action: str
    before: str | None
    after: str | None
    reason: str
    memory: int | None = None
    fact: int | None = None


def begin(sql: Sql, now: datetime, started_by: str) -> int:
    query = "INSERT INTO runs (time, started_by) VALUES (?, ?)"
    return int(sql.execute(query, [now.isoformat(), started_by]).lastrowid or 0)


def note_finished(sql: Sql, run: int, job: UpkeepJob) -> None:
    query = "UPDATE runs SET finished = json_insert(finished, '$[#]', ?) WHERE id = ?"
    sql.execute(query, [job, run])


def last_finished(sql: Sql, job: UpkeepJob) -> datetime | None:
    row = sql.execute(
        "SELECT time FROM runs, json_each(finished) WHERE value = ? ORDER BY runs.id DESC LIMIT 1",
        [job],
    ).fetchone()
    return datetime.fromisoformat(row[0]) if row else None


def log(sql: Sql, run: int, job: UpkeepJob, entries: Iterable[Entry]) -> None:
    rows = [(run, job, *entry) for entry in entries]
    if rows:
        history.append(sql, job, "upkeep", after={"run": run, "changes": len(rows)})
        sql.conn.executemany(
            "INSERT INTO changes (run, job, action, before, after, reason, memory, fact) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            rows,
        )


def get(sql: Sql, run: int) -> Run:
    if found := _select(sql, "WHERE id = ?", [run]):
        return found[0]
    raise NotFound(f"There is no run with the id {run!r}.")


def latest_first(sql: Sql, most: int) -> list[Run]:
    """A look at a chat message that changed nothing is not worth listing."""
    matters = "started_by != 'chat' OR EXISTS (SELECT 1 FROM changes WHERE run = runs.id)"
    return _select(sql, f"WHERE {matters} ORDER BY id DESC LIMIT ?", [most])


def changes(sql: Sql, most: int = -1, **equal: int | None) -> list[Change]:
    """Those with these columns: of facts first, then the latest."""
    given = {name: value for name, value in equal.items() if value is not None}
    rows = sql.execute(
        f"""
        SELECT c.id, run, runs.time, job, action, before, after, c.reason, undone, m.id, fact,
               coalesce(subject || ': ' || attribute, title, substr(m.text, 1, 80))
        FROM changes AS c JOIN runs ON runs.id = run
        LEFT JOIN memories AS m ON number = memory LEFT JOIN facts ON facts.id = fact
        WHERE {" AND ".join(["1", *(f"c.{name} = ?" for name in given)])}
        ORDER BY run DESC, fact IS NULL, action = 'admit', c.id LIMIT ?
        """,
        [*given.values(), most],
    )
    return [
        Change(n, run, datetime.fromisoformat(time), job, action, old, new, why, bool(undone), *of)
        for n, run, time, job, action, old, new, why, undone, *of in rows
    ]


def standing(sql: Sql, **equal: int) -> list[tuple[int, int, Entry]]:
    """The id, run and entry of each change with these columns that is not undone, latest first."""
    rows = sql.execute(
        "SELECT id, run, action, before, after, reason, memory, fact FROM changes "
        f"WHERE NOT undone AND {' AND '.join(f'{name} = ?' for name in equal)} ORDER BY id DESC",
        list(equal.values()),
    )
    return [(change, run, Entry(*entry)) for change, run, *entry in rows]


def note_undone(sql: Sql, change: int) -> None:
    sql.execute("UPDATE changes SET undone = 1 WHERE id = ?", [change])


def note_attribute_undone(sql: Sql, run: int, subject: str, attribute: str) -> int:
    """Returns how many had still stood."""
    undone = sql.execute(
        "UPDATE changes SET undone = 1 WHERE +run = ? AND job = 'consolidate' AND NOT undone "
        "AND fact IN (SELECT id FROM facts WHERE subject = ? AND attribute = ?)",
        [run, subject, attribute],
    )
    return int(undone.rowcount)


def _select(sql: Sql, clause: str, values: list[Any]) -> list[Run]:
    rows = sql.execute(
        f"""
        SELECT id, time, started_by, finished,
               (SELECT json_group_object(job, n) FROM
                   (SELECT job, count(*) AS n FROM changes WHERE run = runs.id GROUP BY job)),
               EXISTS (SELECT 1 FROM changes WHERE run = runs.id AND NOT undone)
        FROM runs {clause}
        """,
        values,
    )
    return [
        Run(
            run,
            datetime.fromisoformat(time),
            started_by,
            tuple(json.loads(finished)),
            json.loads(counts),
            bool(can_undo),
        )
        for run, time, started_by, finished, counts, can_undo in rows
    ]
