"""Holding a reply against its evidence: which memories it rests on, and what it made up."""

import re
from collections.abc import Iterator, Sequence

from keepsake.days import MONTH_NAMES
from keepsake.recall import english, periods
from keepsake.recall.periods import Period
from keepsake.store import words

_DECLINING = re.compile(
    r"\b(?:i (?:can ?not|can t|couldn t|could not|don t|do not) (?:find|know|have|see|recall|tell)"
    r"|(?:memories|memory) (?:do|does)(?: not|n t) |no (?:information|mention|record|memory) "
    r"(?:about|of|on|in)|not (?:mentioned|specified|provided) in|is unknown)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[DMS][rst]\.)(?<!\bMrs\.)\s+(?=[^a-z])|\n+")
_CAPITALISED = re.compile(r"\b[A-ZÀ-ÖØ-Þ][^\W\d_]{2,}")
_WITHIN_A_SENTENCE = re.compile(r"(?:[\w,;]|\b(?:[DMS][rst]|Mrs)\.) [\"“'(]?$")
# Every sentence opens with a capital, so there it takes what follows to tell a name.
_AFTER_A_NAME = re.compile(r"['’]s\b| [A-Z]| (?:is|was|has|had|did|does|will|\w+ed)\b|\W*$")
_THOUSANDS = re.compile(r"(?<=\d)[,.'](?=\d{3}\b)")
_IN_WORDS = [
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
_NUMBER = re.compile(rf"\d+|\b(?:{'|'.join(_IN_WORDS)})\b", re.IGNORECASE)
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")
_NO_NAMES = english.STOP_WORDS | {"yes", "likely", "probably", "none", "nothing", "both", "one"}
_VERDICTS = {"ye", "likeli", "probabl"}
_CLOSED = re.compile(rf"^(?:{'|'.join(english.AUXILIARIES)})\b|\bor\b", re.IGNORECASE)
_DEFINITE_SUBJECT = re.compile(r"\b(?:did|does|has|had|is|was|will) the ([a-z]{4,})")


def declines(reply: str) -> bool:
    first_sentence = _SENTENCE_END.split(reply, maxsplit=1)[0]
    return bool(_DECLINING.search(" ".join(english.words(first_sentence)) + " "))


def covers(question: str, text: str) -> int:
    """The number of the question's telling words if the text holds them all, else 0."""
    asked, held = map(set, _telling_terms([question, text]))
    return len(asked) if asked <= held else 0


def shares(question: str, text: str) -> float:
    """The share of the question's telling words that the text holds."""
    asked, held = map(set, _telling_terms([question, text]))
    return len(asked & held) / max(len(asked), 1)


def numbers(text: str) -> set[str]:
    """However they are written: "two", "2" and "02" are one."""
    return {_in_digits(number) for number in _NUMBER.findall(_THOUSANDS.sub("", text))}


def unknown_name(question: str, texts: Sequence[str]) -> str | None:
    """A name in the question that none of the texts mentions."""
    return Known(texts).first_absent(_names_asked(question))


def stranger(question: str, texts: Sequence[str]) -> str | None:
    """The same, or somebody like "the electrician" whom the question takes as known."""
    wanted = [*_names_asked(question), *_DEFINITE_SUBJECT.findall(question)]
    return Known(texts).first_absent(wanted)


class Known:
    """The names, numbers and dates that some texts hold."""

    def __init__(self, texts: Sequence[str]) -> None:
        whole = "\n".join(texts)
        # "2024-03-05" and "5 Mar" both hold "March".
        found = periods.find(whole, periods.UNKNOWN_DAY)
        named = (period for period in found if period.is_explicit)
        months = " ".join(MONTH_NAMES[period.first.month - 1] for period in named)
        self._terms = set(words.terms_of([f"{whole}\n{months}"])[0])
        self._numbers = numbers(whole)
        # The 8 of "8 May" is no ground for "8 pounds".
        years = {number for number in self._numbers if len(number) == 4}
        self._amounts = numbers(_without(found, whole)) | years

    def first_absent(self, names: Sequence[str]) -> str | None:
        terms = zip(names, words.terms_of(names), strict=True)
        return next((name for name, of in terms if not self._terms.issuperset(of)), None)

    def inventions(self, reply: str) -> list[int]:
        """Where the reply has a name, number or date that is not among them, in order."""
        # Of the same length, so that positions hold.
        joined = _THOUSANDS.sub("_", reply)
        figures = re.finditer(rf"\d[\d_]*|{_NUMBER.pattern}", joined, re.IGNORECASE)
        undated = _without(periods.find(reply, periods.UNKNOWN_DAY), reply)
        positions = [name.start() for name in _names(reply) if self.first_absent([name[0]])]
        for figure in figures:
            is_a_day = undated[figure.start()] == " " or _ORDINAL.match(reply, figure.end())
            held = self._numbers if is_a_day else self._amounts
            if _in_digits(figure[0].replace("_", "")) not in held:
                positions.append(figure.start())
        return sorted(positions)


def without_inventions(reply: str, known: Known) -> str:
    """Up to the first sentence with a name, number or date that is not known."""
    if not (invented := known.inventions(reply)):
        return reply
    starts = [0, *(end.end() for end in _SENTENCE_END.finditer(reply))]
    return reply[: max(start for start in starts if start <= invented[0])].strip()


def supporting(reply: str, question: str, lines: Sequence[str]) -> list[int]:
    """The fewest lines, best first, that hold what the reply adds to the question."""
    said, asked, *held = (set(terms) for terms in _telling_terms([reply, question, *lines]))
    claims = said - asked - _VERDICTS
    # A bare yes, no or choice rests on whatever speaks of the question. Else it must add something.
    unsupported = claims or (asked if _CLOSED.search(question) else set())
    cited: list[int] = []
    while unsupported and held:
        # On a tie, the better ranked.
        best = max(range(len(held)), key=lambda i: (len(held[i] & unsupported), -i))
        support = held[best] & unsupported
        # One more shared word is chance, unless the reply has hardly any others.
        if len(support) < (2 if cited and not 0 < len(claims) <= 4 else 1):
            break
        cited.append(best)
        unsupported = unsupported - support
    return _with_every_detail(reply, question, lines, cited)


def share_held(reply: str, question: str, lines: Sequence[str]) -> float:
    """Of the words that the reply adds to the question, the share that the lines hold."""
    said, asked, held = map(set, _telling_terms([reply, question, "\n".join(lines)]))
    claims = said - asked - _VERDICTS
    return len(claims & held) / len(claims) if claims else 1.0


def _with_every_detail(
    reply: str, question: str, lines: Sequence[str], cited: list[int]
) -> list[int]:
    """Adds whichever lines it takes for each name and number to be in one that is cited."""

    def missing(chosen: list[int]) -> int:
        return len(Known([question, *(lines[n] for n in chosen)]).inventions(reply))

    lacking = missing(cited)
    for number in range(len(lines)):
        if lacking and number not in cited and (fewer := missing([*cited, number])) < lacking:
            cited, lacking = [*cited, number], fewer
    return cited


def _without(found: Sequence[Period], text: str) -> str:
    """With blanks in place of the dates. "Two weeks ago" is an amount as well, and stays."""
    for period in found:
        if period.is_explicit:
            text = text[: period.start] + " " * (period.end - period.start) + text[period.end :]
    return text


def _names_asked(question: str) -> list[str]:
    asked = _without(periods.find(question, periods.UNKNOWN_DAY), question)
    return [name[0] for name in _names(asked, opening=False)]


def _names(text: str, opening: bool = True) -> Iterator[re.Match[str]]:
    for word in _CAPITALISED.finditer(text):
        is_within = _WITHIN_A_SENTENCE.search(text[max(word.start() - 6, 0) : word.start()])
        if word[0].lower() not in _NO_NAMES and (
            is_within or (opening and _AFTER_A_NAME.match(text, word.end()))
        ):
            yield word


def _in_digits(number: str) -> str:
    word = number.lower()
    return str(_IN_WORDS.index(word) + 2) if word in _IN_WORDS else number.lstrip("0") or "0"


def _telling_terms(texts: Sequence[str]) -> list[list[str]]:
    plain = (english.words(_THOUSANDS.sub("", text)) for text in texts)
    return words.terms_of([" ".join(w for w in ws if w not in english.STOP_WORDS) for ws in plain])
