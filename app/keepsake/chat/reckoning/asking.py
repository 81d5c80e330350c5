"""What a question wants worked out."""

import re
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from keepsake.chat.reckoning import vocabulary
from keepsake.chat.reckoning.events import Event, Tense, event
from keepsake.recall import english
from keepsake.records import ME, Kind

Unit = Literal["day", "week", "month", "year"]

_LONGEST_QUESTION = 400
_UNITS: tuple[Unit, ...] = ("day", "week", "month", "year")
_OPENING = re.compile(
    r"^(?:(?:so|and|ok|okay|hey|please|remind me|tell me|(?:can|could) you (?:tell|remind) me"
    r"|do you (?:know|remember)|about|roughly|exactly),? )+",
    re.IGNORECASE,
)
_VERB = r"(?P<verb>did|was|were|had|has|have|is|are|am|do|does|will)"
_HOW_LONG = r"how (?:long|much time|many (?P<unit>day|week|month|year)s)"
_IDLE = r"(?: (?:is|was|are|were|has|have|had|did|do|does|will|it|there|i|we|been|be|passed|pass"
_IDLE += r"|elapsed|take|took|me|us|left|went|gone|by|now|to go))*"
_KINDS: dict[str, Kind] = {
    "photo(?:graph)?s|pictures|pics": "photo",
    "videos": "video",
    "voice (?:notes|memos)|recordings": "audio",
    "e-?mails|mails": "email",
    "(?:text )?messages|texts": "message",
    "notes|diary entries": "note",
    "documents": "document",
}
_SECOND_QUESTION = re.compile(r"(?:,| and| or) (?:what|where|who|why|how|which)\b|[?!]", re.I)
# The "and" that starts the second event, where there are several.
_JOINTS = (r" and (?=when )", r" and (?=(?:the|my|our|i|we) )", r" and (?=\w+ing )", " and ")


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_WHEN = _pattern(
    r"(?:when(?: exactly)?|(?:on |in )?(?:what|which) (?P<unit>date|day|month|year)) "
    rf"{_VERB} (?P<event>.+)"
)
_DATE_OF = _pattern(
    r"what (?P<verb>is|was) (?:the date (?:of|for) |(?=the (?:\w+ )?(?:deadline|due date) for ))"
    r"(?P<event>.+)"
)
_WROTE = _pattern(
    r"when (?:did|was the (?P<time>first|last) time(?: that)?) (?P<who>\w+(?: \w+)??) "
    r"(?:(?P<order>first|last) )?(?:heard? from (?P<sender>\w+(?: \w+)??)"
    r"|(?P<mail>e-?mail(?:ed)?)|text(?:ed)?|messaged?|wr[io]te(?= to| about|$)|mention(?:ed)?"
    r"|(?:tell|told|ask(?:ed)?)(?= me| us))(?P<to>(?: to)? (?:me|us))?"
    r"(?:(?:(?<=mention)|(?<=mentioned)|(?<=me)|(?<=us)| about) (?P<topic>.+)|(?P<rest> .+))?"
)
_AGO = _pattern(rf"{_HOW_LONG} ago {_VERB} (?P<event>.+)")
_SINCE = _pattern(rf"{_HOW_LONG}{_IDLE} (?P<side>since|until|till) (?P<event>.+)")
_BETWEEN = _pattern(rf"{_HOW_LONG}(?:{_IDLE}|{_IDLE} \w+ have) between (?P<both>.+)")
_FROM_TO = _pattern(rf"{_HOW_LONG}{_IDLE} from (?P<one>.+?) (?:to|until) (?P<other>.+)")
_AFTER = _pattern(rf"{_HOW_LONG} (?:after|before) (?P<one>.+?),? (?:did|was) (?P<other>.+)")
_WHICH_FIRST = _pattern(
    r"(?:which|what)(?: \w+)?? (?:came|comes|happened|was|is|did (?P<who>\w+) (?P<did>\w+)"
    r"|(?:was |is )?(?P<state>\w+)) "
    r"(?:first|earlier|sooner|(?P<later>last|later|second|more recently))[,:]? (?P<one>.+?),? or "
    r"(?P<other>.+)"
)
_BEFORE_OR_AFTER = _pattern(r"(?:did|was|were) (?P<one>.+) before or after (?P<other>.+)")
_TIMES = _pattern(r"how many times (?:did|has|have|was|were) (?P<event>.+)")
_HOW_MANY = _pattern(rf"how many (?P<noun>{'|'.join(_KINDS)})\b(?P<rest>.*)")
_THINGS = _pattern(
    r"how many (?P<noun>(?:[\w-]+ ){0,3}?(?!(?:time|minute|hour|day|night|week|month|year)s)\w+s)"
    r"(?: (?:did|has|have) (?:(?P<sender>(?!i |we ).+?) sen[dt](?: me| us)?\b|(?P<deed>.+))"
    r"| (?:were|was) there| (?=(?:from|in|since|this|last|to|at|with|for|so far)\b)|$)(?P<rest>.*)"
)
# "How many vet visits?" is how many times at the vet's.
_OCCASIONS = _pattern(r"\b(?:visits|appointments|trips|sessions)$")
_WHAT = _pattern(r"(?:who|what|where|which)\b(?P<event>.+)")


@dataclass(frozen=True, slots=True)
class When:
    event: Event
    unit: Unit | None


@dataclass(frozen=True, slots=True)
class Wrote:
    """When something was written, whatever time it speaks of. The event's doer is the writer."""

    event: Event
    kinds: tuple[Kind, ...]


@dataclass(frozen=True, slots=True)
class FromToday:
    event: Event
    unit: Unit | None
    side: Literal["ago", "since", "until"]


