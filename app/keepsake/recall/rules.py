"""What is promised of a ranking whatever the fitted model thinks, as offsets to its scores."""

import numpy as np

from keepsake.recall.signals import Signals
from keepsake.store import vectors
from keepsake.store.vectors import Floats

_PINNED, _MARKED = 0.5, -0.5
# Far more than feedback or a pin can move, so that nothing hides one of a few exact matches.
_FEW_EXACT, _RARE_EXACT, _COMMON_EXACT = 5, 20.0, 2.0
# More than any difference in score: what states nothing comes after everything that does.
_NOISE = -100.0
_ORDER = 2.0
_OCCASION = 6.0
_SEATS, _LAST_SEAT = 1, 8


def offsets(found: Signals, scores: Floats) -> Floats:
    rows = found.layout.memory[found.numbers]
    exact = found.holds(found.question.is_exact) & ~rows["noise"]
    return np.asarray(
        exact * (_RARE_EXACT if exact.sum() <= _FEW_EXACT else _COMMON_EXACT)
        + rows["pinned"] * _PINNED
        + rows["marked"] * _MARKED
        + rows["noise"] * _NOISE
        + _in_order(found, np.where(rows["noise"], -np.inf, scores))
        + _seated(found, scores)
        + _of_the_occasion(found, scores),
        np.float32,
    )


def narrowed(found: Signals, scores: Floats) -> Floats:
    """Someone who is typing expects the list to narrow: to all their words, or to the most."""
    held = np.bitwise_count(found.terms_held)
    return np.where((held == held.max()) & (held > 0), scores, -np.inf)


def _seated(found: Signals, scores: Floats) -> Floats:
    """The best match by words stays in the first ten, however unlike an answer it looks."""
    by_words = found.columns["bm25_own"] + found.columns["bm25_anywhere"]
    seated = vectors.best(by_words, _SEATS)
    seated = seated[by_words[seated] > 0]
    offset = np.zeros(len(scores), np.float32)
    offset[seated] = np.maximum(scores[vectors.best(scores, _LAST_SEAT)[-1]] - scores[seated], 0)
    return offset


def _of_the_occasion(found: Signals, scores: Floats) -> Floats:
    """What belongs to the occasion comes first, and the memory that told it next to the best."""
    occasion = found.question.occasion
    if occasion is None:
        return np.zeros_like(scores)
    offset = np.isin(found.numbers, [*occasion.present, *occasion.speaking]) * _OCCASION
    is_clue = found.numbers == found.question.clue
    offset[is_clue] = np.maximum((scores + offset).max() - 0.01 - scores[is_clue], _OCCASION)
    return np.asarray(offset, np.float32)


def _in_order(found: Signals, scores: Floats) -> Floats:
    """For "latest" or "first": among those that match as well as the best, time decides."""
    direction = found.columns["wants_latest"][0] - found.columns["wants_earliest"][0]
    instants = found.layout.memory["instant"][found.numbers]
    covered = found.columns["covered"]
    equals = (scores > scores.max() - _ORDER) & (covered >= covered[scores.argmax()])
    equals &= ~np.isnan(instants)
    offset = np.zeros(len(scores), np.float32)
    if direction and equals.sum() > 1:
        ranks = np.argsort(np.argsort(-direction * instants[equals]))
        offset[equals] = _ORDER / (1 + ranks)
    return offset
