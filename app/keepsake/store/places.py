"""Where the person was, day by day, as far as memories with a place tell."""

from datetime import date
from typing import NamedTuple

from keepsake.store.database import Sql

_DAY_SECONDS = 86_400
_SELECT = """
    SELECT number, unixepoch(substr(time, 1, 10)) / 86400, place, latitude, longitude FROM memories
    {} WHERE place NOT NULL AND time NOT NULL AND time_origin != 'file' AND {}
"""


class Visit(NamedTuple):
    memory: int
    # Days since 1970, on the memory's own clock.
    day: int
    place: str
    latitude: float | None
    longitude: float | None


def visit(sql: Sql, number: int) -> Visit | None:
    row = sql.execute(_SELECT.format("", "number = ?"), [number]).fetchone()
    return Visit(*row) if row else None


def around(sql: Sql, day: int, days: int) -> list[Visit]:
    """In order of time, without the trash."""
    query = _SELECT.format("INDEXED BY placed_memories", "instant BETWEEN ? AND ? AND NOT trashed")
    bounds = [(day - days) * _DAY_SECONDS, (day + days + 1) * _DAY_SECONDS]
    return [Visit(*row) for row in sql.execute(f"{query} ORDER BY instant", bounds)]


def dated_within(sql: Sql, first: date, last: date) -> list[int]:
    rows = sql.execute(
        """
        SELECT number FROM memories WHERE trashed = 0 AND time_origin != 'file'
          AND instant BETWEEN unixepoch(?1, '-1 day') AND unixepoch(?2, '+2 days')
          AND substr(time, 1, 10) BETWEEN ?1 AND ?2
        """,
        [first.isoformat(), last.isoformat()],
    )
    return [number for (number,) in rows]
