"""Search: from a query to ranked memories, each checked against SQLite."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache

import numpy as np

from keepsake.models import Embedder, Reranker
from keepsake.recall import (
    candidates,
    closeness,
    clues,
    findings,
    occasions,
    ranking,
    review,
    rules,
    spelling,
)
from keepsake.recall.closeness import Wordings
from keepsake.recall.findings import Findings
from keepsake.recall.layout import Layout
from keepsake.recall.matching import Matches
from keepsake.recall.question import Question, understand
from keepsake.recall.ranking import Depth, Ranker
from keepsake.recall.routing import Router
from keepsake.recall.signals import Signals
from keepsake.recall.wording import passage_for_model
from keepsake.records import EVERYTHING, Filter, Hit
from keepsake.store import listing, meta, vectors
from keepsake.store.chroma import ChromaIndex
from keepsake.store.database import Database, Sql
from keepsake.store.vectors import ExactIndex, Floats, Ids, Mask

# Up to here exact search is about as quick as Chroma, whose graph can miss an unusual memory.
_EXACT_UP_TO = 150_000
_ROUTED = 30
# How much of a clue a memory must hold to be taken for it.
_CLUE_COVERED = 0.4
_CHARACTERS_FOR_A_CLUE = 500


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    count: int = 10
    where: Filter = EVERYTHING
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
        # By epoch: they catch up with what is added, but not with what vanishes.
        self._exact = lru_cache(1)(lambda epoch: ExactIndex())
        self._router = lru_cache(1)(lambda epoch: Router())
        self._layout: Layout | None = None
        self._layout_lock = threading.Lock()

    def search(self, query: Query) -> list[Hit]:
        with self._database.read() as sql:
            found = self.signals(sql, query)
            if found is None:
                return []
            scores, best = self._ranked(sql, found, query)
            return _hits(sql, found, best, scores)

    def findings(self, query: Query) -> Findings:
        """The same hits, with their neighbours and signals."""
        with self._database.read() as sql:
            found = self.signals(sql, query)
            if found is None:
                return Findings()
            ranker = (self._rankers or ranking.shipped())[
                "meaning" if found.by_meaning else "words"
            ]
            allowed = _allowed(sql, found.layout, query)
            return findings.gather(sql, found, *self._ranked(sql, found, query), ranker, allowed)

    def _ranked(self, sql: Sql, found: Signals, query: Query) -> tuple[Floats, Ids]:
        """Each candidate's score, and the positions of the best."""
        rankers = self._rankers or ranking.shipped()
        scores = _first_look(found, rankers)
        if query.reranker and found.by_meaning:
            scores = rankers["review"].score(reviewed(sql, found, scores, query.reranker))
        router = self._router(found.layout.epoch)
        scores += rules.offsets(found, scores) + router.favour(sql, found.numbers)
        if query.as_typed:
            scores = rules.narrowed(found, scores)
        best = vectors.best(scores, query.count)
        return scores, best[np.isfinite(scores[best])]

    def signals(self, sql: Sql, query: Query) -> Signals | None:
        """The candidates and all that is known of them, or None if there are none."""
        layout = self._current_layout(sql)
        allowed = _allowed(sql, layout, query)
        if not allowed.any() or not query.text.strip():
            return None
        question = self._on_occasion(sql, layout, query) or self._dated(
            sql, understand(query.text, layout, query.today), layout, query
        )
        return self._signals_for(sql, question, layout, allowed, query)

    def _signals_for(
        self, sql: Sql, question: Question, layout: Layout, allowed: Mask, query: Query
    ) -> Signals | None:
        matches = Matches(question, spelling.look_up(sql, question, query.as_typed), layout)
        count = max(query.count, candidates.PER_SIGNAL)
        if not query.embedder or not vectors.exist(sql, query.embedder.name):
            return _signals(sql, question, matches, layout, allowed, [], count)
        wordings = Wordings(*query.embedder.embed_queries(question.wordings))
        route = self._router(layout.epoch).route(sql, wordings.overall, _ROUTED)
        routed = route.numbers[vectors.among(route.numbers, allowed)][:_ROUTED]
        nearest = self._nearest(sql, wordings.overall, count, allowed[layout.owner])
        by_meaning = [nearest, layout.first_passage[routed]]
        found = _signals(sql, question, matches, layout, allowed, by_meaning, count)
        if found and len(found.candidates.embedded):
            found.add(closeness.columns(found, wordings, route))
        return found

    def _on_occasion(self, sql: Sql, layout: Layout, query: Query) -> Question | None:
        """Turns "the trip with the lighthouse photo" into that trip's days and memories."""
        clue = None if query.as_typed else clues.find(query.text[:_CHARACTERS_FOR_A_CLUE])
        if clue is None or not (placed := layout.live & layout.memory["placed"]).any():
            return None
        thing = understand(clue.thing, layout, query.today)
        found = self._signals_for(sql, thing, layout, placed, query)
        if not found or not (holds := found.columns["covered"] >= _CLUE_COVERED).any():
            return None
        scores = _first_look(found, self._rankers or ranking.shipped())
        number = int(found.numbers[holds][scores[holds].argmax()])
        occasion = occasions.around(sql, number, clue.one_day)
        if occasion is None:
            return None
        question = understand(clue.rest or clue.thing, layout, query.today)
        return replace(
            question,
            periods=[occasion.period],
            is_exact=np.zeros_like(question.is_exact),
            clue=number,
            occasion=occasion,
        )

    def _dated(self, sql: Sql, question: Question, layout: Layout, query: Query) -> Question:
        """Turns "before the move" into days, if a memory that names the move can be found."""
        if question.landmark is None:
            return question
        event = understand(question.landmark.event, layout, query.today)
        matches = Matches(event, spelling.look_up(sql, event, False), layout)
        allowed = layout.live & ~layout.memory["noise"] & ~np.isnan(layout.memory["day"])
        found = _signals(sql, event, matches, layout, allowed, [], candidates.PER_SIGNAL)
        if not found or not (whole := found.holds(event.is_subject)).any():
            return question
        scores = found.columns["bm25_anywhere"]
        day = layout.memory["day"][found.numbers[whole][scores[whole].argmax()]]
        return replace(question, periods=[question.landmark.period(int(day), layout)])

    def _nearest(self, sql: Sql, vector: Floats, count: int, allowed: Mask) -> Ids:
        # Chroma knows nothing of filters, edits or the trash, so it is asked for extra.
        large = len(allowed) > _EXACT_UP_TO
        found = self._index.nearest(sql, vector, 2 * count) if large else None
        if found is not None:
            found, stored = vectors.of(sql, found[vectors.among(found, allowed)])
            if len(found) >= count:
                return found[vectors.best(stored @ vector, count)]
        return self._exact(meta.epoch(sql)).nearest(sql, vector, count, allowed)

    def _current_layout(self, sql: Sql) -> Layout:
        """The layout of exactly the snapshot that `sql` reads."""
        with self._layout_lock:
            # A snapshot begins with its first read. Under the lock, none is older than the layout.
            now = meta.epoch(sql), meta.revision(sql)
            if self._layout is None or (self._layout.epoch, self._layout.revision) != now:
                self._layout = Layout(sql, self._layout)
            return self._layout


