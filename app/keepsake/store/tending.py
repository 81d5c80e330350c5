"""What upkeep has yet to do for each memory, in queues, so that its cost follows what is new."""

import json
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from keepsake.records import TIERS, Tier
from keepsake.store import meta
from keepsake.store.database import Sql

_MOST_COMPARED = 4


class Life(NamedTuple):
    """What a memory's vitality depends on."""

    memory: int
    tier: Tier
    pinned: bool
    # Days since 1970.
    last_needed: int
    uses: int
    citations: int
    # Each counts for as much as AUDIT has left of its gravity.
    facts: float
    sole_facts: float
    distortion: float


class Trial(NamedTuple):
    fact: int
    standing: float
    sources: int
    uses: int
    # Each rated question that it answered, with the rating.
    rated: list[tuple[str, int]]
    # Stands for those ratings, so that the same ones are not weighed twice.
    evidence: str


def take_untriaged(sql: Sql, most: int) -> list[int]:
    """New memories, then changed ones. The new go by number, which costs an import nothing."""
    query = "SELECT number FROM memories WHERE number > ? ORDER BY number LIMIT ?"
    if rows := sql.execute(query, [meta.get(sql, "triaged") or 0, most]).fetchall():
        meta.put(sql, "triaged", rows[-1][0])
    else:
        rows = sql.execute(
            "DELETE FROM retriage "
            "WHERE memory IN (SELECT memory FROM retriage LIMIT ?) RETURNING *",
            [most],
        ).fetchall()
    return [number for (number,) in rows]


def note_triaged(sql: Sql, numbers: Sequence[int]) -> None:
    query = "DELETE FROM retriage WHERE memory IN (SELECT value FROM json_each(?))"
    sql.execute(query, [json.dumps(numbers)])


def retriage_authors(sql: Sql) -> None:
    sql.execute(
        "INSERT OR IGNORE INTO retriage SELECT memory FROM tended JOIN memories ON number = memory "
        "WHERE author NOT NULL"
    )


def unread_since(sql: Sql, instant: float, most: int) -> list[int]:
    """Buffered memories from then on that may hold a fact, newest first."""
    rows = sql.execute(
        """
        SELECT number FROM memories LEFT JOIN tended ON memory = number
        WHERE trashed = 0 AND instant >= ? AND noise IS NULL
          AND (memory IS NULL OR to_read NOT NULL OR number IN (SELECT memory FROM retriage))
        ORDER BY instant DESC LIMIT ?
        """,
        [instant, most],
    )
    return [number for (number,) in rows]


def note_content(sql: Sql, number: int, content: bytes) -> bool:
    """Whether that is news."""
    changed = sql.execute(
        "INSERT INTO tended (memory, content) VALUES (?1, ?2) "
        "ON CONFLICT DO UPDATE SET content = ?2 WHERE content != ?2",
        [number, content],
    )
    return bool(changed.rowcount)


def note_sketches(sql: Sql, number: int, sketches: Sequence[bytes]) -> set[int]:
    """Returns the latest earlier memories that share one."""
    sql.execute("DELETE FROM sketches WHERE memory = ?", [number])
    sharing: set[int] = set()
    for sketch in sketches:
        rows = sql.execute(
            "SELECT memory FROM sketches WHERE sketch = ? AND memory < ? "
            "ORDER BY memory DESC LIMIT ?",
            [sketch, number, _MOST_COMPARED],
        )
        sharing.update(other for (other,) in rows)
        sql.execute("INSERT OR IGNORE INTO sketches VALUES (?, ?)", [sketch, number])
    return sharing


def queue_for_facts(sql: Sql, number: int, score: float | None) -> None:
    """With no score, it has nothing more for the model, and is ready to leave the buffer."""
    query = "UPDATE tended SET to_read = ?1, to_admit = ?1 IS NULL WHERE memory = ?2"
    sql.execute(query, [score, number])


def note_unchecked(sql: Sql, number: int) -> None:
    sql.execute("UPDATE tended SET unchecked = 1 WHERE memory = ?", [number])


def any_unchecked(sql: Sql) -> bool:
    return bool(sql.execute("SELECT 1 FROM tended WHERE unchecked LIMIT 1").fetchall())


def queue_unchecked(sql: Sql) -> None:
    sql.execute("UPDATE tended SET unchecked = 0, to_read = coalesce(to_read, 0) WHERE unchecked")


def waiting_for_facts(sql: Sql) -> list[int]:
    rows = sql.execute(
        "SELECT memory FROM tended CROSS JOIN memories ON number = memory "
        "WHERE to_read NOT NULL AND NOT trashed ORDER BY to_read DESC, memory"
    )
    return [number for (number,) in rows]


def admit(sql: Sql, most: int) -> list[int] | None:
    """Returns those that left the buffer, or None once no more are ready."""
    ready = sql.execute(
        "UPDATE tended SET to_admit = 0, due = 0 "
        "WHERE memory IN (SELECT memory FROM tended WHERE to_admit LIMIT ?) RETURNING memory",
        [most],
    ).fetchall()
    moved = sql.execute(
        "UPDATE memories SET tier = 'active' "
        "WHERE number IN (SELECT value ->> 0 FROM json_each(?)) "
        "AND tier = 'buffer' RETURNING number",
        [json.dumps(ready)],
    )
    return sorted(number for (number,) in moved) if ready else None


