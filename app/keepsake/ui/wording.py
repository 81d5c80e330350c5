"""How numbers, times and memories are put into words."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime

from keepsake import moments, properties
from keepsake.records import ME, MEDIA, Hit, ImportReport, Memory, Progress, Run, Stage, Topic

FORMATS = "photos, videos, voice notes, mail, chats, calendars, contacts, notes and documents"
TIERS = {"buffer": "New", "active": "Active", "cold": "Cold"}
MARKS = {"duplicate": "Duplicate", "bulk": "Bulk mail", "chatter": "Small talk"}
STATUSES = {"superseded": "past", "minority": "in doubt", "archived": "set aside"}

_AWAITED: dict[Stage, str] = {
    "ocr": "read for text",
    "speech": "transcribed",
    "captions": "described",
}
# As in "IMG_0042" or "Recording 20250824".
_MACHINE_MADE = re.compile(r"\d{5}|[A-Z_-]\d{4}|\d{4}-\d\d")


def count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def memories(number: int) -> str:
    return count(number, "memory", "memories")


def size(number: int) -> str:
    return f"{number / 1e9:.1f} GB" if number >= 1e9 else f"{number / 1e6:.0f} MB"


def day(when: date | None) -> str:
    return f"{when.day} {when:%b} {when.year}" if when else ""


def days(first: date, last: date) -> str:
    if first == last:
        return day(first)
    if (first.year, first.month) == (last.year, last.month):
        return f"{first.day} – {day(last)}"
    return f"{day(first)} – {day(last)}"


def position(hit: Hit) -> str:
    """Where in a recording or a document the passage is."""
    if not hit.passage:
        return ""
    if hit.second is not None:
        return moments.clock(hit.second)
    return f"page {hit.page}" if hit.page else ""


def awaited(stages: Sequence[Stage]) -> str:
    *others, last = (_AWAITED[stage] for stage in stages)
    return f"Waiting to be {' and '.join(filter(None, [', '.join(others), last]))}"


def kind(memory: Memory) -> str:
    return "Recording" if memory.kind == "audio" else memory.kind.capitalize()


def moment(when: datetime) -> str:
    """When something happened in Keepsake, on this computer's clock."""
    local = when.astimezone()
    return f"{'today' if local.date() == date.today() else day(local)} at {local:%H:%M}"


def amount(progress: Progress) -> str:
    spell = size if progress.unit == "bytes" else "{:,}".format
    if progress.total:
        return f"{spell(progress.done)} of {spell(progress.total)}"
    return spell(progress.done) if progress.done else ""


def person(name: str) -> str:
    return "Me" if name == ME else name


def attribute(name: str) -> str:
    return "Standing instructions" if name == "instruction" else name.capitalize()


def whose(subject: str, attribute: str) -> str:
    return f"My {attribute}" if subject == ME else f"{subject}'s {attribute}"


def changes(run: Run) -> str:
    return count(sum(run.changes.values()), "change") if run.changes else "No changes"


def heading(memory: Memory) -> str:
    is_media = memory.kind in MEDIA and "title" not in memory.edited
    if is_media and _MACHINE_MADE.search(memory.title or ""):
        return memory.place or kind(memory)
    if memory.title:
        return memory.title
    if memory.author and memory.kind != "note":
        return person(memory.author)
    return kind(memory)


def body_start(memory: Memory) -> int:
    """Where its text begins for a reader: after a note's front matter, if anything follows it."""
    front_matter, body = properties.split(memory.text if memory.kind == "note" else "")
    return len(memory.text) - len(body.lstrip()) if front_matter and body.strip() else 0


def topic(topic: Topic) -> str:
    return topic.name or "Unnamed"


def topic_path(path: Iterable[Topic]) -> str:
    return " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} ".join(map(topic, path))


def joined(*parts: str | None) -> str:
    return " · ".join(part for part in parts if part)


def outcome(report: ImportReport) -> str:
    # A question about dates is put to the person, and is no failure.
    failed = sum(not error.needs_date_order for error in report.errors)
    skipped = len(report.skipped) - report.erased
    added = f"Added {memories(report.added)}" if report.added else "Nothing new"
    return joined(
        f"Import stopped. {added}" if report.cancelled else added,
        f"{report.updated:,} updated" if report.updated else None,
        f"{report.unchanged:,} already here" if report.unchanged else None,
        f"{report.erased:,} that you erased left out" if report.erased else None,
        f"{skipped:,} skipped" if skipped else None,
        f"{failed:,} could not be read" if failed else None,
    )
