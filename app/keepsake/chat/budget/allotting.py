"""From what the policy thinks of each candidate to what the model reads."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from keepsake.chat.budget.candidates import Candidate
from keepsake.records import ALLOWANCES, Allowance, Considered
from keepsake.store.vectors import Floats

# Tokens of evidence in all: where each costs waiting, and where it hardly does.
TOTAL, QUICK_TOTAL = 320, 1500
# The plain threshold: so many memories at most, none much less likely than the best.
_MOST_MEMORIES, _SCORE_MARGIN = 5, 2.0
# A memory is shown if it has this chance of being needed.
_WORTH_READING, _WORTH_READING_QUICKLY = 0.1, 0.03


class Wish(NamedTuple):
    candidate: Candidate
    allowance: Allowance


def by_policy(candidates: Sequence[Candidate], chances: Floats, quick: bool = False) -> list[Wish]:
    """The most needed first. `chances` has a row for each candidate, and a column by allowance."""
    needed = 1 - chances[:, 0]
    least = min(_WORTH_READING_QUICKLY if quick else _WORTH_READING, needed.max())
    # Where reading is quick, nothing is gained by cutting a passage down to a sentence.
    smallest = 2 if quick else 1
    levels = (smallest + chances[:, smallest:].argmax(1)) * (needed >= least)
    order = (-needed).argsort(kind="stable")
    return [Wish(candidates[index], ALLOWANCES[levels[index]]) for index in order]


def by_threshold(candidates: Sequence[Candidate], margin: float = _SCORE_MARGIN) -> list[Wish]:
    """For what the policy was not fitted on, or cannot read."""
    least = candidates[0].hit.score - margin if candidates else 0.0
    return [
        Wish(one, "passage" if rank < _MOST_MEMORIES and one.hit.score >= least else "nothing")
        for rank, one in enumerate(candidates)
    ]


def within(total: int, wishes: Sequence[Wish], cost: Callable[[Wish], int]) -> list[Considered]:
    """Each in turn gets what it wishes for, or the most that is left."""
    granted: list[Considered] = []
    for candidate, allowance in wishes:
        for smaller in ALLOWANCES[ALLOWANCES.index(allowance) :: -1]:
            tokens = cost(Wish(candidate, smaller))
            # The first is always read, or there would be nothing to answer from.
            if tokens <= max(total, 0) or (not granted and smaller != "context"):
                granted.append(Considered(candidate.hit, smaller, tokens))
                total -= tokens
                break
    return granted
