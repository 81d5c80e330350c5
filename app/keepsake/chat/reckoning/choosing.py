"""Which of the memories that speak of an event settles its date."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from keepsake.chat.reckoning import dating
from keepsake.chat.reckoning.dating import Dating
from keepsake.chat.reckoning.events import Event
from keepsake.chat.reckoning.tellings import Telling
from keepsake.recall.periods import Period
from keepsake.records import Hit

# On the scale of the search's scores, where one point makes a memory e times as likely.
_FOR_WORDS, _FOR_A_DATE, _PER_SENTENCE_AWAY, _FOR_WRONG_TENSE = 3.0, 1.5, 0.4, 2.5
_MARGIN = 3.0
_LEAST_SHARE = 0.3


@dataclass(frozen=True, slots=True)
class Dated:
    dating: Dating
    # None if the question itself gave the date.
    telling: Telling | None
    # An older memory that gave another date for it.
    replaced: "Dated | None" = None

    @property
    def period(self) -> Period:
        return self.dating.period

    @property
    def citations(self) -> tuple[Hit, ...]:
        return (self.telling.hit,) if self.telling else ()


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
    is_about_it = event.share_in(best.held_around) >= _LEAST_SHARE
    return best if is_about_it and event.required <= best.held_around else None


def settled(event: Event, told: Sequence[Telling]) -> Dated | None:
    """None if the memory that tells of it best does not date it."""
    best = best_of(event, told)
    if best is None:
        return None
    if best.dating is None:
        return _by_its_telling(event, best)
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
    if event.tense in ("past", "future") and one.is_plan != (event.tense == "future"):
        merit -= _FOR_WRONG_TENSE
    return merit


def _by_its_telling(event: Event, best: Telling) -> Dated | None:
    """People tell of things soon after."""
    if best.written and event.tense == "past" and dating.tense_of(best.sentence) == "past":
        found = dating.on(best.written, "told")
        return Dated(found, best) if event.may_fall_in(found.period) else None
    return None


def _as_last_arranged(event: Event, best: Telling, told: Sequence[Telling]) -> Dated | None:
    """None if it has since been called off, or moved to a day that cannot be made out."""
    close = [one for one in told if one.hit.score >= best.hit.score - _MARGIN]
    same = [one for one in close if one.held_around >= best.held_around & event.telling_terms]
    newer = [one for one in close if _moment(one) > _moment(best)]
    if any(one.calls_off and one in same for one in newer):
        return None
    if any(one.announces_change and not (one.dating and one in same) for one in newer):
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