def _first_look(found: Signals, rankers: Mapping[Depth, Ranker]) -> Floats:
    """A memory that awaits its vector stands to the others as its words alone would place it."""
    embedded = np.isin(found.numbers, found.layout.owner[found.candidates.embedded])
    if not embedded.any():
        return rankers["words"].score(found.columns)
    scores = rankers["meaning"].score(found.columns)
    if embedded.all():
        return scores
    by_words = rankers["words"].score(found.columns)
    return np.where(embedded, scores, by_words - by_words[embedded].max() + scores[embedded].max())


def reviewed(sql: Sql, found: Signals, scores: Floats, reranker: Reranker) -> dict[str, Floats]:
    """Has the reranker read the best candidates, and returns the signals of the second look."""
    best = vectors.best(scores + rules.offsets(found, scores), review.RERANKED)
    hits, form = _hits(sql, found, best, scores), meta.form(sql)
    texts = [passage_for_model(hit.memory, hit.start, hit.end, form) for hit in hits]
    return review.columns(found, scores, best, reranker.score(found.question.text, texts))


def _signals(
    sql: Sql,
    question: Question,
    matches: Matches,
    layout: Layout,
    allowed: Mask,
    by_meaning: list[Ids],
    count: int,
) -> Signals | None:
    found = candidates.gather(sql, question, matches, layout, allowed, by_meaning, count)
    return Signals(question, matches, layout, found) if len(found.numbers) else None


def _allowed(sql: Sql, layout: Layout, query: Query) -> Mask:
    allowed = layout.live
    if query.where != EVERYTHING:
        allowed = np.zeros_like(layout.live)
        allowed[listing.numbers(sql, query.where)] = True
    return allowed & ~layout.memory["noise"] if query.evidence_only else allowed


def _hits(sql: Sql, found: Signals, positions: Ids, scores: Floats) -> list[Hit]:
    passage_ids = found.best_passages(found.numbers[positions])
    return list(findings.hits_of(sql, found, passage_ids, scores).values())
