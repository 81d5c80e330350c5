"""The occurrences of a calendar entry: its repeats, less those deleted, with those changed."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from itertools import groupby

from keepsake.sources.file import Unreadable
from keepsake.sources.organisers.content_lines import Component
from keepsake.sources.organisers.repeats import Repeater, is_placeholder
from keepsake.sources.organisers.whereabouts import on_clock
from keepsake.sources.organisers.zones import Zones, midnight, parse_duration, wall_clock, zone_of


@dataclass(frozen=True, slots=True)
class Entry:
    """A component with its times read. Whole days are `date`s, and their end is the day after."""

    component: Component
    start: date
    end: date
    # The calendar's own zone, for times that are given in UTC.
    home: tzinfo | None
    # When the repeat that this entry replaces was due.
    replaces: date | None

    @property
    def zone(self) -> tzinfo | None:
        zone = zone_of(self.start)
        return zone if zone and zone is not UTC else self.home or zone

    def at(self, start: datetime, end: date | None = None) -> "Occurrence":
        """The entry as it is when it starts at this wall-clock time."""
        length = wall_clock(self.end, self.zone) - wall_clock(self.start, self.zone)
        if not isinstance(self.start, datetime):
            return Occurrence(self.component, start.date(), start.date() + length)
        if end:
            length = wall_clock(end, self.zone) - start
        start = start.replace(tzinfo=self.zone)
        return Occurrence(
            self.component, self._shown(start, self.start), self._shown(start + length, self.end)
        )

    def alone(self) -> "Occurrence":
        if isinstance(self.start, datetime) and isinstance(self.end, datetime):
            # As given, since a wall-clock time is ambiguous on the night that the clocks go back.
            start, end = (self._shown(moment, moment) for moment in (self.start, self.end))
            return Occurrence(self.component, start, end)
        return self.at(wall_clock(self.start, self.zone))

    def _shown(self, moment: datetime, like: date) -> datetime:
        zone = zone_of(like)
        return on_clock(moment, zone if zone and zone is not UTC else self.home)


@dataclass(frozen=True, slots=True)
class Occurrence:
    component: Component
    start: date
    end: date


def entry(component: Component, zones: Zones) -> Entry | None:
    """None if it has no date."""
    replaces = component.first("RECURRENCE-ID")
    start_line = component.first("DUE") or component.first("DTSTART") or replaces
    if start_line is None:
        return None
    start = end = zones.moment(start_line)
    home = zones.named(component.outer.text("X-WR-TIMEZONE")) if component.outer else None
    if end_line := component.first("DTEND"):
        end = zones.moment(end_line)
    elif duration := component.text("DURATION"):
        end = start + parse_duration(duration)
    if component.text("X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE":
        # Outlook writes whole days as midnight to midnight.
        clocks = [wall_clock(moment, None) for moment in (start, end)]
        if not any(moment.hour for moment in clocks):
            start, end = (moment.date() for moment in clocks)
    zone = zone_of(start)
    if wall_clock(end, zone) < wall_clock(start, zone):
        end = start
    return Entry(component, start, end, home, zones.moment(replaces) if replaces else None)


def occurrences(
    main: Entry | None, changes: Sequence[Entry], zones: Zones, repeater: Repeater
) -> Iterator[tuple[str | None, Occurrence] | Unreadable]:
    """Yield each with its key in the series, which is the day that it was first planned for.

    So the key stays the same when one occurrence is moved, or all are put at another hour.
    """
    zone = (main or changes[0]).zone
    timed = main is None or isinstance(main.start, datetime)

    def due(moment: date) -> datetime:
        return wall_clock(moment, zone) if timed else midnight(moment)

    changed = {due(change.replaces): change for change in changes if change.replaces}
    planned: dict[datetime, date | None] = {}
    deleted: set[date] = set()
    if main:
        component = main.component
        if not component.all("RRULE", "RDATE") and not changed:
            yield None, main.alone()
            return
        first = due(main.start)
        planned = {} if is_placeholder(first) else {first: None}
        try:
            for moment, _ in zones.periods(component.all("EXDATE")):
                deleted.add(due(moment) if isinstance(moment, datetime) else moment)
            for moment, end in zones.periods(component.all("RDATE")):
                hour = timed and not isinstance(moment, datetime)
                planned[datetime.combine(moment, first.time()) if hour else due(moment)] = end
            for rule in component.all("RRULE"):
                for moment in repeater.times(rule.value, first, zone, timed):
                    planned.setdefault(moment if timed else due(moment))
        except Unreadable as error:
            yield error
        planned = planned or {first: None}
    changed = _matched(changed, planned)
    onward = sorted(moment for moment, change in changed.items() if _applies_onward(change))
    for day, moments in groupby(sorted(planned.keys() | changed.keys()), datetime.date):
        for number, moment in enumerate(moments):
            if day in deleted or moment in deleted:
                continue
            key = moment.isoformat() if number else day.isoformat()
            if moment in changed:
                yield key, changed[moment].alone()
            elif earlier := bisect(onward, moment):
                change = changed[onward[earlier - 1]]
                start = wall_clock(change.start, change.zone) + (moment - onward[earlier - 1])
                yield key, change.at(start)
            elif main:
                yield key, main.at(moment, planned[moment])


def _matched(
    changed: dict[datetime, Entry], planned: dict[datetime, date | None]
) -> dict[datetime, Entry]:
    """A change that names the day but not the hour of a repeat is still meant for it."""
    by_day = {moment.date(): moment for moment in planned if moment not in changed}
    return {
        moment if moment in planned else by_day.pop(moment.date(), moment): change
        for moment, change in changed.items()
    }


def _applies_onward(change: Entry) -> bool:
    lines = change.component.all("RECURRENCE-ID")
    return lines[0].parameter("RANGE").upper() == "THISANDFUTURE"
