"""What speaks for and against each candidate, as named columns for the ranking model."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keepsake.recall.candidates import Candidates, days_outside, with_neighbours
from keepsake.recall.layout import EMAIL, MESSAGE, Layout
from keepsake.recall.matching import Matches
from keepsake.recall.question import INTENTS, Question
from keepsake.store.passages import Trait
from keepsake.store.vectors import Floats, Ids, Mask

Columns = Iterator[tuple[str, ArrayLike]]

TURNS = ("two_before", "before", "own", "after", "two_after")
OWN = TURNS.index("own")


class Signals:
    def __init__(
        self,
        question: Question,
        matches: Matches,
        layout: Layout,
        candidates: Candidates,
    ) -> None:
        self.question, self.layout, self.numbers = question, layout, candidates.numbers
        self.matches, self.candidates = matches, candidates
        self.turns = with_neighbours(layout, self.numbers)
        self.passage_scores = by_largest(matches.anywhere[candidates.passages])
        self.terms_held = matches.held[self.numbers] | matches.addressed[self.numbers]
        # Once meaning has been added: each candidate's vector, less what they all share.
        self.directions: Floats = np.empty((len(self.numbers), 0), np.float32)
        self.columns: dict[str, Floats] = {}
        self.add(self._words(), self._people(), self._time(), self._form())

    def add(self, *groups: Columns) -> None:
        for group in groups:
            for name, values in group:
                self.columns[name] = np.full(len(self.numbers), values, np.float32)

    def best_passages(self, numbers: Ids) -> Ids:
        """For each of these candidates, the passage that best matches the question."""
        ids = self.candidates.passages[np.argsort(-self.passage_scores, kind="stable")]
        owners, first = np.unique(self.layout.owner[ids], return_index=True)
        return np.asarray(ids[first[np.searchsorted(owners, numbers)]])

    @property
    def by_meaning(self) -> bool:
        return "meaning_rank" in self.columns

    def holds(self, terms: Mask) -> Mask:
        """Which candidates hold all of these terms. None holds an empty set of them."""
        wanted = sum(1 << term for term in np.flatnonzero(terms).tolist())
        return np.asarray((self.terms_held & wanted == wanted) & (wanted > 0))

    def _words(self) -> Columns:
        matches, question, layout = self.matches, self.question, self.layout
        ids, numbers = self.candidates.passages, self.numbers
        subject = self.by_memory(ids, matches.subject[ids])
        yield from self.for_each_turn("bm25", subject / max(subject.max(), 1e-6))
        yield "bm25_rank", reciprocal_rank(subject[numbers])
        yield "bm25_anywhere", by_largest(self.by_memory(ids, matches.anywhere[ids])[numbers])
        yield "bm25_sitting", by_largest(matches.sitting[layout.sitting[numbers]])
        yield "phrases", matches.phrases[numbers] / max(matches.rarity.sum(), 1e-6)
        held = matches.held[self.turns]
        # In a burst of short messages one thought spreads over many.
        wider = np.vstack([with_neighbours(layout, self.turns[end]) for end in (0, -1)])
        own, every_term = held[OWN], np.ones_like(question.is_subject)
        covered = matches.share(own, question.is_subject)
        yield "covered", covered
        yield "best_covered", covered.max()
        for name, bits in {
            "covered_by_previous": held[OWN - 1],
            "covered_with_previous": own | held[OWN - 1],
            "covered_with_next": own | held[OWN + 1],
            "covered_nearby": np.bitwise_or.reduce(held),
            "covered_nearby_widely": np.bitwise_or.reduce(matches.held[wider]),
            "covered_by_labels": matches.labelled[numbers],
            "introduced": matches.introduced[numbers],
        }.items():
            yield name, matches.share(bits, question.is_subject)
        yield "covered_anywhere", matches.share(self.terms_held, every_term)
        yield "names_in_text", matches.share(own, question.is_name)
        yield "names_in_header", matches.share(matches.addressed[numbers], question.is_name)
        yield "terms", np.log1p(question.is_subject.sum())

    def _people(self) -> Columns:
        question, layout = self.question, self.layout
        authors = layout.memory["author"][self.turns]
        author = authors[OWN]
        yield "author_named", question.named[author]
        yield "author_named_first", question.named_first[author]
        yield "names_someone", question.named.any()
        yield "by_me", layout.author_is_me[author]
        yield "by_assistant", layout.author_is_assistant[author]
        yield "about_me", question.about_me
        for turn in (OWN - 1, OWN + 1):
            yield f"same_author_{TURNS[turn]}", (authors[turn] == author) & (author > 0)

    def _time(self) -> Columns:
        days = self.layout.memory["day"][self.numbers]
        outside = days_outside(self.question, days)
        yield "names_period", bool(self.question.periods)
        yield "in_period", outside == 0
        yield "near_period", np.exp(-outside / 10)
        yield "mentions_period", np.isin(self.numbers, self.candidates.mentioning)
        first, last = self.layout.day_range
        yield "recency", np.nan_to_num((days - first) / max(last - first, 1), nan=0.5)

    def _form(self) -> Columns:
        layout, numbers = self.layout, self.numbers
        kind = layout.memory["kind"][numbers]
        yield "is_message", kind == MESSAGE
        yield "is_email", kind == EMAIL
        traits, lengths = layout.traits[self.turns], np.log1p(layout.length[self.turns])
        for trait in Trait:
            yield str(trait.name).lower(), traits[OWN] & trait > 0
        for turn in (OWN - 1, OWN + 1):
            yield f"has_{TURNS[turn]}", self.turns[turn] > 0
            yield f"asks_{TURNS[turn]}", traits[turn] & Trait.ASKS > 0
        yield "length", lengths[OWN]
        yield "relative_length", lengths[OWN] - np.median(lengths[OWN])
        yield "turn", np.log1p(np.minimum(layout.turn[numbers], 30))
        for intent, present in zip(INTENTS, self.question.intents, strict=True):
            yield f"wants_{intent}", present

    def by_memory(self, ids: Ids, scores: NDArray[np.floating], floor: float = 0.0) -> Floats:
        """Each memory's best score among those passages, indexed by its number."""
        best = np.full(len(self.layout.memory), floor, np.float32)
        np.maximum.at(best, self.layout.owner[ids], scores.astype(np.float32))
        return best

    def for_each_turn(self, name: str, by_memory: Floats) -> Columns:
        for turn, numbers in zip(TURNS, self.turns, strict=True):
            yield f"{name}_{turn}", by_memory[numbers]


def standard(scores: Floats) -> Floats:
    return np.asarray((scores - scores.mean()) / (scores.std() + 1e-6))


def by_largest(scores: Floats) -> Floats:
    return np.asarray(scores / max(scores.max(), 1e-6))


def reciprocal_rank(scores: Floats) -> NDArray[np.floating]:
    """Equal scores share the lowest of their ranks."""
    return 1 / np.sqrt(len(scores) - np.searchsorted(np.sort(scores), scores))
