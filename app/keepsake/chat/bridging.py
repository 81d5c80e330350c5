"""A second step for a question that joins two memories: "Where does my sister work?"."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from keepsake.chat import grounding
from keepsake.chat.budget import signals
from keepsake.chat.budget.judge import Judge
from keepsake.chat.request import Library, Request
from keepsake.recall import english
from keepsake.recall.search import Query
from keepsake.records import Hit

_TIES = (
    r"sister|brother|mother|mum|mom|father|dad|wife|husband|partner|(?:girl|boy)?friend|son"
    r"|daughter|aunt|uncle|cousin|niece|nephew|grand\w+|god(?:mother|father|son|daughter)"
    r"|(?:flat|room|house|class|team)mate|neighbou?r|boss|manager|colleague|landl(?:ord|ady)"
    r"|doctor|gp|dentist|physio|therapist|vet|teacher|tutor|coach|accountant|lawyer|solicitor"
    r"|advis[eo]r|supervisor|mentor|assistant|cleaner|plumber|mechanic|builder|dog|cat|puppy"
)
_REFERENCE = re.compile(
    rf"\b(?:my|our|(?!what|who|where|when|how)\w+['’]s) (?:\w+[ -])??(?P<tie>{_TIES})(?:-in-law)?\b"
    r"|\bthe (?:\w+ ){1,2}(?:who|whose|where) [^,?]+(?=\?|$)",
    re.IGNORECASE,
)
_A_NAME = re.compile(r"(?:[A-ZÀ-Þ][\w'’.-]*(?: |$)){1,4}")
_LOOKED_AT = 4
_LIKELY, _SURE = 0.0, 4.0


@dataclass(frozen=True, slots=True)
class Bridge:
    # With the name in it.
    question: str
    # The memory that tells who or what is meant.
    hit: Hit
    reference: str

    def is_needed_beside(self, cited: Sequence[Hit]) -> bool:
        return not any(grounding.covers(self.reference, hit.passage) for hit in cited)


def reference(question: str) -> re.Match[str] | None:
    """The words that stand for a name, unless that name is just what is asked for."""
    found = _REFERENCE.search(question)
    rest = set(english.words(question.replace(found[0], ""))) if found else set()
    asks_more = rest - english.STOP_WORDS - {"name", "named", "called"}
    return found if asks_more or rest & {"where", "when"} else None


def find(said: re.Match[str], request: Request, library: Library, judge: Judge) -> Bridge | None:
    asked = f"What is the name of {said[0]}?"
    query = Query(asked, _LOOKED_AT, today=request.today, evidence_only=True)
    naming = [
        one
        for one in judge.study(library.findings(query, request.job, False), request.job)
        if _A_NAME.fullmatch(one.marked)
        and not signals.is_somebody_elses(one)
        and one.reading.margin > _least_margin(said, one.hit)
    ]
    # Two sisters: which is meant is for the rest of the question to tell.
    if len({one.marked.split()[0] for one in naming}) != 1 or naming[0].marked in said.string:
        return None
    name, question, end = naming[0].marked, said.string, said.end()
    if said["tie"]:
        bridged = f"{question[:end]} {name}{question[end:]}"
    else:
        bridged = f"{question[: said.start()]}{name}{question[end:]}"
    return Bridge(bridged, naming[0].sentence, said[0])


def _least_margin(said: re.Match[str], hit: Hit) -> float:
    """The reader's log odds. A wrong name would send the search astray."""
    if not said["tie"]:
        return _SURE
    return _LIKELY if grounding.covers(said["tie"], hit.passage) else math.inf
