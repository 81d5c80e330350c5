"""H-MEM's routing: from a query down the topics to a few traces, and feedback along that path."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from keepsake.store import meta, ratings, topics, vectors
from keepsake.store.database import Sql
from keepsake.store.topics import LEVELS
from keepsake.store.vectors import Floats, Ids

# How many domains, categories and traces are followed.
_BEAM = (5, 8, 16)
# What the weights of a domain, a category, a trace and the memory itself can add: 0.5 in all.
_TOPIC_SHARES = (0.02, 0.04, 0.1)
_OWN_SHARE = 0.34


@dataclass(frozen=True, slots=True)
class _Branch:
    """A topic's pointers, never changed once made."""

    # By id and revision, in the order of their vectors.
    children: dict[tuple[int, int], "_Branch"]
    vectors: Floats
    # Only a trace has any.
    numbers: Ids


_BARE = _Branch({}, np.empty((0, 0), np.float32), np.empty(0, np.int64))


def _load(sql: Sql, topic: int | None, depth: int, earlier: _Branch) -> _Branch:
    """Reads only what has changed: the other branches are shared with the earlier tree."""
    if topic is not None and depth == len(LEVELS):
        return _Branch({}, _BARE.vectors, topics.members(sql, topic))
    by_id = {child: branch for (child, _), branch in earlier.children.items()}
    children = {
        (child, revision): earlier.children.get((child, revision))
        or _load(sql, child, depth + 1, by_id.get(child, _BARE))
        for child, revision in topics.revisions(sql, topic)
    }
    return _Branch(children, topics.centroids(sql, topic).means, _BARE.numbers)


class _Tree:
    def __init__(self, sql: Sql, earlier: _Branch) -> None:
        self.root = _load(sql, None, 0, earlier)
        self.centre = topics.centroids(sql, None).overall()
        categories = _below(_below([self.root]))
        members = [trace.numbers for trace in _below(categories)]
        sizes = [len(numbers) for numbers in members]
        filed = np.concatenate(members)
        self.trace_vectors = [vector for category in categories for vector in category.vectors]
        # By memory number. The last place stays -1, for the memories that came later.
        self.trace_of = np.full(filed.max() + 2, -1)
        self.trace_of[filed] = np.repeat(np.arange(len(members)), sizes)

    def similarity(self, means: Floats, query: Floats) -> Floats:
        return topics.directions(means, self.centre) @ topics.directions(query, self.centre)


def _below(branches: Sequence[_Branch]) -> list[_Branch]:
    return [child for branch in branches for child in branch.children.values()]


@dataclass(frozen=True, slots=True)
class Route:
    # The memories in the traces that were reached, those of the best trace first.
    numbers: Ids
    # How many vectors the query was compared with on the way.
    compared: int
    _query: Floats
    _tree: _Tree | None = None

    def closeness(self, numbers: Ids) -> Floats:
        """The cosine between the query and each memory's trace, seen from the vault's centre.

        So 0 is "no closer than most" for any embedder, and is what a memory with no trace gets.
        """
        closeness = np.zeros(len(numbers), np.float32)
        if self._tree:
            trace_of = self._tree.trace_of.take(numbers, mode="clip")
            traces, which = np.unique(trace_of[trace_of >= 0], return_inverse=True)
            means = np.array([self._tree.trace_vectors[trace] for trace in traces.tolist()])
            if len(means):
                closeness[trace_of >= 0] = self._tree.similarity(means, self._query)[which]
        return closeness


class Router:
    """Any thread may call it. What it caches is checked against the snapshot that `sql` reads."""

    def __init__(self) -> None:
        self._tree: _Tree | None = None
        self._weights: tuple[object, _Weights] | None = None

    def route(self, sql: Sql, query_vector: Floats, memory_count: int) -> Route:
        """Takes the best traces until they hold that many memories, or the beam is used up."""
        tree = self._current_tree(sql)
        if tree is None:
            return Route(_BARE.numbers, 0, query_vector)
        reached, compared = [tree.root], 0
        for width in _BEAM:
            children = _below(reached)
            scores = tree.similarity(np.concatenate([b.vectors for b in reached]), query_vector)
            reached = [children[best] for best in vectors.best(scores, width).tolist()]
            compared += len(children)
        enough = np.searchsorted(np.cumsum([len(trace.numbers) for trace in reached]), memory_count)
        numbers = np.concatenate([trace.numbers for trace in reached[: enough + 1]])
        return Route(numbers, compared, query_vector, tree)

    def favour(self, sql: Sql, numbers: Ids) -> Floats:
        """What feedback adds to each memory's score, from -0.5 to 0.5."""
        state = (ratings.revision(sql), meta.revision(sql), topics.revisions(sql, None))
        cached = self._weights
        if cached is None or cached[0] != state:
            cached = self._weights = state, _Weights(sql)
        return cached[1].along_paths(sql, numbers.tolist())

    def _current_tree(self, sql: Sql) -> _Tree | None:
        tree, domains = self._tree, topics.revisions(sql, None)
        if not domains:
            tree = None
        elif tree is None or list(tree.root.children) != domains:
            tree = _Tree(sql, tree.root if tree else _BARE)
        self._tree = tree
        return tree


class _Weights:
    """A topic's weight comes from the memories now in it, so it follows them through any split."""

    def __init__(self, sql: Sql) -> None:
        self._of_memory = ratings.weights(sql)
        totals: defaultdict[int, float] = defaultdict(float)
        for *path, number in topics.paths(sql, self._of_memory):
            for topic in path:
                totals[topic] += self._of_memory[number]
        self._of_topic = {topic: math.tanh(total) for topic, total in totals.items()}

    def along_paths(self, sql: Sql, numbers: list[int]) -> Floats:
        if not self._of_memory:
            return np.zeros(len(numbers), np.float32)
        inherited = {
            number: sum(
                share * self._of_topic.get(topic, 0)
                for share, topic in zip(_TOPIC_SHARES, path, strict=True)
            )
            for *path, number in topics.paths(sql, numbers)
        }
        favour = [_OWN_SHARE * self._of_memory.get(n, 0) + inherited.get(n, 0) for n in numbers]
        return np.array(favour, np.float32)
