"""Spherical k-means, with a limit on the size of a group."""

import math

import numpy as np

from keepsake.store.vectors import Floats, Ids

_ROUNDS = 12
_SEED_CANDIDATES = 400


def groups(directions: Floats, typical: float, largest: int) -> list[Ids]:
    """The positions of unit vectors that belong together, in groups of about the typical size."""
    count = round(len(directions) / typical)
    found = by_label(_labels(directions, count) if count > 1 else np.zeros(len(directions), int))
    return [piece for group in found.values() for piece in _halved(directions, group, largest)]


def by_label(labels: Ids) -> dict[int, Ids]:
    return {label: np.flatnonzero(labels == label) for label in sorted(set(labels.tolist()))}


def _labels(directions: Floats, count: int) -> Ids:
    centres = _seeds(directions, count)
    labels = (directions @ centres.T).argmax(axis=1)
    for _ in range(_ROUNDS):
        sums = np.eye(count, dtype=np.float32)[labels].T @ directions
        centres = sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-6)
        earlier, labels = labels, (directions @ centres.T).argmax(axis=1)
        if np.array_equal(earlier, labels):
            break
    return np.asarray(labels)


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
