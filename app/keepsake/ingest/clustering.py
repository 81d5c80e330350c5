"""Spherical k-means, with a limit on the size of a group."""

import math

import numpy as np

from keepsake.store.vectors import Floats, Ids

_ROUNDS = 24
_SEED_CANDIDATES = 400


def groups(directions: Floats, typical: float, largest: int) -> list[Ids]:
    """The positions of unit vectors that belong together, in groups of about the typical size."""
    count = round(len(directions) / typical)
    labels = _labels(directions, count) if count > 1 else np.zeros(len(directions), np.int64)
    found = by_label(labels)
    return [piece for group in found.values() for piece in _halved(directions, group, largest)]


def by_label(labels: Ids) -> dict[int, Ids]:
    return {label: np.flatnonzero(labels == label) for label in sorted(set(labels.tolist()))}


def _labels(directions: Floats, count: int) -> Ids:
    labels: Ids = (directions @ _seeds(directions, count).T).argmax(axis=1)
    for turn in range(_ROUNDS):
        best = _fit(directions, labels, count).argmax(axis=1)
        if np.array_equal(best, labels):
            break
        # A third at a time, or two friends would swap groups for ever.
        labels[turn % 3 :: 3] = best[turn % 3 :: 3]
    # A stray or two are no topic: they join their next best.
    strays = np.bincount(labels, minlength=count) <= 0.3 * len(labels) / count
    best = np.where(strays, -np.inf, _fit(directions, labels, count)).argmax(axis=1)
    return np.where(strays[labels], best, labels)


def _fit(directions: Floats, labels: Ids, count: int) -> Floats:
    """The cosine between each point and each group without it.

    In so many dimensions a point is otherwise closest to any small group that it happens to be in.
    """
    member = np.eye(count, dtype=np.float32)[labels]
    sums = member.T @ directions
    dots = directions @ sums.T
    squared_lengths = np.vecdot(sums, sums) + member * (1 - 2 * dots)
    return np.asarray((dots - member) / np.sqrt(np.maximum(squared_lengths, 1e-2)))


def _seeds(directions: Floats, count: int) -> Floats:
    """Each seed is the point that brings the others closest to a seed, so none is an outlier."""
    sample = directions[:: math.ceil(len(directions) / _SEED_CANDIDATES)]
    similarity = sample @ sample.T
    closest = np.full(len(sample), -1, np.float32)
    chosen = []
    for _ in range(count):
        chosen.append(np.maximum(similarity, closest).sum(axis=1).argmax())
        closest = np.maximum(closest, similarity[chosen[-1]])
    return sample[chosen]


def _halved(directions: Floats, group: Ids, largest: int) -> list[Ids]:
    if len(group) <= largest:
        return [group]
    halves = list(by_label(_labels(directions[group], 2)).values())
    # Copies of one text cannot be told apart, and shedding an outlier at a time would never end.
    if max(map(len, halves)) > 0.9 * len(group):
        halves = np.array_split(np.concatenate(halves), 2)
    return [piece for half in halves for piece in _halved(directions, group[half], largest)]
