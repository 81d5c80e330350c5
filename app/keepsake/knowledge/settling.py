"""Bringing the stored facts into line with the claims that still stand. No model is involved."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from keepsake.knowledge import attributes, sentences, timeline
from keepsake.knowledge.timeline import Claim, Spell
from keepsake.recall import periods
from keepsake.records import Memory
from keepsake.store import claims, facts, memories, people
from keepsake.store.claims import Row
from keepsake.store.database import Sql
from keepsake.store.facts import Standing


@dataclass(frozen=True, slots=True)
class Shift:
    fact: int
    action: str
    before: Standing | None
    after: Standing


def settle(sql: Sql) -> list[Shift]:
    """For every attribute whose claims or their memories have changed."""
    return [shift for key in claims.take_unsettled(sql) for shift in _settle(sql, *key)]


def _settle(sql: Sql, subject: str, attribute: str) -> Iterator[Shift]:
    stored = facts.standings(sql, subject, attribute)
    verdicts = {timeline.key_of(s.value): s for s in stored.values() if s.verdict or s.retired}
    confirmed = {key: s.confirmed_on for key, s in verdicts.items() if s.confirmed_on}
    barred = {key for key, s in verdicts.items() if s.verdict == "rejected" or s.retired}
    standing = list(_standing_claims(sql, subject, attribute))
    many = attributes.of(attribute).many
    spells = timeline.spells([c for c in standing if c.key not in barred], many, confirmed)
    for key in sorted(barred):
        if theirs := [claim for claim in standing if claim.key == key]:
            reason = (
                "Answers were better without it." if verdicts[key].retired else "You rejected it."
            )
            spells.append(Spell(theirs, "archived", reason))
    for spell in spells:
        fact = _take_match(stored, spell)
        before = stored.pop(fact) if fact else None
        after = _as_standing(spell, before)
        if after != before:
            fact = facts.put(sql, fact, subject, attribute, after)
            yield Shift(fact, _action(before, after), before, after)
    for fact, before in stored.items():
        if not before.unsupported:
            facts.note_unsupported(sql, fact)


def _standing_claims(sql: Sql, subject: str, attribute: str) -> Iterator[Claim]:
    rows = claims.live(sql, subject, attribute)
    sources = memories.by_number(sql, {row.memory for row in rows})
    speakers = people.speakers(sql)
    for row in rows:
        memory = sources[row.memory]
        is_theirs = row.given or sentences.speaker(memory, speakers) == subject
        if is_theirs and not memory.trashed and row.quote in memory.text:
            yield from _claim(row, memory, attribute)


def _claim(row: Row, memory: Memory, attribute: str) -> Iterator[Claim]:
    if row.given or attribute == attributes.INSTRUCTION:
        stance: sentences.Stance | None = "begins"
    else:
        stance = sentences.stance(row.quote, row.value) if row.value else "ends"
    if stance:
        yield Claim(
            row.memory,
            row.value,
            row.quote,
            stance,
            _day(row, memory, stance),
            memory.time.timestamp() if memory.time and memory.time.year > 1 else 0.0,
            direct=memory.source is None and stance != "doubted",
            replaces=not row.given and sentences.replaces(row.quote),
            tentative=stance == "ends" and not sentences.names_attribute(row.quote, attribute),
        )


def _day(row: Row, memory: Memory, stance: sentences.Stance) -> date | None:
    """ "I moved in March" was true from March, whenever it was written."""
    written = memory.time.date() if memory.time else None
    if row.given or (stance == "holds" and " since " not in row.quote):
        return written
    for period in periods.find(row.quote.replace(row.value, " "), written or periods.UNKNOWN_DAY):
        is_known = (written and memory.time_origin != "file") or not period.relative
        if is_known and period.first <= (written or date.max):
            # "This year" says less than the day on which it was written.
            return written if written and written <= period.last else period.first
    return written


def _take_match(stored: dict[int, Standing], spell: Spell) -> int | None:
    """The row that already stands for it. A value can have several, as in moving back."""
    sources = {claim.memory for claim in (*spell.claims, *spell.ended_by)}
    same = [fact for fact, s in stored.items() if timeline.key_of(s.value) == spell.key]
    sharing = [fact for fact in same if not sources.isdisjoint(stored[fact].quotes)]
    return next(iter(sharing or [fact for fact in same if stored[fact].unsupported]), None)


def _as_standing(spell: Spell, before: Standing | None) -> Standing:
    return Standing(
        spell.value,
        spell.valid_from,
        spell.valid_to,
        spell.status,
        spell.reason,
        {claim.memory: claim.quote for claim in (*spell.claims, *spell.ended_by)},
        *((before.verdict, before.confirmed_on, before.retired) if before else ()),
    )


def _action(before: Standing | None, after: Standing) -> str:
    if before and not before.unsupported and before.status == after.status:
        return "support" if before.quotes != after.quotes else "redate"
    is_doubtful = "More speaks" not in after.reason
    return {
        "current": "promote" if before and before.status == "minority" else "integrate",
        "superseded": "supersede" if before else "integrate",
        "minority": "flag" if is_doubtful else "quarantine",
        "archived": "archive",
    }[after.status]
