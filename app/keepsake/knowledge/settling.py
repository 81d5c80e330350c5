"""Bringing the stored facts into line with the claims that still stand. No model is involved."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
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
    spells = _spells(_standing_claims(sql, subject, attribute), stored.values(), attribute)
    # Latest first, so that when a spell is split its row and verdict stay with the later part.
    rows = [_take_row(stored, spell) for spell in reversed(spells)]
    for spell, (fact, before) in zip(spells, reversed(rows), strict=True):
        after = _as_standing(spell, before)
        if after != before:
            fact = facts.put(sql, fact, subject, attribute, after)
            yield Shift(fact, _action(before, after, spell), before, after)
    for fact, before in stored.items():
        if not before.unsupported:
            facts.note_unsupported(sql, fact)


def _spells(claims: Iterable[Claim], stored: Iterable[Standing], attribute: str) -> list[Spell]:
    """The timeline, with the person's verdicts and AUDIT's applied."""
    heard, archived = sorted(claims, key=timeline.order), []
    for fact in stored:
        if fact.verdict == "rejected" or fact.retired:
            theirs = [claim for claim in heard if _speaks_of(claim, fact)]
            heard = [claim for claim in heard if not _speaks_of(claim, fact)]
            reason = "Answers were better without it." if fact.retired else "You rejected it."
            archived += [Spell(theirs, "archived", reason)] if theirs else []
        elif fact.verdict and (place := _confirmed_claim(heard, fact)) is not None:
            vouched = max(fact.confirmed_at or 0, heard[place].vouched or 0)
            heard[place] = replace(heard[place], vouched=vouched)
    return timeline.spells(heard, attributes.of(attribute).many) + archived


def _speaks_of(claim: Claim, fact: Standing) -> bool:
    key = timeline.key_of(fact.value)
    return claim.key == key or (
        bool(claim.value) and claim.memory in fact.quotes and claim.means(key)
    )


def _confirmed_claim(heard: Sequence[Claim], fact: Standing) -> int | None:
    """The last one that the person can have meant, so that what came before keeps its history."""
    key = timeline.key_of(fact.value)
    places = [n for n, claim in enumerate(heard) if claim.key == key and claim.stance != "ends"]
    if fact.confirmed_at is None:
        return max((n for n in places if heard[n].memory in fact.quotes), default=None)
    meant = (n for n in places if heard[n].instant <= fact.confirmed_at)
    return max(meant, default=min(places, default=None))


def _standing_claims(sql: Sql, subject: str, attribute: str) -> Iterator[Claim]:
    rows = claims.live(sql, subject, attribute)
    sources = memories.by_number(sql, {row.memory for row in rows})
    speakers = people.speakers(sql)
    for row in rows:
        memory = sources[row.memory]
        is_theirs = row.given or sentences.speaker(memory, speakers) == subject
        if is_theirs and not memory.trashed and (not row.reworded or _still_says(memory, row)):
            yield from _claim(row, memory, attribute)


def _still_says(memory: Memory, row: Row) -> bool:
    """As a sentence of its own, and not inside a denial or a quotation."""
    if row.given:
        return row.quote in memory.text.splitlines()
    said = [candidate.sentence for candidate in sentences.candidates(memory)]
    return row.quote in said + sentences.instructions(memory)


def _claim(row: Row, memory: Memory, attribute: str) -> Iterator[Claim]:
    if row.given or attribute == attributes.INSTRUCTION:
        stance: sentences.Stance | None = row.given or "begins"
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
            tentative=stance == "ends"
            and not (row.given or sentences.names_attribute(row.quote, attribute, row.value)),
        )


def _day(row: Row, memory: Memory, stance: sentences.Stance) -> date | None:
    """ "I moved in March" was true from March, whenever it was written."""
    written = memory.time.date() if memory.time else None
    if row.given or (stance == "holds" and " since " not in row.quote):
        return written
    rest = row.quote.replace(row.value, " ") if row.value else row.quote
    for period in periods.find(rest, written or periods.UNKNOWN_DAY):
        is_known = (written and memory.time_origin != "file") or not period.relative
        if is_known and period.first <= (written or date.max):
            # "This year" says less than the day on which it was written.
            return written if written and written <= period.last else period.first
    return written


def _take_row(stored: dict[int, Standing], spell: Spell) -> tuple[int | None, Standing | None]:
    """The row that already stands for it. A value can have several, as in moving back."""
    sources = {claim.memory for claim in (*spell.claims, *spell.ended_by)}
    same = [fact for fact, s in stored.items() if timeline.key_of(s.value) == spell.key]
    # A confirmation goes with the claim that carries it, which may have been imported since.
    vouchers = {claim.vouched for claim in spell.claims if claim.vouched}
    vouching = [fact for fact in same if stored[fact].confirmed_at in vouchers]
    sharing = [fact for fact in same if not sources.isdisjoint(stored[fact].quotes)]
    waiting = [fact for fact in same if stored[fact].unsupported]
    best = min(
        vouching or sharing or waiting,
        key=lambda fact: (not stored[fact].verdict, stored[fact].unsupported),
        default=None,
    )
    return best, stored.pop(best) if best else None


def _as_standing(spell: Spell, before: Standing | None) -> Standing:
    return Standing(
        spell.value,
        spell.valid_from,
        spell.valid_to,
        spell.status,
        spell.reason,
        {claim.memory: claim.quote for claim in (*spell.claims, *spell.ended_by)},
        *((before.verdict, before.confirmed_at, before.retired) if before else ()),
    )


def _action(before: Standing | None, after: Standing, spell: Spell) -> str:
    if before and not before.unsupported and before.status == after.status:
        return "support" if before.quotes != after.quotes else "redate"
    return {
        "current": "promote" if before and before.status == "minority" else "integrate",
        "superseded": "supersede" if before and not before.unsupported else "integrate",
        "minority": "quarantine" if spell.outweighed else "flag",
        "archived": "archive",
    }[after.status]
