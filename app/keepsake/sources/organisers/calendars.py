"""Calendars (iCalendar), with one record for each occurrence of an event."""

from collections.abc import Iterator
from pathlib import Path

from keepsake.records import Problem, Record
from keepsake.sources.file import Attachment, File, LeftOut, Unreadable, problem
from keepsake.sources.organisers.content_lines import CUT_SHORT, Component, begins, components
from keepsake.sources.organisers.events import Event, embedded_files
from keepsake.sources.organisers.repeats import Repeater
from keepsake.sources.organisers.series import Entry, entry, occurrences
from keepsake.sources.organisers.zones import Zones

_Item = Record | Problem | Attachment
# Arithmetic near the years 1 and 9999, and base64, fail in these ways.
_BAD_ENTRY = (Unreadable, ValueError, OverflowError, OSError)


def recognises(file: File) -> bool:
    suffixes = {".ics", ".ical", ".icalendar", ".vcs"}
    return begins(file, "VCALENDAR", suffixes) or begins(file, "VEVENT", suffixes)


def read(file: File) -> Iterator[_Item]:
    # A change to one occurrence, or the definition of a zone, may be anywhere in the file.
    definitions = []
    by_id: dict[str | int, list[Component]] = {}
    for component in components(file, {"VEVENT", "VTODO", "VJOURNAL", "VTIMEZONE"}):
        if component.name == "VTIMEZONE":
            definitions.append(component)
        else:
            uid = component.first("UID")
            by_id.setdefault(uid.value if uid else component.line_number, []).append(component)
    if not by_id:
        raise LeftOut("The calendar has no events.")
    calendar = _Calendar(file.path, Zones(definitions))
    for series in by_id.values():
        yield from calendar.read(series)


class _Calendar:
    def __init__(self, path: Path, zones: Zones) -> None:
        self._path = path
        self._zones = zones
        self._repeater = Repeater()

    def read(self, series: list[Component]) -> Iterator[_Item]:
        """Read the components that share an id."""
        entries: list[Entry] = []
        for component in sorted(series, key=_revision):
            try:
                if dated := entry(component, self._zones):
                    entries.append(dated)
                elif not _is_cancelled(component):
                    uid = component.text("UID") or None
                    yield Event(component).record(uid, None, None)
                if not component.ended:
                    raise Unreadable(CUT_SHORT)
            except _BAD_ENTRY as error:
                yield problem(self._path, error, component.where)
        changes = [change for change in entries if change.replaces]
        mains = [main for main in entries if not main.replaces]
        # Some programs give all their events one id, so only a later revision displaces one.
        latest = [m for m in mains if _revision(m.component) == _revision(mains[-1].component)]
        for main in latest:
            yield from self._records(main, changes)
            changes = []
        if changes:
            yield from self._records(None, changes)

    def _records(self, main: Entry | None, changes: list[Entry]) -> Iterator[_Item]:
        first = (main or changes[0]).component
        events: dict[int, Event] = {}
        try:
            if all(_is_cancelled(e.component) for e in ([main] if main else changes)):
                raise LeftOut("The event was cancelled.")
            uid = first.text("UID") or None
            for found in occurrences(main, changes, self._zones, self._repeater):
                if isinstance(found, Unreadable):
                    yield problem(self._path, found, first.where)
                    continue
                key, occurrence = found
                component = occurrence.component
                is_new = component.line_number not in events
                if is_new:
                    if _is_cancelled(component):
                        continue
                    events[component.line_number] = Event(component)
                source_id = f"{uid}/{key}" if uid and key else uid
                event = events[component.line_number]
                yield (record := event.record(source_id, occurrence.start, occurrence.end))
                for name, content in embedded_files(component) if is_new else ():
                    yield Attachment(name, content, record, component.where)
        except _BAD_ENTRY as error:
            yield problem(self._path, error, first.where)


def _revision(component: Component) -> int:
    line = component.first("SEQUENCE")
    return int(line.value[:9]) if line and line.value.isdecimal() else 0


def _is_cancelled(component: Component) -> bool:
    method = component.outer.text("METHOD") if component.outer else ""
    return method.upper() == "CANCEL" or component.text("STATUS").upper().startswith("CANCEL")
