"""Filing embedded memories into topics.

A memory goes down the tree to the closest child at each level. A topic that would outgrow its
limit is dissolved, and its memories are sorted into several new ones. The limits rise with the
fourth root of the vault's size, and so does the number of children that a topic has.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from keepsake.ingest import clustering
from keepsake.ingest.topic_names import Namer
from keepsake.jobs import Job
from keepsake.store import topics
from keepsake.store.database import Database, Sql
from keepsake.store.topics import LEVELS
from keepsake.store.vectors import Floats, Ids

# Each step is one transaction, short enough for other writers to wait for.
_FILED_AT_ONCE = 2048
_FAMILIES_NAMED_AT_ONCE = 24
# Up to this size, sorting the whole vault again takes no time that a person would notice.
_SMALL_VAULT = 512
# A topic is named again each time it has grown by this factor.
_RENAMING_GROWTH = 1.5
_NEIGHBOUR_SHARE = 0.22


def organise(database: Database, job: Job) -> None:
    """Files the memories that are waiting and names the topics that need it. Needs no model."""
    with database.read() as sql:
        total = topics.count_unfiled(sql)
        if not total and not topics.parents_of_unnamed(sql, 1):
            return
    first_step = unfinished = True
    while unfinished:
        job.raise_if_cancelled()
        # All is read in the transaction that writes it, since another process may be at work too.
        with database.write() as sql:
            if first_step and _is_outgrown(topics.count_filed(sql), topics.count_unfiled(sql)):
                topics.start_over(sql)
            _file(sql, topics.take_unfiled(sql, _FILED_AT_ONCE))
            waiting = topics.count_unfiled(sql)
            unfinished = bool(waiting) or _name_some(sql)
        first_step = False
        if unfinished:
            job.report("Sorting into topics", max(total - waiting, 0), total)


def _is_outgrown(filed: int, waiting: int) -> bool:
    """Whether the tree rests on too little of the vault to be worth adding to."""
    has_doubled = (filed + waiting).bit_length() > filed.bit_length()
    return waiting >= filed or (has_doubled and filed < _SMALL_VAULT)


def _name_some(sql: Sql) -> bool:
    """Returns whether any are left."""
    namer = Namer(sql)
    for parent in topics.parents_of_unnamed(sql, _FAMILIES_NAMED_AT_ONCE):
        for topic in namer.children(parent):
            topics.describe(sql, topic)
    return bool(topics.parents_of_unnamed(sql, 1))


class _Batch(NamedTuple):
    numbers: Ids
    vectors: Floats
    # What a memory is placed by. "Two tins, please" belongs with the messages around it.
    # A topic's own vector never takes these in, or it would keep a trace of an erased neighbour.
    in_context: Floats

    @classmethod
    def read(cls, sql: Sql, numbers: Ids) -> Self:
        pairs = topics.neighbours(sql, numbers)
        embedded, vectors = topics.memory_vectors(sql, np.union1d(numbers, pairs))
        own, other = np.searchsorted(embedded, pairs[np.isin(pairs, embedded).all(axis=1)]).T
        in_context = vectors.copy()
        for side in (other < own, other > own):
            in_context[own[side]] += _NEIGHBOUR_SHARE * (vectors[other[side]] - vectors[own[side]])
        return cls(embedded, vectors, in_context).part(np.flatnonzero(np.isin(embedded, numbers)))

    def part(self, positions: Ids) -> Self:
        return type(self)(
            self.numbers[positions], self.vectors[positions], self.in_context[positions]
        )


def _file(sql: Sql, numbers: Ids) -> None:
    if len(numbers) and len((batch := _Batch.read(sql, numbers)).numbers):
        _Filer(sql, batch).place(batch, None, 0)


class _Filer:
    def __init__(self, sql: Sql, arrivals: _Batch) -> None:
        self._sql = sql
        domains = topics.centroids(sql, None)
        filed = int(domains.sizes.sum())
        count = filed + len(arrivals.numbers)
        self._centre = _joined(domains.overall() if filed else 0, filed, arrivals)
        # The memories in a typical domain, category and trace. Even a small vault is varied, so
        # 100 memories make about 10 domains, and 100,000 only 30.
        trace = max(count**0.25, 4)
        domain = max(count / (5 + 1.4 * trace), trace)
        self._typical = (domain, math.sqrt(domain * trace), trace)

    def place(self, batch: _Batch, parent: int | None, depth: int) -> None:
        """Puts the memories under a topic that already counts them."""
        if parent is not None and depth == len(LEVELS):
            topics.file(self._sql, parent, batch.numbers)
            return
        ids, sizes, means = topics.centroids(self._sql, parent)
        if not len(ids):
            self._found(batch, parent, depth)
            return
        closest = (self._directions(batch.in_context) @ self._directions(means).T).argmax(axis=1)
        for child, positions in clustering.by_label(closest).items():
            topic, size, part = int(ids[child]), int(sizes[child]), batch.part(positions)
            grown = size + len(positions)
            if grown > self._largest(depth):
                numbers = np.concatenate([topics.dissolve(self._sql, topic), part.numbers])
                self._found(_Batch.read(self._sql, numbers), parent, depth)
            else:
                mean = _joined(means[child], size, part)
                topics.grow(self._sql, topic, grown, mean, rename=_stage(grown) > _stage(size))
                self.place(part, topic, depth + 1)

    def _found(self, batch: _Batch, parent: int | None, depth: int) -> None:
        """Sorts the memories into new children of the parent."""
        directions = self._directions(batch.in_context)
        for group in clustering.groups(directions, self._typical[depth], self._largest(depth)):
            part = batch.part(group)
            topic = topics.add(self._sql, parent, LEVELS[depth], len(group), part.vectors.mean(0))
            self.place(part, topic, depth + 1)

    def _largest(self, depth: int) -> int:
        return round(2.5 * self._typical[depth])

    def _directions(self, vectors: Floats) -> Floats:
        return topics.directions(vectors, self._centre)


def _joined(mean: Floats | int, size: int, batch: _Batch) -> Floats:
    """The mean of so many vectors, once the batch is among them."""
    return np.asarray((mean * size + batch.vectors.sum(axis=0)) / (size + len(batch.numbers)))


def _stage(size: int) -> int:
    return int(math.log(size, _RENAMING_GROWTH))
