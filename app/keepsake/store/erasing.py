"""The queries of an erasure. Most derived rows cascade; these find and clear the rest."""

import json
from collections.abc import Callable, Iterable, Set
from typing import Any

from keepsake.store.database import Sql
from keepsake.store.listing import under

Test = Callable[[str | None], bool]

_GIVEN = "(SELECT value FROM json_each(?1))"
# Not the thread of a chat with Keepsake, whose name is none of the person's words.
_FIELDS = "text, title, ocr, summary, description, author, address, place, iif(file, thread, NULL)"
_LISTS = ("recipients", "entities", "tags")


def existing(sql: Sql, ids: Iterable[str]) -> set[int]:
    return _column(sql, f"SELECT number FROM memories WHERE id IN {_GIVEN}", ids)


def holding(sql: Sql, holds: Test, among: Set[int] | None = None) -> set[int]:
    """The memories with any field that passes the test, the trash included."""
    lists = ", ".join(f"nullif({name}, '[]')" for name in _LISTS)
    query = f"SELECT number, concat_ws(char(10), {_FIELDS}), {lists} FROM memories"
    limited = f"{query} WHERE number IN {_GIVEN}"
    rows = sql.execute(query) if among is None else _run(sql, limited, among)
    return {
        number
        for number, text, *lists in rows
        if holds(text) or any(holds("\n".join(json.loads(some))) for some in lists if some)
    }


def from_paths(sql: Sql, holds: Test) -> set[int]:
    paths = [path for (path,) in sql.execute("SELECT path FROM files") if holds(path)]
    query = f"SELECT number FROM memories JOIN files ON files.id = file WHERE path IN {_GIVEN}"
    return _column(sql, query, paths)


def in_threads(sql: Sql, threads: Iterable[str]) -> set[int]:
    """A mail thread's name ends in a tag that tells it from its namesakes, and may be left off."""
    subject = "rtrim(rtrim(thread, '0123456789abcdef'), ' ·')"
    is_named = (
        f"thread IN {_GIVEN} OR kind != 'message' AND thread LIKE '% · %' AND {subject} IN {_GIVEN}"
    )
    return _column(sql, f"SELECT number FROM memories WHERE {is_named}", threads)


def addresses_of(sql: Sql, numbers: Set[int]) -> set[str]:
    query = f"SELECT address FROM memories WHERE number IN {_GIVEN} AND address NOT NULL"
    return _column(sql, query, numbers)


def addressed_to(sql: Sql, is_addressee: Callable[[str], bool]) -> set[int]:
    rows = sql.execute(
        "SELECT number, value FROM memories, json_each(recipients) "
        "UNION ALL SELECT number, title FROM memories WHERE kind = 'contact' AND title NOT NULL"
    )
    return {number for number, recipient in rows if is_addressee(recipient)}


def attached_in_files_of(sql: Sql, numbers: Set[int]) -> list[tuple[int, str, str]]:
    """Number, path and source id of what may be attachments, in the same files as these."""
    query = f"""
        SELECT number, path, source_id FROM memories JOIN files ON files.id = file
        WHERE file IN (SELECT file FROM memories WHERE number IN {_GIVEN})
          AND source_id LIKE '%/%/%'
    """
    return list(_run(sql, query, numbers))


def questions_answered_from(sql: Sql, numbers: Set[int]) -> set[int]:
    """Not a message that also states something, which is a memory in its own right."""
    query = f"""
        SELECT message FROM uses JOIN turns ON turns.id = turn JOIN memories ON number = message
        WHERE memory IN {_GIVEN} AND noise NOT NULL
    """
    return _column(sql, query, numbers) - numbers


def replies_drawing_on(sql: Sql, numbers: Set[int]) -> set[int]:
    """A later reply that cites nothing was written from the conversation, and may repeat it."""
    query = f"""
        WITH direct AS (
            SELECT id, conversation FROM turns
            WHERE message IN {_GIVEN} OR id IN (SELECT turn FROM uses WHERE memory IN {_GIVEN})
        )
        SELECT id FROM turns WHERE id IN (SELECT id FROM direct) AND reply != ''
        UNION SELECT id FROM turns
        JOIN (SELECT conversation, min(id) AS first FROM direct GROUP BY 1) USING (conversation)
        WHERE id > first AND reply != '' AND NOT abstained
          AND NOT EXISTS (SELECT 1 FROM uses WHERE turn = id AND citation NOT NULL)
    """
    return _column(sql, query, numbers)


def count_facts(sql: Sql, numbers: Set[int]) -> int:
    """Those that nothing else supports."""
    query = f"""
        SELECT fact FROM fact_quotes WHERE memory IN {_GIVEN}
        EXCEPT SELECT fact FROM fact_quotes WHERE memory NOT IN {_GIVEN}
    """
    return len(_column(sql, query, numbers))


def count_summaries(sql: Sql, numbers: Set[int]) -> int:
    query = f"SELECT summary FROM summary_sources WHERE memory IN {_GIVEN}"
    return len(_column(sql, query, numbers))


