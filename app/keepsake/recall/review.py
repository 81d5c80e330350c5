"""The signals of a deep search: a second look, which knows how the first one ranked."""

import numpy as np

from keepsake.recall.question import INTENTS
from keepsake.recall.signals import Signals, standard
from keepsake.store import vectors
from keepsake.store.vectors import Floats, Ids

RERANKED = 30
_LEADERS = 30
_NEARBY_TURNS = 4


def columns(found: Signals, scores: Floats, read: Ids, reading: Floats) -> dict[str, Floats]:
    """`reading` is the reranker's verdict on the candidates at the positions `read`."""
    behind = scores - scores.max()
    leaders = vectors.best(behind, _LEADERS)
    belief = np.exp(behind[leaders] / 1.5)
    belief /= belief.sum()
    # Rows are candidates and columns are leaders.
    alike = found.directions @ found.directions[leaders].T
    alike[leaders, np.arange(len(leaders))] = 0
    ahead = behind[leaders] > behind[:, None]
    sitting, turn = found.layout.sitting[found.numbers], found.layout.turn[found.numbers]
    apart = np.where(sitting[leaders] == sitting[:, None], abs(turn[leaders] - turn[:, None]), 99)
    nearby = (apart > 0) & (apart <= _NEARBY_TURNS)
    instant = found.layout.memory["instant"][found.numbers]
    verdict = np.full(len(scores), -1.0)
    verdict[read] = standard(reading)
    named = {
        "first_score": behind,
        "sureness": belief.max(),
        "reading": verdict,
        "like_the_leaders": 10 * alike @ belief,
        "repeats_a_better": (alike * ahead).max(axis=1),
        "repeats_an_earlier": (alike * (instant[leaders] < instant[:, None])).max(axis=1),
        "best_nearby": np.where(nearby, behind[leaders], -9).max(axis=1),
        "better_in_sitting": np.log1p((ahead & (apart <= 10)).sum(axis=1)),
    } | {f"wants_{intent}": found.columns[f"wants_{intent}"] for intent in INTENTS}
    return {name: np.full(len(scores), values, np.float32) for name, values in named.items()}
