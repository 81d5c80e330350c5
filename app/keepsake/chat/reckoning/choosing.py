"""Which of the memories that speak of an event settles its date."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from keepsake.chat.reckoning import dating
from keepsake.chat.reckoning.dating import Dating
from keepsake.chat.reckoning.events import Event
from keepsake.chat.reckoning.tellings import Telling, tellings
from keepsake.chat.request import Library
from keepsake.recall.periods import Period
from keepsake.records import Hit

# On the scale of the search's scores, where one point makes a memory e times as likely.
_FOR_WORDS, _FOR_A_DATE, _PER_SENTENCE_AWAY, _FOR_WRONG_TENSE = 3.0, 1.5, 0.4, 2.5
_MARGIN = 3.0
_LEAST_SHARE, _CLEAR_SHARE = 0.3, 0.5
_TURNS_BEFORE, _TURNS_AFTER = 4, 2
_OF_A_TURN = 1000


@dataclass(frozen=True, slots=True)
class Dated:
    dating: Dating
    # None if the question itself gave the date.
    telling: Telling | None
    # An older memory that gave another date for it.
    replaced: "Dated | None" = None
    # The message that names the event, where it is another of the same chat that dates it.
    named_in: Hit | None = None

    @property
    def period(self) -> Period:
        return self.dating.period

    @property
    def citations(self) -> tuple[Hit, ...]:
        return tuple(filter(None, (self.named_in, self.telling.hit if self.telling else None)))


def fitting(event: Event, told: Sequence[Telling]) -> list[Telling]:
    return [
        one
        for one in told
        if not one.is_anothers and (not one.dating or event.may_fall_in(one.dating.period))
    ]


def best_of(event: Event, told: Sequence[Telling]) -> Telling | None:
    """The memory that tells of the event, if one clearly does."""
    real = [one for one in fitting(event, told) if not one.is_unreal]
    best = max(real, key=lambda one: _merit(event, one), default=None)
    if best is None or best.hit.score < told[0].hit.score - _MARGIN:
        return None
    # With few of the question's words it takes the search's word for it, and a date close by.
    is_trusted = best is real[0] and best.distance <= 1
    least = _LEAST_SHARE if is_trusted else _CLEAR_SHARE
    held = best.held_around if best is real[0] else best.held
    return best if event.share_in(held) >= least and event.is_named_by(best.held_around) else None


def settled(event: Event, told: Sequence[Telling], library: Library) -> Dated | None:
    """None if neither the memory that tells of it best nor the talk around that dates it."""
    best = best_of(event, told)
    if best is None:
        return None
    if best.dating is None:
        return _by_the_talk_around(event, best, library) or _by_its_telling(event, best)
    if event.is_arranging and event.tense == "past" and best.is_plan:
        is_calendar = best.hit.memory.kind == "event"
        return (
            Dated(dating.on(best.written, "told"), best)
            if best.written and not is_calendar
            else None
        )
    if best.dating.basis == "begun" and event.tense not in ("past", None):
        return None
    if best.is_plan or best.hit.memory.kind == "event":
        return _as_last_arranged(event, best, fitting(event, told))
    return Dated(best.dating, best)


def _merit(event: Event, one: Telling) -> float:
    shares = event.share_in(one.held) + event.share_in(one.held_around)
    merit = one.hit.score + _FOR_WORDS * shares / 2
    if one.dating:
        merit += _FOR_A_DATE / (1 + (one.dating.basis == "told"))
        merit -= _PER_SENTENCE_AWAY * one.distance
    is_wrong = {"past": one.is_plan and not event.is_arranging, "future": not one.is_plan}
    return merit - _FOR_WRONG_TENSE * is_wrong.get(event.tense or "", False)


def _by_the_talk_around(event: Event, best: Telling, library: Library) -> Dated | None:
    """A story told over several messages says when only once, and mostly at its start."""
    memory = best.hit.memory
    if best.is_plan or event.tense in ("present", "future"):
        return None
    turns = library.turns_around(memory.id, _TURNS_BEFORE)
    if memory not in turns:
        return None
    at = turns.index(memory)
    near = [*turns[:at][::-1], *turns[at + 1 : at + 1 + _TURNS_AFTER]]
    own = [
        Hit(turn, 0, min(len(turn.body), _OF_A_TURN))
        for turn in near
        if turn.author == memory.author
    ]
    for one in fitting(event, tellings(event, own, library.is_mine)):
        if one.dating and one.dating.basis in ("said", "begun") and not one.is_plan:
            return Dated(one.dating, one, named_in=best.hit)
    return None


def _by_its_telling(event: Event, best: Telling) -> Dated | None:
    is_told = best.held and event.tense in ("past", None)
    found = is_told and best.written and dating.as_told(best.sentence, best.written)
    return Dated(found, best) if found and event.may_fall_in(found.period) else None


def _as_last_arranged(event: Event, best: Telling, told: Sequence[Telling]) -> Dated | None:
    """None if it has since been called off, or moved to a day that cannot be made out."""
    named = best.held_around & event.telling_terms
    same = [one for one in told if named <= one.held_around]
    for one in told:
        is_related = one.hit.score >= best.hit.score - _MARGIN or len(named & one.held) > 1
        is_unclear = one.announces_change and is_related and not (one.dating and one in same)
        if _moment(one) > _moment(best) and (is_unclear or (one.calls_off and one in same)):
            return None
    plans = [one for one in same if one.is_plan and not one.is_unreal]
    newest = max([best, *(one for one in plans if one.announces_change)], key=_moment)
    if newest.dating is None:
        return None
    period = newest.dating.period
    others = [
        Dated(one.dating, one)
        for one in plans
        if one.dating
        and newest.announces_change
        and _moment(one) < _moment(newest)
        and not one.dating.period.first <= period.first <= one.dating.period.last
    ]
    return Dated(newest.dating, newest, others[0] if others else None)


def _moment(one: Telling) -> datetime:
    time = one.hit.memory.time
    return time.replace(tzinfo=None) if time and one.written else datetime.min
