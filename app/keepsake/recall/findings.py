"""What a search knows of its best hits besides their order, for choosing evidence among them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from keepsake.recall.question import Question
from keepsake.recall.ranking import Ranker
from keepsake.recall.signals import Signals
from keepsake.records import Hit
from keepsake.store import memories, passages, vectors
from keepsake.store.database import Sql
from keepsake.store.vectors import Floats, Ids, Mask

_RIVALS = 2


@dataclass(frozen=True, slots=True)
class Finding:
    hit: Hit
    # The passages on either side: of the same memory, or else of the turns next to it.
    before: Hit | None = None
    after: Hit | None = None
    signals: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Findings:
    question: Question | None = None
    # Best first.
    best: tuple[Finding, ...] = ()
    # By others than the person named. They would be among the best if that person had said them.
    rivals: tuple[Finding, ...] = ()
    # How telling each term of the question's subject is.
    weights: Mapping[str, float] = field(default_factory=dict)

    def without(self, memory_id: str | None) -> "Findings":
        """Also without those that have no words yet, such as a recording still to be heard."""

        def kept(hit: Hit | None) -> Hit | None:
            return hit if hit and hit.memory.id != memory_id and hit.end > hit.start else None

        best, rivals = (
            tuple(
                replace(f, before=kept(f.before), after=kept(f.after)) for f in some if kept(f.hit)
            )
            for some in (self.best, self.rivals)
        )
        return replace(self, best=best, rivals=rivals)


def gather(
    sql: Sql, found: Signals, scores: Floats, best: Ids, ranker: Ranker, allowed: Mask
) -> Findings:
    question, columns = found.question, found.columns
    theirs, nobodys = np.ones_like(scores), np.zeros_like(scores)
    as_theirs = {"author_named": theirs, "author_named_first": theirs, "names_in_text": nobodys}
    first_look = ranker.score(columns)
    if_theirs = ranker.score(columns | as_theirs) if question.is_name.any() else first_look
    by_others = np.flatnonzero((columns["author_named"] == 0) & question.is_name.any())
    rivals = by_others[vectors.best(if_theirs[by_others], _RIVALS)]
    signals = columns | {"first_look": first_look, "if_theirs": if_theirs}

    chosen = np.concatenate([best, rivals])
    own = found.best_passages(found.numbers[chosen])
    sides = _sides(found, own, allowed)
    hits = hits_of(sql, found, np.concatenate([own, *sides]), scores)
    every = tuple(
        Finding(
            hits[passage],
            hits.get(before),
            hits.get(after),
            {name: float(values[position]) for name, values in signals.items()},
        )
        for position, passage, before, after in zip(chosen, own, *sides, strict=True)
    )
    weights = zip(question.terms, found.matches.rarity, question.is_subject, strict=True)
    return Findings(
        question,
        every[: len(best)],
        every[len(best) :],
        {term: float(rarity) for term, rarity, is_subject in weights if is_subject},
    )


def hits_of(sql: Sql, found: Signals, passage_ids: Ids, scores: Floats) -> dict[int, Hit]:
    """By passage, in the order given. Each is read from SQLite, whatever an index said."""
    spans = passages.spans(sql, passage_ids.tolist())
    owners = memories.by_number(sql, [number for number, _, _ in spans.values()])
    score_of = dict(zip(found.numbers.tolist(), scores.tolist(), strict=True))
    return {
        passage: Hit(
            owners[span[0]], *span[1:], score_of.get(span[0], 0.0), span[0] == found.question.clue
        )
        for passage in passage_ids.tolist()
        if (span := spans.get(passage))
    }


def _sides(found: Signals, own: Ids, allowed: Mask) -> tuple[Ids, Ids]:
    layout = found.layout
    first = layout.first_passage
    last = first + np.maximum(layout.passage_count - 1, 0)
    numbers = layout.owner[own]
    before, after = layout.before[numbers], layout.after[numbers]
    return (
        np.where(own > first[numbers], own - 1, last[before] * allowed[before]),
        np.where(own < last[numbers], own + 1, first[after] * allowed[after]),
    )
