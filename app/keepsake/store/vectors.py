"""The passages' vectors as SQLite holds them, and exact search over them."""

import json
import threading
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from keepsake.store import memories, meta
from keepsake.store.database import Sql

Ids = NDArray[np.int64]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

_STORED = np.dtype("<f2")


def embedder(sql: Sql) -> str | None:
    """The name of the model that made the stored vectors."""
    name: str | None = meta.get(sql, "embedder")
    return name


def use_embedder(sql: Sql, name: str) -> None:
    """Vectors of two models cannot be compared, so a new model starts them over."""
    if embedder(sql) != name:
        sql.execute("DELETE FROM vectors")
        sql.execute("INSERT OR IGNORE INTO unembedded SELECT id FROM passages")
        meta.put(sql, "embedder", name)


def exist(sql: Sql, name: str) -> bool:
    """Whether there is any vector by that embedder."""
    return embedder(sql) == name and bool(sql.execute("SELECT 1 FROM vectors LIMIT 1").fetchall())


def count_missing(sql: Sql, name: str, up_to: int = -1) -> int:
    """How many passages have no vector by that embedder."""
    table = "unembedded" if embedder(sql) == name else "passages"
    query = f"SELECT count(*) FROM (SELECT 1 FROM {table} LIMIT ?)"
    return int(sql.execute(query, [up_to]).fetchone()[0])


def unembedded(sql: Sql, limit: int) -> list[int]:
    """The latest first, so that what the person just wrote does not wait behind an import."""
    rows = sql.execute("SELECT passage FROM unembedded ORDER BY passage DESC LIMIT ?", [limit])
    return [passage for (passage,) in rows]


def put(sql: Sql, passages: Sequence[int], vectors: Floats) -> None:
    """Passes over a passage that was edited away, or embedded elsewhere, in the meantime."""
    sql.conn.executemany(
        "INSERT INTO vectors (passage, vector) SELECT passage, ? FROM unembedded WHERE passage = ?",
        zip(map(bytes, vectors.astype(_STORED)), passages, strict=True),
    )
    sql.conn.executemany("DELETE FROM unembedded WHERE passage = ?", zip(passages))


def of(sql: Sql, passages: Ids) -> tuple[Ids, Floats]:
    """Those of the passages that have a vector, and the vectors."""
    rows = sql.execute(
        "SELECT passage, vector FROM vectors WHERE passage IN (SELECT value FROM json_each(?))",
        [json.dumps(passages.tolist())],
    ).fetchall()
    return _unpack(rows)


def last(sql: Sql) -> int:
    """The position of the newest vector. Indexes note it, and catch up from there."""
    return memories.last_id(sql, "vectors")


def after(sql: Sql, position: int, batch: int = 4096) -> Iterator[tuple[int, Ids, Floats]]:
    """Batches of newer vectors, each with the position it reaches."""
    query = "SELECT passage, vector, id FROM vectors WHERE id > ? ORDER BY id LIMIT ?"
    while rows := sql.execute(query, [position, batch]).fetchall():
        position = rows[-1][2]
        yield position, *_unpack(rows)


def best(scores: NDArray[np.floating], count: int) -> Ids:
    """The positions of the highest scores, highest first."""
    top = np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))
    return top[np.argsort(-scores[top], kind="stable")]


class ExactIndex:
    """All vectors in memory, loaded on first use and then caught up."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._embedder: str | None = None
        self._position = 0
        self._blocks: list[tuple[Ids, Floats]] = []

    def nearest(self, sql: Sql, query: Floats, count: int, allowed: Mask) -> Ids:
        blocks = self._caught_up(sql)
        if not blocks:
            return np.empty(0, np.int64)
        passages = np.concatenate([ids for ids, _ in blocks])
        scores = np.concatenate([vectors @ query for _, vectors in blocks])
        keep = among(passages, allowed)
        return passages[keep][best(scores[keep], count)]

    def _caught_up(self, sql: Sql) -> list[tuple[Ids, Floats]]:
        with self._lock:
            if self._embedder != embedder(sql):
                self._embedder, self._position, self._blocks = embedder(sql), 0, []
            for self._position, ids, vectors in after(sql, self._position):  # noqa: B020
                # Memories that arrive one by one must not leave thousands of tiny blocks.
                if self._blocks and len(self._blocks[-1][0]) < 1024:
                    old_ids, old_vectors = self._blocks.pop()
                    ids, vectors = np.concatenate([old_ids, ids]), np.vstack([old_vectors, vectors])
                self._blocks.append((ids, vectors))
            return list(self._blocks)


def among(passages: Ids, allowed: Mask) -> Mask:
    """Which are allowed. An index may be ahead of the caller's snapshot, and know newer ones."""
    return (passages < len(allowed)) & allowed.take(passages, mode="clip")


def _unpack(rows: Sequence[tuple[int, bytes]]) -> tuple[Ids, Floats]:
    ids = np.array([row[0] for row in rows], np.int64)
    flat = np.frombuffer(b"".join([row[1] for row in rows]), _STORED)
    return ids, flat.astype(np.float32).reshape(len(rows), -1 if rows else 0)
