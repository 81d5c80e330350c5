"""Memories that answer one question differently."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from keepsake.chat import corrections, grounding, intent
from keepsake.chat.budget import signals
from keepsake.chat.budget.candidates import Candidate
from keepsake.days import WEEKDAY_NAMES
from keepsake.recall import english, periods
from keepsake.recall.question import Question
from keepsake.records import ASSISTANT, Hit, Memory

# A rival must be read as an answer, and be nearly as much to the point as the best.
_SURE, _LESS_RELEVANT, _LESS_COVERED = 1.0, 3.0, 0.15
# Less is asked of one that announces a change, as it seldom repeats what has changed.
_POSSIBLE, _TOUCHED = -3.0, 0.25
_WEEKDAY = re.compile("|".join(name[:3] for name in WEEKDAY_NAMES), re.IGNORECASE)
_OF_SEVERAL = re.compile(r"^wh\w+(?: \w+)? ha(?:s|ve)\b|\b(?:and|between|total)\b", re.IGNORECASE)
_DENIAL = re.compile(r"\b(?:never|(?:have|has|had|did)(?: not|n['’]t))\b(?! yet)", re.IGNORECASE)
_IDLE = re.compile(r"\b(?:ever|before|yet|already|previously)\b")
_MOSTLY = 0.6


class Conflict(NamedTuple):
    current: Candidate
    other: Candidate


class Contradiction(NamedTuple):
    earlier: Hit
    later: Hit
    later_affirms: bool


def of_values(
    question: Question, likeliest: Sequence[Candidate], is_mine: Callable[[Memory], bool]
) -> Conflict | None:
    """Two values for one thing. The later holds, but a code or name only from the same source."""
    if question.periods or question.wants("several") or question.wants("yes_no"):
        return None
    if intent.asks_about_the_past(question.text) or _OF_SEVERAL.search(question.text):
        return None
    best, *rest = likeliest
    if best.reading.margin < _POSSIBLE or not _kind(best):
        return None
    if _kind(best) == "name" and not question.wants("name"):
        return None
    # What was paid last year and this year can both be so.
    can_both_hold = _kind(best) == "name" or "did" in english.words(question.text)
    answering = [best, *(one for one in rest if _is_rival(one, best, can_both_hold))]
    # Anybody can write that an account number has changed.
    is_sensitive, author = _kind(best) in ("figure", "name"), best.hit.memory.author
    heeded = [
        one
        for one in answering
        if not is_sensitive or one.hit.memory.author == author or is_mine(one.hit.memory)
    ]
    current = max(heeded, key=lambda one: corrections.moment(one.hit))
    # A memory that names both values tells of the change, or of two different things.
    others = [one for one in answering if not _holds(one.hit.passage, current)]
    return Conflict(current, others[0]) if others else None


def of_claims(question: Question, likeliest: Sequence[Candidate]) -> Contradiction | None:
    """Asked whether something is so: one person's sentences that say it is and is not."""
    if not question.wants("yes_no"):
        return None
    subject = _IDLE.sub("", question.as_asked_by(question.names))
    said = [
        sentence
        for one in likeliest
        if one.hit.memory.author != ASSISTANT and not signals.is_by_another(one)
        for sentence in one.sentences
        if not sentence.passage.endswith("?") or sentence.passage.startswith("I")
    ]
    for denial in said:
        denied = "".join(_DENIAL.split(denial.passage, maxsplit=1)[1:]).partition(",")[0]
        if grounding.shares(subject, denied) < _MOSTLY:
            continue
        claims = {
            claim: grounding.shares(subject, claim.passage)
            for claim in said
            if claim.memory.id != denial.memory.id
            and claim.memory.author == denial.memory.author
            and not _DENIAL.search(claim.passage)
        }
        if claims and claims[claim := max(claims, key=claims.__getitem__)] >= _MOSTLY:
            earlier, later = sorted((denial, claim), key=corrections.moment)
            return Contradiction(earlier, later, later is claim)
    return None


def _is_rival(one: Candidate, best: Candidate, can_both_hold: bool) -> bool:
    if one.hit.memory.author == ASSISTANT or signals.is_somebody_elses(one):
        return False
    if _kind(one) != _kind(best):
        return False
    covered, most = (c.finding.signals["covered"] for c in (one, best))
    later = max(one, best, key=lambda c: corrections.moment(c.hit))
    if intent.announces_change(later.sentence.passage):
        is_touched = covered >= _TOUCHED or one.reading.margin > _SURE
        return one.reading.margin > _POSSIBLE and is_touched and _share_a_word(one, best)
    return (
        not can_both_hold
        and min(one.reading.margin, best.reading.margin) > _SURE
        and one.relevance >= best.relevance - _LESS_RELEVANT
        and covered >= most - _LESS_COVERED
    )


def _kind(one: Candidate) -> str:
    """A price, a time and a share differ in the signs that go with their digits."""
    if _WEEKDAY.match(one.marked):
        return "weekday"
    if periods.find(one.marked, periods.UNKNOWN_DAY):
        return "date"
    if grounding.numbers(one.marked):
        return "figure" + "".join(sorted(set(re.findall(r"[$€£¥%:]", one.marked))))
    return "name" if one.marked.istitle() else ""


def _holds(text: str, one: Candidate) -> bool:
    if grounding.numbers(one.marked):
        return grounding.numbers(one.marked) <= grounding.numbers(text)
    return one.marked[:3].lower() in text.lower()


def _share_a_word(one: Candidate, other: Candidate) -> bool:
    return grounding.shares(one.sentence.passage, other.sentence.passage) > 0
