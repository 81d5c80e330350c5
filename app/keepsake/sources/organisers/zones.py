"""A calendar's dates and times, each in the zone that it names."""

import io
import re
import reprlib
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, timedelta, tzinfo

from keepsake.sources.file import Unreadable
from keepsake.sources.organisers.content_lines import Component, Line
from keepsake.sources.organisers.whereabouts import named_zone
from keepsake.sources.times import parse_time

_DURATION = re.compile(r"([+-]?)P(?:(\d+)W)?(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?")
_STANDARD_TIME = re.compile(r"\d{8}(?:T\d{4}(?:\d\d)?Z?)?")
# Clocks change once a year each way. Any other rule could keep the zone's library busy for hours.
_CLOCK_CHANGE = re.compile(
    r"(?=.*FREQ=YEARLY)(?=.*BYMONTH=)"
    r"(?:(?:FREQ|UNTIL|COUNT|WKST|BYMONTH|BYDAY|INTERVAL(?==1))=[\w+-]++;?|BYMONTHDAY=[\d,-]++;?)++"
)
# New Zealand's lead in summer. Midnight anywhere from there to Hawaii lands on the right day.
_EARLIEST_CLOCK = timedelta(hours=13)
_CLOCK_LINES = ("DTSTART", "RRULE", "RDATE", "TZOFFSETFROM", "TZOFFSETTO")


class Zones:
    def __init__(self, definitions: Iterable[Component]) -> None:
        self._definitions = {zone.text("TZID"): zone for zone in definitions}
        self._found: dict[str, tzinfo | None] = {"": None}

    def named(self, name: str) -> tzinfo | None:
        if name not in self._found:
            self._found[name] = _well_known(name) or _defined(self._definitions.get(name))
        return self._found[name]

    def moment(self, line: Line, spelling: str | None = None) -> date:
        """A `date` for a whole day. A time in an unknown zone stays as it is, naive."""
        moment = parse_moment(spelling or line.value)
        if isinstance(moment, datetime) and moment.tzinfo is None:
            return moment.replace(tzinfo=self.named(line.parameter("TZID")))
        return moment

    def periods(self, lines: Iterable[Line]) -> Iterator[tuple[date, date | None]]:
        """Each start in lists such as RDATE, and its end if it has one."""
        for line in lines:
            for period in filter(None, line.items(",")):
                first, _, last = period.partition("/")
                start = self.moment(line, first)
                if "P" in last:
                    yield start, start + parse_duration(last)
                else:
                    yield start, self.moment(line, last) if last else None


def parse_moment(spelling: str) -> date:
    spelling = spelling.strip().upper()
    if not _STANDARD_TIME.fullmatch(spelling):
        moment = parse_time(spelling.removesuffix("Z") if len(spelling) == 9 else spelling)
        return moment if re.search(r":|\dT\d", spelling) else moment.date()
    try:
        return (datetime if "T" in spelling else date).fromisoformat(spelling)
    except ValueError as error:
        raise Unreadable(f"There is no such date as {spelling}.") from error


def parse_duration(spelling: str) -> timedelta:
    parts = _DURATION.fullmatch(spelling.strip().upper())
    if not parts:
        raise Unreadable(f"{reprlib.repr(spelling)} is not a length of time.")
    weeks, days, hours, minutes, seconds = map(int, parts.groups("0")[1:])
    length = timedelta(weeks=weeks, days=days, hours=hours, minutes=minutes, seconds=seconds)
    return -length if parts[1] == "-" else length


def wall_clock(moment: date, zone: tzinfo | None) -> datetime:
    """What the clocks in that zone say, as a naive time. Rules count by those."""
    if not isinstance(moment, datetime):
        return datetime(moment.year, moment.month, moment.day)
    return (moment.astimezone(zone) if moment.tzinfo and zone else moment).replace(tzinfo=None)


def midnight(moment: date) -> datetime:
    """The day that is meant. Exchange gives a day as its local midnight, converted to UTC."""
    if zone_of(moment) is UTC:
        moment += _EARLIEST_CLOCK
    return datetime(moment.year, moment.month, moment.day)


def zone_of(moment: date) -> tzinfo | None:
    return moment.tzinfo if isinstance(moment, datetime) else None


def _well_known(name: str) -> tzinfo | None:
    if name.upper() in ("UTC", "ETC/UTC", "Z"):
        return UTC
    # Some programs put a prefix first, as in /mozilla.org/20070129_1/Europe/Berlin.
    parts = name.split("/")
    for length in (3, 2, 1):
        if zone := named_zone("/".join(parts[-length:])):
            return zone
    from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

    return named_zone(WINDOWS_TO_OLSON.get(name, ""))


def _defined(definition: Component | None) -> tzinfo | None:
    from dateutil.tz import tzical

    if definition is None:
        return None
    lines = ["BEGIN:VTIMEZONE", "TZID:zone"]
    for part in definition.parts:
        if not all(_CLOCK_CHANGE.fullmatch(rule.value) for rule in part.all("RRULE")):
            return None
        changes = (f"{line.name}:{line.value}" for line in part.all(*_CLOCK_LINES))
        lines += [f"BEGIN:{part.name}", *changes, f"END:{part.name}"]
    try:
        zone: tzinfo | None = tzical(io.StringIO("\n".join([*lines, "END:VTIMEZONE"]))).get()
    except ValueError:
        return None
    return zone
