"""English expressions of time, resolved to whole days against the day they were said on.

A month or weekday counts only in a telling context, so "we may" and "I sat" are not dates.
"""

import calendar
import re
from collections import defaultdict
from collections.abc import Callable, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from keepsake.days import MONTH_NAMES, WEEKDAY_NAMES, describe_day
from keepsake.recall import english

Grain = Literal["day", "weekend", "week", "month", "season", "year", "stretch"]

# Stands in for the day of a text that has none: only periods that are not relative then hold.
UNKNOWN_DAY = date(2000, 1, 1)

_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTH_NAMES, 1)}
_WEEKDAY_NUMBERS = {name[:3].lower(): number for number, name in enumerate(WEEKDAY_NAMES)}
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_HOLIDAYS: dict[str, Callable[[int], date]] = {
    "christmas eve": lambda year: date(year, 12, 24),
    "christmas day": lambda year: date(year, 12, 25),
    "christmas": lambda year: date(year, 12, 25),
    "boxing day": lambda year: date(year, 12, 26),
    "new year's eve": lambda year: date(year, 12, 31),
    "new year's day": lambda year: date(year, 1, 1),
    "valentine's day": lambda year: date(year, 2, 14),
    "halloween": lambda year: date(year, 10, 31),
    "easter": easter,
}
_NUMBERS = [
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_VAGUE_AMOUNTS = {"a couple of": 2, "a couple": 2, "couple of": 2, "a few": 3, "few": 3}
_VAGUE_AMOUNTS |= {"several": 4}
_AMOUNTS = {word: number for number, word in enumerate(_NUMBERS, 1)}
_AMOUNTS |= {word: 10 * number for number, word in enumerate(_TENS, 2)} | _VAGUE_AMOUNTS | {"a": 1}
# As so many of a unit that has a grain.
_LONG_UNITS = {"fortnight": (2, "week"), "decade": (10, "year"), "night": (1, "day")}
_NEAR_DAYS = {
    "the day before yesterday": -2,
    "the day after tomorrow": 2,
    "yesterday": -1,
    "last night": -1,
    "tomorrow": 1,
} | dict.fromkeys(["today", "tonight", "this morning", "this afternoon", "this evening"], 0)
_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}

_ANY_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_MONTH = f"(?P<month>{_ANY_MONTH})"
_FULL_WEEKDAY = "|".join(WEEKDAY_NAMES).lower()
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_DAYS = rf"{_DAY}(?:[-–]| (?:–|to|until) )(?P<last>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_WHICH = "(?P<which>this past|this coming|last|next|this)"
_AMOUNT = (
    rf"(?P<amount>(?<!\d[.,])\d{{1,3}}|(?:{'|'.join(_TENS)})[ -](?:{'|'.join(_NUMBERS[:9])})"
    rf"|{'|'.join(_AMOUNTS)})"
)
_UNIT = f"(?P<unit>day|weekend|week|month|year|{'|'.join(_LONG_UNITS)})s?"
_ROUGHLY = "(?P<roughly>(?:about|around|roughly|almost|nearly|over) )?"
# A length of time, as in "three weeks".
LENGTH = f"{_AMOUNT} {_UNIT}"
_PREPOSITION = "in|during|since|until|before|after|from|between"
# What comes round once a year.
_YEARLY = f"(?P<name>{_MONTH}|{'|'.join([*_SEASON_STARTS, *_HOLIDAYS])})"
_PART = "(?:(?P<part>early|mid|late|(?:beginning|start|middle|end) of)[ -])?"
_MONTH_WORDS = {"sept", *_MONTH_NUMBERS, *map(str.lower, MONTH_NAMES)}
_HOLIDAY_WORDS = {"christmas", "boxing", "year", "valentine", "halloween", "easter"}
_WEEKDAY_WORDS = set(_FULL_WEEKDAY.split("|"))
_NTH_WORDS = {f"{n}{ending}" for n in range(1, 32) for ending in ("st", "nd", "rd", "th")}
_UNIT_WORDS = {"week", "weekend", "month", "year"}
_LENGTH_WORDS = {unit + s for unit in (*_UNIT_WORDS, "day", *_LONG_UNITS) for s in ("", "s")}
_YEAR_WORDS = set(map(str, range(1900, 2100)))
_NEXT_WORD = re.compile(r" [a-z]")


