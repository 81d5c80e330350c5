"""Reading memories with all that belongs to them, and storing them again in another vault."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, fields, replace
from datetime import datetime
from functools import lru_cache
from itertools import islice

from keepsake.exported import Claim, Exchange, Exported, Judgement, KeptMedia, Use
from keepsake.records import Answer, Explanation, Memory
from keepsake.store import conversations, memories, meta, people
from keepsake.store.database import Sql

_PAGE = 500
_GIVEN = "(SELECT value FROM json_each(?))"
_FIELDS = tuple(field.name for field in fields(Memory))
_COLUMNS = tuple(name for name in _FIELDS if name != "source")
_SELECT = "SELECT number, created, noise, {} FROM memories AS m LEFT JOIN files ON files.id = file"
_SELECT = _SELECT.format(", ".join("path" if n == "source" else f"m.{n}" for n in _FIELDS))


def every_number(sql: Sql) -> list[int]:
    return [number for (number,) in sql.execute("SELECT number FROM memories ORDER BY number")]


def numbers_of(sql: Sql, ids: Sequence[str]) -> dict[str, int]:
    query = f"SELECT id, number FROM memories WHERE id IN {_GIVEN}"
    return dict(sql.execute(query, [json.dumps(ids)]))


def by_thread(sql: Sql, numbers: Sequence[int]) -> list[list[int]]:
    """Oldest first, each thread in one list and each other memory in its own."""
    groups: defaultdict[str | int, list[int]] = defaultdict(list)
    for number, thread in sql.execute(
        f"SELECT number, thread FROM memories WHERE number IN {_GIVEN} "
        "ORDER BY instant NULLS LAST, number",
        [json.dumps(numbers)],
    ):
        groups[thread or number].append(number)
    return list(groups.values())


def chat_titles(sql: Sql) -> dict[str, str]:
    """By thread."""
    return {conversations.thread_of(c.id): c.title for c in conversations.latest_first(sql)}


def replies(sql: Sql) -> dict[str, Answer]:
    """By the id of the message, and without the memories that they used."""
    rows = sql.execute(
        "SELECT m.id, reply, general, e.reason, e.model FROM turns "
        "JOIN memories AS m ON number = message "
        "LEFT JOIN explanations AS e ON turn = turns.id WHERE reply != ''"
    )
    return {
        message: Answer("", text, general=bool(general), why=Explanation(reason or "", model=model))
        for message, text, general, reason, model in rows
    }


def as_stored(sql: Sql, numbers: Iterable[int]) -> Iterator[Exported]:
    """In that order, and with nothing but the memory's own row."""
    for page in _pages(numbers):
        rows = sql.execute(f"{_SELECT} WHERE number IN {_GIVEN}", [json.dumps(page)])
        found = {number: row for number, *row in rows}
        for created, noise, *row in map(found.__getitem__, page):
            memory = Memory(*map(memories.from_column, _FIELDS, row))
            yield Exported(memory, datetime.fromisoformat(created), noise)