def attributes_of(sql: Sql, numbers: Set[int]) -> list[tuple[str, str]]:
    query = f"""
        SELECT subject, attribute FROM claims WHERE memory IN {_GIVEN}
        UNION SELECT subject, attribute FROM fact_quotes JOIN facts ON id = fact
        WHERE memory IN {_GIVEN}
    """
    return list(_run(sql, query, numbers))


def chats_of(sql: Sql, numbers: Set[int]) -> set[str]:
    """Those that open with one of these messages, and so are named after it."""
    query = f"""
        SELECT conversation FROM turns WHERE message IN {_GIVEN}
        AND id IN (SELECT min(id) FROM turns GROUP BY conversation)
    """
    return _column(sql, query, numbers)


def titled_after(sql: Sql, numbers: Set[int]) -> list[tuple[int, str, str]]:
    """Number and title of each later message in a chat, with the text of one of these."""
    query = f"""
        SELECT later.number, later.title, gone.text FROM memories AS gone
        JOIN memories AS later ON later.thread = gone.thread AND later.number > gone.number
        WHERE gone.number IN {_GIVEN} AND gone.file IS NULL AND gone.kind = 'message'
          AND later.file IS NULL AND later.title NOT NULL AND later.number NOT IN {_GIVEN}
    """
    return list(_run(sql, query, numbers))


def blank_replies(sql: Sql, turns: Set[int]) -> None:
    _run(sql, f"UPDATE turns SET reply = '', erased = 1 WHERE id IN {_GIVEN}", turns)


def forget_summaries_near(sql: Sql, numbers: Set[int]) -> None:
    """The log keeps a conversation's past summaries under its first message."""
    query = f"""
        UPDATE changes SET before = NULL, after = NULL WHERE action = 'summarise' AND memory IN (
            SELECT number FROM memories
            WHERE thread IN (SELECT thread FROM memories WHERE number IN {_GIVEN})
        )
    """
    _run(sql, query, numbers)


def delete(sql: Sql, numbers: Set[int]) -> set[str]:
    """Returns the paths of the files that they came from."""
    of_files = f"id IN (SELECT file FROM memories WHERE number IN {_GIVEN})"
    # Without its stamp a file is read again, and so reports what is erased in it.
    paths = _column(sql, f"UPDATE files SET stamp = NULL WHERE {of_files} RETURNING path", numbers)
    # By way of the trash, whose triggers have upkeep look again at their copies and conversations.
    _run(sql, f"UPDATE memories SET trashed = 1 WHERE number IN {_GIVEN}", numbers)
    _run(sql, f"DELETE FROM memories WHERE number IN {_GIVEN}", numbers)
    return paths


def forget_files(sql: Sql, touched: Set[str], source: str | None) -> set[str]:
    """A file's name tells of its content. Returns the paths that are no longer on record.

    Which other files held copies is not known, so all that hold no memory of their own go.
    """
    clause, bounds = under("path", source) if source else ("0", [])
    emptied = {
        path
        for (path,) in sql.execute(
            "DELETE FROM files WHERE NOT EXISTS (SELECT 1 FROM memories WHERE file = files.id) "
            f"AND (date_order IS NULL OR {clause} OR path IN (SELECT value FROM json_each(?))) "
            "RETURNING path",
            [*bounds, json.dumps([*touched])],
        )
    }
    for table in ("problems", "sources"):
        _run(sql, f"DELETE FROM {table} WHERE path IN {_GIVEN}", emptied)
        sql.execute(f"DELETE FROM {table} WHERE {clause}", bounds)
    return emptied


def forget_reasons(sql: Sql, attributes: Iterable[tuple[str, str]]) -> None:
    """Why a fact rose or fell names its rivals, and how it stood tells of its sources."""
    of_attribute = "SELECT id FROM facts WHERE subject = ?1 AND attribute = ?2"
    for key in attributes:
        sql.execute(
            f"UPDATE facts SET reason = '' WHERE unsupported AND id IN ({of_attribute})", key
        )
        sql.execute(
            "UPDATE changes SET before = NULL, after = NULL, reason = 'The details are erased.' "
            f"WHERE job = 'consolidate' AND fact IN ({of_attribute})",
            key,
        )


def opening_of(sql: Sql, chat: str) -> str | None:
    row = sql.execute(
        "SELECT text FROM turns JOIN memories ON number = message WHERE conversation = ? "
        "ORDER BY turns.id LIMIT 1",
        [chat],
    ).fetchone()
    return row[0] if row else None


def retitle(sql: Sql, chat: str, title: str | None) -> None:
    """With no title, as nothing is left in it, it goes."""
    if title:
        sql.execute("UPDATE conversations SET title = ? WHERE id = ?", [title, chat])
    else:
        sql.execute("DELETE FROM conversations WHERE id = ?", [chat])


def still_named(sql: Sql, names: Iterable[str]) -> set[str]:
    query = f"""
        SELECT value FROM {_GIVEN} WHERE EXISTS (
            SELECT 1 FROM memories
            WHERE value IN (author, address) OR instr(lower(recipients), lower(value))
        )
    """
    return _column(sql, query, names)


def _column(sql: Sql, query: str, given: Iterable[Any]) -> set[Any]:
    return {value for (value,) in _run(sql, query, given)}


def _run(sql: Sql, query: str, given: Iterable[Any]) -> Any:
    return sql.execute(query, [json.dumps([*given])])