@dataclass(frozen=True, slots=True)
class Period:
    first: date
    last: date
    grain: Grain
    # It takes its meaning from the day it was said on.
    relative: bool = True
    # No year was said or implied: "in August".
    yearless: bool = False
    # The last and the next, where only the tense tells which is meant: "on Friday".
    either: "tuple[Period, Period] | None" = None
    # "A few days ago" is not the very day.
    rough: bool = False
    # Where the expression stands in the text.
    start: int = 0
    end: int = 0

    @property
    def is_explicit(self) -> bool:
        """It is named, as "3 March" is and "yesterday" is not."""
        return self.yearless or not self.relative


Resolver = Callable[[re.Match[str], date], Period]
_RULES: list[tuple[Set[str], re.Pattern[str], Resolver]] = []
# For each clue word, the places of the rules that it calls for.
_CALLS_FOR: defaultdict[str, set[int]] = defaultdict(set)
_CLUES: set[str] = set()


def find(text: str, today: date, words: Set[str] | None = None) -> list[Period]:
    """In the order of the text; the earlier rule wins an overlap. Pass its `words` if at hand."""
    words = words or set(english.words(text))
    clues = _CLUES.intersection(words)
    if not clues:
        return []
    # "İ" is the one letter that grows when lowered, which would shift the offsets.
    lowered = text.replace("İ", "I").replace("’", "'").lower()
    found: list[Period] = []
    taken = bytearray(len(text))
    for place in sorted({place for clue in clues for place in _CALLS_FOR[clue]}):
        also, pattern, resolve = _RULES[place]
        if also and also.isdisjoint(words):
            continue
        for match in pattern.finditer(lowered):
            start, end = match.span()
            if any(taken[start:end]) or _is_the_verb_may(match, text):
                continue
            with suppress(ValueError, OverflowError):  # 31 February, or 999 years on.
                found.append(replace(resolve(match, today), start=start, end=end))
                taken[start:end] = b"\1" * (end - start)
    return sorted(found, key=lambda period: period.start)


def describe(period: Period) -> str:
    """The period in words that need no context."""
    first = period.first
    match period.grain:
        case "day":
            return describe_day(first)
        case "weekend" | "week":
            return f"the {period.grain} of {describe_day(first)}"
        case "month":
            return f"{MONTH_NAMES[first.month - 1]} {first.year}"
        case "season":
            name = next(name for name, month in _SEASON_STARTS.items() if month == first.month)
            return f"{name} {first.year}"
        case "year":
            return str(first.year)
        case "stretch":
            return f"{describe_day(first)} to {describe_day(period.last)}"


def _rule(
    clues: Set[str], *patterns: str, also: Set[str] = frozenset()
) -> Callable[[Resolver], Resolver]:
    """A rule is tried only on texts with one of its clues and one of `also`, which most lack."""

    def register(resolve: Resolver) -> Resolver:
        _CLUES.update(clues)
        for pattern in patterns:
            for clue in clues:
                _CALLS_FOR[clue].add(len(_RULES))
            _RULES.append((also, re.compile(rf"\b(?:{pattern})\b"), resolve))
        return resolve

    return register


def _is_the_verb_may(match: re.Match[str], text: str) -> bool:
    """As in "these 2 may help" and "this may work"."""
    parts = match.groupdict()
    if parts.get("month") != "may" or parts.get("year") or text[match.start("month")] == "M":
        return False
    return match[0].endswith(" may") and bool(_NEXT_WORD.match(match.string, match.end()))


