"""Questions that tell an occasion by something seen on it: "the trip with the lighthouse"."""

import re
from dataclasses import dataclass

_SHORT = "day|morning|afternoon|evening|night"
_LONG = "trip|holiday|vacation|visit|weekend|week|break|stay|journey|outing|walk|hike|time"
_SHOT = "photo(?:graph)?s?|pictures?|pics?|snaps?|shots?|videos?|clips?|selfies?"
_SHOOTING = "took|take|shot|snapped|photographed|filmed|saw|recorded"
_THE = "(?:the|that|our|my)"
_CLAUSE = r"(?P<clue>[^,.?!;]+)"
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b{_THE} (?:same )?(?:\w+ )?(?P<span>{_SHORT}|{_LONG}) "
        rf"(?:with|where|when|that|as|(?:on|in|during) which|of(?= {_THE}\b)|(?=i\b|we\b))"
        rf" ?{_CLAUSE}",
        rf"\b(?:when|while|where|before|after) (?=(?:i|we) (?:{_SHOOTING})\b){_CLAUSE}",
        rf"\b{_THE} (?P<clue>(?:[\w'’-]+ ){{1,3}})(?P<span>{_SHOT})(?= (?:trip|holiday|day)\b)",
    )
]
_FILLER = re.compile(rf"\b(?:{_SHOT}|{_SHOOTING}|went|got|taken)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Clue:
    # What to look for among the memories that have a place.
    thing: str
    # The question without it.
    rest: str
    one_day: bool


def find(question: str) -> Clue | None:
    for pattern in _PATTERNS:
        if (match := pattern.search(question)) and (
            thing := _FILLER.sub("", match["clue"]).strip()
        ):
            span = (match.groupdict().get("span") or "").lower()
            rest = f"{question[: match.start()]} {question[match.end() :]}".strip()
            return Clue(thing, rest, one_day=span in _SHORT.split("|"))
    return None
