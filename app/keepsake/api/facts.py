"""`vault.facts`: what Keepsake holds to be true, and the person's say in it."""

from datetime import date, datetime, time, timedelta

from keepsake.api.core import Core
from keepsake.errors import KeepsakeError
from keepsake.ingest import writing
from keepsake.knowledge import settling, timeline
from keepsake.records import ME, Conflict, Fact, Record, Verdict
from keepsake.store import claims, facts, history, memories
from keepsake.store.database import Sql

_LONGEST_VALUE = 400


class Facts:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._database = core.database

    def current(self, at: date | None = None) -> list[Fact]:
        """Those that hold now, or that held on that day."""
        if at:
            day = at.date() if isinstance(at, datetime) else at
            return [fact for fact in self.all() if fact.held_within(day, day)]
        return [fact for fact in self.all() if fact.status == "current"]

    def all(self) -> list[Fact]:
        """Of every status. The person's own come first, then by subject, attribute and time."""
        return self._core.facts.known()

    def get(self, fact_id: int) -> Fact:
        self._core.facts.settle()
        with self._database.read() as sql:
            return facts.get(sql, fact_id)

    def conflicts(self) -> list[Conflict]:
        """Settle one by confirming either fact, or by rejecting one."""
        self._core.facts.settle()
        with self._database.read() as sql:
            known, overruled = facts.every(sql), facts.overruled(sql)
        current = {(f.subject, f.attribute): f for f in known if f.status == "current"}
        return [
            Conflict(standing, fact)
            for fact in known
            if fact.status == "minority"
            and (standing := current.get((fact.subject, fact.attribute)))
            and _last_said(fact) >= (standing.valid_from or date.min)
            # A rival that the person has decided against comes back only with a new source.
            and not (standing.verdict and len(fact.sources) <= overruled.get(fact.id, 0))
        ]

    def confirm(self, fact_id: int) -> None:
        """A current fact is then safe from upkeep. A past one is noted as right for its time.

        Any other becomes current.
        """
        with self._database.write() as sql:
            fact = _judge(sql, fact_id, "confirmed")
            if fact.status in ("minority", "archived"):
                _vouch(sql, _give(sql, fact, fact.value, datetime.now().astimezone()))
            elif fact.status == "current":
                _vouch(sql, fact)

    def reject(self, fact_id: int) -> None:
        """The value is archived, and never comes back for that attribute, whatever says it."""
        with self._database.write() as sql:
            _judge(sql, fact_id, "rejected")
            settling.settle(sql)

    def reset(self, fact_id: int) -> None:
        """Takes back a confirmation or rejection."""
        with self._database.write() as sql:
            _judge(sql, fact_id, None)
            settling.settle(sql)

    def correct(self, fact_id: int, value: str) -> Fact:
        """Rejects the fact, and stores a note of the right value, which holds from the same day."""
        value = " ".join(writing.checked_text(value).split())
        if len(value) > _LONGEST_VALUE:
            raise KeepsakeError(f"A fact's value is at most {_LONGEST_VALUE} characters long.")
        with self._database.write() as sql:
            fact = _judge(sql, fact_id, "rejected")
            if timeline.key_of(value) == timeline.key_of(fact.value):
                raise KeepsakeError(f"That is the same value as “{fact.value}”.")
            _lift_bar(sql, fact, value)
            if fact.status == "superseded":
                corrected = _give_as_past(sql, fact, value)
                facts.update(sql, corrected.id, verdict="confirmed")
            else:
                corrected = _give(sql, fact, value, _beginning(fact) or datetime.now().astimezone())
                _vouch(sql, corrected)
            return facts.get(sql, corrected.id)


def _judge(sql: Sql, fact_id: int, verdict: Verdict | None) -> Fact:
    """Returns the fact as it was."""
    settling.settle(sql)
    fact = facts.get(sql, fact_id)
    _lift_bar(sql, fact, fact.value)
    facts.update(sql, fact_id, verdict=verdict)
    if verdict != "confirmed":
        facts.update(sql, fact_id, confirmed_at=None)
    # Under its source, so that erasing the source takes the value out of the history too.
    source = memories.number_of(sql, fact.sources[0].memory)
    told = f"{fact.attribute}: {fact.value}"
    before, after = ({"fact": f"{told} ({v or 'unjudged'})"} for v in (fact.verdict, verdict))
    history.append(sql, ME, "judge", source, before, after)
    return fact


def _lift_bar(sql: Sql, fact: Fact, value: str) -> None:
    """On every row of that value, since one that is not shown bars it just as well."""
    for other, held in facts.standings(sql, fact.subject, fact.attribute).items():
        is_barred = held.retired or held.verdict == "rejected"
        if is_barred and timeline.key_of(held.value) == timeline.key_of(value):
            facts.update(sql, other, verdict=None, retired=False)


def _give(
    sql: Sql, fact: Fact, value: str, when: datetime | None, stance: claims.Given = "begins"
) -> Fact:
    """The person's word becomes a note, so that this fact has a source like any other."""
    whose = "My" if fact.subject == ME else f"{fact.subject}'s"
    text = f"{whose} {'former ' * (stance == 'ends')}{fact.attribute}: {value}"
    number = writing.add_typed(sql, Record(text, time=when))
    claims.give(sql, fact.subject, fact.attribute, claims.Row(number, value, text, stance, False))
    settling.settle(sql)
    rows = facts.standings(sql, fact.subject, fact.attribute)
    ranks = {
        row: (number in held.quotes, timeline.key_of(held.value) == timeline.key_of(value))
        for row, held in rows.items()
        if not held.unsupported
    }
    return facts.get(sql, max(ranks, key=ranks.__getitem__))


def _give_as_past(sql: Sql, fact: Fact, value: str) -> Fact:
    """What ended the wrong value may have named it, and then does not end the right one."""
    begun = _beginning(fact)
    given = _give(sql, fact, value, begun) if begun else None
    # A value that held before this spell began is not this correction's to end.
    if given and (given.status != "current" or given.valid_from != fact.valid_from):
        return given
    ended = datetime.combine(fact.valid_to, time()) if fact.valid_to else None
    if begun and fact.valid_to == fact.valid_from:
        ended = begun + timedelta(seconds=1)
    return _give(sql, fact, value, ended, "ends")


def _vouch(sql: Sql, fact: Fact) -> None:
    facts.update(sql, fact.id, verdict="confirmed", confirmed_at=datetime.now().timestamp())
    settling.settle(sql)
    for rival in facts.every(sql, fact.subject, fact.attribute):
        if rival.status == "minority":
            facts.update(sql, rival.id, overruled=len(rival.sources))


def _beginning(fact: Fact) -> datetime | None:
    """To the second if a source gives that, so that it keeps its place among that day's claims."""
    if (day := fact.valid_from) is None:
        return None
    times = (quote.time for quote in fact.sources if quote.time)
    return next((t for t in times if t.date() == day), datetime.combine(day, time(12)))


def _last_said(fact: Fact) -> date:
    return max((quote.time.date() for quote in fact.sources if quote.time), default=date.min)
