"""The times that a sentence gives, read with its tense against the day it was written."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

from dateutil.relativedelta import relativedelta

from keepsake.chat.reckoning import vocabulary
from keepsake.chat.reckoning.events import Tense
from keepsake.recall import english, periods
from keepsake.recall.periods import Period
from keepsake.records import Memory

# "said": by an expression of time. "begun": by how long it has lasted. "fresh": it is told as
# news, so it was on the memory's day or shortly before. "own": the memory is of the event itself.
Basis = Literal["said", "begun", "fresh", "own"]

_AHEAD = re.compile(
    r"\b(?:will|won't|gonna|going to|(?:'m|'re|am|are|is) (?:going|off|planning|thinking|hoping)"
    r"|plan(?:s|ning)? (?:to|on|for)|hop(?:e|ing) to|want to|wanna|about to|can'?t wait|upcoming"
    r"|coming up|looking forward|let'?s|shall|scheduled|due|expires?|deadline|booked for|soon"
    r"|see you|should|need to|have to|would love|i'd love)\b|'ll\b"
)
_LASTED = re.compile(
    rf"\b(?:for (?:about |around |almost |nearly |over |the (?:last|past) )?{periods.LENGTH}"
    rf"|{periods.LENGTH.replace('?P<', '?P<bare_')} (?:now|already))\b"
)
_STILL_SO = re.compile(r"'ve\b|\b(?:have|has|ive|been|now|already)\b")
_NEWS = re.compile(r"\b(?:just|recently|the other day|finally)\b")
# A date without a year, this far on the wrong side of the sentence's tense, is another year's.
_SLACK = timedelta(60)


@dataclass(frozen=True, slots=True)
class Dating:
    period: Period
    basis: Basis


def day_of(memory: Memory) -> date | None:
    """A file's modification time says nothing of when anything happened."""
    return memory.time.date() if memory.time and memory.time_origin != "file" else None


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


_FEELINGS = {"excited", "stoked", "thrilled", "pumped", "psyched", "worried", "interested", "tired"}


def said_in(sentence: str, written: date | None) -> list[Dating]:
    """Each with its place in the sentence. Without a day of writing, only full dates count."""
    found = periods.find(sentence, written or periods.UNKNOWN_DAY)
    if written is None:
        return [Dating(period, "said") for period in found if not period.relative]
    tense = tense_of(sentence)
    lasted = _lasted(sentence, written)
    said = [_by_tense(period, tense, written) for period in found]
    return [Dating(period, "said") for period in said if period.grain != "stretch"] + lasted


def is_news(sentence: str) -> bool:
    return bool(_NEWS.search(plain(sentence))) and tense_of(sentence) == "past"


def _by_tense(period: Period, tense: Tense, written: date) -> Period:
    if period.either_way:
        day = period.first if tense == "past" else period.last
        return replace(period, first=day, last=day, grain="day")
    too_late = tense == "past" and period.first > written + _SLACK
    too_early = tense == "future" and period.last < written - _SLACK
    if period.yearless and (too_late or too_early):
        year = relativedelta(years=-1 if too_late else 1)
        return replace(period, first=period.first + year, last=period.last + year)
    return period


def _lasted(sentence: str, written: date) -> list[Dating]:
    """ "I've had them for three years" dates a start, which "we stayed for a week" does not."""
    text = plain(sentence)
    match = _LASTED.search(text)
    if not match or not _STILL_SO.search(text):
        return []
    amount, unit = match["amount"] or match["bare_amount"], match["unit"] or match["bare_unit"]
    return [
        Dating(replace(period, start=match.start(), end=match.end()), "begun")
        for period in periods.find(f"{amount} {unit} ago", written)
    ]
