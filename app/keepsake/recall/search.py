"""Search: from a query to ranked memories, each checked against SQLite."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from keepsake.models import Embedder, Reranker
from keepsake.recall import candidates, ranking, signals, spelling
from keepsake.recall.layout import Layout
from keepsake.recall.matching import Matches
from keepsake.recall.question import understand
from keepsake.recall.ranking import Depth, Ranker
from keepsake.recall.signals import Signals
from keepsake.recall.wording import passage_for_model
from keepsake.records import Filter, Hit
from keepsake.store import listing, memories, meta, passages, vectors
from keepsake.store.chroma import ChromaIndex
from keepsake.store.database import Database, Sql
from keepsake.store.vectors import ExactIndex, Floats, Ids, Mask

RERANKED = 30
_PINNED_BONUS = 0.5
# More than any difference in score: what states nothing comes after everything that does.
_NOISE_PENALTY = 100


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    count: int = 10
    where: Filter = field(default_factory=Filter)
    today: date = field(default_factory=date.today)
    # Ranking goes as deep as the models it is given.
    embedder: Embedder | None = None
    reranker: Reranker | None = None
    # The last word may be unfinished, and only memories that hold the words are wanted.
    as_typed: bool = False
    # Leaves out the person's own earlier questions and small talk.
    evidence_only: bool = False


class Recall:
    def __init__(
        self,
        database: Database,
        index: ChromaIndex,
        rankers: Mapping[Depth, Ranker] | None = None,
    ) -> None:
        self._database = database
        self._index = index
        self._rankers = rankers
        self._exact = ExactIndex()
        self._layout: Layout | None = None
        self._layout_lock = threading.Lock()

    def search(self, query: Query) -> list[Hit]:
        rankers = self._rankers or ranking.shipped()
        with self._database.read() as sql:
            found = self.signals(sql, query)
            if found is None:
                return []
            by_meaning = "meaning_own" in found.columns
            scores = rankers["meaning" if by_meaning else "words"].score(found.columns)
            rows = found.layout.memory[found.numbers]
            adjustment = rows["pinned"] * _PINNED_BONUS - rows["noise"] * _NOISE_PENALTY
            if query.reranker and by_meaning:
                read(sql, found, scores + adjustment, query.reranker)
                scores = rankers["reading"].score(found.columns)
            scores = scores + adjustment
            if query.as_typed:
                scores = _by_words_held(found, scores)
            best = vectors.best(scores, query.count)
            best = best[np.isfinite(scores[best])]
            return _hits(sql, found.best_passages(found.numbers[best]), scores[best])

    def signals(self, sql: Sql, query: Query) -> Signals | None:
        """The candidates and all that is known of them, or None if there are none."""
        layout = self._current_layout(sql)
        allowed = _allowed(sql, layout, query)
        question = understand(query.text, layout, query.today)
        if not allowed.any() or not query.text.strip():
            return None
        matches = Matches(question, spelling.look_up(sql, question, query.as_typed), layout)
        count = max(query.count, candidates.PER_SIGNAL)
        vector = nearest = None
        if query.embedder and vectors.embedder(sql) == query.embedder.name:
            vector = query.embedder.embed_query(question.text)
            nearest = self._nearest(sql, vector, count, allowed[layout.owner])
        found = candidates.gather(sql, question, matches, layout, allowed, nearest, count)
        return Signals(question, matches, layout, found, vector) if len(found.numbers) else None

    def _nearest(self, sql: Sql, vector: Floats, count: int, allowed: Mask) -> Ids:
        # Chroma knows nothing of filters, edits or the trash, so it is asked for extra.
        found = self._index.nearest(sql, vector, 2 * count)
        if found is not None:
            found, stored = vectors.of(sql, found[vectors.among(found, allowed)])
            if len(found) >= count:
                return found[vectors.best(stored @ vector, count)]
        return self._exact.nearest(sql, vector, count, allowed)

    def _current_layout(self, sql: Sql) -> Layout:
        """The layout of exactly the snapshot that `sql` reads."""
        with self._layout_lock:
            # A snapshot begins with its first read. Under the lock, none is older than the layout.
            revision = meta.revision(sql)
            if self._layout is None or self._layout.revision != revision:
                self._layout = Layout(sql, self._layout)
            return self._layout


def read(sql: Sql, found: Signals, scores: Floats, reranker: Reranker) -> None:
    """Adds the reranker's view of the best candidates to the signals."""
    best = vectors.best(scores, RERANKED)
    hits = _hits(sql, found.best_passages(found.numbers[best]), scores[best])
    texts = [passage_for_model(hit.memory, hit.start, hit.end) for hit in hits]
    found.add(signals.reading(found, best, reranker.score(found.question.text, texts), scores))


def _allowed(sql: Sql, layout: Layout, query: Query) -> Mask:
    allowed = layout.live
    if query.where != Filter():
        allowed = np.zeros_like(layout.live)
        allowed[listing.numbers(sql, query.where)] = True
    return allowed & ~layout.memory["noise"] if query.evidence_only else allowed


def _by_words_held(found: Signals, scores: Floats) -> Floats:
    """Someone who is typing expects the list to narrow: to all their words, if any memory has them."""
    held = found.words_held()
    return np.where((held == held.max()) & (held > 0), scores, -np.inf)


def _hits(sql: Sql, passage_ids: Ids, scores: Floats) -> list[Hit]:
    spans = passages.spans(sql, passage_ids.tolist())
    owners = memories.by_number(sql, [number for number, _, _ in spans.values()])
    return [
        Hit(owners[spans[passage][0]], *spans[passage][1:], score)
        for passage, score in zip(passage_ids.tolist(), scores.tolist(), strict=True)
    ]
