"""The times that a sentence gives, read with its tense against the day it was written."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

from dateutil.relativedelta import relativedelta

from keepsake.chat.reckoning import vocabulary
from keepsake.chat.reckoning.events import Tense
from keepsake.days import WEEKDAY_NAMES
from keepsake.recall import english, periods
from keepsake.recall.periods import Period
from keepsake.records import Memory

# "said": by an expression of time. "begun": by how long it has lasted. "own": the memory is of
# the event itself. "told": it had happened by the memory's day, and is told as news.
Basis = Literal["said", "begun", "own", "told"]

_AHEAD = re.compile(
    r"\b(?:will|won't|gonna|going to|(?:i'?m|we're|am|are|is) (?:going|off|planning|thinking"
    r"|hoping)|plan(?:s|ning)? (?:to|on|for|a)|hop(?:e|ing) to|want to|wanna|about to|can'?t wait"
    r"|upcoming|coming up|looking forward|let'?s|shall|scheduled|due|expires?|deadline|booked"
    r"|soon|see you|should|need to|have to|would love|i'd love|one day|someday)\b|'ll\b"
)
_ARRANGED_FOR = re.compile(
    r"\b(?:moved|pushed|changed|extended|postponed|(?:re)?scheduled|set|planned|arranged|reserved"
    r"|ordered|bought|got)\b.*\b(?:to|for|until) (?:\w+day,? )?(?:the )?$"
)
# "Moved from 6 to 20 July" is no stay of a fortnight.
_MOVED_FROM = re.compile(r"\b(?:moved|pushed|changed|postponed|rescheduled)\b.* from (?:the )?$")
_FEELINGS = {"excited", "stoked", "thrilled", "pumped", "psyched", "worried", "interested", "tired"}
_ROUGHLY = "(?:about |around |almost |nearly |over |the (?:last|past) )?"
_STILL_SO = re.compile(r"'ve\b|\b(?:have|has|ive|been|now|already)\b")
# What is a time only in a statement of the right tense, and how it would be said in full.
_LASTED = [
    re.compile(rf"\bfor {_ROUGHLY}(?P<time>{periods.LENGTH})\b"),
    re.compile(rf"\b(?P<time>{periods.LENGTH}) (?:now|already)\b"),
]
_IN_A_WHILE = re.compile(rf"\bin {_ROUGHLY}(?P<time>{periods.LENGTH})\b")
_BARE_WEEKDAY = re.compile(
    rf"(?<!every )(?<!each )(?<!black )(?<!good )(?<!\ba )\b(?P<time>{'|'.join(WEEKDAY_NAMES)})\b"
    r"(?!,? (?:the )?\d|,? \w+ \d)",
    re.IGNORECASE,
)
_JUST = re.compile(r"\bjust (?:\w+ly )?(\w+)")
_LATELY = re.compile(r"\b(?:recently|the other day|finally|since we (?:last )?\w+|guess what)\b")
_LONG_GONE = re.compile(
    r"\b(?:ago|back then|once|when i was|as a (?:kid|child)|last \w+|used to)\b"
)
# "Another migraine", "flat tyre again" and "oil change done" are of the moment.
_JOTTED = re.compile(r"^another\b|\b(?:again|done)[.!]*$")
_DIARY = re.compile(r"\b(?:diary|journal)\b|^(?:\d{4}-\d\d-\d\d)?$")
# A date without a year, this far on the wrong side of the sentence's tense, is another year's.
_SLACK = timedelta(60)


@dataclass(frozen=True, slots=True)
class Dating:
    period: Period
    basis: Basis


def day_of(memory: Memory) -> date | None:
    """A file's modification time says nothing of when anything happened."""
    return memory.time.date() if memory.time and memory.time_origin != "file" else None


def on(day: date, basis: Basis) -> Dating:
    return Dating(Period(day, day, "day", rough=basis == "told"), basis)


def plain(sentence: str) -> str:
    """In lower case, with every character where it was."""
    return sentence.replace("İ", "I").replace("’", "'").lower()


def tense_of(sentence: str) -> Tense:
    text = plain(sentence)
    ahead = _AHEAD.search(text)
    # In "we went, and will go again" it is the first verb that is told of.
    before = text[: ahead.start()] if ahead else text
    if any(map(vocabulary.is_past, set(english.words(before)) - _FEELINGS)):
        return "past"
    return "future" if ahead else "present"


