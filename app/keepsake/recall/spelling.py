"""Finding a query's terms in the index, also when one is unfinished or mistyped."""

from string import ascii_lowercase

from keepsake.recall.question import Question
from keepsake.store import words
from keepsake.store.database import Sql

_MOST_CORRECTED = 3
_LONG_WORD = 7
_LONGEST_SUFFIX = 7


def look_up(sql: Sql, question: Question, as_typed: bool) -> list[words.Uses]:
    """The uses of each of the question's terms."""
    found = []
    corrections = 0
    for term, typed in zip(question.terms, question.typed, strict=True):
        unfinished = as_typed and len(typed) > 1 and question.text.endswith(typed)
        uses = _uses(sql, term, typed, unfinished)
        if not len(uses.passage) and corrections < _MOST_CORRECTED and _may_be_a_slip(typed):
            uses = _corrected(sql, typed.lower())
            corrections += 1
        found.append(uses)
    return found


def _uses(sql: Sql, term: str, typed: str, unfinished: bool) -> words.Uses:
    # The index holds pairs of such characters, so a single one is found as the start of a pair.
    single_character = len(term) == 1 and bool(words.UNSPACED.match(term))
    # The stemmer turns a final y into i, which is no longer a prefix: "pay" of "payment".
    prefixes = {term, typed.lower()} if unfinished else {term} if single_character else set()
    found = words.uses(sql, [] if prefixes else [term], prefixes)
    if not len(found.passage) and unfinished:
        # The index holds stems, and "adopti" has already run past the end of "adopt".
        stems = (term[:length] for length in range(len(term) - 1, 2, -1)[:_LONGEST_SUFFIX])
        found = words.uses(sql, words.used(sql, stems)[:1])
    return found


def _may_be_a_slip(word: str) -> bool:
    """Short words are one slip from too many others, and a number must be exact."""
    return word.isascii() and word.isalpha() and 5 <= len(word) <= 20


def _corrected(sql: Sql, word: str) -> words.Uses:
    """The uses of every word that is one slip of the finger away."""
    slips = set()
    for position in range(1, len(word) + 1):
        head, tail = word[:position], word[position:]
        slips |= {head + tail[1:2] + tail[:1] + tail[2:], head + head[-1] + tail}
        # Dropping or changing a letter turns a short word into another: "horse", "hose", "house".
        if len(word) >= _LONG_WORD or tail[:1] == head[-1]:
            slips.add(head + tail[1:])
        slips |= {head + letter + tail for letter in ascii_lowercase if len(word) >= _LONG_WORD - 1}
        slips |= {head + letter + tail[1:] for letter in ascii_lowercase if len(word) >= _LONG_WORD}
    (stems,) = words.terms_of([" ".join(slips)])
    return words.uses(sql, words.used(sql, set(stems)))
