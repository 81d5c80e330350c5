"""Memories that answer one question differently."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from keepsake.chat import corrections, grounding, intent
from keepsake.chat.budget import signals
from keepsake.chat.budget.candidates import Candidate
from keepsake.chat.request import Library
from keepsake.recall.question import Question
from keepsake.records import ASSISTANT, Hit

# A rival must be read as an answer, and be nearly as much to the point as the best.
_SURE, _LESS_RELEVANT, _LESS_COVERED = 1.0, 3.0, 0.15
_DENIAL = re.compile(r"\b(?:never|(?:have|has|had|did)(?: not|n['’]t)(?! yet))\b", re.IGNORECASE)
_MOSTLY = 0.6


@dataclass(frozen=True, slots=True)
class Conflict:
    current: Candidate
    other: Candidate


def of_values(
    question: Question, likeliest: Sequence[Candidate], library: Library
) -> Conflict | None:
    """Two figures for one thing. The later holds, unless it is only what somebody else claims."""
    asks_for_one = not (question.periods or question.wants("several") or question.wants("yes_no"))
    if not asks_for_one or intent.asks_about_the_past(question.text):
        return None
    best = likeliest[0]
    answering = [one for one in likeliest if _gives_a_figure(one) and _is_as_apt(one, best)]
    if best not in answering:
        return None
    mine = library.is_mine
    heeded = (
        one
        for one in answering
        if one.hit.memory.author == best.hit.memory.author or mine(one.hit.memory)
    )
    current = max(heeded, key=lambda one: corrections.moment(one.hit))
    # A memory that names both figures tells of the change, or of two different things.
    figures = grounding.numbers(current.marked)
    others = [one for one in answering if not figures <= grounding.numbers(one.hit.passage)]
    return Conflict(current, others[0]) if others else None


def of_claims(question: Question, likeliest: Sequence[Candidate]) -> tuple[Hit, Hit] | None:
    """Asked whether something is so: one person's sentences that say it is and is not."""
    if not question.wants("yes_no"):
        return None
    said = [
        sentence
        for one in likeliest
        for sentence in one.sentences
        if one.hit.memory.author != ASSISTANT and not signals.is_somebody_elses(one)
    ]
    subject = question.as_asked_by(question.names)
    bearing = [hit for hit in said if not hit.passage.endswith("?") or hit.passage.startswith("I")]
    for denial in bearing:
        denied = _DENIAL.split(denial.passage, maxsplit=1)[1:]
        if not denied or grounding.shares(subject, denied[0].partition(",")[0]) < _MOSTLY:
            continue
        for claim in bearing:
            is_against = not _DENIAL.search(claim.passage) and claim.memory.id != denial.memory.id
            if is_against and claim.memory.author == denial.memory.author:
                if grounding.shares(subject, claim.passage) >= _MOSTLY:
                    first, second = sorted((denial, claim), key=corrections.moment)
                    return first, second
    return None


def _gives_a_figure(one: Candidate) -> bool:
    return one.reading.margin > _SURE and bool(grounding.numbers(one.marked))


def _is_as_apt(one: Candidate, best: Candidate) -> bool:
    covered, most = (c.finding.signals["covered"] for c in (one, best))
    return one is best or (
        one.relevance >= best.relevance - _LESS_RELEVANT
        and covered >= most - _LESS_COVERED
        and one.hit.memory.author != ASSISTANT
        and not signals.is_somebody_elses(one)
        and _shape(one.marked) == _shape(best.marked)
    )


def _shape(figure: str) -> list[str]:
    """A price, a time and a share differ in the signs that go with their digits."""
    return sorted(set(re.findall(r"[$€£¥%:]", figure)))
