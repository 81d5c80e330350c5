"""Where a question's words occur, scored with BM25 by passage, by memory and by sitting.

FTS5 holds the index but not the scoring: its bm25() gives one number for each row, slowly, where
ranking wants to know which words a memory and its neighbours hold.
"""

import numpy as np
from numpy.typing import NDArray

from keepsake.recall.layout import Layout
from keepsake.recall.question import Question
from keepsake.store import words
from keepsake.store.vectors import Floats, Ids, Mask

_K1 = 1.2
# Gentler than the usual 0.75: the short messages of a chat are rarely the ones that matter.
_B = 0.5


class Matches:
    def __init__(self, question: Question, uses: list[words.Uses], layout: Layout) -> None:
        self._layout = layout
        passages, memories = len(layout.passage), len(layout.memory)
        # By passage: BM25 of the subject in the text, and of all words anywhere.
        self.subject: Floats = np.zeros(passages, np.float32)
        self.anywhere: Floats = np.zeros(passages, np.float32)
        self.sitting: Floats = np.zeros(len(layout.sitting_size), np.float32)
        # By memory, a bit for each term: in the text or its labels, in the labels, among the
        # people, and for the first time in its sitting.
        self.held, self.labelled, self.addressed, self.introduced = np.zeros(
            (4, memories), np.int64
        )
        self.phrases: Floats = np.zeros(memories, np.float32)
        self.rarity: Floats = np.zeros(len(uses), np.float32)
        for term, term_uses in enumerate(uses):
            self._add(term, term_uses, bool(question.is_subject[term]))
        for left, right in question.pairs:
            self._add_phrase(uses[left], uses[right], min(self.rarity[[left, right]]))

    def share(self, bits: Ids, terms: Mask) -> NDArray[np.floating]:
        """How much of those terms' total rarity the bits stand for."""
        weights = self.rarity * terms
        present = (bits[..., None] >> np.arange(len(weights))) & 1
        return np.asarray(present @ weights / max(weights.sum(), 1e-6))

    def _add(self, term: int, uses: words.Uses, is_subject: bool) -> None:
        layout, bit = self._layout, 1 << term
        owners = layout.owner[uses.passage]
        written = uses.column != words.PEOPLE
        self.held[owners[written]] |= bit
        self.labelled[owners[uses.column == words.ABOUT]] |= bit
        self.addressed[owners[~written]] |= bit
        self.anywhere += self._bm25(*_counts(uses.passage))
        found, counts = _counts(uses.passage[written])
        if not len(found):
            return
        self.rarity[term] = _rarity(len(found), layout.passage_total)
        if is_subject:
            self.subject += self._bm25(found, counts)
            self._add_to_sittings(layout.owner[found], bit)

    def _bm25(self, found: Ids, counts: Ids) -> Floats:
        layout = self._layout
        scores = np.zeros(len(layout.passage), np.float32)
        lengths = layout.passage["length"][found] / max(layout.mean_passage_length, 1)
        scores[found] = _rarity(len(found), layout.passage_total) * _saturated(counts, lengths)
        return scores

    def _add_to_sittings(self, owners: Ids, bit: int) -> None:
        layout = self._layout
        sittings, first, counts = np.unique(
            layout.sitting[owners], return_index=True, return_counts=True
        )
        self.introduced[owners[first]] |= bit
        lengths = layout.sitting_length[sittings] / max(layout.sitting_length.mean(), 1)
        rarity = _rarity(len(sittings), len(layout.sitting_size))
        self.sitting[sittings] += rarity * _saturated(counts, lengths)

    def _add_phrase(self, left: words.Uses, right: words.Uses, rarity: float) -> None:
        passages = left.passage[np.isin(left.position + 1, right.position)]
        self.phrases[self._layout.owner[passages]] += rarity


def _counts(passages: Ids) -> tuple[Ids, Ids]:
    return np.unique(passages, return_counts=True)


def _rarity(holders: int, total: int) -> float:
    return float(np.log1p((max(total - holders, 0) + 0.5) / (holders + 0.5)))


def _saturated(counts: Ids, lengths: NDArray[np.floating]) -> NDArray[np.floating]:
    return counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * lengths))
