"""Each result as a bare phrase, and as a sentence that shows the working."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from keepsake.chat.reckoning.asking import FromToday, HowMany, InOrder, Times, Unit, When
from keepsake.chat.reckoning.choosing import Dated
from keepsake.chat.reckoning.lengths import Length
from keepsake.chat.reckoning.tallies import Tally
from keepsake.chat.reckoning.tellings import IsMine
from keepsake.days import describe_day
from keepsake.recall import periods
from keepsake.recall.periods import Period
from keepsake.records import ME, PICTURES, Hit

_LONGEST_QUOTE = 240
_LONGEST_NAME = 60
_MOST_LISTED = 8
_TIMES = {1: "Once", 2: "Twice"}
_AS_THEIRS = {"i": "you", "we": "you", "my": "your", "our": "your", "me": "you", "us": "you"}


@dataclass(frozen=True, slots=True)
class Result:
    phrase: str
    sentence: str
    citations: Sequence[Hit]
    # It is kept after an erasure, so it holds nothing of the question or of any memory.
    reason: str


class Wording:
    def __init__(self, is_mine: IsMine) -> None:
        self._is_mine = is_mine

    def when(self, asked: When, dated: Dated, is_yearly: bool) -> Result:
        period = _coarsened(dated.period, asked.unit)
        phrase, opening = _phrase(period), _adverb(period)
        if dated.dating.basis == "told" and period.grain == "day":
            opening = f"on or before {describe_day(period.first)}"
        elif asked.event.tense == "past" and dated.telling and dated.telling.is_plan:
            opening = f"it was planned for {phrase}"
        if is_yearly:
            opening = _adverb(period)
            phrase, opening = (s.removesuffix(f" {period.first.year}") for s in (phrase, opening))
        source = self._source(dated, on_its_own=is_yearly or period.grain != "day")
        sentence = f"{_capital(opening)}: {source}.{self._conflict(dated)}"
        reason = "The date was worked out from a memory's words and its own day."
        if asked.event.order:
            reason = "The memories that tell of it were dated and put in order."
        return Result(_capital(phrase), sentence, dated.citations, reason)

    def wrote(self, dated: Dated) -> Result:
        sentence = f"{_capital(self._source(dated, on_its_own=True))}."
        reason = "It is the day on which that memory was written."
        return Result(_phrase(dated.period), sentence, dated.citations, reason)

    def from_today(self, asked: FromToday, dated: Dated, length: Length) -> Result:
        phrase = f"{length} ago" if asked.side == "ago" else str(length)
        opening = _hedged(length, f"{length} {'from today' if asked.side == 'until' else 'ago'}")
        if not length.count:
            phrase = opening = "Today"
        working = f": {self._source(dated)}" if dated.telling else ""
        sentence = f"{opening}, {_adverb(dated.period)}{working}.{self._conflict(dated)}"
        reason = "The date was worked out, and the time between it and today."
        return Result(phrase, sentence, dated.citations, reason)

    def between(self, one: Dated, other: Dated, length: Length) -> Result:
        one, other = sorted((one, other), key=lambda dated: dated.period.first)
        sentence = f"{_hedged(length, str(length))}, from {_phrase(one.period)} "
        sentence += f"to {_phrase(other.period)}.{self._sources(one, other)}"
        reason = "Each event was looked up and dated, and the time between them worked out."
        return Result(str(length), sentence, _cited(one, other), reason)

    def in_order(self, asked: InOrder, one: Dated, other: Dated) -> Result:
        is_before = one.period.first < other.period.first
        if asked.wants == "side":
            phrase = "Before" if is_before else "After"
        elif is_before == (asked.wants == "earlier"):
            phrase = _as_theirs(asked.one.label)
        else:
            phrase, one, other = _as_theirs(asked.other.label), other, one
        sentence = f"{phrase}: that was {_adverb(one.period)}, and the other "
        sentence += f"{_adverb(other.period)}.{self._sources(one, other)}"
        reason = "Each event was looked up and dated, and the dates compared."
        return Result(phrase, sentence, _cited(one, other), reason)

    def times(self, asked: Times, occasions: Sequence[Dated]) -> Result:
        count = len(occasions)
        found = "one" if count == 1 else f"{count} {asked.noun or 'times'}"
        lead = ", most recently" if count > _MOST_LISTED else ""
        listed = "; ".join(map(_occasion, occasions[-_MOST_LISTED:]))
        sentence = f"I found {found}{lead}: {listed}. Any told in other words are not counted."
        phrase = str(count) if asked.noun else _TIMES.get(count, str(count))
        reason = "The memories that tell of it were dated, and each occasion counted once."
        return Result(phrase, sentence, _cited(*occasions), reason)

    def how_many(self, asked: HowMany, tally: Tally) -> Result:
        noun = asked.noun
        if tally.count == 1:
            noun = noun.replace("entries", "entry").removesuffix("s")
        parts = [
            f"I found {f'{tally.count:,}' if tally.count else 'no'} {noun}",
            tally.sender and f"from {'you' if tally.sender == ME else tally.sender}",
            "from other people" if tally.is_received else None,
            tally.topic and f"matching “{tally.topic}”",
            f"dated {_adverb(tally.period)}" if tally.period else None,
        ]
        reason = "All the memories of that kind that match were counted."
        return Result(str(tally.count), " ".join(filter(None, parts)) + ".", tally.newest, reason)

    def _sources(self, *both: Dated) -> str:
        said = dict.fromkeys(self._source(one, on_its_own=True) for one in both if one.telling)
        return "".join(f" {_capital(source)}." for source in said)

    def _source(self, dated: Dated, on_its_own: bool = False) -> str:
        if (telling := dated.telling) is None:
            return ""
        memory, written, quote = telling.hit.memory, telling.written, telling.quote
        if memory.kind == "event":
            return f"your calendar has {_quoted(memory.title or quote)}"
        if memory.kind in PICTURES:
            taken = f" of {describe_day(written)}" if written else ""
            return f"a {memory.kind}{taken} shows {_quoted(quote)}"
        who = "you" if self._is_mine(memory) else memory.author
        said = f"{who[:_LONGEST_NAME]} wrote" if who else f"the {memory.kind} says"
        if written is None:
            return f"{said} {_quoted(quote)}"
        day = f"on {describe_day(written)}"
        if dated.period.grain == "day" and not on_its_own:
            after = (written - dated.period.first).days
            day = {0: "that day", 1: "the next day", -1: "the day before"}.get(after, day)
        return f"{day} {said} {_quoted(quote)}"

    def _conflict(self, dated: Dated) -> str:
        return (
            f" An earlier memory gave {_phrase(dated.replaced.period)}." if dated.replaced else ""
        )


def _cited(*dated: Dated) -> list[Hit]:
    return list({hit.memory.id: hit for one in dated for hit in one.citations}.values())


def _occasion(dated: Dated) -> str:
    if (telling := dated.telling) is None:
        return _phrase(dated.period)
    memory = telling.hit.memory
    title = memory.title if memory.kind in ("event", "email", "document") else None
    return f"{_phrase(dated.period)}, {_quoted(title or telling.sentence, _LONGEST_NAME)}"


def _coarsened(period: Period, unit: Unit | None) -> Period:
    # A week that runs over a month's end goes with most of its days.
    middle = period.first + (period.last - period.first) / 2
    if unit == "year":
        return Period(middle, middle, "year")
    is_vague_week = period.rough and period.grain in ("week", "weekend")
    if (unit == "month" or is_vague_week) and period.grain in ("day", "weekend", "week"):
        return replace(period, first=middle, last=middle, grain="month", rough=is_vague_week)
    return period


def _phrase(period: Period) -> str:
    return f"{'around ' * period.rough}{periods.describe(period)}"


def _adverb(period: Period) -> str:
    if period.rough:
        return _phrase(period)
    if period.first == date.min:
        return f"up to {describe_day(period.last)}"
    if period.last == date.max:
        return f"from {describe_day(period.first)} on"
    word = {"day": "on", "weekend": "on", "stretch": "from"}.get(period.grain, "in")
    return f"{word} {periods.describe(period)}"


def _hedged(length: Length, phrase: str) -> str:
    return phrase if length.is_exact else f"About {phrase}"


def _quoted(text: str, longest: int = _LONGEST_QUOTE) -> str:
    text = text.rstrip(".")
    return f"“{text if len(text) <= longest else text[:longest] + '…'}”"


def _as_theirs(label: str) -> str:
    return _capital(" ".join(_AS_THEIRS.get(word.lower(), word) for word in label.split()))


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
