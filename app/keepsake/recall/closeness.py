"""The ranking signals that come from vectors."""

from typing import NamedTuple

import numpy as np

from keepsake.recall.routing import Route
from keepsake.recall.signals import (
    OWN,
    TURNS,
    Columns,
    Signals,
    by_largest,
    reciprocal_rank,
    standard,
)
from keepsake.store import vectors
from keepsake.store.vectors import Floats, Ids


class Wordings(NamedTuple):
    """The vectors of `Question.wordings`."""

    asked: Floats
    in_their_words: Floats
    subject: Floats

    @property
    def overall(self) -> Floats:
        both = self.asked + self.in_their_words
        return np.asarray(both / np.linalg.norm(both))


def columns(found: Signals, query: Wordings, route: Route) -> Columns:
    ids, stored = found.candidates.embedded, found.candidates.vectors
    numbers, layout = found.numbers, found.layout
    for name, vector in query._asdict().items():
        closeness = standard(stored @ vector)
        by_memory = found.by_memory(ids, closeness, -1.0)
        yield from found.for_each_turn(f"meaning_{name}", by_memory)
        yield f"meaning_{name}_gap", by_memory[numbers] - closeness.max()
        found.passage_scores[np.searchsorted(found.candidates.passages, ids)] += closeness / 12

    closeness = standard(stored @ query.overall)
    by_memory = found.by_memory(ids, closeness, -1.0)
    yield "meaning_rank", reciprocal_rank(by_memory[numbers])
    sittings = np.full(len(layout.sitting_size), -1.0, np.float32)
    np.maximum.at(sittings, layout.sitting[layout.owner[ids]], closeness)
    yield "meaning_sitting", sittings[layout.sitting[numbers]] - closeness.max()
    yield "meaning_topic", route.closeness(numbers)

    # What all these passages share says nothing about which of them is meant.
    centred = stored - stored.mean(axis=0)
    distance = np.linalg.norm(centred, axis=1)
    centred /= distance[:, None] + 1e-6
    yield "meaning_centred", found.by_memory(ids, standard(centred @ query.overall), -1.0)[numbers]
    yield "unusual", found.by_memory(ids, standard(distance), -1.0)[numbers]

    # The best finds say in the vault's own words what the question is about.
    leaders = vectors.best(closeness + 2 * by_largest(found.matches.subject[ids]), 5)
    alike = centred @ centred[leaders].T
    alike[leaders, np.arange(len(leaders))] = 0
    yield "like_the_best", found.by_memory(ids, alike.mean(axis=1), -0.1)[numbers]
    yield "like_one_of_the_best", found.by_memory(ids, alike.max(axis=1))[numbers]

    # A turn that is unlike those before it brings news; one that is like them reacts to it.
    openings = _first_of_each(layout.owner[ids], centred, found.turns)
    found.directions = openings[OWN]
    for position, turn in enumerate(TURNS):
        if position != OWN:
            yield f"like_{turn}", np.einsum("ij,ij->i", openings[OWN], openings[position])
    yield "meaning_with_previous", standard((openings[OWN] + openings[OWN - 1] / 2) @ query.asked)


def _first_of_each(owners: Ids, rows: Floats, numbers: Ids) -> Floats:
    """Each memory's first row, or zeros."""
    position = np.full(max(owners.max(), numbers.max()) + 1, len(rows))
    position[owners[::-1]] = np.arange(len(rows))[::-1]
    return np.vstack([rows, np.zeros_like(rows[:1])])[position[numbers]]
