"""Where a text can outlast every memory that holds it: in what they once said, and in replies."""

import json
from collections.abc import Set

from keepsake.store.database import Sql
from keepsake.store.erasing import Test

# Each table, with its column for the memory that a row goes with anyway, the rows that hold the
# text, and what is done to them.
_PLACES = (
    (
        "history_content",
        "memory",
        "EXISTS (SELECT 1 FROM json_tree(content) WHERE type = 'text' AND holds(value))",
        None,
    ),
    ("turns", "message", "holds(reply)", "reply = '', erased = 1"),
    ("summaries", "NULL", "holds(text)", None),
    ("claims", "memory", "holds(subject, value, quote)", None),
    ("fact_quotes", "memory", "holds(quote)", None),
    ("facts", "NULL", "holds(subject, value)", None),
    ("facts", "NULL", "holds(reason)", "reason = ''"),
    ("changes", "memory", "holds(before, after) AND job != 'decay'", None),
    ("changes", "memory", "holds(reason)", "reason = 'The details are erased.'"),
    ("pending", "memory", "holds(draft, failure)", "draft = '[]', failure = NULL"),
    ("problems", "NULL", "holds(position, cause, path)", None),
    ("topics", "NULL", "holds(name)", "name = NULL, revision = revision + 1"),
)
# What the person would know as a trace of its own. The rest only follow from a memory.
_COUNTED = ("history_content", "turns", "problems")


def count(sql: Sql, holds: Test, besides: Set[int]) -> int:
    """Of those that would not go with these memories."""
    _define(sql, holds)
    rows = (
        sql.execute(
            f"SELECT count(*) FROM {table} WHERE coalesce({memory}, 0) NOT IN "
            f"(SELECT value FROM json_each(?)) AND {condition}",
            [json.dumps([*besides])],
        )
        for table, memory, condition, _ in _PLACES
        if table in _COUNTED
    )
    return sum(row.fetchone()[0] for row in rows) + len(chats_titled(sql, holds, besides))


def remove(sql: Sql, holds: Test) -> None:
    _define(sql, holds)
    for table, _, condition, blanking in _PLACES:
        action = f"UPDATE {table} SET {blanking}" if blanking else f"DELETE FROM {table}"
        sql.execute(f"{action} WHERE {condition}")


def failed_files(sql: Sql, holds: Test) -> set[str]:
    return {path for (path,) in sql.execute("SELECT DISTINCT path FROM problems") if holds(path)}


def chats_titled(sql: Sql, holds: Test, besides: Set[int] = frozenset()) -> set[str]:
    rows = sql.execute(
        "SELECT id, title, (SELECT min(message) FROM turns WHERE conversation = conversations.id) "
        "FROM conversations"
    )
    return {chat for chat, title, opening in rows if holds(title) and opening not in besides}


def _define(sql: Sql, holds: Test) -> None:
    sql.conn.create_function("holds", -1, lambda *texts: any(map(holds, texts)))