def queue_for_summary(sql: Sql, number: int, score: float) -> None:
    sql.execute("UPDATE tended SET to_summarise = ? WHERE memory = ?", [score, number])


def waiting_for_summary(sql: Sql, today: date) -> list[int]:
    """Each long source, and one message of each conversation that ended before today."""
    rows = sql.execute(
        """
        SELECT min(number) FROM tended CROSS JOIN memories ON number = memory
        WHERE to_summarise NOT NULL AND NOT trashed
          AND (kind != 'message' OR substr(time, 1, 10) < ?)
        GROUP BY iif(kind = 'message', thread || substr(time, 1, 10), number)
        ORDER BY max(to_summarise) DESC, 1
        """,
        [today.isoformat()],
    )
    return [number for (number,) in rows]


def conversation_of(sql: Sql, number: int) -> list[int]:
    """The messages of its thread on its day, in order. Empty if it is no message."""
    rows = sql.execute(
        """
        SELECT other.number FROM memories AS own CROSS JOIN memories AS other
        WHERE own.number = ? AND own.kind = 'message' AND other.kind = 'message'
          AND other.trashed = 0
          AND other.instant BETWEEN own.instant - 172800 AND own.instant + 172800
          AND other.thread = own.thread AND substr(other.time, 1, 10) = substr(own.time, 1, 10)
        ORDER BY other.instant, other.number
        """,
        [number],
    )
    return [other for (other,) in rows]


def note_summarised(sql: Sql, numbers: Sequence[int]) -> None:
    sql.execute(
        "UPDATE tended SET to_summarise = NULL WHERE memory IN (SELECT value FROM json_each(?))",
        [json.dumps(numbers)],
    )


def was_used(sql: Sql, numbers: Sequence[int]) -> bool:
    query = "SELECT 1 FROM uses WHERE memory IN (SELECT value FROM json_each(?)) LIMIT 1"
    return bool(sql.execute(query, [json.dumps(numbers)]).fetchall())


def due(sql: Sql, today: int, most: int) -> list[Life]:
    rows = sql.execute(
        """
        WITH resting AS NOT MATERIALIZED (
            SELECT q.memory, fact, standing FROM fact_quotes AS q JOIN facts ON id = fact
            WHERE status IN ('current', 'superseded')
        )
        SELECT number, tier, pinned, max(unixepoch(created) / 86400, needed),
               (SELECT count(*) FROM uses WHERE memory = number),
               (SELECT count(citation) FROM uses WHERE memory = number),
               (SELECT total(standing) FROM resting WHERE memory = number),
               (SELECT total(standing) FROM resting AS r WHERE memory = number AND NOT EXISTS
                  (SELECT 1 FROM fact_quotes WHERE fact = r.fact AND memory != number)),
               (SELECT coalesce(max(distortion), 0) FROM summary_sources
                  JOIN summaries AS s ON s.id = summary WHERE memory = number)
        FROM tended CROSS JOIN memories ON number = tended.memory WHERE due <= ? LIMIT ?
        """,
        [today, most],
    )
    return [Life(*row) for row in rows]


def note_due(sql: Sql, number: int, day: int | None) -> None:
    sql.execute("UPDATE tended SET due = ? WHERE memory = ?", [day, number])


def set_tier(sql: Sql, number: int, tier: str) -> None:
    # Search does not go by tiers, so this is no new revision.
    sql.execute("UPDATE memories SET tier = ? WHERE number = ?", [tier, number])


def put_back(sql: Sql, number: int, tier: str, moved_to: str) -> None:
    """It stays there until it is next used, pinned or changed."""
    moved = sql.execute(
        "UPDATE memories SET tier = ?1 "
        "WHERE number = ?2 AND tier = ?3 AND NOT (pinned AND ?1 = 'cold')",
        [tier, number, moved_to],
    )
    if moved.rowcount:
        sql.execute("UPDATE tended SET due = NULL, to_admit = 0 WHERE memory = ?", [number])


def tiers(sql: Sql) -> dict[Tier, int]:
    counts = sql.execute("SELECT tier, count(*) FROM memories WHERE +trashed = 0 GROUP BY 1")
    return dict.fromkeys(TIERS, 0) | dict(counts)


def newly_rated_facts(sql: Sql) -> list[Trial]:
    rows = sql.execute(
        """
        SELECT fact, standing, (SELECT count(*) FROM fact_quotes WHERE fact = facts.id), count(*),
               json_group_array(json_array(text, feedback)) FILTER (WHERE feedback),
               group_concat(turn * feedback ORDER BY turn) FILTER (WHERE feedback) AS evidence
        FROM fact_uses JOIN facts ON facts.id = fact JOIN turns ON turns.id = turn
        JOIN memories ON number = message
        WHERE status = 'current' AND verdict IS NULL GROUP BY fact HAVING evidence != audited
        """
    )
    return [
        Trial(fact, standing, sources, uses, [*map(tuple, json.loads(rated))], evidence)
        for fact, standing, sources, uses, rated, evidence in rows
    ]
