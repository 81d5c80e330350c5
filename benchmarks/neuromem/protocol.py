"""What is inserted and asked when, and what is noted about it."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Protocol

from benchmarks.bare import Row
from benchmarks.lives import Labelled, Life, read_lines
from benchmarks.measuring import K, Search, timed
from keepsake.sources.times import parse_time

# The last memories before a checkpoint go in singly and are timed. The rest go in together.
TIMED_INSERTS = 20


class Store(Protocol):
    """Holds one life. Each way of searching it is a system to be measured."""

    @property
    def name(self) -> str: ...

    @property
    def systems(self) -> Mapping[str, Search]: ...

    def insert(self, rows: Sequence[Row]) -> None:
        """Returns once they can be found in every way."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Checkpoint:
    number: int
    # The memories since the last checkpoint.
    arrivals: Sequence[Row]
    questions: list[Labelled]


@dataclass(frozen=True)
class Timing:
    system: str
    checkpoint: int
    seconds: float


@dataclass(frozen=True)
class Asked(Timing):
    type: str
    recall: float


@dataclass
class Results:
    inserts: list[Timing] = field(default_factory=list)
    asked: list[Asked] = field(default_factory=list)


def schedule(life: Life, checkpoints: int, most_questions: int | None = None) -> list[Checkpoint]:
    """Equal shares of the memories. A question is asked whenever all its evidence is in."""
    rows = sorted(read_lines(life.memories), key=time_of)
    questions = life.answerable
    if most_questions and most_questions < len(questions):
        questions = random.Random(life.name).sample(questions, most_questions)
    planned = []
    for number in range(1, checkpoints + 1):
        start, end = (len(rows) * share // checkpoints for share in (number - 1, number))
        arrived = {row["id"] for row in rows[:end]}
        due = [question for question in questions if question.evidence <= arrived]
        planned.append(Checkpoint(number, rows[start:end], due))
    return planned


def time_of(row: Row) -> datetime:
    """Comparable with any other. A memory with no time has always been there."""
    time = parse_time(row["time"]) if row.get("time") else datetime.min
    return time.replace(tzinfo=time.tzinfo or UTC)


def stream(store: Store, checkpoints: Iterable[Checkpoint], results: Results) -> None:
    for checkpoint in checkpoints:
        if together := checkpoint.arrivals[:-TIMED_INSERTS]:
            store.insert(together)
        for row in checkpoint.arrivals[-TIMED_INSERTS:]:
            _, seconds = timed(store.insert, [row])
            results.inserts.append(Timing(store.name, checkpoint.number, seconds))
        for system, search in store.systems.items():
            for question in checkpoint.questions:
                found, seconds = timed(search, question.question, K)
                recall = question.recall(found[:K])
                results.asked.append(
                    Asked(system, checkpoint.number, seconds, question.type, recall)
                )
