"""A picture's caption and tags, tidied from what the model wrote."""

import re
from dataclasses import dataclass

# A full stop counts once the next word has begun, as it may be part of "9.99" or "St. Ives".
SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b(?:St|Mt|Mr|Dr))[.!?][\"”]?(?=\s)|:?\s*\n")

_LINKS = (
    "on|in|at|with|near|under|over|behind|beside|next|from|to|by|for|against|around|inside|"
    "which|that|who|where|while|is|are|has|have|"
    "standing|sitting|lying|walking|holding|wearing|looking|flying|playing|placed|parked|written"
)
_CLAUSE_START = re.compile(rf"[,;:]|\s(?:and|or|{_LINKS})\b")
_LOOSE_END = re.compile(rf"(?:[,;:]|\s(?:and|or|of|an?|the|{_LINKS}))+$")
_AFTER_THE_THING = re.compile(rf"\b(?:{_LINKS})\b(?!-).*")
_QUANTITY = re.compile(
    r"^(?:(?:an?|the|some|few|many|several|other|also|there|two|three|four|five|\d+|"
    r"(?:group|bunch|couple|number|lot|picture|image|photo|view|close-up) of)\s+)+"
)
_TAG = re.compile(r"[^\W\d_]{2,}(?:[ '-][^\W\d_]+){0,2}")
_VAGUE = {"background", "image", "it", "item", "items", "object", "objects", "something", "things"}
_MOST_TAGS = 8


@dataclass(frozen=True, slots=True)
class Caption:
    text: str
    tags: tuple[str, ...] = ()


def caption_from(sentence: str, things: str) -> Caption:
    """From what followed "The image shows" and "we can see". Either may have been cut off."""
    text = _whole_part(sentence)
    if text.count('"') % 2:
        text += '"'
    return Caption(f"{text[0].upper()}{text[1:]}." if text else "", _tags(_whole_part(things)))


def _whole_part(written: str) -> str:
    """The first sentence without its full stop or, if that never came, its finished clauses."""
    written = written.lstrip()
    if end := SENTENCE_END.search(written):
        whole = written[: end.start()]
    else:
        last_clause = max((found.start() for found in _CLAUSE_START.finditer(written)), default=0)
        last_comma = written.rfind(", ")
        whole = written[: last_comma if last_comma > len(written) / 3 else last_clause]
    return _LOOSE_END.sub("", whole.strip())


def _tags(things: str) -> tuple[str, ...]:
    items = (item.strip() for item in re.split(r",|\band\b", things.lower()))
    nouns = (_AFTER_THE_THING.sub("", _QUANTITY.sub("", item)).strip() for item in items)
    tags = dict.fromkeys(noun for noun in nouns if _TAG.fullmatch(noun) and noun not in _VAGUE)
    return tuple(tags)[:_MOST_TAGS]
