"""A second step for a question that joins two memories: "Where does my sister work?"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from keepsake.chat import grounding
from keepsake.chat.budget import candidates, signals
from keepsake.chat.request import Library, Request
from keepsake.models import Reader, Reranker
from keepsake.recall import english
from keepsake.recall.search import Query
from keepsake.records import Hit

_TIES = (
    r"sister|brother|mother|mum|mom|father|dad|wife|husband|partner|(?:girl|boy)?friend|son"
    r"|daughter|aunt|uncle|cousin|niece|nephew|grand\w+|god(?:mother|father|son|daughter)"
    r"|(?:flat|room|house|class|team)mate|neighbou?r|boss|manager|colleague|landl(?:ord|ady)"
    r"|doctor|gp|dentist|physio|therapist|vet|teacher|tutor|coach|accountant|lawyer|solicitor"
    r"|dog|cat|puppy"
)
_REFERENCE = re.compile(
    rf"\bmy (?:\w+ )??(?:{_TIES})(?:-in-law)?\b"
    r"|\bthe (?:\w+ ){1,2}(?:who|whose|where|that) [^,?]+",
    re.IGNORECASE,
)
_A_NAME = re.compile(r"(?:[A-ZÀ-Þ][\w'’.-]*(?: |$)){1,4}")
_LOOKED_AT = 4
# The reader's log odds. A wrong name would send the search astray.
_SURE = 2.0


@dataclass(frozen=True, slots=True)
class Bridge:
    # With the name after the words that refer to it.
    question: str
    name: str
    # The memory that tells who or what is meant.
    hit: Hit
    reference: str

    def is_needed_beside(self, cited: Sequence[Hit]) -> bool:
        return not any(grounding.covers(self.reference, hit.passage) for hit in cited)


def find(request: Request, library: Library, reader: Reader, reranker: Reranker) -> Bridge | None:
    message = request.message
    reference = _REFERENCE.search(message)
    if not reference:
        return None
    rest = set(english.words(message[: reference.start()] + " " + message[reference.end() :]))
    if rest <= english.STOP_WORDS | {"name", "named", "called"} and not rest & {"where", "when"}:
        return None
    query = Query(
        f"What is the name of {reference[0]}?", _LOOKED_AT, today=request.today, evidence_only=True
    )
    studied = candidates.study(
        library.findings(query, request.job, False), reader, reranker, request.job
    )
    naming = [
        one
        for one in studied
        if one.reading.margin > _SURE
        and _A_NAME.fullmatch(one.marked)
        and not signals.is_somebody_elses(one)
        and grounding.shares(reference[0], one.sentence.passage) > 0.5
    ]
    # Two sisters: which is meant is for the rest of the question to tell.
    if len({one.marked.split()[0] for one in naming}) != 1 or naming[0].marked in message:
        return None
    name, end = naming[0].marked, reference.end()
    return Bridge(f"{message[:end]} {name}{message[end:]}", name, naming[0].sentence, reference[0])
