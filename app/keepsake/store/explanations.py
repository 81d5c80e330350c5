"""How each stored reply came about. Memories are held by reference, and none counts as used."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from keepsake.records import Answer, Considered, Explanation, Hit
from keepsake.store import meta, spans
from keepsake.store.database import Sql

_OF_TURNS = "WHERE turn IN (SELECT value FROM json_each(?))"


def keep(sql: Sql, turn: int, answer: Answer) -> None:
    """In place of an earlier try's. A memory that was erased meanwhile is left out."""
    why, hasher = answer.why, meta.Hasher(sql)
    sql.execute("DELETE FROM explanations WHERE turn = ?", [turn])
    sql.execute(
        "INSERT INTO explanations VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [
            *(turn, answer.general, why.reason, why.model, json.dumps(why.timings)),
            *(answer.prompt_tokens, answer.first_token_ms, answer.ms),
        ],
    )
    lists = {"considered": why.considered, "nearest": tuple(map(Considered, answer.nearest))}
    # A NumPy number would be stored as its bytes.
    sql.conn.executemany(
        "INSERT INTO retrieved SELECT ?, ?, ?, number, ?, ?, ?, ?, ?, ? FROM memories WHERE id = ?",
        [
            (
                *(turn, name, rank, int(one.hit.start), int(one.hit.end)),
                *(spans.digest(hasher, one.hit.memory), float(one.hit.score)),
                *(one.allowance, int(one.tokens), one.hit.memory.id),
            )
            for name, members in lists.items()
            for rank, one in enumerate(members)
        ],
    )


def added_to(sql: Sql, answers: Mapping[int, Answer]) -> dict[int, Answer]:
    """The answers, by turn, each with what was kept for it. One from format 1 has nothing."""
    turns = [json.dumps([*answers])]
    rows = sql.execute(
        "SELECT turn, list, allowance, tokens, memory, start, end, digest, score "
        f"FROM retrieved {_OF_TURNS} ORDER BY turn, list, rank",
        turns,
    ).fetchall()
    now = spans.Spans(sql, (row[4] for row in rows))
    considered: defaultdict[int, list[Considered]] = defaultdict(list)
    nearest: defaultdict[int, list[Hit]] = defaultdict(list)
    for turn, name, allowance, tokens, *span in rows:
        hit = now.hit(*span)
        if name == "considered":
            considered[turn].append(Considered(hit, allowance, tokens))
        elif not hit.memory.trashed:
            nearest[turn].append(hit)
    explained = dict(answers)
    for turn, general, reason, model, timings, prompt_tokens, first_token_ms, ms in sql.execute(
        f"SELECT * FROM explanations {_OF_TURNS}", turns
    ):
        steps = tuple(map(tuple, json.loads(timings)))
        explained[turn] = replace(
            answers[turn],
            general=bool(general),
            nearest=tuple(nearest[turn]),
            why=Explanation(reason, tuple(considered[turn]), steps, model),
            prompt_tokens=prompt_tokens,
            first_token_ms=first_token_ms,
            ms=ms,
        )
    return explained


def authorship(sql: Sql, turn: int) -> dict[str, Any]:
    """Whether the reply was general knowledge, and which model wrote it."""
    query = "SELECT general, model FROM explanations WHERE turn = ?"
    general, model = sql.execute(query, [turn]).fetchone() or (False, None)
    return {"general": bool(general), "model": model}


def forget_wording(sql: Sql, holds: Callable[[str | None], bool]) -> None:
    """A model's name may be a path or a host of the person's."""
    for column, blank in (("reason", ""), ("model", None)):
        texts = sql.execute(f"SELECT DISTINCT {column} FROM explanations").fetchall()
        sql.conn.executemany(
            f"UPDATE explanations SET {column} = ? WHERE {column} = ?",
            [(blank, text) for (text,) in texts if holds(text)],
        )
