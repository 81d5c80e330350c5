"""The record of imports: what the person chose, the files in it, and what went wrong."""

import json
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from keepsake.records import Problem, Source
from keepsake.store import meta
from keepsake.store.database import Sql
from keepsake.store.listing import under


def note_source(sql: Sql, path: str, *, finished: bool) -> None:
    sql.execute(
        "INSERT OR REPLACE INTO sources (path, imported, finished) VALUES (?, ?, ?)",
        [path, datetime.now().astimezone().isoformat(), finished],
    )


def sources(sql: Sql) -> list[Source]:
    def count(query: str, path: str) -> int:
        clause, bounds = under("path", path)
        return int(sql.execute(f"SELECT count(*) FROM {query} {clause}", bounds).fetchone()[0])

    rows = sql.execute("SELECT path, imported, finished FROM sources ORDER BY id DESC").fetchall()
    return [
        Source(
            path,
            datetime.fromisoformat(imported),
            bool(finished),
            is_folder=Path(path).is_dir(),
            files=count("files WHERE records AND", path),
            memories=count("files JOIN memories ON file = files.id WHERE", path),
            errors=count("problems WHERE NOT skipped AND", path),
            skipped=count("problems WHERE skipped AND", path),
        )
        for path, imported, finished in rows
    ]


def file_id(sql: Sql, path: str) -> int:
    sql.execute("INSERT OR IGNORE INTO files (path) VALUES (?)", [path])
    return int(sql.execute("SELECT id FROM files WHERE path = ?", [path]).fetchone()[0])


def note_read(sql: Sql, file: int, records: int, stamp: str | None) -> None:
    sql.execute("UPDATE files SET records = ?, stamp = ? WHERE id = ?", [records, stamp, file])


def records_if_unchanged(sql: Sql, path: str, stamp: str) -> int | None:
    query = "SELECT records FROM files WHERE path = ? AND stamp = ?"
    row = sql.execute(query, [path, stamp]).fetchone()
    return int(row[0]) if row else None


def clear_problems(sql: Sql, path: str) -> None:
    clause, bounds = under("path", path)
    sql.execute(f"DELETE FROM problems WHERE {clause}", bounds)


def add_problems(sql: Sql, problems: Iterable[Problem]) -> None:
    sql.conn.executemany(
        "INSERT INTO problems VALUES (?, ?, ?, ?)",
        [(problem.file, problem.where, problem.cause, problem.skipped) for problem in problems],
    )


def problems(sql: Sql, path: str) -> list[Problem]:
    clause, bounds = under("path", path)
    rows = sql.execute(
        f"SELECT path, cause, position, skipped FROM problems WHERE {clause} "
        "ORDER BY skipped, rowid",
        bounds,
    )
    return [Problem(file, cause, where, bool(skipped)) for file, cause, where, skipped in rows]


def versions_seen(sql: Sql, identities: Iterable[bytes]) -> dict[bytes, dict[bytes, int | None]]:
    """For each known identity, the content hashes it came with and the memory each went to."""
    seen: dict[bytes, dict[bytes, int | None]] = {}
    for identity, content, memory in sql.execute(
        "SELECT * FROM import_keys WHERE identity IN (SELECT unhex(value) FROM json_each(?))",
        [json.dumps([identity.hex() for identity in identities])],
    ):
        seen.setdefault(identity, {})[content] = memory
    return seen


def add_keys(sql: Sql, keys: Iterable[tuple[bytes, bytes, int]]) -> None:
    sql.conn.executemany("INSERT OR REPLACE INTO import_keys VALUES (?, ?, ?)", keys)


def remove_keys(sql: Sql, memory: int) -> None:
    sql.execute("DELETE FROM import_keys WHERE memory = ?", [memory])


def other_files_of(sql: Sql, numbers: Iterable[int], file: int) -> dict[str, list[int]]:
    """Those of the memories that came from a different file, by that file's path."""
    rows = sql.execute(
        "SELECT path, json_group_array(number) FROM memories JOIN files ON files.id = file "
        "WHERE number IN (SELECT value FROM json_each(?)) AND +file != ? GROUP BY path",
        [json.dumps(list(numbers)), file],
    )
    return {path: json.loads(numbers) for path, numbers in rows}


def move(sql: Sql, numbers: Iterable[int], file: int) -> None:
    sql.execute(
        "UPDATE memories SET file = ?, revision = ? "
        "WHERE number IN (SELECT value FROM json_each(?))",
        [file, meta.next_revision(sql), json.dumps(list(numbers))],
    )


def latest_memory_from(sql: Sql, file: int) -> int | None:
    query = "SELECT max(number) FROM memories WHERE file = ?"
    number: int | None = sql.execute(query, [file]).fetchone()[0]
    return number
