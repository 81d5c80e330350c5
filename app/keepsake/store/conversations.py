"""Stored chats, and which memories each reply used."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from keepsake.errors import NotFound
from keepsake.records import Answer, Conversation, Hit, Turn
from keepsake.store import explanations, facts, memories, meta, spans
from keepsake.store.database import Sql


def thread_of(conversation: str) -> str:
    return f"Keepsake chat {conversation}"


def latest_first(sql: Sql) -> list[Conversation]:
    rows = sql.execute(
        "SELECT id, title, updated FROM conversations ORDER BY unixepoch(updated, 'subsec') DESC"
    )
    return [Conversation(id, title, datetime.fromisoformat(time)) for id, title, time in rows]


def begin_turn(sql: Sql, conversation: str, title: str, message: int, time: datetime) -> int:
    """The turn counts as stopped until it is finished, which is right after a crash too."""
    sql.execute(
        "INSERT INTO conversations VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET updated = ?3",
        [conversation, title, time.isoformat()],
    )
    cursor = sql.execute(
        "INSERT INTO turns (conversation, message, time) VALUES (?, ?, ?)",
        [conversation, message, time.isoformat()],
    )
    return int(cursor.lastrowid or 0)


def finish_turn(sql: Sql, turn: int, answer: Answer, shown: Sequence[Hit]) -> None:
    drawn_on = {hit.memory.id for hit in (*answer.citations, *shown)}
    # Something may have been erased while the reply was being written.
    erased = len(memories.by_id(sql, drawn_on)) < len(drawn_on)
    updated = sql.execute(
        "UPDATE turns SET reply = ?, erased = ?, abstained = ?, stopped = ? WHERE id = ?",
        ["" if erased else answer.text, erased, answer.abstained, answer.stopped, turn],
    )
    if not updated.rowcount:  # The conversation was deleted while the reply was being written.
        return
    facts.note_uses(sql, turn, answer.facts)
    explanations.keep(sql, turn, answer)
    hasher = meta.Hasher(sql)
    uses = [*enumerate(answer.citations), *((None, hit) for hit in shown)]
    sql.conn.executemany(
        "INSERT OR IGNORE INTO uses SELECT ?, number, ?, ?, ?, ? FROM memories WHERE id = ?",
        [
            (turn, citation, hit.start, hit.end, spans.digest(hasher, hit.memory), hit.memory.id)
            for citation, hit in uses
        ],
    )


def turns(sql: Sql, conversation: str, last: int = -1) -> list[Turn]:
    """Oldest first; with `last`, only so many from the end."""
    rows = sql.execute(
        "SELECT turns.id, turns.time, text, reply, abstained, stopped, feedback, erased FROM turns "
        "JOIN memories ON number = message WHERE conversation = ? ORDER BY turns.id DESC LIMIT ?",
        [conversation, last],
    ).fetchall()[::-1]
    uses = sql.execute(
        "SELECT turn, memory, start, end, digest FROM uses JOIN turns ON id = turn "
        "WHERE conversation = ? AND turn >= ? AND citation NOT NULL ORDER BY citation",
        [conversation, rows[0][0] if rows else 0],
    ).fetchall()
    now = spans.Spans(sql, (use[1] for use in uses))
    citations: defaultdict[int, list[Hit]] = defaultdict(list)
    outdated = set()
    for turn, number, start, end, digest in uses:
        citations[turn].append(hit := now.hit(number, start, end, digest))
        if hit.memory.trashed or now.is_edited(number, digest):
            outdated.add(turn)
    bare = {
        turn: Answer(
            message,
            reply,
            bool(abstained),
            tuple(citations[turn]),
            bool(stopped),
            facts=tuple(facts.used_by(sql, turn)),
        )
        for turn, _, message, reply, abstained, stopped, *_ in rows
    }
    answers = explanations.added_to(sql, bare)
    return [
        Turn(
            datetime.fromisoformat(time),
            answers[turn],
            turn in outdated,
            turn,
            feedback,
            bool(erased),
        )
        for turn, time, *_, feedback, erased in rows
    ]


def message_of(sql: Sql, turn: int) -> int:
    return int(sql.execute("SELECT message FROM turns WHERE id = ?", [turn]).fetchone()[0])


def feedback_on(sql: Sql, turn: int) -> int:
    row = sql.execute("SELECT feedback FROM turns WHERE id = ?", [turn]).fetchone()
    if row is None:
        raise NotFound(f"There is no turn with the id {turn!r}.")
    return int(row[0])


def set_feedback(sql: Sql, turn: int, feedback: int) -> None:
    sql.execute("UPDATE turns SET feedback = ? WHERE id = ?", [feedback, turn])


def cited_by(sql: Sql, turn: int) -> list[int]:
    """The numbers of the memories that the reply cites."""
    rows = sql.execute("SELECT memory FROM uses WHERE turn = ? AND citation NOT NULL", [turn])
    return [number for (number,) in rows]


def rename(sql: Sql, conversation: str, title: str) -> None:
    query = "UPDATE conversations SET title = ? WHERE id = ?"
    if not sql.execute(query, [title, conversation]).rowcount:
        raise NotFound(f"There is no conversation with the id {conversation!r}.")


def delete(sql: Sql, conversation: str) -> list[int]:
    """Returns the numbers of the memories that were the person's messages."""
    rows = sql.execute("SELECT message FROM turns WHERE conversation = ?", [conversation])
    messages = [number for (number,) in rows]
    sql.execute("DELETE FROM conversations WHERE id = ?", [conversation])
    return messages
