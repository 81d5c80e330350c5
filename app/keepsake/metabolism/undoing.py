"""Taking back what upkeep did. It does not do the same again unless the memory changes."""

from keepsake.knowledge import settling
from keepsake.records import ME
from keepsake.store import claims, facts, history, memories, runs, summaries, tending
from keepsake.store.database import Sql
from keepsake.store.runs import Entry


def undo(sql: Sql, **which: int) -> int:
    """The changes with that `id` or of that `run`. Returns how many had still stood."""
    standing = runs.standing(sql, **which)
    for change, _, _ in standing:
        runs.note_undone(sql, change)
    count = len(standing)
    for _, run, entry in standing:
        if entry.fact is not None:
            count += _undo_for_fact(sql, run, entry.fact, entry)
    # Before the tiers, since a change to a fact has DECAY look at its sources again.
    settling.settle(sql)
    for _, _, entry in standing:
        if entry.memory is not None:
            _undo_for_memory(sql, entry.memory, entry)
    if standing:
        history.append(sql, ME, "undo upkeep", after=which | {"changes": count})
    return count


def _undo_for_fact(sql: Sql, run: int, fact: int, entry: Entry) -> int:
    """Returns how many other changes went with it."""
    if entry.action == "retire":
        facts.update(sql, fact, retired=False)
    elif entry.action == "lighten":
        facts.update(sql, fact, standing=float(entry.before or 1))
    elif entry.action != "restore":
        # The new home and the end of the old one are one step, and are taken back together.
        claims.withdraw(sql, run, *(key := facts.key_of(sql, fact)))
        return runs.note_attribute_undone(sql, run, *key)
    return 0


def _undo_for_memory(sql: Sql, number: int, entry: Entry) -> None:
    """What a later run or an edit has changed again is left as it is."""
    if entry.action == "summarise":
        if summaries.of(sql, number) != entry.after:
            return
        if entry.before:
            summaries.reword(sql, number, entry.before)
        else:
            summaries.remove(sql, number)
    elif entry.action == "mark":
        if memories.get(sql, number).mark == entry.after:
            memories.update(sql, number, {"mark": entry.before})
    else:
        tending.put_back(sql, number, entry.before or "active", entry.after or "")
