"""Days and durations in English. `calendar` and `strftime` would follow the locale."""

from datetime import date

_MONTHS = "January February March April May June July August September October November December"
MONTH_NAMES = _MONTHS.split()
WEEKDAY_NAMES = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def describe_day(day: date) -> str:
    return f"{day.day} {MONTH_NAMES[day.month - 1]} {day.year}"


def describe_span(first: date | None, end: date | None) -> str:
    since = f"from {describe_day(first)}" if first else ""
    until = f"until {describe_day(end)}" if end else ""
    return " ".join(filter(None, [since, until])) or "undated"


def time_left(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"about {round(seconds / length)} {unit} left"
    return "about a minute left" if seconds >= 45 else "under a minute left"
