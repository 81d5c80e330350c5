"""The few hundred memories worth ranking, found by words, meaning, time and nearness to those."""

from dataclasses import dataclass

import numpy as np

from keepsake.recall.layout import Layout
from keepsake.recall.matching import Matches
from keepsake.recall.question import Question
from keepsake.recall.timeframe import EPOCH
from keepsake.store import passages, vectors
from keepsake.store.database import Sql
from keepsake.store.vectors import Floats, Ids, Mask

PER_SIGNAL = 64
# Only the very best bring their neighbours along.
_WITH_NEIGHBOURS = 20
# A long document is judged by the passages that were found and by its opening.
_OPENING_PASSAGES = 4


@dataclass(frozen=True, slots=True)
class Candidates:
    numbers: Ids
    # The passages to look at: of the candidates, and of their neighbours.
    passages: Ids
    # Those of them that have vectors.
    embedded: Ids
    vectors: Floats
    # The memories that speak of the question's period.
    mentioning: Ids


def gather(
    sql: Sql,
    question: Question,
    matches: Matches,
    layout: Layout,
    allowed: Mask,
    by_meaning: list[Ids],
    count: int,
) -> Candidates:
    """Takes `count` passages by each signal, besides the lists found `by_meaning`, best first."""
    open_passages = allowed[layout.owner]
    lists = [_top(scores, open_passages, count) for scores in (matches.subject, matches.anywhere)]
    mentioning = _mentioning(sql, question)
    if question.periods:
        timely = days_outside(question, layout.memory["day"]) <= 1
        timely[mentioning] = True
        # Length breaks the tie among those that match no word.
        scores = matches.anywhere + layout.passage["length"] / 1000
        lists.append(_top(scores, open_passages & timely[layout.owner], count))
    lists += by_meaning[:1]
    found = np.concatenate(lists + by_meaning[1:])
    leaders = layout.owner[np.concatenate([ids[:_WITH_NEIGHBOURS] for ids in lists])]
    numbers = np.union1d(layout.owner[found], with_neighbours(layout, leaders))
    if question.occasion:
        numbers = np.union1d(numbers, [question.clue, *question.occasion.speaking[:count]])
    numbers = numbers[allowed[numbers]]
    nearby = layout.passages_of(np.unique(with_neighbours(layout, numbers)), _OPENING_PASSAGES)
    looked_at = np.union1d(found, nearby)
    embedded = vectors.of(sql, looked_at if by_meaning else looked_at[:0])
    return Candidates(numbers, looked_at, *embedded, mentioning)


def with_neighbours(layout: Layout, numbers: Ids) -> Ids:
    """Five rows: two turns before, one before, the memories, one after, two after."""
    before, after = layout.before[numbers], layout.after[numbers]
    return np.stack([layout.before[before], before, numbers, after, layout.after[after]])


def days_outside(question: Question, days: Floats) -> Floats:
    """How far each day is from the nearest of the question's periods; infinite if unknown."""
    distance = np.full(len(days), np.inf, np.float32)
    for period in question.periods:
        first, last = (period.first - EPOCH).days, (period.last - EPOCH).days
        distance = np.fmin(distance, np.maximum(np.maximum(first - days, days - last), 0))
    return distance


def _top(scores: Floats, allowed: Mask, count: int) -> Ids:
    ids = np.flatnonzero(allowed & (scores > 0))
    return ids[vectors.best(scores[ids], count)]


def _mentioning(sql: Sql, question: Question) -> Ids:
    numbers: list[int] = []
    for period in question.periods:
        # "Last year" overlaps any one day of it, and says nothing about that day.
        longest = max(10, 3 * ((period.last - period.first).days + 1))
        numbers += passages.mentioning(sql, period.first, period.last, longest)
    return np.array(numbers, np.int64)
