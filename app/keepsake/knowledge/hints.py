"""Facts that no set phrase announces, as in "first paycheck from Acme".

A word of the subject makes each name in the sentence a candidate, and the checker decides.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from keepsake.knowledge import attributes, values
from keepsake.knowledge.attributes import Attribute
from keepsake.knowledge.slots import Slot
from keepsake.recall import english

_LONGEST_SENTENCE, _MOST_PLACES = 220, 10
_PRACTICE = "appointment|check-?ups?|practice|patients?|clinic"


@dataclass(frozen=True, slots=True)
class _Subject:
    # Besides the attribute's own nouns.
    words: str
    # What is claimed of a value. Without it: "My dentist is {}."
    claim: str | None = None
    # The words that may end it without naming its value, and what must then follow.
    ending: str | None = None
    ended: str = ""
    # Not where the checker agrees to nearly any words of a sentence on the subject.
    tries_words: bool = True


_SUBJECTS = {
    "home": _Subject(
        "liv(?:e|ing)|moved?|settled|relocat\\w+|resident|flat|apartment", "I live in {}."
    ),
    "employer": _Subject(
        "job|work(?:ing)?|pay(?:roll|check|slip)|hired|contract|employ\\w+|years|badge",
        "I work for {}.",
        "redundan\\w+|fired|sacked|laid off|retire\\w+|resign\\w+|unemployed|quit|last day",
        "I no longer have a job.",
    ),
    "job": _Subject(
        "promot\\w+|made me|as an?|position|career|qualified", "I work as a {}.", tries_words=False
    ),
    "car": _Subject(
        "driv(?:e|ing)|drove|mot|parked|tyres?|tires?|garage|engine",
        "My car is a {}.",
        "sold|scrapped|rid|car-free|written off|totall?ed",
        "I no longer have a car.",
    ),
    "phone": _Subject("sim|handset|texting|battery|screen|smartphone", "My phone is a {}."),
    "laptop": _Subject("computer|boot|keyboard", "My laptop is a {}."),
    "bank": _Subject("account|overdraft|savings|checking|debit|banks"),
    "gym": _Subject(
        "member(?:ship)?|workouts?|work(?:ing)? out|train(?:ing)?|lift\\w*",
        ending="cancell?ed|quit|left|stopped|g[ai]ven? up",
        ended="I no longer go to a gym.",
    ),
    "internet provider": _Subject("wi-?fi|router|fib(?:re|er)|connection|online"),
    "energy supplier": _Subject("power|gas|electric|meter|tariff|supplier"),
    "commute": _Subject("commuting|to (?:work|the office)", "I get to work by {}."),
    "insurer": _Subject("insur\\w+|policy|premiums?"),
    "diet": _Subject(
        "eat(?:ing)?",
        "I follow a {} diet.",
        "stopped|quit|off|back|g[ai]ven? up|anything|everything",
        "I am no longer on a diet.",
    ),
    "studies": _Subject(
        "stud(?:y|ying|ent)|majoring|lectures?|semester|diploma|enrolled|program(?:me)?",
        "I study {}.",
        "graduat\\w+|finished|dropped out|done|completed",
        "I have finished my studies.",
        tries_words=False,
    ),
    "project": _Subject("kickoff|assigned|put me on", "My project is {}."),
    "partner": _Subject(
        "gf|bf|dating|date|together|couple|married|engaged|relationship|anniversary|divorc\\w+"
        "|single|split|broke|separated",
        "{} and I are a couple.",
        "divorc\\w+|single|split|broke up|break-?up|separated|dumped",
        "My relationship has ended.",
    ),
    "doctor": _Subject(
        f"doctors|surgery|physical|{_PRACTICE}", None, "no|without", "I have no doctor."
    ),
    "dentist": _Subject(
        "dentists|dental|teeth|tooth|fillings?|floss\\w*", None, "no|without", "I have no dentist."
    ),
    "therapist": _Subject(
        "therapy|counsell?ing|psychologist",
        ending="last|final|stopped|finished|ended|quit|done",
        ended="My therapy has ended.",
    ),
    "hairdresser": _Subject("hair(?:cut)?|barbers|salon"),
    "landlord": _Subject(
        "rent(?:ing)?|lease|tenancy", None, "no longer|without", "I have no landlord."
    ),
    "manager": _Subject("report(?:ing)? to|answer to|working under|one-to-ones?|team lead"),
    "pet": _Subject("adopted|tortoise|vet|bird|fish|rescue", "My pet is called {}."),
    "hobby": _Subject(
        "weekends?|evenings|spare time|free time|hooked|club|t(?:ook|aken) up|season",
        "My hobby is {}.",
    ),
    "allergy": _Subject("allergic|epipen|intoleran\\w+", "I am allergic to {}.", tries_words=False),
    "medication": _Subject(
        "pills?|tablets?|\\d+ ?mg|prescri\\w+|refill|dose|pharmacy", "I take {} as a medicine."
    ),
    "language": _Subject("fluent\\w*|speak|bilingual", "I speak {}."),
}
_MENTIONS = {
    attribute: re.compile(rf"\b(?:{attribute.nouns}|{_SUBJECTS[attribute.name].words})\b")
    for attribute in map(attributes.of, _SUBJECTS)
}
_SPOKEN_TO = re.compile(
    r"(?:^|, |\b(?:[Hh]i|[Hh]ey|[Tt]hanks|[Yy]eah|[Ww]ow) )([A-Z]\w+)(?=[,.!?]|$)"
)
# The checker takes "his doctor, Dr Ito" for the speaker's own.
_OF_ANOTHER = re.compile(
    r"\b(?:he|she|his|her|their|your|you|(?!(?:it|that|there|here|what|let)'s)\w+'s|my (?:friend"
    r"|brother|sister|mum|mom|mother|dad|father|son|daughter|cousin|niece|nephew|neighbou?r))\b"
)
_NEWS_OF_OTHERS = {"has", "congratulations", "congrats"}
_CLAUSE_START = re.compile(r"[;:—–]|\b(?:but|so)\b|\b(?=(?:i|we)\b)")


def find(sentence: str, lowered: str, is_chat: bool) -> list[Slot]:
    # In capitals throughout, every word looks like a name.
    if len(sentence) > _LONGEST_SENTENCE or sentence.isupper():
        return []
    subjects = [
        attribute
        for attribute, mention in _MENTIONS.items()
        if _SUBJECTS[attribute.name].tries_words and mention.search(lowered)
    ]
    if not subjects:
        return []
    said = english.words(lowered)
    is_news = not _NEWS_OF_OTHERS.isdisjoint(said) or _has_a_subject(lowered)
    if is_news and english.FIRST_PERSON.isdisjoint(said):
        return []
    spoken_to = {name.start(1) for name in _SPOKEN_TO.finditer(sentence)} if is_chat else ()
    starts = [
        start
        for start in values.starts(sentence)
        if start not in spoken_to and not _is_of_another(_CLAUSE_START.split(lowered[:start])[-1])
    ]
    return [
        Slot(start, (attribute,), is_sure=False, is_hint=True)
        for attribute in subjects
        for start in [s for s in starts if values.may_start(sentence, s, attribute)][:_MOST_PLACES]
    ]


def endings(lowered: str) -> Iterator[tuple[Attribute, str, str]]:
    """What the sentence may end, the words that suggest it, and the claim to check."""
    for attribute, mention in _MENTIONS.items():
        subject = _SUBJECTS[attribute.name]
        if subject.ending and (match := re.search(rf"\b(?:{subject.ending})\b", lowered)):
            is_about_it = mention.search(lowered) or attribute.name == "employer"
            if is_about_it and not _OF_ANOTHER.search(lowered[: match.start()]):
                yield attribute, match[0], subject.ended


def is_a_value(lowered: str, attribute: Attribute) -> bool:
    """The checker readily agrees that my pet is called "cat"."""
    if not attribute.named and english.is_past(lowered.split()[0]):
        return False
    return not _MENTIONS[attribute].search(lowered)


def claim(attribute: Attribute, value: str) -> str:
    subject = _SUBJECTS.get(attribute.name)
    if subject and subject.claim:
        return subject.claim.format(value)
    if attribute.verbs:
        return f"I {attribute.verbs[0].replace('are ', 'am ')} {value}."
    return f"My {attribute.name} is {value}."


def _is_of_another(clause: str) -> bool:
    is_mine = not english.FIRST_PERSON.isdisjoint(english.words(clause))
    return bool(_OF_ANOTHER.search(clause)) or (not is_mine and _has_a_subject(clause))


def _has_a_subject(clause: str) -> bool:
    """As "Ana moved" has, and "moved" or "finally moved" has not."""
    first, second, *_ = *english.words(clause), "", ""
    opens_with_a_name = not first.endswith("ly") and first not in english.STOP_WORDS
    return opens_with_a_name and english.is_past(second) and not english.is_past(first)
