"""Comparing a vault with the copy of a backup, to find what has been erased in between."""

from keepsake.records import Memory
from keepsake.store import exporting
from keepsake.store.database import Sql


def rows_changed(sql: Sql) -> int:
    return int(sql.conn.total_changes)


def has_later_erasure(live: Sql, staged: Sql) -> bool:
    query = "SELECT chain FROM history WHERE action = 'erase'"
    return bool({*live.execute(query)} - {*staged.execute(query)})


def only_in(staged: Sql, live: Sql) -> list[int]:
    held = {memory_id for (memory_id,) in live.execute("SELECT id FROM memories")}
    rows = staged.execute("SELECT id, number FROM memories")
    return [number for memory_id, number in rows if memory_id not in held]


def revised_since(live: Sql, staged: Sql) -> list[tuple[int, int]]:
    """The number in the copy, and that in the vault, of each memory that has changed."""
    query = "SELECT id, number, revision FROM memories"
    then = {memory_id: row for memory_id, *row in staged.execute(query)}
    return [
        (then[memory_id][0], number)
        for memory_id, number, revision in live.execute(query)
        if memory_id in then and then[memory_id][1] != revision
    ]


def stored(sql: Sql, number: int) -> Memory:
    return next(exporting.as_stored(sql, [number])).memory


def copy_tombstones(live: Sql, staged: Sql) -> None:
    many = staged.conn.executemany
    many("INSERT OR IGNORE INTO tombstones VALUES (?)", live.execute("SELECT mark FROM tombstones"))
    many(
        "INSERT OR IGNORE INTO import_keys VALUES (?, ?, NULL)",
        live.execute("SELECT identity, content FROM import_keys WHERE memory IS NULL"),
    )


def erase_history_and_replies(live: Sql, staged: Sql) -> None:
    staged.conn.executemany(
        "DELETE FROM history_content WHERE entry = "
        "(SELECT id FROM history WHERE id = ? AND chain = ?)",
        live.execute(
            "SELECT id, chain FROM history WHERE id NOT IN (SELECT entry FROM history_content)"
        ),
    )
    staged.conn.executemany(
        "UPDATE turns SET reply = '', erased = 1 WHERE id = ? AND time = ?",
        live.execute("SELECT id, time FROM turns WHERE erased"),
    )


def forget_claims(sql: Sql, number: int) -> None:
    """With the memory's history, which tells how it came by the erased words."""
    for table in ("claims", "fact_quotes", "changes", "history_content"):
        sql.execute(f"DELETE FROM {table} WHERE memory = ?", [number])
