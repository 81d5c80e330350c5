"""How an answer is judged against its label."""

import re
from collections import Counter
from statistics import mean

from benchmarks.lives import Labelled
from keepsake.records import Answer

_UNCOUNTED = {"a", "an", "the", "and"}
# An answer this close to the label counts as right when its citations are judged.
_RIGHT = 0.5


def tokens(text: str) -> Counter[str]:
    return Counter(w for w in re.sub(r"[^\w\s]", "", text.lower()).split() if w not in _UNCOUNTED)


def f1(answer: str, label: str) -> float:
    said, wanted = tokens(answer), tokens(label)
    return 2 * (said & wanted).total() / max(said.total() + wanted.total(), 1)


def recall(answer: str, label: str) -> float:
    """The share of the label's words that it holds. Unlike F1, it is fair to a whole sentence."""
    return (tokens(answer) & tokens(label)).total() / max(tokens(label).total(), 1)


def scores(question: Labelled, answer: Answer, short: bool = True) -> dict[str, float]:
    if not question.evidence:
        return {"unanswerable declined": answer.abstained}
    text, label = "" if answer.abstained else answer.text, question.answer or ""
    measured = {"F1": f1(text, label), "label's words": recall(text, label)}
    measured["answerable declined"] = answer.abstained
    if measured["F1" if short else "label's words"] >= _RIGHT and answer.citations:
        cited = [hit.memory.source_id in question.evidence for hit in answer.citations]
        measured["citations true"] = mean(cited)
    return measured
