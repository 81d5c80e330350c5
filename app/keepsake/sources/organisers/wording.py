"""Dates, lists and labelled lines as a person would write them."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from keepsake.days import MONTH_NAMES, WEEKDAY_NAMES, describe_day

_LINK = re.compile(r'<a (?>[^<>]*?href=")(https?:[^"<>]*+)"[^<>]*+>([^<>]*+)</a>')


def day_and_month(day: date) -> str:
    return f"{day.day} {MONTH_NAMES[day.month - 1]}"


def days(first: date, last: date) -> str:
    """Such as "Saturday 3 May 2025" or "3 to 7 May 2025"."""
    if last <= first:
        return f"{WEEKDAY_NAMES[first.weekday()]} {describe_day(first)}"
    if first.year != last.year:
        return f"{describe_day(first)} to {describe_day(last)}"
    opening = first.day if first.month == last.month else day_and_month(first)
    return f"{opening} to {describe_day(last)}"


def hours(start: datetime, end: datetime) -> str:
    """Each end is told by its own clock, as a flight's are."""
    day = start.date()
    opening = f"{days(day, day)}, {start.hour:02}:{start.minute:02}"
    if end == start:
        return opening
    if end.date() == day or (end.time() == time.min and end.date() - day == timedelta(1)):
        return f"{opening} to {end.hour:02}:{end.minute:02}"
    return f"{opening} to {days(end.date(), end.date())}, {end.hour:02}:{end.minute:02}"


def labelled(label: str, value: str | None) -> str:
    return f"{label}: {value}" if value else ""


def checkbox(ticked: bool) -> str:
    return "[x] " if ticked else "[ ] "


def with_addresses(html: str) -> str:
    """Write each link's address after its words, where it survives the loss of the markup."""
    return _LINK.sub(lambda a: a[2] or a[1] if a[2] in a[1] else f"{a[2]} ({a[1]})", html)


def joined(separator: str, parts: Iterable[str | None]) -> str:
    """Without blanks and repeats."""
    return separator.join(dict.fromkeys(filter(None, parts)))
