"""How many photos, mails, messages or notes there are: from whom, about what, and when."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from keepsake.chat.reckoning import dating, events, vocabulary
from keepsake.chat.reckoning.asking import HowMany
from keepsake.chat.request import Library
from keepsake.recall import periods
from keepsake.recall.periods import Period
from keepsake.records import ME, MEDIA, Filter, Hit

_MOST_CITED = 5
_NAME = r"(?P<name>[\w.@'-]+(?: [A-Z][\w'-]+){0,2})"
_SENDER = re.compile(
    rf"\b(?:did|has|have) {_NAME} (?:sen[dt]|writ(?:e|ten)|post(?:ed)?)\b(?: to)?(?: me| us)?"
)
_FROM = re.compile(rf"\b(?:from|by) (?!the |my |our ){_NAME}")
_RECEIVED = re.compile(r"\b(?:get|got|gotten|received?)\b")
_TOPIC = re.compile(r"\b(?:about|on|of|from|in|at|with|mention(?:s|ing)?|show(?:ing)?) (.+)")
_IDLE = re.compile(
    r"\b(?:do|did|have|has|are|is|were|was|there|i|we|you|get|got|gotten|received?|take|taken|took"
    r"|make|made|record(?:ed)?|kept|saved|(?:in )?(?:total|all)|altogether|so far|that"
    r"|in (?:my|the) vault)\b",
    re.IGNORECASE,
)
_DANGLING = re.compile(r"\b(?:from|in|on|during|since|before|after|until|for|over|of)(?: the)? *$")


@dataclass(frozen=True, slots=True)
class Tally:
    count: int
    newest: Sequence[Hit]
    sender: str | None
    is_received: bool
    topic: str
    period: Period | None


def tally(asked: HowMany, library: Library, today: date) -> Tally | None:
    """None unless every word of the question is accounted for."""
    rest, where, period = asked.rest, Filter((asked.kind,)), None
    if found := periods.find(rest, today):
        if len(found) > 1 or found[0].either:
            return None
        said = dating.come_round(found[0], today, True) if found[0].yearless else found[0]
        period = events.widened(said, rest)
        where = replace(where, since=period.first, until=period.last)
        rest = _DANGLING.sub("", rest[: found[0].start]) + rest[found[0].end :]
    sender = None
    if named := _SENDER.search(rest) or _FROM.search(rest):
        name = ME if named["name"].lower() in ("i", "we") else named["name"]
        if library.holding([], Filter(person=name), 0)[0]:
            sender, where = name, replace(where, person=name)
            rest = rest[: named.start()] + rest[named.end() :]
        elif asked.kind not in MEDIA:
            return None
    is_received = not sender and asked.kind in ("email", "message") and _RECEIVED.search(rest)
    rest = " ".join(_IDLE.sub("", rest).split())
    topic = _TOPIC.fullmatch(rest)
    if rest and not topic:
        return None
    words = " ".join(vocabulary.telling_words(topic[1])) if topic else ""
    wanted = [vocabulary.as_indexed(term) for term in vocabulary.terms([words])[0]]
    count, newest = library.holding(wanted, where, _MOST_CITED)
    if is_received:
        count -= library.holding(wanted, replace(where, person=ME), 0)[0]
        newest = [hit for hit in newest if not library.is_mine(hit.memory)]
    # A thing can be there under other words.
    if topic and not (count and words):
        return None
    return Tally(count, newest, sender, bool(is_received), topic[1] if topic else "", period)
