"""What a query asks for: its telling words, the people it names and the time it means."""

import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

import numpy as np
from dateutil.relativedelta import relativedelta

from keepsake.recall import english, periods
from keepsake.recall.layout import Layout
from keepsake.recall.periods import Period
from keepsake.store import words
from keepsake.store.vectors import Mask

# A pasted page is searched for by its opening.
_CHARACTERS_READ = 2000
# Which terms a memory holds is kept in the bits of one integer.
MOST_TERMS = 48

# What a question is after. Each is a ranking signal.
INTENTS = {
    "when": r"\bwhen (?:did|was|is|will|do|does|were|are|has|had)\b|^when\b|how long"
    r"|\b(?:what|which) (?:date|day|time|month|year)\b",
    "count": r"\bhow (?:many|much|often|old)\b",
    "name": r"\b(?:who|where|which|name|called)\b",
    "opinion": r"\b(?:why|how (?:did|does|do)|feel|think|say|said)\b",
    "yes_no": r"^(?:is|are|was|were|do|does|did|have|has|had|would|could|can|will)\b",
    "several": r"^(?:what|which)(?: \w+){0,3} \w{3,}s (?:has|have|does|do|did|are)\b|\b(?:all|both)\b",
    "latest": r"\b(?:latest|most recent(?:ly)?|last time|currently|current|now|newest)\b",
    "earliest": r"\b(?:first|earliest|originally|original)\b",
}
_INTENTS = [re.compile(pattern) for pattern in INTENTS.values()]
_OPEN_ENDED = re.compile(r"\b(before|until|after|since) (?:the )?$")


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    # Index terms without the stop words, each once, in the order of the text.
    terms: list[str]
    # The word that each term comes from.
    typed: list[str]
    # For each term: whether it is part of an author's name, and whether it says what the question
    # is about rather than who or when. In a chat everybody's name is everywhere.
    is_name: Mask
    is_subject: Mask
    # Terms that stand side by side in the text, by their positions in `terms`.
    pairs: list[tuple[int, int]]
    # Indexed by author: who is named, and who is named first.
    named: Mask
    named_first: Mask
    about_me: bool
    periods: list[Period]
    intents: Mask


def understand(text: str, layout: Layout, today: date) -> Question:
    # An accent typed as a separate character would split its word.
    text = unicodedata.normalize("NFC", text[:_CHARACTERS_READ].encode(errors="replace").decode())
    found = periods.find(text, today)
    tokens = list(english.WORD.finditer(text))
    telling = [token for token in tokens if not _is_stop_word(token)] or tokens
    named = np.zeros(len(layout.author_is_me), np.bool_)
    named_first = named.copy()
    roles: dict[str, tuple[bool, bool]] = {}
    sequence: list[tuple[str, re.Match[str]]] = []
    for token, terms in zip(telling, words.terms_of([t[0] for t in telling]), strict=True):
        authors = layout.authors_by_word.get(token[0].lower(), [])
        named[authors] = True
        if not named_first.any():
            named_first[authors] = True
        is_name = bool(layout.author_chats[authors].any())
        is_time = any(period.start <= token.start() < period.end for period in found)
        for term in terms:
            if term in roles or len(roles) < MOST_TERMS:
                roles.setdefault(term, (is_name, not is_name and not is_time))
                sequence.append((term, token))
    terms = list(roles)
    is_subject = np.array([subject for _, subject in roles.values()], np.bool_)
    lowered = text.lower().strip()
    return Question(
        text=text,
        terms=terms,
        typed=list({term: token[0] for term, token in sequence}.values()),
        is_name=np.array([name for name, _ in roles.values()], np.bool_),
        is_subject=is_subject if is_subject.any() else ~is_subject,
        pairs=sorted(
            {
                (terms.index(left), terms.index(right))
                for (left, first), (right, second) in pairwise(sequence)
                if second.start() - first.end() <= 1
            }
        ),
        named=named,
        named_first=named_first,
        about_me=not english.FIRST_PERSON.isdisjoint(english.words(text)),
        periods=_periods_meant(text, found, layout),
        intents=np.array([bool(intent.search(lowered)) for intent in _INTENTS]),
    )


def _is_stop_word(token: re.Match[str]) -> bool:
    """A capital within a sentence makes a name of "Will", "May" or "US"."""
    word = token[0]
    before = token.string[max(token.start() - 2, 0) : token.start()]
    is_name = len(word) > 1 and word[0].isupper() and re.fullmatch(r"[a-z,] ", before)
    return word.lower() in english.STOP_WORDS and not is_name


def _periods_meant(text: str, found: list[Period], layout: Layout) -> list[Period]:
    epoch = date(1970, 1, 1).toordinal()
    earliest, latest = (date.fromordinal(epoch + day) for day in layout.day_range)
    if len(found) == 2 and re.search(r"\b(?:between|from)\b", text[: found[0].end].lower()):
        found = [replace(found[0], last=max(found[0].last, found[1].last))]
    meant = []
    for period in found[:4]:
        opening = text[: period.start].lower() + text[period.start :].lower().split()[0] + " "
        edge = _OPEN_ENDED.search(text[: period.start].lower()) or _OPEN_ENDED.search(opening)
        if period.yearless:
            meant += _in_every_year(period, max(earliest.year, latest.year - 50), latest.year)
        elif edge and edge[1] in ("before", "until"):
            meant.append(replace(period, first=min(earliest, period.first)))
        elif edge:
            meant.append(replace(period, last=max(latest, period.last)))
        else:
            meant.append(period)
    return meant


def _in_every_year(period: Period, first_year: int, last_year: int) -> list[Period]:
    """Someone who asks about "August" may mean any of them."""
    shifts = (
        relativedelta(years=year - period.first.year)
        for year in range(max(first_year - 1, 1), min(last_year, 9998) + 1)
    )
    return [replace(period, first=period.first + by, last=period.last + by) for by in shifts]
