"""`vault.facts`: what Keepsake holds to be true, and the person's say in it."""

from datetime import date, datetime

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
        known = self.all()
        current = {(f.subject, f.attribute): f for f in known if f.status == "current"}
        return [
            Conflict(standing, fact)
            for fact in known
            if fact.status == "minority"
            and (standing := current.get((fact.subject, fact.attribute)))
            and (fact.valid_from or date.max) >= (standing.valid_from or date.min)
            and not (standing.verdict and fact.verdict)
        ]

    def confirm(self, fact_id: int) -> None:
        """A current fact is then safe from upkeep. A past one is noted as right for its time.

        Any other becomes current.
        """
        with self._database.write() as sql:
            fact = self._judge(sql, fact_id, "confirmed")
            if fact.status in ("minority", "archived"):
                _give(sql, fact, fact.value, None)
            if fact.status != "superseded":
                _vouch(sql, fact.subject, fact.attribute, fact.value)

    def reject(self, fact_id: int) -> None:
        """The value is archived, and never comes back for that attribute, whatever says it."""
        with self._database.write() as sql:
            self._judge(sql, fact_id, "rejected")
            settling.settle(sql)

    def reset(self, fact_id: int) -> None:
        """Takes back a confirmation or rejection."""
        with self._database.write() as sql:
            self._judge(sql, fact_id, None)
            settling.settle(sql)

    def correct(self, fact_id: int, value: str) -> Fact:
        """Rejects the fact, and stores a note of the right value, which holds from the same day."""
        value = " ".join(writing.checked_text(value).split())
        if len(value) > _LONGEST_VALUE:
            raise KeepsakeError(f"A fact's value is at most {_LONGEST_VALUE} characters long.")
        with self._database.write() as sql:
            fact = self._judge(sql, fact_id, "rejected")
            if timeline.key_of(value) == timeline.key_of(fact.value):
                raise KeepsakeError(f"That is the same value as “{fact.value}”.")
            for other in _with_value(sql, fact.subject, fact.attribute, value):
                facts.update(sql, other.id, verdict=None, retired=False)
            note = _give(sql, fact, value, fact.valid_from)
            if fact.status != "superseded":
                _vouch(sql, fact.subject, fact.attribute, value)
            found = _with_value(sql, fact.subject, fact.attribute, value)
            return next((f for f in found if any(q.memory == note for q in f.sources)), fact)

    def _judge(self, sql: Sql, fact_id: int, verdict: Verdict | None) -> Fact:
        settling.settle(sql)
        fact = facts.get(sql, fact_id)
        for same in _with_value(sql, fact.subject, fact.attribute, fact.value):
            if same.id == fact_id or "rejected" in (verdict, same.verdict):
                facts.update(sql, same.id, verdict=verdict, confirmed_on=None, retired=False)
        # Under its source, so that erasing the source takes the value out of the history too.
        source = memories.number_of(sql, fact.sources[0].memory)
        told = f"{fact.attribute}: {fact.value}"
        before, after = ({"fact": f"{told} ({v or 'unjudged'})"} for v in (fact.verdict, verdict))
        history.append(sql, ME, "judge", source, before, after)
        return fact


def _with_value(sql: Sql, subject: str, attribute: str, value: str) -> list[Fact]:
    key = timeline.key_of(value)
    return [f for f in facts.every(sql, subject, attribute) if timeline.key_of(f.value) == key]


def _give(sql: Sql, fact: Fact, value: str, since: date | None) -> str:
    """The person's word becomes a note, so that this fact has a source like any other."""
    whose = "My" if fact.subject == ME else f"{fact.subject}'s"
    text = f"{whose} {fact.attribute}: {value}"
    time = datetime.combine(since, datetime.max.time()) if since else datetime.now().astimezone()
    number = writing.add_typed(sql, Record(text, time=time.replace(microsecond=0)))
    claims.give(sql, number, fact.subject, fact.attribute, value, text)
    settling.settle(sql)
    return memories.get(sql, number).id


def _vouch(sql: Sql, subject: str, attribute: str, value: str) -> None:
    for fact in _with_value(sql, subject, attribute, value)[-1:]:
        facts.update(sql, fact.id, verdict="confirmed", confirmed_on=date.today().isoformat())
    settling.settle(sql)
