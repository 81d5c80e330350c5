"""What a query asks for: its telling words, the people it names and the time it means."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from itertools import compress, pairwise

import numpy as np

from keepsake.recall import english, periods, timeframe
from keepsake.recall.layout import Layout
from keepsake.recall.occasions import Gathered
from keepsake.recall.periods import Period
from keepsake.recall.timeframe import Landmark
from keepsake.store import words
from keepsake.store.vectors import Mask

# A pasted page is searched for by its opening.
_CHARACTERS_READ = 2000
# Which terms a memory holds is kept in the bits of one integer.
_MOST_TERMS = 48
_LONGEST_LOOKUP = 4

# What a question is after. Each is a ranking signal.
INTENTS = {
    "when": r"\bwhen (?:did|was|is|will|do|does|were|are|has|had)\b|^when\b|how long"
    r"|\b(?:what|which) (?:date|day|time|month|year)\b",
    "count": r"\bhow (?:many|much|often|old)\b",
    "name": r"\b(?:who|where|which|name|called)\b",
    "opinion": r"\b(?:why|how (?:did|does|do)|feel|think|say|said)\b",
    "yes_no": r"^(?:is|are|was|were|do|does|did|have|has|had|would|could|can|will)\b",
    "several": r"^(?:what|which)(?: \w+){0,3} \w{3,}s (?:has|have|does|do|did|are)\b"
    r"|\b(?:all|both)\b",
    "latest": r"\b(?:latest|newest|most recent(?:ly)?|last time|(?:i|we) last"
    r"|current(?:ly)?|now)\b",
    "earliest": r"\b(?:first|earliest|original(?:ly)?)\b",
}
_INTENTS = {name: re.compile(pattern) for name, pattern in INTENTS.items()}
_QUOTED = re.compile(r'["“][^"“”]+["”]')
_REFERENCE = re.compile(r"\b[A-Z]{2,}[-/]?\d{3,}\b|\b(?=\w*\d)\w{5,}\b")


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
    # The terms that are wanted to the letter: a few keywords, a reference, or words in quotes.
    is_exact: Mask
    # Terms that stand side by side in the text, by their positions in `terms`.
    pairs: list[tuple[int, int]]
    # Indexed by author: who is named, and who is named first.
    named: Mask
    named_first: Mask
    about_me: bool
    periods: list[Period]
    landmark: Landmark | None
    intents: Mask
    # If it tells an occasion by one of its memories: that memory, and the occasion.
    clue: int = 0
    occasion: Gathered | None = None

    @property
    def wordings(self) -> list[str]:
        """For the embedder: as asked, as the person named would say it, and the subject alone."""
        typed = np.array(self.typed, object)
        subject = " ".join(dict.fromkeys(typed[self.is_subject]))
        return [self.text, self.as_asked_by(self.names), subject or self.text]

    @property
    def names(self) -> list[str]:
        return list(compress(self.typed, self.is_name))

    def wants(self, intent: str) -> bool:
        return bool(self.intents[list(INTENTS).index(intent)])

    def as_asked_by(self, names: list[str]) -> str:
        text = self.text
        for name in names:
            text = re.sub(rf"\b{name}(['’]s)?\b", lambda m: "my" if m[1] else "I", text)
        return text


def understand(text: str, layout: Layout, today: date) -> Question:
    # An accent typed as a separate character would split its word.
    text = unicodedata.normalize("NFC", text[:_CHARACTERS_READ].encode(errors="replace").decode())
    tokens = list(english.WORD.finditer(text))
    telling = [token for token in tokens if not _is_stop_word(token)] or tokens
    stems = words.terms_of([token[0] for token in telling])
    sequence = [(term, token) for token, of in zip(telling, stems, strict=True) for term in of]
    origins: dict[str, re.Match[str]] = {}
    for term, token in sequence:
        if len(origins) < _MOST_TERMS:
            origins.setdefault(term, token)
    terms = list(origins)

    def within(spans: list[tuple[int, int]]) -> Mask:
        starts = [token.start() for token in origins.values()]
        return np.array([any(a <= start < b for a, b in spans) for start in starts], np.bool_)

    authors = [layout.authors_by_word.get(token[0].lower(), []) for token in origins.values()]
    named, named_first = np.zeros((2, len(layout.author_is_me)), np.bool_)
    named[[author for some in authors for author in some]] = True
    named_first[next(filter(None, authors), [])] = True
    is_name = np.array([layout.author_chats[some].any() for some in authors], np.bool_)

    found = periods.find(text, today)
    landmark = None if found else timeframe.landmark(text)
    intents = {name: intent.search(text.lower()) for name, intent in _INTENTS.items()}
    is_time = within([(period.start, period.end) for period in found])
    is_order = within([match.span() for n in ("latest", "earliest") if (match := intents[n])])
    is_subject = ~(is_name | is_time | is_order)
    if _is_lookup(text, len(telling)):
        is_exact = is_subject & ~within([(landmark.start, landmark.end)] if landmark else [])
    else:
        marked = [*_QUOTED.finditer(text), *_REFERENCE.finditer(text)]
        is_exact = is_subject & within([match.span() for match in marked])
    return Question(
        text=text,
        terms=terms,
        typed=[token[0] for token in origins.values()],
        is_name=is_name,
        is_subject=is_subject if is_subject.any() else ~is_subject,
        is_exact=is_exact,
        pairs=sorted(
            {
                (terms.index(left), terms.index(right))
                for (left, first), (right, second) in pairwise(sequence)
                if second.start() - first.end() <= 1 and left in origins and right in origins
            }
        ),
        named=named,
        named_first=named_first,
        about_me=not english.FIRST_PERSON.isdisjoint(english.words(text)),
        periods=timeframe.meant(text, found, layout),
        landmark=landmark,
        intents=np.array([bool(match) for match in intents.values()]),
    )


def _is_stop_word(token: re.Match[str]) -> bool:
    """A capital within a sentence makes a name of "Will", "May" or "US"."""
    word = token[0]
    before = token.string[max(token.start() - 2, 0) : token.start()]
    is_name = len(word) > 1 and word[0].isupper() and re.fullmatch(r"[a-z,] ", before)
    return word.lower() in english.STOP_WORDS and not is_name


def _is_lookup(text: str, telling_words: int) -> bool:
    """Keywords, rather than a question."""
    opening = english.words(text)[:1]
    asks = "?" in text or not (english.QUESTION_WORDS | english.AUXILIARIES).isdisjoint(opening)
    return telling_words <= _LONGEST_LOOKUP and not asks
