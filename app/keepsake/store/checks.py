"""Finding where the database disagrees with itself, and putting right what is derived.

Nothing here deletes a memory, or changes what it says.
"""

import json
from collections.abc import Iterator

import numpy as np
import sqlcipher3

from keepsake.store import memories, passages, words
from keepsake.store.database import Sql

_PAGE = 1000
# Rounding to 16 bits moves a unit vector's length far less than this.
_LENGTH_TOLERANCE = 0.05
_EMBEDDED = "SELECT memory FROM passages JOIN vectors ON passage = passages.id"
_WAITING = "SELECT memory FROM passages JOIN unembedded ON passage = passages.id"
_SHOWN = "SELECT number FROM memories WHERE NOT trashed AND noise IS NULL"


def damage(sql: Sql) -> list[str]:
    """In SQLite's own words. It covers every page and index, the full-text one included."""
    try:
        # The check goes by what FTS5 has cached of its index, and only a query refreshes that.
        sql.execute("SELECT 1 FROM words LIMIT 1").fetchall()
        found = [line for (line,) in sql.execute("PRAGMA integrity_check(10)")]
    except sqlcipher3.OperationalError:
        raise
    except sqlcipher3.DatabaseError as error:
        return [str(error)]
    return [] if found == ["ok"] else found


def rebuild_indexes(sql: Sql) -> bool:
    """Undone unless it cures all the damage, since writing among broken pages can lose more."""
    sql.execute("REINDEX")
    sql.execute("INSERT INTO words (words) VALUES ('rebuild')")
    if left := damage(sql):
        sql.rollback()
    return not left


def broken_links(sql: Sql) -> list[tuple[str, int]]:
    """For each row that refers to a missing one, its table and which of its foreign keys."""
    return sql.execute('SELECT "table", fkid FROM pragma_foreign_key_check').fetchall()


def mend_links(sql: Sql) -> None:
    """Does what the schema would have done when the missing row went."""
    for table, key in set(broken_links(sql)):
        parent, column, target, rule = sql.execute(
            'SELECT "table", "from", "to", on_delete FROM pragma_foreign_key_list(?) WHERE id = ?',
            [table, key],
        ).fetchone()
        is_broken = f"{column} NOT NULL AND {column} NOT IN (SELECT {target} FROM {parent})"
        if rule == "SET NULL" or table == "memories":
            sql.execute(f"UPDATE {table} SET {column} = NULL WHERE {is_broken}")
        elif rule == "CASCADE":
            sql.execute(f"DELETE FROM {table} WHERE {is_broken}")


def badly_split(sql: Sql) -> list[int]:
    """The memories whose passages do not hold all their text once."""
    return [number for number, body, rows in _with_passages(sql) if not _covers(body, rows)]


def badly_indexed(sql: Sql) -> list[int]:
    """The passages that the word index lacks or has wrong, and those that only it still has."""
    strays = _numbers(sql, "SELECT rowid FROM words EXCEPT SELECT id FROM passages")
    return strays + [
        passage
        for _, body, rows in _with_passages(sql)
        for passage, start, end, indexed in rows
        if indexed != words.searchable(body[start:end])
    ]


def index_again(sql: Sql, ids: list[int]) -> None:
    sql.conn.executemany("DELETE FROM words WHERE rowid = ?", zip(ids))
    for number in {number for number, _, _ in passages.spans(sql, ids).values()}:
        passages.relabel(sql, number, memories.get(sql, number))


def badly_embedded(sql: Sql) -> list[int]:
    """The passages that have neither a sound vector nor a place in the queue, or have both."""
    found = _numbers(
        sql,
        "SELECT id FROM passages "
        "WHERE (id IN (SELECT passage FROM vectors)) = (id IN (SELECT passage FROM unembedded))",
    )
    size = _vector_bytes(sql)
    for passage, vector in sql.execute("SELECT passage, CAST(vector AS BLOB) FROM vectors"):
        if len(vector) != size or not _is_unit(vector):
            found.append(passage)
    return sorted(set(found))


def queue_again(sql: Sql, ids: list[int]) -> None:
    sql.conn.executemany("DELETE FROM vectors WHERE passage = ?", zip(ids))
    sql.conn.executemany("INSERT OR IGNORE INTO unembedded VALUES (?)", zip(ids))


def topic_faults(sql: Sql) -> list[int]:
    """Topics that are miscounted, and memories that are filed wrongly or not at all."""
    queries = (
        "SELECT id FROM topics LEFT JOIN (SELECT topic, count(*) AS held FROM topic_paths "
        "JOIN topic_memories USING (trace) GROUP BY topic) ON topic = id "
        f"WHERE held IS NOT memories OR length(vector) != {2 * _vector_bytes(sql)}",
        f"SELECT memory FROM topic_memories WHERE memory NOT IN ({_SHOWN}) "
        f"OR memory NOT IN ({_EMBEDDED}) OR memory IN (SELECT memory FROM unfiled)",
        f"{_SHOWN} INTERSECT {_EMBEDDED} EXCEPT {_WAITING} "
        "EXCEPT SELECT memory FROM topic_memories EXCEPT SELECT memory FROM unfiled",
    )
    return [number for query in queries for number in _numbers(sql, query)]


def unfile_all(sql: Sql) -> None:
    sql.execute("DELETE FROM topics")
    sql.execute("DELETE FROM unfiled")
    sql.execute(f"INSERT INTO unfiled {_SHOWN} INTERSECT {_EMBEDDED}")


_Indexed = tuple[int, int, int, str | None]


def _with_passages(sql: Sql) -> Iterator[tuple[int, str, list[_Indexed]]]:
    """Each memory's number and text, and its passages with what the word index has of them."""
    numbers = _numbers(sql, "SELECT number FROM memories")
    for first in range(0, len(numbers), _PAGE):
        page = memories.by_number(sql, numbers[first : first + _PAGE])
        rows: dict[int, list[_Indexed]] = {number: [] for number in page}
        for number, passage, start, end, indexed in sql.execute(
            "SELECT memory, id, start, end, (SELECT body FROM words WHERE rowid = passages.id) "
            "FROM passages WHERE memory IN (SELECT value FROM json_each(?)) ORDER BY start",
            [json.dumps([*page])],
        ):
            rows[number].append((passage, start, end, indexed))
        for number, memory in page.items():
            yield number, memory.body, rows[number]


def _covers(body: str, rows: list[_Indexed]) -> bool:
    position = 0
    for _, start, end, _ in rows:
        if not position <= start <= end <= len(body) or body[position:start].strip():
            return False
        position = end
    return bool(rows) and not body[position:].strip()


def _vector_bytes(sql: Sql) -> int:
    """The size that most vectors have."""
    query = "SELECT length(vector) FROM vectors GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"
    return next(iter(_numbers(sql, query)), 0)


def _is_unit(vector: bytes) -> bool:
    values = np.frombuffer(vector, "<f2", len(vector) // 2).astype(np.float32)
    return bool(np.isfinite(values).all() and abs(values @ values - 1) < _LENGTH_TOLERANCE)


def _numbers(sql: Sql, query: str) -> list[int]:
    return [number for (number,) in sql.execute(query)]
