"""Questions that a fact answers, and the answer in words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from keepsake.days import describe_day
from keepsake.knowledge import attributes
from keepsake.knowledge.attributes import Attribute
from keepsake.knowledge.sentences import plain
from keepsake.recall import periods
from keepsake.recall.periods import Period
from keepsake.records import ME, Fact

_WHY = re.compile(
    r"(?:and |but )?(?:why(?: do you (?:think|say|believe) (?:so|that|this))?"
    r"|how do you know(?: that| this)?|what makes you (?:think|say) (?:so|that)|says who"
    r"|(?:what(?:'s| is| are) your|show me (?:the|your)) (?:sources?|evidence)(?: for that)?)"
)
_FORMERLY = re.compile(r" (?:before(?: that)?|previously|used? to|previous|former|old)\b")
_IDLE = re.compile(r" (?:now|currently|current|these days|at the moment|right now|again|back)\b")
_OWNED = re.compile(
    r"(?:what|who|which|when)(?:'s| is| are| was| were) @'s (?P<name>[a-z -]+?)(?: called)?"
    r"|(?:what|which) (?P<kind>[a-z -]+?) (?:do|does|did) @ (?:have|use|own|go to)"
)


@dataclass(frozen=True, slots=True)
class Asked:
    # "me", or a word of somebody's name.
    person: str
    attribute: Attribute
    period: Period | None
    formerly: bool


def asks_why(message: str) -> bool:
    return bool(_WHY.fullmatch(plain(message).strip(" ?!.")))


def understand(message: str, today: date) -> Asked | None:
    """None unless the whole question is about one attribute; more needs the memories."""
    period = next(iter(periods.find(message, today)), None)
    if period:
        message = f"{message[: period.start]} {message[period.end :]}"
    name = re.search(r"(?<= )(?!I\b)[A-Z][\w-]+(?: [A-Z][\w-]+)?", message)
    text = " ".join(plain(message).strip(" ?!.").split())
    text = re.sub(r"^(?:and|so) | (?:in|on|during|at)$", "", _IDLE.sub("", text))
    text, formerly = _FORMERLY.subn("", text)
    text, mine = re.subn(r"\b(?:(i|we)|my|our)\b", lambda m: "@" if m[1] else "@'s", text)
    if not mine and name:
        text = text.replace(plain(name[0]), "@")
    person = name[0] if name and not mine else ME
    for attribute in attributes.KNOWN:
        if attribute.asked and re.fullmatch(rf"(?:{attribute.asked})(?: in| at| for)?", text):
            return Asked(person, attribute, period, bool(formerly))
    if owned := _OWNED.fullmatch(text):
        return Asked(
            person, attributes.named(owned["name"] or owned["kind"]), period, bool(formerly)
        )
    return None


def answering(asked: Asked, known: Sequence[Fact]) -> list[Fact]:
    if asked.period:
        return [fact for fact in known if fact.held_within(asked.period.first, asked.period.last)]
    past = [fact for fact in known if fact.status == "superseded"]
    if asked.formerly:
        return past
    # Left to the memories, a question about what has ended gets an old value for the present one.
    ended = [] if asked.attribute.many else sorted(past, key=lambda f: f.valid_to or date.min)[-1:]
    return [fact for fact in known if fact.status == "current"] or ended


def reply(asked: Asked, found: Sequence[Fact], rivals: Sequence[Fact], short: bool) -> str:
    has_ended = not (asked.period or asked.formerly) and found[0].status != "current"
    if short:
        return f"No longer {found[0].value}" if has_ended else _listed([f.value for f in found])
    is_mine, attribute = found[0].subject == ME, asked.attribute
    whose = "Your" if is_mine else f"{found[0].subject}'s"
    if asked.period or asked.formerly or has_ended:
        spans = _listed([f"{fact.value} ({fact.span})" for fact in found])
        return f"{whose} {attribute.name} was {spans}." + " I know of none since." * has_ended
    values = _listed([fact.value for fact in found])
    if attribute.verbs:
        who = "You" if is_mine else found[0].subject
        text = f"{who} {attribute.verbs[not is_mine]} {values}"
    else:
        text = f"{whose} {attribute.name}{' is' if len(found) == 1 else ':'} {values}"
    latest = max((q.time.date() for fact in found for q in fact.sources if q.time), default=None)
    text += f", as of {describe_day(latest)}." if latest else "."
    if rivals:
        text += f" Another memory says {_listed([fact.value for fact in rivals])}."
    return text


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