def _around(day: date, unit: str) -> Period:
    """The calendar day, weekend, week, month or year that this day falls in."""
    monday = day - timedelta(day.weekday())
    match unit:
        case "day":
            return Period(day, day, "day")
        case "weekend":
            return Period(monday + timedelta(5), monday + timedelta(6), "weekend")
        case "week":
            return Period(monday, monday + timedelta(6), "week")
        case "month":
            length = calendar.monthrange(day.year, day.month)[1]
            return Period(day.replace(day=1), day.replace(day=length), "month")
        case _:
            return Period(date(day.year, 1, 1), date(day.year, 12, 31), "year")


def _step(unit: str, count: int) -> relativedelta:
    size, unit = _LONG_UNITS.get(unit, (1, unit))
    count *= size
    days = {"day": 1, "weekend": 7, "week": 7}.get(unit, 0)
    months = {"month": 1, "year": 12}.get(unit, 0)
    return relativedelta(days=days * count, months=months * count)


def _amount(match: re.Match[str]) -> int:
    said = match["amount"]
    if said.isdigit():
        return int(said)
    return _AMOUNTS.get(said) or sum(_AMOUNTS[word] for word in re.split("[ -]", said))


def _either(last: Period, coming: Period) -> Period:
    return Period(last.first, coming.last, "stretch", either=(last, coming))


def _days_ahead(match: re.Match[str], today: date) -> int:
    """To that weekday of the same week, which may be behind."""
    return _WEEKDAY_NUMBERS[match["weekday"][:3]] - today.weekday()


def _direction(which: str) -> int:
    return {"last": -1, "this past": -1, "next": 1, "this coming": 1}.get(which, 0)


def _in_some_year(match: re.Match[str], today: date, in_year: Callable[[int], Period]) -> Period:
    """In the year that was said; else the last, the next or the nearest time it comes round."""
    parts = match.groupdict()
    if parts.get("year"):
        return replace(in_year(int(parts["year"])), relative=False)
    if parts.get("which_year"):
        return in_year(today.year + _direction(parts["which_year"]))
    options = []
    for year in range(today.year - 2, today.year + 3):
        with suppress(ValueError):  # 29 February.
            options.append(in_year(year))
    direction = _direction(parts.get("which") or "")
    if direction:
        options = [p for p in options if (p.last < today if direction < 0 else p.first > today)]
    nearest = min(options, key=lambda p: max(p.first - today, today - p.last))
    return replace(nearest, yearless=not parts.get("which"))


@_rule(_YEAR_WORDS, rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)")
def _iso_day(match: re.Match[str], today: date) -> Period:
    day = date(int(match["year"]), int(match["month"]), int(match["day"]))
    return Period(day, day, "day", relative=False)


@_rule(_YEAR_WORDS, rf"(?<![./])(?P<one>\d\d?)(?P<mark>[./])(?P<other>\d\d?)(?P=mark){_YEAR}")
def _day_in_figures(match: re.Match[str], today: date) -> Period:
    """With dots the day comes first. With slashes it depends on the country, so it must show."""
    day, month = int(match["one"]), int(match["other"])
    if match["mark"] == "/":
        month, day = sorted((day, month))
        if month != day <= 12:
            raise ValueError(match[0])
    return replace(_around(date(int(match["year"]), month, day), "day"), relative=False)


@_rule(
    _MONTH_WORDS,
    rf"(?<![:./-]){_DAYS} (?:of )?{_MONTH}(?:,? {_YEAR})?",
    rf"{_MONTH}\.? {_DAYS}(?![:.]\d| ?[ap]\.?m| {_ANY_MONTH}\b)(?:,? {_YEAR})?",
)
def _days_of_month(match: re.Match[str], today: date) -> Period:
    month, first, last = _MONTH_NUMBERS[match["month"][:3]], int(match["day"]), int(match["last"])
    if first >= last:
        raise ValueError(match[0])
    return _in_some_year(
        match, today, lambda y: Period(date(y, month, first), date(y, month, last), "stretch")
    )