@dataclass(frozen=True, slots=True)
class Between:
    one: Event
    other: Event
    unit: Unit | None


@dataclass(frozen=True, slots=True)
class InOrder:
    one: Event
    other: Event
    wants: Literal["earlier", "later", "side"]


@dataclass(frozen=True, slots=True)
class Times:
    event: Event
    # What is counted, if not occasions: "flu shots".
    noun: str = ""

    @property
    def head(self) -> str:
        return self.noun.rpartition(" ")[2].lower()


@dataclass(frozen=True, slots=True)
class HowMany:
    kind: Kind
    noun: str
    # What follows the noun: "did Ana send me in May".
    rest: str


@dataclass(frozen=True, slots=True)
class Which:
    """Who, what or where it was the first, last or next time, which only the model can say."""

    event: Event


Asked = When | Wrote | FromToday | Between | InOrder | Times | HowMany | Which


def understand(message: str, today: date) -> Asked | None:
    if len(message) > _LONGEST_QUESTION:
        return None
    text = _OPENING.sub("", " ".join(message.replace("’", "'").split())).rstrip("?!. ")
    text = re.sub(r"^(when|what|who|where)'?s\b", r"\1 is", text, flags=re.IGNORECASE)
    if _SECOND_QUESTION.search(text):
        return None
    return _of_two_events(text, today) or _of_one_event(text, today)


def _of_one_event(text: str, today: date) -> Asked | None:
    if match := _WROTE.fullmatch(text):
        return _wrote(match, today)
    if match := _WHEN.fullmatch(text) or _DATE_OF.fullmatch(text):
        # "What day do the bins go out?" asks for a day of the week.
        if _unit(match) == "day" and match["verb"].lower() in ("do", "does"):
            return None
        return When(event(match["event"], _tense(match), today), _unit(match))
    if match := _AGO.fullmatch(text):
        return FromToday(event(match["event"], "past", today), _unit(match), "ago")
    if match := _SINCE.fullmatch(text):
        if match["side"].lower() == "since":
            return FromToday(event(match["event"], "past", today), _unit(match), "since")
        return FromToday(event(match["event"], "future", today), _unit(match), "until")
    if match := _TIMES.fullmatch(text):
        return Times(event(match["event"], "past", today))
    if match := _HOW_MANY.fullmatch(text):
        noun = match["noun"].lower()
        kind = next(kind for nouns, kind in _KINDS.items() if re.fullmatch(nouns, noun))
        return HowMany(kind, noun, match["rest"].strip())
    if match := _THINGS.fullmatch(text):
        deed = match["deed"] or (f"from {match['sender']}" if match["sender"] else "")
        things = event(f"{deed} {match['rest']}", "past", today)
        noun = _OCCASIONS.sub("", match["noun"])
        terms = things.terms.union(*vocabulary.terms([noun]))
        return Times(replace(things, terms=terms, text=text), noun if noun == match["noun"] else "")
    if (match := _WHAT.fullmatch(text)) and (one := event(match["event"], None, today)).order:
        return Which(one)
    return None


def _wrote(match: re.Match[str], today: date) -> Wrote | None:
    """None if it is asked to whom, which is not known of every kind of message."""
    if match["rest"]:
        return None
    writer, order = match["sender"] or match["who"], match["order"] or match["time"] or ""
    topic = event(f"{order} {match['topic'] or ''}", "past", today)
    kinds: tuple[Kind, ...] = ("email",) if match["mail"] else ()
    return Wrote(replace(topic, doer=ME if writer.lower() in ("i", "we") else writer), kinds)


def _of_two_events(text: str, today: date) -> Asked | None:
    if match := _BETWEEN.fullmatch(text):
        halves = (re.split(joint, match["both"], maxsplit=1, flags=re.I) for joint in _JOINTS)
        both = next((two for two in halves if len(two) == 2), None)
        return Between(*_pair(both[0], both[1], today), _unit(match)) if both else None
    if match := _FROM_TO.fullmatch(text) or _AFTER.fullmatch(text):
        return Between(*_pair(match["one"], match["other"], today), _unit(match))
    if match := _WHICH_FIRST.fullmatch(text):
        lead = f"{match['who']} {match['did']} ".removesuffix("do ") if match["who"] else ""
        state = frozenset(vocabulary.terms([match["state"] or ""])[0])
        lead += f"{match['state']} " if state else ""
        one, other = (
            replace(half, required=half.required | state)
            for half in _pair(match["one"], match["other"], today, lead)
        )
        return InOrder(one, other, "later" if match["later"] else "earlier")
    if match := _BEFORE_OR_AFTER.fullmatch(text):
        return InOrder(*_pair(match["one"], match["other"], today), "side")
    return None


def _pair(one: str, other: str, today: date, lead: str = "") -> tuple[Event, Event]:
    one, other = (re.sub("^when ", "", half, flags=re.IGNORECASE) for half in (one, other))
    # In "Ana visiting Rome and Oslo", the second borrows all but the last word of the first.
    is_elliptic = other.istitle() and len(english.words(other)) == 1 and one.split()[-1].istitle()
    borrowed = f"{one.rpartition(' ')[0]} " if is_elliptic else ""
    return event(one, None, today, lead), event(other, None, today, lead + borrowed)


def _tense(match: re.Match[str]) -> Tense:
    verb = match["verb"].lower()
    if verb == "will" or re.search(r"\b(?:plan(?:ning)? (?:to|on)|going to)\b", match["event"]):
        return "future"
    return "past" if verb in ("did", "was", "were", "had", "has", "have") else "present"


def _unit(match: re.Match[str]) -> Unit | None:
    said = (match.groupdict().get("unit") or "").lower()
    return next((unit for unit in _UNITS if unit == said), None)
