"""A tidy chat retyped as people really write: a few words at a time, and not all in one place.

Fitted on tidy turns alone, the ranking would learn that speakers alternate and say it all at once,
and that a short note standing alone is never the answer.
"""

import random
import re
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.lives import Labelled, Life, read_lines
from benchmarks.vaults import write_lines
from keepsake.recall import english

_BREAK = re.compile(r"(?<=[.!?])\s+|\s+-\s+")
_FILLERS = ["lol", "haha", "ok", "yeah", "wait", "omg", "true", "hmm"]


def retyped(life: Life, folder: Path, *, scattered: bool) -> Life:
    """With `scattered`, a third of the messages leave the chat, as notes, mail or lone messages."""
    family = "scattered" if scattered else "bursts"
    chance = random.Random(life.name)
    rows, pieces_of = [], {}
    for row in read_lines(life.memories):
        texts: list[str] = []
        for sentence in _BREAK.split(row["text"]):
            typed = sentence.rstrip(".!")
            typed = typed.lower() if chance.random() < 0.5 else typed
            if texts and chance.random() < 0.3:
                texts[-1] += f" {typed}"
            elif typed:
                texts += [chance.choice(_FILLERS), typed] if chance.random() < 0.08 else [typed]
        pieces_of[row["id"]] = {f"{row['id']}/{n}": text for n, text in enumerate(texts)}
        for n, (piece, text) in enumerate(pieces_of[row["id"]].items()):
            time = datetime.fromisoformat(row["time"]) + timedelta(seconds=n)
            rows.append(row | {"id": piece, "text": text, "time": time.isoformat()})
    for row in chance.sample(rows, len(rows) // 3 if scattered else 0):
        row |= {"kind": chance.choice(["note", "email", "message"]), "thread": row["id"]}
    name = f"{family}-{life.name}"
    write_lines(folder / f"{name}.jsonl", rows)
    questions = [_relabelled(question, pieces_of) for question in life.answerable[scattered::2]]
    return Life(name, family, folder / f"{name}.jsonl", questions)


def _relabelled(question: Labelled, pieces_of: dict[str, dict[str, str]]) -> Labelled:
    """Of each turn that was evidence, the piece most like the answer, then like the question."""

    def stems(text: str) -> set[str]:
        return {word[:5] for word in english.words(text) if word not in english.STOP_WORDS}

    def fit(piece: tuple[str, str]) -> tuple[int, int, int]:
        held = stems(piece[1])
        answer, asked = stems(question.answer or ""), stems(question.question)
        return len(held & answer), len(held & asked), len(held)

    turns = (pieces_of[turn] for turn in question.evidence if pieces_of.get(turn))
    return replace(question, evidence=frozenset(max(t.items(), key=fit)[0] for t in turns))
