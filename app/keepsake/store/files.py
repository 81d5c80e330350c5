"""The record of imports: what the person chose, the files in it, and what went wrong."""

import json
import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from keepsake.records import DateOrder, Problem, Source
from keepsake.store import meta
from keepsake.store.database import Sql
from keepsake.store.listing import under


def name(path: Path | str) -> str:
    """A file name may hold bytes that are not text, which SQLite would refuse."""
    return os.fsencode(path).decode(errors="backslashreplace")


def note_source(sql: Sql, path: str, *, finished: bool) -> None:
    sql.execute(
        "INSERT INTO sources (path, imported, finished) VALUES (?1, ?2, ?3) "
        "ON CONFLICT DO UPDATE SET imported = ?2, finished = ?3",
        [path, datetime.now().astimezone().isoformat(), finished],
    )


def is_part(sql: Sql, path: str) -> bool:
    """Whether it lies inside a source."""
    query = "SELECT 1 FROM sources WHERE path IN (SELECT value FROM json_each(?))"
    return bool(sql.execute(query, [json.dumps([*map(str, Path(path).parents)])]).fetchall())


def note_watched(sql: Sql, path: str, watched: bool) -> bool:
    """Whether it is watched now, or was until now."""
    was_watched = path in watched_paths(sql)
    if watched and not was_watched:
        note_source(sql, path, finished=False)
    sql.execute("UPDATE sources SET watched = ? WHERE path = ?", [watched, path])
    return watched or was_watched


def watched_paths(sql: Sql) -> list[str]:
    return [path for (path,) in sql.execute("SELECT path FROM sources WHERE watched")]


def sources(sql: Sql) -> list[Source]:
    def count(query: str, path: str) -> int:
        clause, bounds = under("path", path)
        return int(sql.execute(f"SELECT count(*) FROM {query} {clause}", bounds).fetchone()[0])

    rows = sql.execute(
        "SELECT path, imported, finished, watched FROM sources "
        "ORDER BY unixepoch(imported, 'subsec') DESC, id DESC"
    ).fetchall()
    return [
        Source(
            path,
            datetime.fromisoformat(imported),
            bool(finished),
            is_folder=Path(path).is_dir(),
            files=count("files WHERE records AND", path),
            memories=count("files JOIN memories ON file = files.id WHERE", path),
            errors=count("all_problems WHERE NOT skipped AND", path),
            skipped=count("problems WHERE skipped AND", path),
            watched=bool(watched),
            missing=not Path(path).exists(),
        )
        for path, imported, finished, watched in rows
    ]


def file_id(sql: Sql, path: str) -> int:
    sql.execute("INSERT OR IGNORE INTO files (path) VALUES (?)", [path])
    return int(sql.execute("SELECT id FROM files WHERE path = ?", [path]).fetchone()[0])


def is_known(sql: Sql, path: str) -> bool:
    return bool(sql.execute("SELECT 1 FROM files WHERE path = ?", [path]).fetchall())


def is_on_record(sql: Sql, path: str) -> bool:
    """Whether anything at or below it is named in the vault."""
    clause, bounds = under("path", path)
    named = " UNION ALL ".join(f"SELECT path FROM {t}" for t in ("sources", "files", "problems"))
    return bool(sql.execute(f"SELECT 1 FROM ({named}) WHERE {clause} LIMIT 1", bounds).fetchall())


def note_read(sql: Sql, file: int, records: int, stamp: str | None) -> None:
    sql.execute("UPDATE files SET records = ?, stamp = ? WHERE id = ?", [records, stamp, file])


def note_date_order(sql: Sql, file: int, order: DateOrder) -> None:
    sql.execute("UPDATE files SET date_order = ? WHERE id = ?", [order, file])


def last_reading(sql: Sql, path: str) -> tuple[str | None, int, DateOrder | None]:
    """The file's stamp and number of records then, and what the person said of its dates."""
    query = "SELECT stamp, records, date_order FROM files WHERE path = ?"
    return sql.execute(query, [path]).fetchone() or (None, 0, None)


def clear_problems(sql: Sql, path: str) -> None:
    clause, bounds = under("path", path)
    sql.execute(f"DELETE FROM problems WHERE {clause}", bounds)


def add_problems(sql: Sql, problems: Iterable[Problem]) -> None:
    sql.conn.executemany(
        "INSERT INTO problems VALUES (?, ?, ?, ?, ?)",
        [(p.file, p.where, p.cause, p.skipped, p.needs_date_order) for p in problems],
    )


def problems(sql: Sql, path: str) -> list[Problem]:
    clause, bounds = under("path", path)
    rows = sql.execute(
        "SELECT path, cause, position, skipped, needs_date_order "
        f"FROM all_problems WHERE {clause} ORDER BY skipped, turn",
        bounds,
    )
    return [Problem(file, cause, where, *map(bool, flags)) for file, cause, where, *flags in rows]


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
