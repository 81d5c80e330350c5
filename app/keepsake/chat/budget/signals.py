"""What the policy is told of each candidate."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from keepsake.chat.budget.candidates import READ, Candidate
from keepsake.recall import english
from keepsake.recall.findings import Findings
from keepsake.recall.question import INTENTS, Question
from keepsake.store import words
from keepsake.store.vectors import Floats

_FROM_THE_SEARCH = (
    *("covered", "covered_with_previous", "covered_nearby", "phrases", "terms", "length"),
    *("author_named", "author_named_first", "names_someone", "names_in_text"),
    *("by_me", "by_assistant", "about_me", "is_message"),
    *("names_period", "near_period", "mentions_period", "asks_before", "mentions_time"),
    *(f"wants_{intent}" for intent in INTENTS),
)
# Beyond these a score tells nothing more, and a ranking rule's large offset would mislead.
_FURTHEST_BEHIND, _WIDEST_MARGIN = 8, 12
_UNRELATED = -12.0
_OF_MYSELF = re.compile(r"\b(?:do|did|have|am|was|will) i\b", re.IGNORECASE)


def table(found: Findings, candidates: Sequence[Candidate]) -> Floats:
    """A row for each candidate."""
    rows = (dict(_signals(found, candidates, rank)) for rank in range(len(candidates)))
    return np.array([list(row.values()) for row in rows], np.float32)


def is_somebody_elses(candidate: Candidate) -> bool:
    """The question is about one person, and in this memory another speaks of themselves."""
    return is_by_another(candidate) and _speaks(candidate.sentence.passage, english.FIRST_PERSON)


def tells_of_a_third(candidate: Candidate, question: Question) -> bool:
    """As "He drives a Skoda" does, when the question is what I drive."""
    if not _OF_MYSELF.search(question.text):
        return False
    pronoun, verb, *_ = *english.words(candidate.sentence.passage), "", ""
    return pronoun in ("he", "she") and any(t in question.terms for t in words.terms_of([verb])[0])


def _signals(
    found: Findings, candidates: Sequence[Candidate], rank: int
) -> Iterator[tuple[str, float]]:
    one = candidates[rank]
    searched = one.finding.signals
    yield from ((name, searched[name]) for name in _FROM_THE_SEARCH)
    yield "rank", 1 / (1 + rank)
    yield "is_rival", rank >= READ
    yield "is_clue", one.hit.is_clue
    yield "behind", max(one.hit.score - candidates[0].hit.score, -_FURTHEST_BEHIND)
    yield "first_look", searched["first_look"]
    theirs = max(c.finding.signals["if_theirs"] for c in candidates)
    yield "behind_if_theirs", max(searched["if_theirs"] - theirs, -_FURTHEST_BEHIND)
    yield "relevance", one.relevance
    yield "relevance_behind", one.relevance - max(c.relevance for c in candidates)
    margins = np.clip([c.reading.margin for c in candidates], -_WIDEST_MARGIN, _WIDEST_MARGIN)
    yield "margin", margins[rank]
    yield "margin_behind", margins[rank] - margins.max()
    yield "sureness", one.reading.sureness
    yield "is_by_another", is_by_another(one)
    yield "names_several", len(found.question.names) > 1 if found.question else 0
    yield from _wording(found, one)
    yield from _among_the_others(one, [other for other in candidates if other is not one])


def _among_the_others(one: Candidate, others: Sequence[Candidate]) -> Iterator[tuple[str, float]]:
    """What attention cannot see: which of them are neighbours, and which give one answer."""

    def best(kin: Iterable[Candidate]) -> float:
        return max((other.relevance for other in kin), default=_UNRELATED)

    time, marked = one.hit.memory.time, set(english.words(one.marked)) - english.STOP_WORDS
    yield "relevance_before", best(c for c in others if c.hit == one.finding.before)
    yield "relevance_after", best(c for c in others if c.hit == one.finding.after)
    same_day = (c for c in others if time and (t := c.hit.memory.time) and t.date() == time.date())
    yield "relevance_that_day", best(same_day)
    yield "relevance_agreeing", best(c for c in others if marked & set(english.words(c.marked)))


def _wording(found: Findings, one: Candidate) -> Iterator[tuple[str, float]]:
    def covered(terms: Sequence[str]) -> float:
        held = sum(weight for term, weight in found.weights.items() if term in terms)
        return held / max(sum(found.weights.values()), 1e-6)

    sentences = [hit.passage for hit in one.sentences]
    around = " ".join(part.passage for part in one.parts("context"))
    texts = [one.marked, one.sentence.passage, around, *sentences]
    marked, sentence, nearby, *each = words.terms_of(texts)
    yield "marked_covered", covered(marked)
    yield "marked_length", np.log1p(len(marked))
    yield "sentence_covered", covered(sentence)
    yield "sentence_length", np.log1p(len(sentence))
    missing = [weight for term, weight in found.weights.items() if term not in nearby]
    yield "terms_missing", min(len(missing), 4)
    yield "share_missing", len(missing) / max(len(found.weights), 1)
    yield "marked_is_a_name", one.marked[:1].isupper()
    yield "marked_is_a_figure", any(map(str.isdigit, one.marked))
    yield "terms_unknown", min(sum(not weight for weight in found.weights.values()), 2)
    # Whom it speaks of: where it answers, and where it is most like the question.
    closest = sentences[int(np.argmax([covered(terms) for terms in each]))]
    yield "closest_covered", max(map(covered, each))
    for name, text in {"sentence": one.sentence.passage, "closest": closest}.items():
        of_self, of_hearer = (
            _speaks(text, of) for of in (english.FIRST_PERSON, english.SECOND_PERSON)
        )
        yield f"{name}_of_self", of_self
        yield f"{name}_of_hearer", of_hearer
        yield f"{name}_of_subject", (of_hearer - of_self) * (1 if is_by_another(one) else -1)
        yield f"{name}_asks", text.endswith("?")


def is_by_another(candidate: Candidate) -> bool:
    if not (signals := candidate.finding.signals):
        return False
    if signals["names_someone"] and not signals["about_me"]:
        return bool(signals["is_message"] and not signals["author_named_first"])
    return bool(signals["about_me"] and signals["is_message"] and not signals["by_me"])


def _speaks(text: str, pronouns: frozenset[str]) -> bool:
    return not pronouns.isdisjoint(english.words(text))