def said_in(sentence: str, written: date | None) -> list[Dating]:
    """Each with its place in the sentence. Without a day of writing, only full dates count."""
    found = periods.find(sentence, written or periods.UNKNOWN_DAY)
    if written is None:
        return [Dating(period, "said") for period in found if not period.relative]
    text, tense = plain(sentence), tense_of(sentence)
    if not found and tense != "present":
        found += _in_full(_BARE_WEEKDAY, "on {}", text, written)
    if not found and tense == "future":
        found += _in_full(_IN_A_WHILE, "{} from now", text, written)
    dates = []
    for period in found:
        with suppress(ValueError, OverflowError):  # At the calendar's very ends.
            is_arranged = _ARRANGED_FOR.search(text, 0, period.start)
            meant = _by_tense(period, "future" if is_arranged else tense, written)
            if meant.grain == "stretch" and _MOVED_FROM.search(text, 0, period.start):
                meant = _by_tense(
                    replace(period, first=period.last, grain="day"), "future", written
                )
            if meant.grain != "stretch" or meant.is_explicit:
                dates.append(Dating(meant, "said"))
    # "I've had them for three years" dates a start, which "we stayed for a week" does not.
    if tense != "future" and _STILL_SO.search(text):
        starts = (one for lasted in _LASTED for one in _in_full(lasted, "{} ago", text, written))
        dates += [Dating(start, "begun") for start in starts][:1]
    return dates


def as_news(sentence: str, written: date) -> Dating | None:
    text = plain(sentence)
    is_jotted = _JOTTED.search(text) and tense_of(text) == "present" and _is_fragment(text)
    if is_jotted or any(map(vocabulary.is_past, _JUST.findall(text))):
        return on(written, "own")
    return on(written, "told") if _LATELY.search(text) and tense_of(text) == "past" else None


def as_told(sentence: str, written: date) -> Dating | None:
    """People tell of things soon after, unless they say that it is an old story."""
    is_fresh = tense_of(sentence) == "past" and not _LONG_GONE.search(plain(sentence))
    return on(written, "told") if is_fresh else None


def is_of_the_day(title: str | None, sentences: Sequence[str]) -> bool:
    """Whether a note opens as a diary does, with what happened that day: "Passed the exam"."""
    opening = plain(sentences[0])
    words = english.words(opening)
    if not words or words[0] == "the" or _LONG_GONE.search(opening.replace("one last", "")):
        return False
    if vocabulary.is_past(words[0]):
        return True
    # "Camping with Jo" has no tense of its own, and takes that of what follows.
    tenses = map(tense_of, sentences if _is_fragment(opening) else sentences[:1])
    return bool(_DIARY.search(plain(title or ""))) and "past" in tenses


def come_round(period: Period, today: date, is_past: bool) -> Period:
    """The last or the next time of something yearly."""
    years = today.year - period.first.year
    this_year = _shifted(period, relativedelta(years=years))
    if this_year.first > today if is_past else this_year.last < today:
        return _shifted(period, relativedelta(years=years + (-1 if is_past else 1)))
    return this_year


def _is_fragment(text: str) -> bool:
    return (english.AUXILIARIES | english.FIRST_PERSON).isdisjoint(english.words(text))


def _in_full(pattern: re.Pattern[str], wording: str, text: str, written: date) -> Iterator[Period]:
    for match in pattern.finditer(text):
        for period in periods.find(wording.format(match["time"]), written):
            yield replace(period, start=match.start(), end=match.end())


def _by_tense(period: Period, tense: Tense, written: date) -> Period:
    if period.either:
        return replace(period.either[tense != "past"], start=period.start, end=period.end)
    too_late = tense == "past" and period.first - written > _SLACK
    is_ahead = tense == "future" or (tense == "present" and period.grain == "day")
    too_early = is_ahead and written - period.last > _SLACK
    if period.yearless and (too_late or too_early):
        return _shifted(period, relativedelta(years=-1 if too_late else 1))
    if period.rough and period.grain == "year" and period.first.year == written.year - 1:
        # "About a year ago" is at about this time of the year.
        (month,) = periods.find("12 months ago", written)
        return replace(period, first=month.first, last=month.last, grain="month")
    # On a Monday, "we went this weekend" is the one just gone.
    if tense == "past" and period.grain == "weekend" and 1 < (period.first - written).days < 6:
        return _shifted(period, relativedelta(weeks=-1))
    return period


def _shifted(period: Period, by: relativedelta) -> Period:
    return replace(period, first=period.first + by, last=period.last + by)
