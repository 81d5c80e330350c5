"""Holding a reply against its evidence: which memories it rests on, and what it made up."""

import re
from collections.abc import Sequence

from keepsake.days import MONTH_NAMES, WEEKDAY_NAMES
from keepsake.recall import english
from keepsake.store import words

_DECLINING = re.compile(
    r"\b(?:i (?:can ?not|can t|couldn t|could not|don t|do not) (?:find|know|have|see|recall|tell)"
    r"|(?:memories|memory) (?:do|does)(?: not|n t) |no (?:information|mention|record|memory) "
    r"(?:about|of|on|in)|not (?:mentioned|specified|provided) in|is unknown)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|\n+")
_NAME = re.compile(r"(?:(?<=[\w,] )|(?<=[\w,] [\"“']))[A-Z][a-z]{2,}")
# Small numbers may be counts, which no memory states.
_NUMBER = re.compile(r"\d{3,}")
_THOUSANDS = re.compile(r"(?<=\d)[,.'](?=\d{3}\b)")
_CALENDAR = {*MONTH_NAMES, *WEEKDAY_NAMES}
_VERDICTS = {"ye", "likeli", "probabl"}
_DEFINITE_SUBJECT = re.compile(r"\b(?:did|does|has|had|is|was|will) the ([a-z]{4,})")


def declines(reply: str) -> bool:
    first_sentence = _SENTENCE_END.split(reply, maxsplit=1)[0]
    return bool(_DECLINING.search(" ".join(english.words(first_sentence)) + " "))


def covers(question: str, text: str) -> int:
    """The number of the question's telling words if the text holds them all, else 0."""
    asked, held = map(set, _telling_terms([question, text]))
    return len(asked) if asked <= held else 0


def stranger(question: str, texts: Sequence[str]) -> str | None:
    """Someone or something that the question takes as known, and none of the texts mentions."""
    return _first_absent([*_names(question), *_DEFINITE_SUBJECT.findall(question)], _known(texts))


def without_inventions(reply: str, sources: Sequence[str]) -> str:
    """Up to the first sentence with a name or number that none of the sources holds."""
    start, known = 0, _known(sources)
    for end in [*(match.end() for match in _SENTENCE_END.finditer(reply)), len(reply)]:
        sentence = _THOUSANDS.sub("", reply[start:end])
        if _first_absent([*_names(sentence), *_NUMBER.findall(sentence)], known):
            return reply[:start].strip()
        start = end
    return reply


def supporting(reply: str, question: str, lines: Sequence[str]) -> list[int]:
    """The fewest lines, best first, that hold what the reply adds to the question."""
    said, asked, *held = (set(terms) for terms in _telling_terms([reply, question, *lines]))
    claims = said - asked - _VERDICTS
    # A bare yes or no rests on whatever speaks of the question.
    unsupported = claims or asked
    cited: list[int] = []
    while unsupported and held:
        # On a tie, the line that is also about the question, and then the better ranked.
        best = max(
            range(len(held)), key=lambda i: (len(held[i] & unsupported), len(held[i] & asked), -i)
        )
        support = held[best] & unsupported
        # One more shared word is chance, unless the reply has hardly any others.
        if len(support) < (2 if cited and not 0 < len(claims) <= 4 else 1):
            break
        cited.append(best)
        unsupported = unsupported - support
    return cited


def _names(text: str) -> list[str]:
    names = _NAME.findall(text)
    return [n for n in names if n not in _CALENDAR and n.lower() not in english.STOP_WORDS]


def _known(texts: Sequence[str]) -> set[str]:
    whole = "\n".join(texts)
    numbers = " ".join(_NUMBER.findall(_THOUSANDS.sub("", whole)))
    return set(words.terms_of([f"{whole}\n{numbers}"])[0])


def _first_absent(wanted: Sequence[str], known: set[str]) -> str | None:
    terms = words.terms_of(wanted)
    return next((w for w, of in zip(wanted, terms, strict=True) if not known.issuperset(of)), None)


def _telling_terms(texts: Sequence[str]) -> list[list[str]]:
    plain = (english.words(_THOUSANDS.sub("", text)) for text in texts)
    return words.terms_of([" ".join(w for w in ws if w not in english.STOP_WORDS) for ws in plain])
