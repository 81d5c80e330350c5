"""How the answers that cited each memory were received, and the weight that this gives it.

A weight is never stored. It is replayed from the ratings, so one can be taken back exactly.
"""

from collections import defaultdict
from collections.abc import Sequence

from keepsake.store import meta
from keepsake.store.database import Sql

# The share of the way to its bound that a rating moves a weight, and to 0 that silence does.
_STEP = 0.5
_FORGETTING = 0.1


def rate(sql: Sql, turn: int, cited: Sequence[int], feedback: int) -> None:
    sql.conn.executemany(
        "INSERT INTO ratings VALUES (?1, ?2, ?3, 0) ON CONFLICT DO UPDATE SET feedback = ?3",
        [(number, turn, feedback) for number in cited],
    )
    meta.put(sql, "ratings", revision(sql) + 1)


def note_silence(sql: Sql, turn: int, cited: Sequence[int]) -> None:
    sql.conn.executemany(
        "INSERT INTO ratings VALUES (?, ?, 0, 1) ON CONFLICT DO UPDATE SET silent = 1",
        [(number, turn) for number in cited],
    )
    meta.put(sql, "ratings", revision(sql) + 1)


def revision(sql: Sql) -> int:
    return int(meta.get(sql, "ratings") or 0)


def weights(sql: Sql) -> dict[int, float]:
    """Between -1 and 1, for each memory that has been approved or rebutted."""
    weight: defaultdict[int, float] = defaultdict(float)
    for number, feedback in sql.execute(
        "SELECT memory, feedback FROM ratings WHERE (feedback OR silent) "
        "AND memory IN (SELECT memory FROM ratings WHERE feedback) ORDER BY memory, turn"
    ):
        weight[number] += (feedback - weight[number]) * (_STEP if feedback else _FORGETTING)
    return dict(weight)
