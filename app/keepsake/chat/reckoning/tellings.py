"""What each memory says of an event: in which sentence, how fully, and with what date."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from keepsake import moments
from keepsake.chat.reckoning import dating, vocabulary
from keepsake.chat.reckoning.dating import Dating
from keepsake.chat.reckoning.events import Event
from keepsake.recall import english
from keepsake.records import ASSISTANT, ME, MEDIA, PICTURES, Hit, Memory

IsMine = Callable[[Memory], bool]

_SENTENCE = re.compile(
    r"[^\s.!?](?:[^.!?\n\f]|\.(?=\w)|(?<=\b[DMS][rst])\.|(?<=\bMrs)\.|(?<=\b[ap]\.m)\.(?= [a-z])"
    r"|(?<=\b(?:Jan|Feb|Mar|Apr|Aug|Sep|Oct|Nov|Dec))\.(?= \d))*[.!?]*"
)
_CLAUSE_BREAK = re.compile(r"[;—–]| - |, (?!\d)|\b(?:but|and|so|because|after|before|while)\b")
_MOVED_TO = re.compile(r"\b(?:to|until|till|now|for) (?:\w+day,? )?(?:the )?$")
_CHANGE = re.compile(
    r"\b(?:(?:moved|pushed|put|brought|changed|shifted|extended)\b.{0,60}\b(?:to|back|forward|until)"
    r"|re-?scheduled|re-?booked|postponed|(?:new|updated) (?:\w+ )?(?:date|deadline)|instead"
    r"|is now|\d(?:st|nd|rd|th) now)\b"
)
_CALLED_OFF = re.compile(r"\b(?:cancell?ed|called off|fell through)\b")
_MEANT_TO = re.compile(
    r"\b(?:(?:was|were) (?:going|supposed|meant|due|planning|hoping)|planned|wanted|hoped) to\b.*"
    r"\bbut\b|\bbut (?:it|that) (?:was |got )?(?:cancell?ed|called off|fell through|rained off)"
)
_MISSED = re.compile(r"\b(?:missed|skipped|(?:did|could)(?: not|n'?t) (?:go|make))\b")
_DENIAL = re.compile(r"\b(?:not|never|didnt|havent|couldnt|missed|skipped|if|wish)\b|n't\b")
_BUYING = "buy get order pay"
_RECEIPT = re.compile(r"\b(?:receipt|purchase|order|invoice)\b")
_LATER_ON = re.compile(
    r"^(?:re|fwd?):|\b(?:review|rate|refund|return|shipped|delivered|reminder|overdue)"
)
_CONFIRMATION = re.compile(r"\b(?:confirm(?:ed|ation)|completed?|congratulations on)\b")
_SPEAKER = frozenset({"i", "im", "ive", "my"})
# How many sentences away a time can stand and still be the event's.
_REACH = 2


@dataclass(frozen=True, slots=True)
class Telling:
    hit: Hit
    # The sentence that tells of the event, and the same together with the one that dates it.
    sentence: str
    quote: str
    # The event's terms that are in the sentence, and in the whole passage with its labels.
    held: frozenset[str]
    held_around: frozenset[str]
    dating: Dating | None
    # In sentences, from the one that tells of the event to the one that dates it.
    distance: int
    # Its author speaks of their own doings, and they are not who was asked about.
    is_anothers: bool
    # It asks about the event, denies it, or calls it off.
    is_unreal: bool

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
        return bool(_CHANGE.search(dating.plain(self.quote)))

    @property
    def calls_off(self) -> bool:
        return bool(_CALLED_OFF.search(dating.plain(self.sentence)))


def tellings(event: Event, hits: Sequence[Hit], is_mine: IsMine) -> list[Telling]:
    """In the order of the hits. What an AI wrote is no evidence of what happened."""
    return [_telling(event, hit, is_mine) for hit in hits if hit.memory.author != ASSISTANT]


def sentences_of(hit: Hit) -> list[str]:
    memory = hit.memory
    passage = moments.unmarked(hit.passage) if memory.kind in MEDIA else hit.passage
    return _SENTENCE.findall(passage) or [memory.title or memory.kind]


def _telling(event: Event, hit: Hit, is_mine: IsMine) -> Telling:
    memory, sentences = hit.memory, sentences_of(hit)
    heading = " ".join(filter(None, [memory.title, memory.place, *memory.tags]))
    people = " ".join(filter(None, [memory.author, memory.thread, *memory.recipients]))
    in_heading, in_people, *held = (
        event.terms.intersection(terms) for terms in vocabulary.terms([heading, people, *sentences])
    )
    if memory.kind in ("event", *PICTURES):
        held = [terms | in_heading for terms in held]
    shares = [event.share_in(terms) for terms in held]
    written = dating.day_of(memory)
    dates = [dating.said_in(sentence, written) for sentence in sentences]

    def aptness(n: int) -> float:
        return shares[n] + 0.3 * bool(dates[n] and shares[n]) - 0.2 * sentences[n].endswith("?")

    told = max(range(len(sentences)), key=aptness)
    sentence = sentences[told]
    # All of a memory is about what its title names.
    is_of_one_thing = not shares[told] or event.share_in(in_heading) > shares[told]
    reach = len(sentences) if is_of_one_thing else _REACH
    near = [n for n in range(len(sentences)) if dates[n] and abs(n - told) <= reach]
    # What is said first sets the time for what follows.
    dated = min(near, key=lambda n: (abs(n - told), n), default=told)
    found = _nearest(event, sentences[dated], dates[dated]) if near else None
    if written and (own := _of_its_own_day(memory, sentence, written, found)):
        found, dated = own, told
    elif written and not found and dating.tense_of(sentence) != "future":
        is_opening = not told and not hit.start and memory.kind == "note" and is_mine(memory)
        if (is_opening and shares[0] and dating.is_of_the_day(memory.title, sentences)) or (
            _confirms(event, memory, sentence, in_heading | held[told]) and not is_mine(memory)
        ):
            found = dating.on(written, "own")
    if sentence.endswith("?") and dated == told + 1:
        # "Have you been to Rome? I went in May."
        sentence = sentences[dated]
    first, last = sorted((told, dated))
    return Telling(
        hit=hit,
        sentence=sentence,
        quote=" ".join(" ".join(sentences[first : last + 1]).split()),
        held=held[told],
        held_around=in_heading.union(in_people, *held),
        dating=found,
        distance=last - first,
        is_anothers=_is_anothers(event, memory, sentence, is_mine),
        is_unreal=_is_unreal(event, memory, sentence),
    )


def _of_its_own_day(
    memory: Memory, sentence: str, written: date, said: Dating | None
) -> Dating | None:
    # A date that is printed on what was photographed wins over the day of the photo.
    is_explicit = said and said.period.is_explicit
    if memory.kind == "event" or (memory.kind in PICTURES and not is_explicit):
        return dating.on(written, "own")
    return None if said else dating.as_news(sentence, written)


def is_receipt(memory: Memory) -> bool:
    title = dating.plain(memory.title or "")
    return bool(_RECEIPT.search(title)) and not follows_up(memory)


def follows_up(memory: Memory) -> bool:
    """Whether it is a reply, a reminder or other later news of something."""
    return bool(_LATER_ON.search(dating.plain(memory.title or "")))


def _confirms(event: Event, memory: Memory, sentence: str, held: frozenset[str]) -> bool:
    """Whether it is the receipt or the confirmation, which is sent on the day of the deed."""
    if memory.kind not in ("email", "document") or not event.objects or not event.is_named_by(held):
        return False
    deed = event.terms - event.objects
    if deed and deed <= set(vocabulary.terms([_BUYING])[0]) and is_receipt(memory):
        return True
    is_confirmed = _CONFIRMATION.search(f"{memory.title} {sentence}".lower())
    return bool(deed and deed <= held and is_confirmed) and not follows_up(memory)


def _nearest(event: Event, sentence: str, dates: list[Dating]) -> Dating:
    """Of several times in a sentence, the one whose own clause says most of the event."""
    if len(dates) == 1:
        return dates[0]
    text = dating.plain(sentence)
    moved_to = [one for one in dates if _MOVED_TO.search(text[: one.period.start])]
    if moved_to and _CHANGE.search(text):
        return moved_to[-1]
    clauses = [_clause(text, one.period.start, one.period.end) for one in dates]
    shares = [event.share_in(set(terms)) for terms in vocabulary.terms(clauses)]

    def aptness(n: int) -> tuple[float, bool, bool]:
        return shares[n], dates[n].basis == "said", dates[n].period.is_explicit

    best = dates[max(range(len(dates)), key=aptness)].period
    # "Last year, on 3 March" is one time, said twice.
    inside = (d for d in dates if best.first <= d.period.first and d.period.last <= best.last)
    same = (one for one in inside if one.period is best or one.period.is_explicit)
    return min(same, key=lambda one: one.period.last - one.period.first)


def _clause(text: str, start: int, end: int) -> str:
    breaks = [match.start() for match in _CLAUSE_BREAK.finditer(text)]
    first = max((at for at in breaks if at <= start), default=0)
    return text[first : min((at for at in breaks if at >= end), default=len(text))]


def _clauses(event: Event, sentence: str) -> tuple[list[str], int | None]:
    """With the place of the one that says most of the event, if any says anything."""
    clauses = _CLAUSE_BREAK.split(dating.plain(sentence))
    shares = [event.share_in(set(terms)) for terms in vocabulary.terms(clauses)]
    return clauses, shares.index(max(shares)) if any(shares) else None


def _is_unreal(event: Event, memory: Memory, sentence: str) -> bool:
    """Judged by the clause that names the event: "we went, but didn't stay" is real."""
    text = dating.plain(sentence)
    if _MEANT_TO.search(text):
        return True
    if not (text.endswith("?") or _DENIAL.search(text) or _CALLED_OFF.search(text)):
        return False
    clauses, at = _clauses(event, text)
    if at is None and memory.kind == "event":
        # The entry's title names it, and "can't read small print" is only a remark.
        return bool(_CALLED_OFF.search(text) or _MISSED.search(text))
    clause = clauses[at or 0].replace("can't wait", "")
    asks = text.endswith("?") and (
        clause.endswith("?") or not english.AUXILIARIES.isdisjoint(english.words(text)[:1])
    )
    return asks or bool(_DENIAL.search(clause) or _CALLED_OFF.search(clause))


def _is_anothers(event: Event, memory: Memory, sentence: str, is_mine: IsMine) -> bool:
    if not event.doer or is_by(event.doer, memory, is_mine):
        return False
    said = set(english.words(sentence))
    is_addressed = not said.isdisjoint(english.SECOND_PERSON)
    if event.doer == ME:
        return bool(memory.author and said & _SPEAKER) and not is_addressed
    # A name that is only called out, as in "Thanks, Ana!", is not who the sentence is about.
    name = re.escape(event.doer.split()[0])
    if re.search(rf"(?<!, )(?<!hey )(?<!hi )\b{name}\b(?![,!])", sentence, re.IGNORECASE):
        # "The surgery was dear, and Mum lent me the money" is not of Mum's surgery.
        clauses, at = _clauses(event, sentence) if f"{event.doer}'s" in event.text else ([], None)
        return at is not None and not re.search(name, " ".join(clauses[: at + 1]), re.IGNORECASE)
    if said & _SPEAKER and not is_addressed:
        return True
    around = [memory.title, memory.body[:5000], *memory.entities, *memory.tags]
    is_named = re.search(rf"\b{name}\b(?![,!])", " ".join(filter(None, around)), re.IGNORECASE)
    return not is_named and not is_addressed


def is_by(doer: str, memory: Memory, is_mine: IsMine) -> bool:
    if doer == ME:
        return is_mine(memory)
    # "Mel" is Melanie.
    names = english.words(memory.author or "")
    return all(any(name.startswith(word) for name in names) for word in english.words(doer))