@_rule(
    _MONTH_WORDS,
    rf"{_MONTH}\.? {_DAY}(?:, ?| ){_YEAR}",
    rf"{_DAY}\.? (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
    rf"{_MONTH}\.? (?:the )?{_DAY}(?![:.]\d)",
)
@_rule({"week"}, rf"(?P<nth>{'|'.join(_ORDINALS)}) week of {_MONTH}(?:,? {_YEAR})?")
def _day_or_week_of_month(match: re.Match[str], today: date) -> Period:
    parts = match.groupdict()

    def in_year(year: int) -> Period:
        month = _around(date(year, _MONTH_NUMBERS[match["month"][:3]], 1), "month")
        if parts.get("day"):
            return _around(month.first.replace(day=int(parts["day"])), "day")
        nth = _ORDINALS[parts["nth"]]
        first = month.last - timedelta(6) if nth < 0 else month.first + timedelta(weeks=nth)
        return Period(first, first + timedelta(6), "week")

    return _in_some_year(match, today, in_year)


@_rule(
    {*_MONTH_WORDS, *_SEASON_STARTS, *_HOLIDAY_WORDS},
    rf"{_PART}{_YEARLY},? (?:of )?(?:{_YEAR}|(?P<which_year>last|this|next) year)",
    rf"{_WHICH} {_YEARLY}",
    rf"(?:{_PREPOSITION}|over|at) (?:the )?{_PART}{_YEARLY}",
)
@_rule(_HOLIDAY_WORDS, rf"on (?P<name>{'|'.join(_HOLIDAYS)})(?!,? (?:of )?(?:\d|\w+ year))")
def _yearly(match: re.Match[str], today: date) -> Period:
    name, part = match["name"], match.groupdict().get("part")

    def in_year(year: int) -> Period:
        if name in _HOLIDAYS:
            return _around(_HOLIDAYS[name](year), "day")
        if name in _SEASON_STARTS:
            first = date(year, _SEASON_STARTS[name], 1)
            return Period(first, first + relativedelta(months=3, days=-1), "season")
        month = _around(date(year, _MONTH_NUMBERS[name[:3]], 1), "month")
        if not part:
            return month
        offset = 9 if part.startswith("mid") else 19 if part.startswith(("late", "end")) else 0
        first = month.first + timedelta(offset)
        return Period(first, min(first + timedelta(11), month.last), "month")

    return _in_some_year(match, today, in_year)


@_rule({phrase.split()[-1] for phrase in _NEAR_DAYS}, "|".join(_NEAR_DAYS))
def _near_day(match: re.Match[str], today: date) -> Period:
    return _around(today + timedelta(_NEAR_DAYS[match[0]]), "day")


@_rule({"half"}, rf"(?:half a year|{_AMOUNT} (?:years? and a half|and a half years)) ago")
def _half_years_ago(match: re.Match[str], today: date) -> Period:
    months = 6 + (12 * _amount(match) if match["amount"] else 0)
    return replace(_around(today - _step("month", months), "month"), rough=True)


@_rule({"ago", "back"}, rf"{_ROUGHLY}{LENGTH} (?:ago|back)", also=_LENGTH_WORDS)
@_rule(_LENGTH_WORDS, rf"{_ROUGHLY}{LENGTH} from (?P<ahead>now)", also={"now"})
@_rule(_LENGTH_WORDS, rf"(?P<ahead>in) {_ROUGHLY}{LENGTH}(?:'s?)? time", also={"time"})
def _ago_or_ahead(match: re.Match[str], today: date) -> Period:
    unit, count = match["unit"], _amount(match)
    day = today + _step(unit, count if "ahead" in match.groupdict() else -count)
    rough = bool(match["roughly"]) or match["amount"] in _VAGUE_AMOUNTS or unit == "decade"
    return replace(_around(day, _LONG_UNITS.get(unit, (1, unit))[1]), rough=rough)


@_rule({"ago"}, rf"{_AMOUNT} (?P<weekday>{_FULL_WEEKDAY})s ago")
def _weekdays_ago(match: re.Match[str], today: date) -> Period:
    back = -_days_ahead(match, today) % 7 or 7
    return _around(today - timedelta(back, weeks=_amount(match) - 1), "day")


