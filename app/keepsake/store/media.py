"""Thumbnails, and the queue of pictures and sound that a model has yet to take in."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from keepsake.records import Record, Stage
from keepsake.store.database import Sql

# A piece of a stage's result: where it starts and ends (a page or a second), and its text.
Piece = tuple[float, float, str]

_QUEUED = "pending JOIN memories ON number = memory WHERE NOT trashed AND failure IS NULL"


@dataclass(frozen=True, slots=True)
class Task:
    memory: int
    stage: Stage
    # How often it was begun and never heard of again, as when the process crashed.
    attempts: int
    # What an interrupted run had finished.
    draft: list[Piece]


@dataclass(frozen=True, slots=True)
class Scope:
    """A part of the queue: some stages, of the memories from some paths or of numbered ones."""

    stages: Sequence[str]
    paths: Sequence[str] | None = None
    numbers: Sequence[int] | None = None

    def condition(self) -> tuple[str, list[Any]]:
        clause, values = "+stage IN (SELECT value FROM json_each(?))", [json.dumps(self.stages)]
        if self.numbers is not None:
            clause += " AND memory IN (SELECT value FROM json_each(?))"
            values.append(json.dumps(list(self.numbers)))
        if self.paths is not None:
            clause += """ AND EXISTS (
                SELECT 1 FROM files, json_each(?) WHERE files.id = file
                AND substr(files.path || ?, 1, length(value)) = value
            )"""
            values += [json.dumps([path.rstrip(os.sep) + os.sep for path in self.paths]), os.sep]
        return clause, values


def add(sql: Sql, items: Iterable[tuple[int, Record]]) -> None:
    """Keeps what numbered records have of pictures or sound, and queues their stages."""
    for number, record in items:
        if media := record.media:
            sql.execute(
                "INSERT INTO media VALUES (?, ?, ?, ?, ?)",
                [
                    number,
                    record.fingerprint,
                    json.dumps(media.stages),
                    media.thumbnail,
                    media.content if media.stages else None,
                ],
            )
            queue(sql, number)


def remove(sql: Sql, number: int) -> None:
    sql.execute("DELETE FROM media WHERE memory = ?", [number])


def queue(sql: Sql, number: int) -> bool:
    """Whether it has any stages."""
    queued = sql.execute(
        "INSERT OR REPLACE INTO pending (memory, stage, step, instant) "
        "SELECT number, value, key, instant "
        "FROM memories JOIN media ON memory = number, json_each(stages) WHERE number = ?",
        [number],
    )
    return bool(queued.rowcount)


def thumbnails(sql: Sql, ids: Iterable[str]) -> dict[str, bytes]:
    rows = sql.execute(
        "SELECT id, thumbnail FROM memories JOIN media ON memory = number "
        "WHERE id IN (SELECT value FROM json_each(?)) AND thumbnail NOT NULL",
        [json.dumps(list(ids))],
    )
    return dict(rows)


def kept(sql: Sql, number: int) -> tuple[str | None, bytes | None]:
    """The original's fingerprint, and its content if the vault holds that."""
    query = "SELECT fingerprint, content FROM media WHERE memory = ?"
    return sql.execute(query, [number]).fetchone() or (None, None)


def next_task(sql: Sql, scope: Scope) -> Task | None:
    """Of the newest memory, the cheapest stage."""
    clause, values = scope.condition()
    row = sql.execute(
        f"SELECT memory, stage, attempts, draft FROM {_QUEUED} AND NOT away AND {clause} "
        "ORDER BY pending.instant DESC, memory DESC, step LIMIT 1",
        values,
    ).fetchone()
    return row and Task(row[0], row[1], row[2], [*map(tuple, json.loads(row[3]))])


def waiting(sql: Sql, scope: Scope) -> dict[Stage, int]:
    clause, values = scope.condition()
    query = f"SELECT stage, count(*) FROM {_QUEUED} AND NOT away AND {clause} GROUP BY 1"
    return dict(sql.execute(query, values))


def stages_of(sql: Sql, number: int) -> list[Stage]:
    rows = sql.execute(f"SELECT stage FROM {_QUEUED} AND memory = ? ORDER BY step", [number])
    return [stage for (stage,) in rows]


def count_away(sql: Sql) -> int:
    return int(sql.execute(f"SELECT count(DISTINCT memory) FROM {_QUEUED} AND away").fetchone()[0])


def note_attempts(sql: Sql, task: Task, attempts: int, draft: Sequence[Piece]) -> None:
    sql.execute(
        "UPDATE pending SET attempts = ?, draft = ? WHERE memory = ? AND stage = ?",
        [attempts, json.dumps(draft), task.memory, task.stage],
    )


def note_away(sql: Sql, task: Task) -> None:
    sql.execute("UPDATE pending SET away = 1, attempts = 0 WHERE memory = ?", [task.memory])


def note_back(sql: Sql, scope: Scope) -> None:
    """Their originals may have returned, and are looked for again."""
    clause, values = scope.condition()
    sql.execute(
        "UPDATE pending SET away = 0 "
        f"WHERE away AND memory IN (SELECT memory FROM {_QUEUED} AND away AND {clause})",
        values,
    )


def note_failure(sql: Sql, task: Task, cause: str) -> None:
    sql.execute(
        "UPDATE pending SET failure = ? WHERE memory = ? AND stage = ?",
        [cause, task.memory, task.stage],
    )


def finish(sql: Sql, task: Task) -> bool:
    """Whether it was still wanted."""
    query = "DELETE FROM pending WHERE memory = ? AND stage = ?"
    return bool(sql.execute(query, [task.memory, task.stage]).rowcount)
