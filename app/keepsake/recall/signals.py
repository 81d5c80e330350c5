"""What speaks for and against each candidate, as named columns for the ranking model."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keepsake.recall.candidates import Candidates, days_outside, with_neighbours
from keepsake.recall.layout import EMAIL, MESSAGE, Layout
from keepsake.recall.matching import Matches
from keepsake.recall.question import INTENTS, Question
from keepsake.store import vectors
from keepsake.store.passages import Trait
from keepsake.store.vectors import Floats, Ids

Columns = Iterator[tuple[str, ArrayLike]]

_TURNS = ("two_before", "before", "own", "after", "two_after")
_OWN = _TURNS.index("own")


class Signals:
    def __init__(
        self,
        question: Question,
        matches: Matches,
        layout: Layout,
        candidates: Candidates,
        query_vector: Floats | None,
    ) -> None:
        self.question, self.layout, self.numbers = question, layout, candidates.numbers
        self._matches, self._candidates = matches, candidates
        self._turns = with_neighbours(layout, self.numbers)
        self._passage_scores = _by_largest(matches.anywhere[candidates.passages])
        self.columns: dict[str, Floats] = {}
        self.add(self._words(), self._people(), self._time(), self._form())
        if query_vector is not None and len(candidates.embedded):
            self.add(self._meaning(query_vector))

    def add(self, *groups: Columns) -> None:
        for group in groups:
            for name, values in group:
                self.columns[name] = np.full(len(self.numbers), values, np.float32)

    def best_passages(self, numbers: Ids) -> Ids:
        """For each of these candidates, the passage that best matches the question."""
        ids = self._candidates.passages[np.argsort(-self._passage_scores, kind="stable")]
        owners, first = np.unique(self.layout.owner[ids], return_index=True)
        return np.asarray(ids[first[np.searchsorted(owners, numbers)]])

    def words_held(self) -> Ids:
        """How many of the question's terms each candidate holds, anywhere."""
        bits = self._matches.held[self.numbers] | self._matches.addressed[self.numbers]
        return np.bitwise_count(bits).astype(np.int64)

    def _words(self) -> Columns:
        matches, question, layout = self._matches, self.question, self.layout
        ids, numbers = self._candidates.passages, self.numbers
        subject = self._by_memory(ids, matches.subject[ids])
        yield from self._for_each_turn("bm25", subject / max(subject.max(), 1e-6))
        yield "bm25_rank", _reciprocal_rank(subject[numbers])
        yield "bm25_anywhere", _by_largest(self._by_memory(ids, matches.anywhere[ids])[numbers])
        yield "bm25_sitting", _by_largest(matches.sitting[layout.sitting[numbers]])
        yield "phrases", matches.phrases[numbers] / max(matches.rarity.sum(), 1e-6)
        held = matches.held[self._turns]
        own, every_term = held[_OWN], np.ones_like(question.is_subject)
        covered = matches.share(own, question.is_subject)
        yield "covered", covered
        yield "best_covered", covered.max()
        for name, bits in {
            "covered_by_previous": held[_OWN - 1],
            "covered_with_previous": own | held[_OWN - 1],
            "covered_with_next": own | held[_OWN + 1],
            "covered_nearby": np.bitwise_or.reduce(held),
            "covered_by_labels": matches.labelled[numbers],
            "introduced": matches.introduced[numbers],
        }.items():
            yield name, matches.share(bits, question.is_subject)
        yield "covered_anywhere", matches.share(own | matches.addressed[numbers], every_term)
        yield "names_in_text", matches.share(own, question.is_name)
        yield "names_in_header", matches.share(matches.addressed[numbers], question.is_name)
        yield "terms", np.log1p(question.is_subject.sum())

    def _meaning(self, query: Floats) -> Columns:
        candidates, numbers = self._candidates, self.numbers
        ids = candidates.embedded
        # What all these passages share says nothing about which of them is meant.
        centred = candidates.vectors - candidates.vectors.mean(axis=0)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6
        closeness = _standard(candidates.vectors @ query)
        self._passage_scores[np.searchsorted(candidates.passages, ids)] += closeness / 4
        by_memory = self._by_memory(ids, closeness, -1.0)
        yield from self._for_each_turn("meaning", by_memory)
        yield "meaning_rank", _reciprocal_rank(by_memory[numbers])
        yield "meaning_gap", by_memory[numbers] - closeness.max()
        yield "meaning_centred", self._by_memory(ids, _standard(centred @ query), -1.0)[numbers]
        sittings = np.full(len(self.layout.sitting_size), -1.0, np.float32)
        np.maximum.at(sittings, self.layout.sitting[self.layout.owner[ids]], closeness)
        yield "meaning_sitting", sittings[self.layout.sitting[numbers]] - closeness.max()
        # The best finds say in the vault's own words what the question is about.
        leaders = vectors.best(closeness + 2 * _by_largest(self._matches.subject[ids]), 5)
        alike = centred @ centred[leaders].T
        alike[leaders, np.arange(len(leaders))] = 0
        yield "like_the_best", self._by_memory(ids, alike.mean(axis=1), -0.1)[numbers]
        yield "like_one_of_the_best", self._by_memory(ids, alike.max(axis=1))[numbers]

    def _people(self) -> Columns:
        question, layout = self.question, self.layout
        authors = layout.memory["author"][self._turns]
        author = authors[_OWN]
        yield "author_named", question.named[author]
        yield "author_named_first", question.named_first[author]
        yield "names_someone", question.named.any()
        yield "by_me", layout.author_is_me[author]
        yield "by_assistant", layout.author_is_assistant[author]
        yield "about_me", question.about_me
        for turn in (_OWN - 1, _OWN + 1):
            yield f"same_author_{_TURNS[turn]}", (authors[turn] == author) & (author > 0)

    def _time(self) -> Columns:
        days = self.layout.memory["day"][self.numbers]
        outside = days_outside(self.question, days)
        yield "names_period", bool(self.question.periods)
        yield "in_period", outside == 0
        yield "near_period", np.exp(-outside / 10)
        yield "mentions_period", np.isin(self.numbers, self._candidates.mentioning)
        first, last = self.layout.day_range
        yield "recency", np.nan_to_num((days - first) / max(last - first, 1), nan=0.5)

    def _form(self) -> Columns:
        layout, numbers = self.layout, self.numbers
        kind = layout.memory["kind"][numbers]
        yield "is_message", kind == MESSAGE
        yield "is_email", kind == EMAIL
        traits, lengths = layout.traits[self._turns], np.log1p(layout.length[self._turns])
        for trait in Trait:
            yield str(trait.name).lower(), traits[_OWN] & trait > 0
        for turn in (_OWN - 1, _OWN + 1):
            yield f"has_{_TURNS[turn]}", self._turns[turn] > 0
            yield f"asks_{_TURNS[turn]}", traits[turn] & Trait.ASKS > 0
        yield "length", lengths[_OWN]
        yield "relative_length", lengths[_OWN] - np.median(lengths[_OWN])
        yield "turn", np.log1p(np.minimum(layout.turn[numbers], 30))
        for intent, present in zip(INTENTS, self.question.intents, strict=True):
            yield f"wants_{intent}", present

    def _by_memory(self, ids: Ids, scores: NDArray[np.floating], floor: float = 0.0) -> Floats:
        """Each memory's best score among those passages, indexed by its number."""
        best = np.full(len(self.layout.memory), floor, np.float32)
        np.maximum.at(best, self.layout.owner[ids], scores.astype(np.float32))
        return best

    def _for_each_turn(self, name: str, by_memory: Floats) -> Columns:
        for turn, numbers in zip(_TURNS, self._turns, strict=True):
            yield f"{name}_{turn}", by_memory[numbers]


def reading(signals: Signals, positions: Ids, scores: Floats, first_scores: Floats) -> Columns:
    """The reranker's view of the candidates at those positions."""
    was_read, relative = np.zeros((2, len(signals.numbers)), np.float32)
    was_read[positions] = 1
    relative[positions] = _standard(scores)
    yield "read", was_read
    yield "reading", relative


def _standard(scores: Floats) -> Floats:
    return np.asarray((scores - scores.mean()) / (scores.std() + 1e-6))


def _by_largest(scores: Floats) -> Floats:
    return np.asarray(scores / max(scores.max(), 1e-6))


def _reciprocal_rank(scores: Floats) -> NDArray[np.floating]:
    """Equal scores share the lowest of their ranks."""
    return 1 / np.sqrt(len(scores) - np.searchsorted(np.sort(scores), scores))