@_rule(
    {"last", "next"},
    r"the (?P<unit>weekend|week|month|year) (?:before (?P<back>last)|after next)"
    rf"(?! (?:week|month|year|night|{_FULL_WEEKDAY}))",
    also={"before", "after"},
)
def _unit_but_one(match: re.Match[str], today: date) -> Period:
    return _around(today + _step(match["unit"], -2 if match["back"] else 2), match["unit"])


@_rule(
    _WEEKDAY_WORDS,
    rf"(?:on )?(?P<weekday>{_FULL_WEEKDAY}) (?:of )?{_WHICH} week",
    rf"{_WHICH} week,? on (?P<weekday>{_FULL_WEEKDAY})",
)
def _weekday_of_week(match: re.Match[str], today: date) -> Period:
    ahead = timedelta(_days_ahead(match, today), weeks=_direction(match["which"]))
    return _around(today + ahead, "day")


@_rule(
    {"last", "past"},
    rf"(?:the )?(?:last|past) {_AMOUNT} {_UNIT}",
    rf"the past {_UNIT}",
    also=_LENGTH_WORDS,
)
def _stretch_up_to_today(match: re.Match[str], today: date) -> Period:
    count = _amount(match) if "amount" in match.groupdict() else 1
    return Period(today - _step(match["unit"], count), today, "stretch")


@_rule(_UNIT_WORDS, rf"(?<!the )(?<!my ){_WHICH} (?P<unit>weekend|week|month|year)")
def _adjacent_unit(match: re.Match[str], today: date) -> Period:
    return _around(today + _step(match["unit"], _direction(match["which"])), match["unit"])


@_rule(
    {*_WEEKDAY_WORDS, "mon", "tue", "tues", "wed", "thur", "thurs", "fri"},
    rf"(?<!the )(?<!my ){_WHICH} (?P<weekday>{_FULL_WEEKDAY}|mon|tues?|wed|thurs?|fri)",
    rf"(?P<which>on) (?P<weekday>{_FULL_WEEKDAY})(?!,? (?:the )?\d)",
)
def _weekday(match: re.Match[str], today: date) -> Period:
    ahead = _days_ahead(match, today)
    if match["which"] == "on":
        coming = today + timedelta(ahead % 7)
        return _either(_around(coming - timedelta(7), "day"), _around(coming, "day"))
    offsets = {-1: -(-ahead % 7 or 7), 0: ahead, 1: ahead % 7 or 7}
    return _around(today + timedelta(offsets[_direction(match["which"])]), "day")


@_rule({"weekend"}, r"(?:over|at) the weekend(?! of)")
def _the_weekend(match: re.Match[str], today: date) -> Period:
    coming = _around(today, "weekend")
    return _either(
        coming if today.weekday() == 6 else _around(today - timedelta(7), "weekend"), coming
    )


@_rule(
    _NTH_WORDS,
    # Not "on the 3rd floor".
    rf"on (?:(?:{_FULL_WEEKDAY}),? )?the (?P<day>[0-3]?\d)(?:st|nd|rd|th)"
    r"(?=$|[^\w -]| (?:i|we|and|but|so|at|in|to|for|with|after|before|when|because)\b)",
)
def _day_of_some_month(match: re.Match[str], today: date) -> Period:
    day = int(match["day"])
    near = [today + relativedelta(months=months, day=day) for months in range(-2, 3)]
    last = max(one for one in near if one.day == day and one <= today)
    coming = min(one for one in near if one.day == day and one >= today)
    return _either(_around(last, "day"), _around(coming, "day"))


@_rule(_YEAR_WORDS, rf"(?:{_PREPOSITION}|of) {_YEAR}(?![-/]\d)")
def _year(match: re.Match[str], today: date) -> Period:
    return replace(_around(date(int(match["year"]), 1, 1), "year"), relative=False)
