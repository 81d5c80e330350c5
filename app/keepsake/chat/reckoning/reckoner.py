"""From a question to what is worked out for it. None always leaves the question to the model."""

import re
from collections.abc import Sequence
from dataclasses import replace

from keepsake.chat.reckoning import (
    asking,
    choosing,
    counting,
    dating,
    lengths,
    occurrences,
    tallies,
)
from keepsake.chat.reckoning.asking import (
    Between,
    FromToday,
    HowMany,
    InOrder,
    Times,
    When,
    Which,
    Wrote,
)
from keepsake.chat.reckoning.choosing import Dated
from keepsake.chat.reckoning.dating import Dating
from keepsake.chat.reckoning.events import Event
from keepsake.chat.reckoning.tellings import Telling, is_by, tellings
from keepsake.chat.reckoning.wording import Result, Wording
from keepsake.chat.request import Library, Request
from keepsake.recall.search import Query
from keepsake.records import Answer, Explanation, Hit

_SEARCHED = 12
_MOST_SHOWN = 3


class Reckoner:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._wording = Wording(library.is_mine)

    def reply(self, request: Request, hits: Sequence[Hit]) -> Answer | None:
        """`hits` are the search's best for the question."""
        result = None if request.attached else self._result(request, hits)
        if result is None:
            return None
        text = result.phrase if request.short else result.sentence
        why = Explanation(result.reason)
        return Answer(request.message, text, citations=tuple(result.citations), why=why)

    def spans_memories(self, request: Request) -> bool:
        """Whether it is a question that no one memory could answer."""
        asked = asking.understand(request.message, request.today)
        if isinstance(asked, Wrote):
            return bool(asked.event.order)
        return isinstance(asked, HowMany | Times | Between | InOrder)

    def narrowed(self, request: Request, hits: Sequence[Hit]) -> list[Hit] | None:
        """For who, what or where it was the first, last or next time: that memory, then rivals."""
        asked = asking.understand(request.message, request.today)
        if request.attached or not isinstance(asked, Which):
            return None
        event = asked.event
        told = self._told(event, hits)
        if not told or _is_called_so(event, told[0]):
            return None
        found = occurrences.in_order(event, event.telling_terms, self._library, request.today)
        best = choosing.best_of(event, told)
        # Where the best memory has other words for it, so may the one that is wanted.
        if not found or not best or not event.telling_terms <= best.held:
            return None
        shown = [hit for one in found[:_MOST_SHOWN] for hit in one.citations]
        return [replace(hit, score=hits[0].score) for hit in shown]

    def _result(self, request: Request, hits: Sequence[Hit]) -> Result | None:
        match asked := asking.understand(request.message, request.today):
            case When():
                return self._when(asked, request, hits)
            case Wrote():
                return self._wrote(asked, request, hits)
            case FromToday():
                return self._from_today(asked, request, hits)
            case Between() | InOrder():
                return self._compared(asked, request)
            case Times():
                found = counting.counted(asked, hits, self._library, request.today)
                return self._wording.times(asked, found) if found else None
            case HowMany() if not counting.is_stated(asked.noun, hits):
                tally = tallies.tally(asked, self._library, request.today)
                return self._wording.how_many(asked, tally) if tally else None
        return None

    def _when(self, asked: When, request: Request, hits: Sequence[Hit]) -> Result | None:
        event = asked.event
        dated = self._dated(event, request, hits)
        if dated is None or dated.telling is None:
            return None
        period = dated.period
        is_yearly = event.is_yearly and (event.tense == "present" or period.yearless)
        if is_yearly and (period.grain != "day" or period.rough or asked.unit == "year"):
            return None
        # "When does the band rehearse?" is not answered by the last time that it did.
        is_fixed = period.is_explicit or dated.telling.is_plan
        is_coming = period.last >= request.today
        if event.tense in ("present", "future") and not (is_fixed or is_coming or is_yearly):
            return None
        if event.order == "next" and not is_coming:
            return None
        if event.tense == "past" and period.first > request.today and not is_yearly:
            return None
        result = self._wording.when(asked, dated, is_yearly)
        if event.tense != "past" and not is_coming and not is_yearly:
            return replace(result, sentence=f"{result.sentence} That has passed.")
        return result

    def _wrote(self, asked: Wrote, request: Request, hits: Sequence[Hit]) -> Result | None:
        event = asked.event
        if event.order:
            telling = occurrences.written(asked, self._library, request.today)
        else:
            theirs = [h for h in hits if is_by(event.doer or "", h.memory, self._library.is_mine)]
            told = self._told(event, theirs)
            telling = next((one for one in told if event.share_in(one.held_around) > 0.5), None)
        if telling is None or telling.written is None:
            return None
        return self._wording.wrote(Dated(dating.on(telling.written, "own"), telling))

    def _from_today(self, asked: FromToday, request: Request, hits: Sequence[Hit]) -> Result | None:
        event, today = asked.event, dating.on(request.today, "own").period
        dated = _given(event) or self._dated(event, request, hits)
        if dated is None:
            return None
        is_past = event.tense == "past"
        if dated.period.yearless and (event.is_yearly or not dated.telling):
            period = dating.come_round(dated.period, request.today, is_past)
            dated = replace(dated, dating=replace(dated.dating, period=period))
        if dated.period.first > today.first if is_past else dated.period.last < today.first:
            return None
        length = lengths.between(dated.period, today, asked.unit)
        return self._wording.from_today(asked, dated, length) if length else None

    def _compared(self, asked: Between | InOrder, request: Request) -> Result | None:
        one = self._looked_up(asked.one, request)
        other = one and self._looked_up(asked.other, request)
        if not one or not other or one.period.first == other.period.first:
            return None
        if isinstance(asked, Between):
            length = lengths.between(one.period, other.period, asked.unit)
            return self._wording.between(one, other, length) if length else None
        if one.period.first <= other.period.last and other.period.first <= one.period.last:
            return None
        return self._wording.in_order(asked, one, other)

    def _looked_up(self, event: Event, request: Request) -> Dated | None:
        if given := _given(event):
            return given
        query = Query(event.text, _SEARCHED, today=request.today, evidence_only=True)
        return self._dated(event, request, self._library.search(query, request.job, False))

    def _dated(self, event: Event, request: Request, hits: Sequence[Hit]) -> Dated | None:
        if not event.telling_terms:
            return None
        told = self._told(event, hits)
        settled = choosing.settled(event, told, self._library)
        best = choosing.best_of(event, told)
        if not event.order and best and best.hit.memory.kind == "event" and not event.within:
            # A calendar repeats itself, and the entry that is meant is the nearest.
            event = replace(event, order="last" if event.tense == "past" else "next")
        if not event.order or (best and _is_called_so(event, best)):
            return settled
        # The memories may have only some of the question's words: "tetanus" of "tetanus jab".
        terms = event.telling_terms & best.held if best else event.telling_terms
        if event.share_in(terms) < 0.5:
            terms = event.telling_terms
        found = occurrences.in_order(event, terms, self._library, request.today)
        if event.order == "next" and settled and settled.replaced:
            found = [one for one in found if one.period.first != settled.replaced.period.first]
        if found and settled and found[0].period == settled.period:
            return settled
        return found[0] if found else settled

    def _told(self, event: Event, hits: Sequence[Hit]) -> list[Telling]:
        return tellings(event, hits, self._library.is_mine)


def _given(event: Event) -> Dated | None:
    """The day that the question itself names for it."""
    within = event.within
    return Dated(Dating(within, "said"), None) if within and within.grain == "day" else None


def _is_called_so(event: Event, telling: Telling) -> bool:
    """As with "our first dance", which is what a thing is called and not the earliest of many."""
    return event.order == "first" and bool(re.search(r"\bfirst\b", telling.sentence, re.I))
