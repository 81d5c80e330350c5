"""How many times something happened, or how many of a thing somebody had, got or did."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from keepsake.chat.reckoning import dating, occurrences, vocabulary
from keepsake.chat.reckoning.asking import Times
from keepsake.chat.reckoning.choosing import Dated
from keepsake.chat.reckoning.tellings import (
    Telling,
    follows_up,
    is_by,
    is_receipt,
    sentences_of,
    tellings,
)
from keepsake.chat.request import Library
from keepsake.recall import english
from keepsake.records import EVERYTHING, Filter, Hit

# A hit this much less likely than the best is not a rival to it.
_MARGIN = 2.0
_NUMBER = r"\b(?:\d[\d,]*|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
_NUMBER += r"|twenty|thirty|forty|fifty|dozen|hundred|thousand|several|few|many)"
_ORDINAL = r"\b(?:second|third|fourth|fifth|\d+(?:nd|rd|th))"
_REPEATS = re.compile(rf"\b(?:twice|{_NUMBER} times)\b", re.IGNORECASE)
_SO_FAR = re.compile(r"\b(?:been|done|now|already|so far)\b", re.IGNORECASE)
# Without one of these, "go up" is not the same deed.
_PARTICLES = frozenset({"up", "off"})
_UNSAID_IN_A_CALENDAR = frozenset({"see"})
# What arrives in writing, so that the mail or the document is the thing itself.
_PAPERS = re.compile(r"(?:invoice|bill|receipt|ticket|fine|letter|statement|payslip|quote|offer)s")
_OF_A_HEADING = 200
_GOT = "had|got|gotten|received|took|taken|did|done|went (?:for|to|on)"
# A "car service" is not a car.
_PHRASE_END = rf"\b(?! (?!(?:{'|'.join(sorted(english.STOP_WORDS))}|today|yesterday|last|again"
_PHRASE_END += r"|done)\b)[a-z])"


def is_stated(noun: str, hits: Sequence[Hit]) -> bool:
    """Whether one of the best memories gives the number of these itself."""
    return _has(rf"{_NUMBER} (?:\w+ ){{0,2}}{re.escape(noun)}\b", _best(hits))


def counted(asked: Times, hits: Sequence[Hit], library: Library, today: date) -> list[Dated]:
    """Oldest first. Nothing if a memory has the number, or there are too many to read."""
    event = asked.event
    terms = event.telling_terms | (event.terms & _PARTICLES)
    if not event.telling_terms - _UNSAID_IN_A_CALENDAR:
        return []
    named = terms - _UNSAID_IN_A_CALENDAR
    wanted = [(named, EVERYTHING)]
    if asked.noun and _PAPERS.fullmatch(asked.head):
        # Some of the question's words may be in the sender's name alone.
        head = frozenset(vocabulary.terms([asked.head])[0])
        wanted += [(head, Filter(person=word)) for word in vocabulary.telling_words(event.text)]
    found: dict[str, Hit] = {}
    for some, where in wanted:
        total, held = occurrences.holding(some, library, where)
        if total > len(held):
            return []
        found |= {hit.memory.id: hit for hit in held}
    told = tellings(event, [*found.values()], library.is_mine)
    told = [one for one in told if named <= one.held_around and _is_doers(asked, one, library)]
    read = [*_best(hits), *(one.hit for one in told)]
    if asked.noun:
        return _things(asked, told, read, library, today)
    if _has(rf"{_ORDINAL} time\b", read) or _are_repeats_told(terms, read):
        return []
    told = [one for one in told if terms <= _titled(one)]
    times = occurrences.occasions(event, told, today)
    # One remark in passing, as "the beach was lovely", is too little to say "once".
    remark = times[0].telling if len(times) == 1 and times[0].dating.basis == "told" else None
    return [] if remark and not event.terms <= remark.held else times


def _things(
    asked: Times, told: Sequence[Telling], read: Sequence[Hit], library: Library, today: date
) -> list[Dated]:
    event, is_compound = asked.event, " " in asked.noun
    one_of = f"(?:{'|'.join(map(re.escape, vocabulary.singulars(asked.head)))})"
    own = (one.sentence for one in told if library.is_mine(one.hit.memory))
    numbered = rf"(?:{_NUMBER} (?:\w+ ){{0,2}}{asked.head}|{_ORDINAL} (?:\w+ )?{one_of})\b"
    if _has(numbered, read) or any(asked.head in english.words(sentence) for sentence in own):
        return []
    named = re.compile(rf"(?<!the )\b{one_of}{_PHRASE_END}")
    # "My flu shot" is one more of them, and "my car" is the same as ever.
    article = "an?|another|my" if is_compound else "an?|another"
    verb = _GOT if event.telling_terms <= set(vocabulary.terms([asked.noun])[0]) else r"\w+"
    got = re.compile(
        rf"\b(?:{verb}) (?:{article}) (?:\w+ ){{0,3}}{one_of}{_PHRASE_END}"
        rf"|\b{one_of} (?:done|again)\b|^another (?:\w+ )?{one_of}{_PHRASE_END}"
    )
    papers, others = [], []
    for one in told:
        memory = one.hit.memory
        title, sentence = dating.plain(memory.title or ""), dating.plain(one.sentence)
        if memory.kind == "document" or (memory.kind == "email" and not library.is_mine(memory)):
            heading = f"{title}\n{dating.plain(memory.body[:_OF_A_HEADING])}"
            if _PAPERS.fullmatch(asked.head):
                is_one = not follows_up(memory) and re.search(rf"(?<!the )\b{one_of}\b", heading)
            else:
                is_one = is_compound and is_receipt(memory) and named.search(heading)
            if is_one and one.written and one.written <= today and not one.is_unreal:
                papers.append(Dated(dating.on(one.written, "own"), one))
        elif event.telling_terms <= _titled(one) and (named.search(title) or got.search(sentence)):
            others.append(one)
    apart = [
        one
        for one in occurrences.occasions(event, others, today)
        if all(abs(one.period.first - p.period.first) > occurrences.STILL_TALKED_OF for p in papers)
    ]
    within = [one for one in papers if event.may_fall_in(one.period)]
    return sorted([*within, *apart], key=lambda one: one.period.first)


def _titled(one: Telling) -> frozenset[str]:
    """The terms of the sentence, with those that a note's title or a calendar adds."""
    memory = one.hit.memory
    if memory.kind == "event":
        return one.held | _UNSAID_IN_A_CALENDAR
    title = memory.title if memory.kind == "note" else None
    return one.held.union(*vocabulary.terms([title or ""]))


def _is_doers(asked: Times, one: Telling, library: Library) -> bool:
    """Not so with "the beach inspired you", though it is the doer who says it."""
    said, doer = set(english.words(one.sentence)), asked.event.doer
    is_of_you = said & english.SECOND_PERSON and not said & english.FIRST_PERSON
    is_speaking = doer and is_by(doer, one.hit.memory, library.is_mine)
    return not one.is_anothers and not (is_of_you and is_speaking)


def _are_repeats_told(terms: frozenset[str], hits: Iterable[Hit]) -> bool:
    """Of this deed, as in "I have been nine times", and not of another in the same memory."""
    said = [one for hit in hits for one in sentences_of(hit) if _REPEATS.search(one)]
    return any(map(_SO_FAR.search, said)) or any(map(terms.intersection, vocabulary.terms(said)))


def _best(hits: Sequence[Hit]) -> list[Hit]:
    return [hit for hit in hits if hit.score >= hits[0].score - _MARGIN]


def _has(pattern: str, hits: Iterable[Hit]) -> bool:
    return any(re.search(pattern, hit.passage, re.IGNORECASE) for hit in hits)
