"""Adding and changing memories, with everything that is derived from them kept in step."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from keepsake import forms
from keepsake.errors import KeepsakeError
from keepsake.ingest.analysis import analyse
from keepsake.records import ME, Changes, Memory, Record
from keepsake.store import history, media, memories, meta, passages
from keepsake.store.database import Sql
from keepsake.store.passages import Analysis

LONGEST_TYPED_TEXT = 1_000_000

_UNINDEXED = {"pinned", "trashed", "tier"}


def add(
    sql: Sql,
    items: Sequence[tuple[Record, Analysis]],
    file: int | None = None,
    noise: str | None = None,
) -> range:
    """Returns the new memories' numbers."""
    records = [record for record, _ in items]
    numbers = memories.insert(sql, records, file, noise)
    media.add(sql, zip(numbers, records, strict=True))
    passages.add(sql, ((n, *item) for n, item in zip(numbers, items, strict=True)))
    return numbers


def add_typed(sql: Sql, record: Record, noise: str | None = None) -> int:
    """Adds something that the person wrote in Keepsake itself."""
    record = replace(record, text=checked_text(record.text), author=ME, time_origin="person")
    (number,) = add(sql, [(record, analyse(record))], noise=noise)
    history.append(sql, ME, "add", number)
    return number


def checked_text(text: str) -> str:
    if not text.strip():
        raise KeepsakeError("The text is empty.")
    if len(text) > LONGEST_TYPED_TEXT:
        raise KeepsakeError(
            f"The text is longer than {LONGEST_TYPED_TEXT:,} characters. Import it as a file."
        )
    return storable(text)


def checked_time(time: datetime | None) -> datetime | None:
    if time is not None and not isinstance(time, datetime):
        raise KeepsakeError(f"A time must be a datetime, not {time!r}.")
    return time


def storable(text: str) -> str:
    # A terminal can hand over bytes that are not text, which SQLite would refuse.
    return text.encode(errors="replace").decode().replace("\0", "")


def one_or_many(values: str | Path | Iterable[str | Path]) -> list[str]:
    """Takes a lone string as one value, and not as its characters."""
    return [str(values)] if isinstance(values, str | Path) else list(map(str, values))


def resolved(paths: str | Path | Iterable[str | Path]) -> list[Path]:
    return list(dict.fromkeys(Path(path).expanduser().resolve() for path in one_or_many(paths)))


def revise(sql: Sql, number: int, values: Mapping[str, Any], actor: str, action: str) -> int | None:
    """Sets those fields that differ. Returns the history entry, if anything changed."""
    old = memories.get(sql, number)
    changed = {name: value for name, value in values.items() if _differs(getattr(old, name), value)}
    if not changed:
        return None
    # A new text may well be worth citing where the old one was not.
    memories.update(sql, number, changed | ({"noise": None} if "text" in changed else {}))
    if changed.keys() - _UNINDEXED:
        new, form = memories.get(sql, number), meta.form(sql)
        # Passages and vectors depend on these; on anything else, only the full-text index does.
        then, now = ((m.body, m.time, m.time_origin, forms.heading(m, form)) for m in (old, new))
        if then != now:
            reindex(sql, number, new)
        else:
            passages.relabel(sql, number, new)
    before = {name: getattr(old, name) for name in changed}
    return history.append(sql, actor, action, number, before, changed)


def reindex(sql: Sql, number: int, memory: Memory) -> None:
    passages.remove(sql, number)
    passages.add(sql, [(number, memory, analyse(memory))])


def edit(sql: Sql, number: int, values: Mapping[str, Any]) -> Changes:
    """The person's own correction, which later imports respect."""
    old = memories.get(sql, number)
    changed = {name: value for name, value in values.items() if _differs(getattr(old, name), value)}
    changed["edited"] = tuple(sorted({*old.edited, *changed}))
    if "time" in changed:
        changed["time_origin"] = "person"
    if "author" in changed:
        changed["address"] = None
    if "place" in changed:
        changed["latitude"] = changed["longitude"] = None
    return apply(sql, [(number, changed)], "edit", "Edited")


def apply(
    sql: Sql, updates: Iterable[tuple[int, Mapping[str, Any]]], action: str, description: str
) -> Changes:
    entries = {
        number: entry
        for number, values in updates
        if (entry := revise(sql, number, values, ME, action))
    }
    ids = tuple(memory.id for memory in memories.by_number(sql, entries).values())
    return Changes(description, ids, tuple(entries.values()))


def undo(sql: Sql, changes: Changes) -> Changes:
    updates = []
    for entry in changes.history:
        number, revision = history.entry(sql, entry)
        memory = memories.get(sql, number)
        made = {name: value for name, value in revision.after.items() if name != "edited"}
        if any(_differs(getattr(memory, name), value) for name, value in made.items()):
            raise KeepsakeError("That cannot be undone, because the memory has changed since.")
        earlier = dict(revision.before)
        if "edited" in earlier:
            # Other fields may have been edited since, and stay so.
            toggled = set(earlier["edited"]) ^ set(revision.after["edited"])
            earlier["edited"] = tuple(sorted(set(memory.edited) ^ toggled))
        updates.append((number, earlier))
    return apply(sql, updates, "undo", changes.description)


def _differs(old: Any, new: Any) -> bool:
    """As stored, since two times can be equal and yet show different clocks."""
    return bool(memories.to_column(old) != memories.to_column(new))
