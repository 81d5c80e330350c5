"""Requests to see photos, videos or recordings. Code answers them, since a model adds nothing."""

import re
from dataclasses import dataclass
from datetime import date

from keepsake.recall import english, periods
from keepsake.records import Filter, Kind

MOST_SHOWN = 24

_NOUNS: dict[Kind, str] = {
    "photo": r"photo(?:graph)?s?|pictures?|pics?|images?|snaps|screenshots?",
    "video": r"videos?|clips?",
    "audio": r"(?:voice (?:notes?|memos?|messages?)|recordings?)",
}
_NOUN = "|".join(_NOUNS.values())
_REQUEST = re.compile(
    r"(?:(?:please|can you|could you|can i|let me|i want to|i'd like to) )*"
    r"(?:(?:show|find|see|list|get|open|play|pull up|bring up|look at|give)(?: me| us)?"
    r"|(?:do|did) (?:i|we|you) (?:have|take)|(?:are|is) there|where (?:are|is))"
    rf" (?P<before>(?:[\w'’-]+ ){{0,4}}?)(?P<nouns>(?:{_NOUN})(?: (?:and|or) (?:{_NOUN}))?)\b"
    r"(?P<after>.*)"
    rf"|(?P<bare>(?:{_NOUN}) (?:of|from|in|at|with) [^?]*)\??",
    re.IGNORECASE,
)
_IDLE_WORDS = {"all", "took", "taken", "made", "showing", "show", "trip", "holiday", "vacation"} | {
    *("latest", "recent", "newest", "during", "around", "please")
}
_NAMES: dict[Kind, str] = {"photo": "photo", "video": "video", "audio": "recording"}


@dataclass(frozen=True, slots=True)
class Wish:
    where: Filter
    # The words that each must hold, and all that was said of them.
    words: str
    said: str
    when: str | None

    def reply(self, count: int) -> str:
        name = " or ".join(_NAMES[kind] + "s" * (count != 1) for kind in self.where.kinds)
        what = name + (f" for “{self.words}”" if self.words else "")
        what += f" from {self.when}" if self.when else ""
        if count <= 1:
            return f"Here is the one {what}." if count else f"I can't find any {what}."
        if count <= MOST_SHOWN:
            return f"Here are {count} {what}."
        return f"Here are {MOST_SHOWN} {what}. Memories has the rest."


def wish(message: str, today: date) -> Wish | None:
    request = _REQUEST.fullmatch(" ".join(message.split()))
    if request is None:
        return None
    if bare := request["bare"]:
        request = _REQUEST.fullmatch(f"show {bare}") or request
    kinds = tuple(k for k, noun in _NOUNS.items() if re.search(noun, request["nouns"], re.I))
    said = text = f"{request['before']} {request['after']}"
    where, when = Filter(kinds), None
    if found := periods.find(text, today):
        period = found[0]
        where, when = Filter(kinds, since=period.first, until=period.last), periods.describe(period)
        text = f"{text[: period.start]} {text[period.end :]}"
    idle = english.STOP_WORDS | _IDLE_WORDS
    words = (word for word in english.WORD.findall(text) if word.lower() not in idle)
    return Wish(where, " ".join(words), said, when)
