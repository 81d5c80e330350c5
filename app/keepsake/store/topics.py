"""The tree of topics: domains hold categories, which hold traces, which hold memories.

When a memory is trashed, edited or erased, the schema's triggers take it out of its trace and blank
the names and vectors along its path. So nothing here outlives what it was derived from.
"""

import json
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from keepsake.store import vectors
from keepsake.store.database import Sql
from keepsake.store.vectors import Floats, Ids

Level = Literal["domain", "category", "trace"]
LEVELS: tuple[Level, ...] = get_args(Level)

# A long document is placed by so many of its first characters.
_OPENING = 5000
_PAUSE_SECONDS = 1800
_STORED = np.dtype("<f4")
_MEMBERS = """
    SELECT memory FROM topic_memories WHERE trace IN (SELECT trace FROM topic_paths WHERE topic = ?)
"""
# An order that is as good as random, and the same each time.
_SHUFFLED = "ORDER BY memory * 2654435761 % 4294967296"


class Node(NamedTuple):
    id: int
    level: Level
    memories: int
    name: str | None


class Centroids(NamedTuple):
    """A topic's children, by id: how many memories each holds, and their mean vector."""

    ids: Ids
    sizes: Ids
    means: Floats

    def overall(self) -> Floats:
        return np.asarray((self.sizes / self.sizes.sum()).astype(np.float32) @ self.means)


def children(sql: Sql, parent: int | None) -> list[Node]:
    """Largest first. The domains are the children of None."""
    rows = sql.execute(
        "SELECT id, level, memories, name FROM topics WHERE parent IS ? ORDER BY memories DESC, id",
        [parent],
    )
    return [Node(*row) for row in rows]


def revisions(sql: Sql, parent: int | None) -> list[tuple[int, int]]:
    """Each child's id and revision. While both stay the same, so does everything below it."""
    return sorted(sql.execute("SELECT id, revision FROM topics WHERE parent IS ?", [parent]))


def lineage(sql: Sql, topic: int | None) -> list[Node]:
    """From its domain down to the topic; empty if there is no such topic."""
    query = "SELECT parent, id, level, memories, name FROM topics WHERE id = ?"
    row = sql.execute(query, [topic]).fetchone()
    return [*lineage(sql, row[0]), Node(*row[1:])] if row else []


def paths(sql: Sql, numbers: Iterable[int]) -> list[tuple[int, int, int, int]]:
    """Domain, category, trace and number, for those of the memories that are filed."""
    return sql.execute(
        "SELECT c.parent, c.id, t.id, memory FROM topic_memories "
        "JOIN topics AS t ON t.id = trace JOIN topics AS c ON c.id = t.parent "
        "WHERE memory IN (SELECT value FROM json_each(?))",
        [json.dumps(list(numbers))],
    ).fetchall()


def condition(topic_id: int) -> tuple[str, list[Any]]:
    """Selects the rows of `memories` that lie under the topic."""
    return f"memories.number IN ({_MEMBERS})", [topic_id]


def members(sql: Sql, topic: int) -> Ids:
    return _numbers(sql.execute(_MEMBERS, [topic]))


def sample(sql: Sql, topic: int, count: int) -> Ids:
    return _numbers(sql.execute(f"{_MEMBERS} {_SHUFFLED} LIMIT ?", [topic, count]))


def sample_all(sql: Sql, count: int) -> Ids:
    """Filed memories from all over the vault, found without reading the rest."""
    (last,) = sql.execute("SELECT coalesce(max(memory), 0) FROM topic_memories").fetchone()
    rows = sql.execute(
        "SELECT DISTINCT (SELECT min(memory) FROM topic_memories WHERE memory >= value) "
        "FROM json_each(?)",
        [json.dumps(np.linspace(0, last, count if last else 0, dtype=int).tolist())],
    )
    return _numbers(rows)


def memory_vectors(sql: Sql, numbers: Ids) -> tuple[Ids, Floats]:
    """Those of the memories that have been embedded, each with the mean of its passages."""
    rows = sql.execute(
        "SELECT id, memory FROM passages "
        "WHERE memory IN (SELECT value FROM json_each(?)) AND start < ?",
        [json.dumps(numbers.tolist()), _OPENING],
    ).fetchall()
    owner = dict(rows)
    embedded, stored = vectors.of(sql, _numbers(rows))
    owners = np.array([owner[passage] for passage in embedded.tolist()], np.int64)
    order = np.argsort(owners, kind="stable")
    found, starts, counts = np.unique(owners[order], return_index=True, return_counts=True)
    if len(found) == len(owners):
        return found, stored[order]
    return found, (np.add.reduceat(stored[order], starts) / counts[:, None]).astype(np.float32)


