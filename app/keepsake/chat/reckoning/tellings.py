"""What each memory says of an event: in which sentence, how fully, and with what date."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from keepsake.chat.reckoning import dating, vocabulary
from keepsake.chat.reckoning.dating import Dating
from keepsake.chat.reckoning.events import Event
from keepsake.recall import english
from keepsake.recall.periods import Period
from keepsake.records import ASSISTANT, ME, PICTURES, Hit, Memory

IsMine = Callable[[Memory], bool]

_SENTENCE = re.compile(
    r"[^\s.!?](?:[^.!?\n\f]|\.(?=\w)|(?<=\b[DMS][rst])\.|(?<=\bMrs)\.|(?<=\b[ap]\.m)\.(?= [a-z])"
    r"|(?<=\b(?:Jan|Feb|Mar|Apr|Aug|Sep|Oct|Nov|Dec))\.(?= \d))*[.!?]*"
)
_CLAUSE_BREAK = re.compile(r"[;—–]| - |, (?!\d)|\b(?:but|and|so|because|after|before|while)\b")
_MOVED_TO = re.compile(r"\b(?:to|until|till|now|is now) (?:\w+day,? )?(?:the )?$")
_CHANGE = re.compile(
    r"\b(?:(?:moved?|pushed|put|brought|changed|shifted|extended)\b[^.]*\b(?:to|back|forward|until)"
    r"|re-?scheduled?|re-?booked|postponed?|new (?:\w+ )?(?:date|deadline)|instead|now$)\b"
)
_SPEAKER = frozenset({"i", "im", "ive", "my", "we", "our", "me"})
_MOST_CHARACTERS = 3000
# How many sentences away a time can stand and still be the event's.
_REACH = 2


@dataclass(frozen=True, slots=True)
class Telling:
    hit: Hit
    # The sentence that tells of the event, and the words that date it, with what lies between.
    sentence: str
    quote: str
    # How much of the event is in the sentence, and in the whole passage with its title.
    share: float
    share_around: float
    dating: Dating | None
    # In sentences, from the one that tells of the event to the one that dates it.
    distance: int
    # Its author speaks of their own doings, and they are not who was asked about.
    is_anothers: bool

    @property
    def written(self) -> date | None:
        return dating.day_of(self.hit.memory)

    @property
    def is_plan(self) -> bool:
        if self.dating and self.written and self.dating.basis == "said":
            period = self.dating.period
            if not period.first <= self.written <= period.last:
                return period.first > self.written
        return dating.tense_of(self.sentence) == "future"

    @property
    def announces_change(self) -> bool:
        return bool(_CHANGE.search(dating.plain(self.quote).rstrip(".!")))


def tellings(event: Event, hits: Sequence[Hit], is_mine: IsMine) -> list[Telling]:
    """In the order of the hits. What an AI wrote is no evidence of what happened."""
    hits = [hit for hit in hits if hit.memory.author != ASSISTANT]
    found = (_telling(event, hit, is_mine) for hit in hits)
    return [telling for telling in found if telling]


def is_by(doer: str, memory: Memory, is_mine: IsMine) -> bool:
    if doer == ME:
        return is_mine(memory)
    # "Mel" is Melanie.
    names = english.words(memory.author or "")
    return all(any(name.startswith(word) for name in names) for word in english.words(doer))


def _telling(event: Event, hit: Hit, is_mine: IsMine) -> Telling | None:
    memory, passage = hit.memory, hit.passage[:_MOST_CHARACTERS]
    spans = list(_SENTENCE.finditer(passage))
    if not spans:
        return None
    labels = " ".join(filter(None, [memory.title, memory.place, *memory.tags]))
    label_terms, *held = map(set, vocabulary.terms([labels, *(span[0] for span in spans)]))
    shares = [event.share_in(terms) for terms in held]
    written = dating.day_of(memory)
    dates = [dating.said_in(span[0], written) for span in spans]

    def aptness(n: int) -> float:
        return shares[n] + 0.3 * bool(dates[n] and shares[n]) - 0.2 * spans[n][0].endswith("?")

    told = max(range(len(spans)), key=aptness)
    sentence = spans[told][0]
    near = [n for n in range(len(spans)) if dates[n] and abs(n - told) <= _REACH]
    if event.share_in(label_terms) > shares[told]:
        near = [n for n in range(len(spans)) if dates[n]]
    # What is said first sets the time for what follows.
    dated = min(near, key=lambda n: (abs(n - told), n), default=told)
    found = _nearest(event, spans[dated][0], dates[dated]) if near else None
    if written and (memory.kind == "event" or (not found and memory.kind in PICTURES)):
        found, dated = Dating(Period(written, written, "day"), "own"), told
    elif written and (not found or dated != told) and dating.is_news(sentence) and not found:
        found, dated = Dating(Period(written, written, "day"), "fresh"), told
    first, last = sorted((told, dated))
    return Telling(
        hit=hit,
        sentence=sentence,
        quote=" ".join(passage[spans[first].start() : spans[last].end()].split()),
        share=shares[told],
        share_around=event.share_in(label_terms.union(*held)),
        dating=found,
        distance=last - first,
        is_anothers=_is_anothers(event, memory, sentence, is_mine),
    )


def _nearest(event: Event, sentence: str, dates: list[Dating]) -> Dating:
    """Of several times in a sentence, the one whose own clause says most of the event."""
    if len(dates) == 1:
        return dates[0]
    text = dating.plain(sentence)
    moved_to = [one for one in dates if _MOVED_TO.search(text[: one.period.start])]
    if moved_to and _CHANGE.search(text):
        return moved_to[-1]
    breaks = [0, *(match.start() for match in _CLAUSE_BREAK.finditer(text)), len(text)]
    clauses = [
        text[
            max(at for at in breaks if at <= one.period.start) : min(
                at for at in breaks if at >= one.period.end
            )
        ]
        for one in dates
    ]
    shares = [event.share_in(set(terms)) for terms in vocabulary.terms(clauses)]
    # An explicit date wins over a relative one, and a day over the year it is in.
    return max(
        zip(dates, shares, strict=True),
        key=lambda pair: (
            pair[1],
            pair[0].basis == "said",
            not pair[0].period.relative,
            pair[0].period.first - pair[0].period.last,
        ),
    )[0]


def _is_anothers(event: Event, memory: Memory, sentence: str, is_mine: IsMine) -> bool:
    if not event.doer or memory.kind not in ("message", "note") or not memory.author:
        return False
    if is_by(event.doer, memory, is_mine):
        return False
    said = set(english.words(sentence))
    if event.doer == ME:
        return bool(said & (_SPEAKER - {"we", "our"})) and said.isdisjoint(english.SECOND_PERSON)
    # A name that is only called out, as in "Thanks, Ana!", is not who the sentence is about.
    name = re.escape(event.doer.split()[0])
    about = re.search(rf"\b{name}\b(?![,!.?]| [-–—])", f"{memory.title} {memory.text}", re.I)
    return not about and said.isdisjoint(english.SECOND_PERSON)