def whole(sql: Sql, numbers: Sequence[int], is_everything: bool) -> Iterator[Exported]:
    """A reply may tell of any memory, so the chats go only with everything. So do the names."""
    queries = {
        "media": "SELECT memory, memory FROM media",
        "claims": "SELECT memory, rowid FROM claims WHERE state = 'live'",
        "verdicts": "SELECT max(memory), fact FROM facts JOIN fact_quotes ON fact = id "
        "WHERE verdict NOT NULL GROUP BY fact",
        "turns": "SELECT max(message, coalesce(max(memory), 0)), id FROM turns "
        f"LEFT JOIN uses ON turn = id WHERE {int(is_everything)} GROUP BY id",
    }
    belongings: defaultdict[int, defaultdict[str, list[int]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for name, query in queries.items():
        for number, row in sql.execute(query):
            belongings[number][name].append(row)
    answers = lru_cache(8)(
        lambda chat: {turn.id: turn.answer for turn in conversations.turns(sql, chat)}
    )
    names = tuple(people.own_names(sql)) if is_everything else ()
    for number, exported in zip(numbers, as_stored(sql, numbers), strict=True):
        if has := belongings.pop(number, None):
            exported = replace(
                exported,
                media=_media(sql, number) if has["media"] else None,
                claims=tuple(_claim(sql, row) for row in has["claims"]),
                verdicts=tuple(_verdict(sql, fact, number) for fact in has["verdicts"]),
                turns=tuple(_turn(sql, turn, answers) for turn in has["turns"]),
            )
        yield replace(exported, me=names) if number == numbers[0] else exported


def insert(sql: Sql, items: Sequence[tuple[Exported, int | None]]) -> range:
    """Each under its own id, as from that file. Returns their numbers."""
    first, revision = memories.last_id(sql, "memories") + 1, meta.next_revision(sql)
    numbers = range(first, first + len(items))
    columns = ("number", "revision", "file", "created", "noise", *_COLUMNS)
    sql.conn.executemany(
        f"INSERT INTO memories ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})",
        (
            (
                *(number, revision, file, item.created.isoformat(), item.noise),
                *(memories.to_column(getattr(item.memory, name)) for name in _COLUMNS),
            )
            for number, (item, file) in zip(numbers, items, strict=True)
        ),
    )
    for number, (item, _) in zip(numbers, items, strict=True):
        if item.media:
            _add_media(sql, number, item.media)
    return numbers


def add_claim(sql: Sql, number: int, claim: Claim) -> None:
    sql.execute(
        "INSERT OR IGNORE INTO claims "
        "(memory, subject, attribute, value, quote, given, reworded, state) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, 'live')",
        [number, *astuple(claim)],
    )
    sql.execute("INSERT OR IGNORE INTO unsettled VALUES (?, ?)", [claim.subject, claim.attribute])


def add_verdict(sql: Sql, number: int, said: Judgement) -> None:
    """As a fact that waits for its claims, which settling then takes up."""
    fact = sql.execute(
        "INSERT INTO facts (subject, attribute, value, verdict, confirmed_at, status, reason, "
        "unsupported) VALUES (?, ?, ?, ?, ?, 'archived', '', 1)",
        [said.subject, said.attribute, said.value, said.verdict, said.confirmed_at],
    ).lastrowid
    sql.execute("INSERT INTO fact_quotes VALUES (?, ?, ?)", [number, fact, said.quote])
    sql.execute("INSERT OR IGNORE INTO unsettled VALUES (?, ?)", [said.subject, said.attribute])


def hand_over_key(sql: Sql, old: bytes, identity: bytes, content: bytes) -> None:
    """Makes the first key with the old identity this one, unless its identity is known."""
    sql.execute(
        """
        UPDATE import_keys SET identity = ?2, content = ?3
        WHERE identity = ?1 AND NOT EXISTS (SELECT 1 FROM import_keys WHERE identity = ?2)
        AND content = (SELECT content FROM import_keys WHERE identity = ?1 ORDER BY memory LIMIT 1)
        """,
        [old, identity, content],
    )


def _pages(numbers: Iterable[int]) -> Iterator[list[int]]:
    remaining = iter(numbers)
    while page := list(islice(remaining, _PAGE)):
        yield page


def _media(sql: Sql, number: int) -> KeptMedia:
    fingerprint, stages, thumbnail, content = sql.execute(
        "SELECT fingerprint, stages, thumbnail, content FROM media WHERE memory = ?", [number]
    ).fetchone()
    rows = sql.execute("SELECT stage FROM pending WHERE memory = ? ORDER BY step", [number])
    waiting = tuple(stage for (stage,) in rows)
    return KeptMedia(fingerprint, tuple(json.loads(stages)), waiting, thumbnail, content)


def _add_media(sql: Sql, number: int, media: KeptMedia) -> None:
    sql.execute(
        "INSERT INTO media VALUES (?, ?, ?, ?, ?)",
        [number, media.fingerprint, json.dumps(media.stages), media.thumbnail, media.content],
    )
    sql.execute(
        "INSERT OR IGNORE INTO pending (memory, stage, step, instant) "
        "SELECT number, value, key, instant FROM memories, json_each(?) WHERE number = ?",
        [json.dumps(media.waiting), number],
    )


def _claim(sql: Sql, row: int) -> Claim:
    subject, attribute, value, quote, given, reworded = sql.execute(
        "SELECT subject, attribute, value, quote, given, reworded FROM claims WHERE rowid = ?",
        [row],
    ).fetchone()
    return Claim(subject, attribute, value, quote, given, bool(reworded))


def _verdict(sql: Sql, fact: int, number: int) -> Judgement:
    row = sql.execute(
        "SELECT subject, attribute, value, quote, verdict, confirmed_at "
        "FROM facts JOIN fact_quotes ON fact = id WHERE id = ? AND memory = ?",
        [fact, number],
    )
    return Judgement(*row.fetchone())


def _turn(sql: Sql, turn: int, answers: Callable[[str], dict[int, Answer]]) -> Exchange:
    chat, title, message, time, reply, abstained, stopped, erased, feedback = sql.execute(
        "SELECT conversation, c.title, m.id, turns.time, reply, abstained, stopped, erased, "
        "feedback FROM turns JOIN conversations AS c ON c.id = conversation "
        "JOIN memories AS m ON number = message WHERE turns.id = ?",
        [turn],
    ).fetchone()
    # These are read as the window reads them, which mends the offsets of an edited memory.
    answer = answers(chat)[turn]
    cited = [Use(hit.memory.id, True, hit.start, hit.end) for hit in answer.citations]
    rows = sql.execute(
        "SELECT id, start, end FROM uses JOIN memories ON number = memory "
        "WHERE turn = ? AND citation IS NULL",
        [turn],
    )
    return Exchange(
        chat,
        title,
        message,
        datetime.fromisoformat(time),
        reply,
        bool(abstained),
        bool(stopped),
        bool(erased),
        feedback,
        (*cited, *(Use(memory, False, start, end) for memory, start, end in rows)),
        answer.general,
        answer.why.model,
        answer.why.reason,
    )
