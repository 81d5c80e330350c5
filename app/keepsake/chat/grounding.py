"""Which memories a reply rests on, found by comparing it with them and not by trusting the model."""

import re
from collections.abc import Sequence

from keepsake.recall import english
from keepsake.store import words

_DECLINING = re.compile(
    r"\b(?:i (?:can ?not|can t|couldn t|could not|don t|do not) (?:find|know|have|see|recall|tell)"
    r"|(?:memories|memory) (?:do|does)(?: not|n t) |no (?:information|mention|record|memory) "
    r"(?:about|of|on|in)|not (?:mentioned|specified|provided) in)"
)


def declines(reply: str) -> bool:
    first_sentence = re.split(r"(?<=[.!?])\s", reply, maxsplit=1)[0]
    return bool(_DECLINING.search(" ".join(english.words(first_sentence)) + " "))


def supporting(reply: str, question: str, lines: Sequence[str]) -> list[int]:
    """The fewest lines, best first, that hold what the reply adds to the question."""
    said, asked, *held = (set(terms) for terms in _telling_terms([reply, question, *lines]))
    unsupported = said - asked
    cited: list[int] = []
    while unsupported and held:
        # On a tie, the line that is also about the question, and then the better ranked.
        best = max(
            range(len(held)), key=lambda i: (len(held[i] & unsupported), len(held[i] & asked), -i)
        )
        support = held[best] & unsupported
        # One more shared word is chance, unless the reply has hardly any others.
        if len(support) < (2 if cited and len(said - asked) > 4 else 1):
            break
        cited.append(best)
        unsupported -= support
    return cited


def _telling_terms(texts: Sequence[str]) -> list[list[str]]:
    return words.terms_of(
        [" ".join(w for w in english.words(text) if w not in english.STOP_WORDS) for text in texts]
    )
