"""The times at which a rule repeats an event, within bounds that no rule can escape."""

import reprlib
from collections.abc import Iterator
from datetime import MAXYEAR, date, datetime, time, timedelta, tzinfo

from keepsake.days import describe_day
from keepsake.sources.file import Unreadable
from keepsake.sources.organisers.zones import midnight, parse_moment, wall_clock

MAX_REPEATS = 10_000
MAX_REPEATS_IN_FILE = 500_000
MAX_RULE_LENGTH = 300
YEARS_AHEAD = 10
YEARS_AHEAD_IF_ENDLESS = 1
# A birthday in 1950 need not become fifty memories of the last century.
FIRST_YEAR_OF_ANNIVERSARIES = 2000
# Apple starts a birthday in 1604 when it does not know the year, and Outlook in 1601.
_LAST_PLACEHOLDER_YEAR = 1604
# After this many years, dates fall on the same weekdays again.
_CYCLE = 400
# In repeats that take as long to find.
_COST_OF_VAIN_SEARCH = 30_000
_PARTS = {
    *("FREQ", "INTERVAL", "WKST", "BYSETPOS", "BYMONTH", "BYWEEKNO"),
    *("BYYEARDAY", "BYMONTHDAY", "BYDAY", "BYHOUR", "BYMINUTE", "BYSECOND"),
}
_ONLY_FIRST = "Only the first time was imported."


class Repeater:
    """Follows the rules of one file, and limits the work that they cause together."""

    def __init__(self) -> None:
        self._left = MAX_REPEATS_IN_FILE
        self._this_year = date.today().year

    def times(
        self, rule: str, start: datetime, zone: tzinfo | None, timed: bool = True
    ) -> Iterator[datetime]:
        """Yield wall-clock times in order. Raise `Unreadable` where a limit cuts them short."""
        pairs = (part.partition("=") for part in "".join(rule.upper().split()).split(";"))
        parts = {name: value for name, _, value in pairs if value}
        try:
            _check(parts, rule)
            count = max(int(parts.get("COUNT", 0)), 0)
            until = _until(parts["UNTIL"], zone, timed) if "UNTIL" in parts else datetime.max
            year = max(self._this_year, start.year)
            endless = not count and until.year > year + YEARS_AHEAD
            last_year = year + (YEARS_AHEAD_IF_ENDLESS if endless else YEARS_AHEAD)
            first_year = FIRST_YEAR_OF_ANNIVERSARIES if endless and parts["FREQ"] == "YEARLY" else 0
            for number, moment in enumerate(self._unbounded(parts, start, last_year), 1):
                if moment > until or moment.year > last_year:
                    return
                if number > MAX_REPEATS:
                    raise Unreadable(
                        f"It repeats more often than the limit of {MAX_REPEATS:,} times, "
                        f"and was imported up to {describe_day(moment)}."
                    )
                if moment.year >= first_year:
                    yield moment
                if number == count:
                    return
        except (ValueError, LookupError, TypeError) as error:
            shown = reprlib.repr(rule)
            raise Unreadable(f"Its repeat rule {shown} cannot be read. {_ONLY_FIRST}") from error

    def _unbounded(self, parts: dict[str, str], start: datetime, year: int) -> Iterator[datetime]:
        from dateutil.rrule import rrulestr

        self._spend(1)
        # dateutil looks for a day such as 30 February until the year 9999, and cannot be stopped.
        # Starting whole cycles later gives the same days and leaves it little to search.
        shift = max(MAXYEAR - year - 50, 0) // _CYCLE * _CYCLE
        rule = ";".join(f"{name}={value}" for name, value in parts.items() if name in _PARTS)
        moment = None
        for moment in rrulestr(rule, dtstart=start.replace(year=start.year + shift)):
            self._spend(1)
            yield moment.replace(year=moment.year - shift)
        if moment is None:
            self._spend(_COST_OF_VAIN_SEARCH)
            raise Unreadable(f"Its repeat rule fits no date. {_ONLY_FIRST}")

    def _spend(self, repeats: int) -> None:
        self._left -= repeats
        if self._left < 0:
            raise Unreadable(
                f"The file's events repeat more often than the limit of {MAX_REPEATS_IN_FILE:,} "
                "times, so this one's later times were not imported."
            )


def is_placeholder(start: date) -> bool:
    return start.year <= _LAST_PLACEHOLDER_YEAR


def _check(parts: dict[str, str], rule: str) -> None:
    if parts["FREQ"] in ("SECONDLY", "MINUTELY"):
        raise Unreadable(f"It repeats by the minute or second. {_ONLY_FIRST}")
    if parts.get("RSCALE", "GREGORIAN") != "GREGORIAN":
        raise Unreadable(f"It repeats by a calendar other than the Gregorian. {_ONLY_FIRST}")
    # Each of these can keep dateutil busy for minutes, or for ever, without giving a date.
    picks_within_day = "BYSETPOS" in parts and parts["FREQ"] in ("HOURLY", "DAILY")
    if len(rule) > MAX_RULE_LENGTH or int(parts.get("INTERVAL", 1)) < 1 or picks_within_day:
        raise ValueError


def _until(spelling: str, zone: tzinfo | None, timed: bool) -> datetime:
    until = parse_moment(spelling)
    if until.year == MAXYEAR:
        return datetime.max
    if not isinstance(until, datetime):
        return datetime.combine(until, time.max)
    if timed:
        return wall_clock(until, zone)
    # Google ends on the last second of the last day, and Exchange on its first.
    return midnight(until + timedelta(days=-1, seconds=1) if until.second == 59 else until)
