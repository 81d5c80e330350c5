"""Which of the memories that speak of an event settles its date."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from keepsake.chat.reckoning.dating import Dating
from keepsake.chat.reckoning.events import Event
from keepsake.chat.reckoning.tellings import Telling
from keepsake.records import Hit

# On the scale of the search's scores, where one point makes a memory e times as likely.
_FOR_WORDS, _FOR_A_DATE, _PER_SENTENCE_AWAY, _FOR_WRONG_TENSE = 3.0, 1.5, 0.4, 2.5
_MARGIN = 3.0
_LEAST_SHARE = 0.3


@dataclass(frozen=True, slots=True)
class Dated:
    telling: Telling
    dating: Dating
    # An older memory that gave another date for it.
    replaced: "Dated | None" = None

    @property
    def citations(self) -> tuple[Hit, ...]:
        return (self.telling.hit,)


def settled(event: Event, told: Sequence[Telling]) -> Dated | None:
    """None if the memory that tells of it best does not date it."""
    fitting = [
        one
        for one in told
        if not one.is_anothers and (not one.dating or event.may_fall_in(one.dating.period))
    ]
    if not fitting:
        return None
    best = max(fitting, key=lambda one: _merit(event, one))
    if best.dating is None or best.hit.score < told[0].hit.score - _MARGIN:
        return None
    if best.share_around < _LEAST_SHARE and best is not told[0]:
        return None
    return _as_last_arranged(Dated(best, best.dating), fitting)


def _merit(event: Event, one: Telling) -> float:
    merit = one.hit.score + _FOR_WORDS * (one.share + one.share_around) / 2
    if one.dating:
        merit += _FOR_A_DATE / (1 + (one.dating.basis == "fresh"))
        merit -= _PER_SENTENCE_AWAY * one.distance
    if event.tense in ("past", "future") and one.is_plan != (event.tense == "future"):
        merit -= _FOR_WRONG_TENSE
    return merit


def _as_last_arranged(best: Dated, told: Sequence[Telling]) -> Dated | None:
    if not best.telling.is_plan:
        return best
    versions = [
        Dated(one, one.dating)
        for one in told
        if one.dating
        and one.is_plan
        and one.share_around >= best.telling.share_around
        and one.hit.score >= best.telling.hit.score - _MARGIN
    ]
    changes = [one for one in versions if one.telling.announces_change]
    newest = max([best, *changes], key=_order)
    if not newest.telling.announces_change:
        return best
    older = [
        one
        for one in versions
        if _order(one) < _order(newest) and one.dating.period.first != newest.dating.period.first
    ]
    return Dated(newest.telling, newest.dating, older[0] if older else None)


def _order(dated: Dated) -> date:
    return dated.telling.written or date.min