def neighbours(sql: Sql, numbers: Ids) -> Ids:
    """Rows of a message, and one that came just before or after it in its thread."""
    rows = sql.execute(
        """
        SELECT own.number, other.number FROM memories AS own
        JOIN memories AS other ON other.number IN (own.number - 1, own.number + 1)
        WHERE own.number IN (SELECT value FROM json_each(?)) AND own.kind = 'message'
          AND other.thread = own.thread AND abs(other.instant - own.instant) < ?
          AND NOT other.trashed
        """,
        [json.dumps(numbers.tolist()), _PAUSE_SECONDS],
    ).fetchall()
    return np.array(rows, np.int64).reshape(-1, 2)


def centroids(sql: Sql, parent: int | None) -> Centroids:
    """A vector that was blanked is worked out afresh."""
    rows = sql.execute(
        "SELECT id, memories, vector, level FROM topics WHERE parent IS ? ORDER BY id", [parent]
    ).fetchall()
    packed = b"".join([vector or _pack(_mean(sql, id, level)) for id, _, vector, level in rows])
    means = np.frombuffer(packed, _STORED).reshape(len(rows), -1 if rows else 0)
    return Centroids(_numbers(rows), np.array([row[1] for row in rows], np.int64), means)


def directions(points: Floats, centre: Floats) -> Floats:
    """Unit vectors from the centre. Some embedders put all texts within a narrow cone."""
    offsets = points - centre
    return np.asarray(offsets / (np.sqrt(np.vecdot(offsets, offsets))[..., None] + 1e-6))


def add(sql: Sql, parent: int | None, level: Level, memories: int, mean: Floats) -> int:
    cursor = sql.execute(
        "INSERT INTO topics (parent, level, memories, vector) VALUES (?, ?, ?, ?)",
        [parent, level, memories, _pack(mean)],
    )
    return int(cursor.lastrowid or 0)


def grow(sql: Sql, topic: int, memories: int, mean: Floats, rename: bool) -> None:
    sql.execute(
        "UPDATE topics SET memories = ?, vector = ?, name = iif(?, NULL, name), "
        "revision = revision + 1 WHERE id = ?",
        [memories, _pack(mean), rename, topic],
    )


def file(sql: Sql, trace: int, numbers: Ids) -> None:
    rows = [(number, trace) for number in numbers.tolist()]
    sql.conn.executemany("INSERT INTO topic_memories VALUES (?, ?)", rows)


def dissolve(sql: Sql, topic: int) -> Ids:
    """Removes it and returns its memories, which still count in the topics above."""
    numbers = members(sql, topic)
    sql.execute("DELETE FROM topics WHERE id = ?", [topic])
    return numbers


def start_over(sql: Sql) -> None:
    sql.execute("INSERT INTO unfiled SELECT memory FROM topic_memories")
    sql.execute("DELETE FROM topics")


def count_filed(sql: Sql) -> int:
    return sum(domain.memories for domain in children(sql, None))


def count_unfiled(sql: Sql) -> int:
    return int(sql.execute("SELECT count(*) FROM unfiled").fetchone()[0])


def take_unfiled(sql: Sql, count: int) -> Ids:
    """From all over the queue, so that the first batch of an import foreshadows the rest."""
    batch = f"SELECT memory FROM unfiled {_SHUFFLED} LIMIT ?"
    query = f"DELETE FROM unfiled WHERE memory IN ({batch}) RETURNING memory"
    return _numbers(sql.execute(query, [count]))


def parents_of_unnamed(sql: Sql, count: int) -> list[int | None]:
    """From the top down, since a topic is always older than its children."""
    query = "SELECT DISTINCT parent FROM topics WHERE name IS NULL ORDER BY parent LIMIT ?"
    return [parent for (parent,) in sql.execute(query, [count])]


def describe(sql: Sql, topic: Node) -> None:
    """Stores its name, and its vector if that was blanked too."""
    sql.execute("UPDATE topics SET name = ? WHERE id = ?", [topic.name, topic.id])
    if sql.execute("SELECT 1 FROM topics WHERE id = ? AND vector IS NULL", [topic.id]).fetchall():
        mean = _mean(sql, topic.id, topic.level)
        sql.execute("UPDATE topics SET vector = ? WHERE id = ?", [_pack(mean), topic.id])


def _mean(sql: Sql, topic: int, level: Level) -> Floats:
    if level != "trace":
        return centroids(sql, topic).overall()
    return np.asarray(memory_vectors(sql, members(sql, topic))[1].mean(axis=0))


def _pack(mean: Floats) -> bytes:
    return mean.astype(_STORED).tobytes()


def _numbers(rows: Iterable[tuple[Any, ...]]) -> Ids:
    return np.array([row[0] for row in rows], np.int64)
