"""CONSOLIDATE: the model reads what is buffered, and one transaction then updates the facts.

What it has read is staged as it goes, so that a crash loses no work and changes no fact.
"""

from collections.abc import Sequence

from keepsake.days import describe_span
from keepsake.errors import KeepsakeError
from keepsake.knowledge import extraction, sentences, settling
from keepsake.knowledge.attributes import INSTRUCTION
from keepsake.knowledge.extraction import Finding
from keepsake.metabolism.cycle import Cycle
from keepsake.store import claims, memories, people, runs, tending
from keepsake.store.database import Sql
from keepsake.store.facts import Standing
from keepsake.store.runs import Entry

_ADMITTED_AT_ONCE = 5000


def run(cycle: Cycle) -> bool:
    # First as well, or a long queue for the model would keep all the rest in the buffer.
    _admit(cycle)
    with cycle.database.read() as sql:
        has_unchecked = tending.any_unchecked(sql)
    if has_unchecked and cycle.checker():
        with cycle.database.write() as sql:
            tending.queue_unchecked(sql)
    with cycle.database.read() as sql:
        snapshot = tending.waiting_for_facts(sql)
    try:
        finished = _read(cycle, snapshot)
    except KeepsakeError:
        _integrate(cycle)
        raise
    _integrate(cycle)
    _admit(cycle)
    return finished


def take_in(cycle: Cycle, numbers: list[int]) -> bool:
    """These alone, leaving what a run in progress has staged to that run."""
    finished = _read(cycle, numbers)
    _integrate(cycle, numbers)
    return finished


def _admit(cycle: Cycle) -> None:
    while True:
        cycle.job.raise_if_cancelled()
        with cycle.database.write() as sql:
            if (admitted := tending.admit(sql, _ADMITTED_AT_ONCE)) is None:
                return
            reason = "It has been looked through for facts."
            entries = (Entry("admit", "buffer", "active", reason, number) for number in admitted)
            runs.log(sql, cycle.run, "consolidate", entries)


def _read(cycle: Cycle, numbers: Sequence[int]) -> bool:
    """Whether all were read, which takes a chat model."""
    for done, number in enumerate(numbers):
        cycle.job.raise_if_cancelled()
        cycle.job.report("Reading for facts", done, len(numbers))
        if not _stage(cycle, number):
            return False
    return True


def _stage(cycle: Cycle, number: int) -> bool:
    with cycle.database.read() as sql:
        memory = memories.by_number(sql, [number]).get(number)
        subject = memory and sentences.speaker(memory, people.speakers(sql))
        known = claims.quotes_read(sql, number, subject or "")
    findings: list[Finding] = []
    is_unchecked = False
    if memory and subject and memory.mark != "bulk":
        findings += [Finding(INSTRUCTION, order, order) for order in sentences.instructions(memory)]
        for candidate in sentences.candidates(memory):
            if candidate.sentence not in known:
                if (model := cycle.model()) is None:
                    return False
                is_unchecked = cycle.checker() is None
                findings += extraction.read(model, cycle.checker(), candidate, cycle.job)
    with cycle.database.write() as sql:
        # One that was edited meanwhile stays in the queue.
        now = memories.by_number(sql, [number]).get(number)
        if memory and now and (now.text, now.author) == (memory.text, memory.author):
            claims.stage(sql, number, subject or "", findings)
            tending.queue_for_facts(sql, number, None)
            if is_unchecked:
                tending.note_unchecked(sql, number)
    return True


def _integrate(cycle: Cycle, numbers: list[int] | None = None) -> None:
    with cycle.database.write() as sql:
        # What the person's own edits have changed is not this run's doing.
        settling.settle(sql)
        claims.admit(sql, cycle.run, numbers)
        _log(sql, cycle.run, settling.settle(sql))


def _log(sql: Sql, run: int, shifts: Sequence[settling.Shift]) -> None:
    entries = [
        Entry(s.action, _told(s.before), _told(s.after), _reason(s), fact=s.fact) for s in shifts
    ]
    # A fact whose reason alone is worded anew has nothing to show or undo.
    shown = (entry for entry in entries if entry.action != "redate" or entry.before != entry.after)
    runs.log(sql, run, "consolidate", shown)


def _reason(shift: settling.Shift) -> str:
    return "Another memory bears on it." if shift.action == "support" else shift.after.reason


def _told(standing: Standing | None) -> str | None:
    if standing is None or standing.unsupported:
        return None
    span = describe_span(standing.valid_from, standing.valid_to)
    sources = f"{len(standing.quotes)} source{'s' * (len(standing.quotes) != 1)}"
    return f"{standing.value} ({standing.status}, {span}, {sources})"
