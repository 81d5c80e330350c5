"""The runs of a sentence's own words that could fill a slot."""

import re

from keepsake.days import MONTH_NAMES, WEEKDAY_NAMES
from keepsake.knowledge.attributes import Attribute
from keepsake.knowledge.slots import Slot
from keepsake.recall import english

_LONGEST_WORDS = 5
_WORD = re.compile(r"(?:Dr|Mrs?|Ms|St)\.|[£$€+]?\w+(?:[-'’&.@/:,]\w+)*|&")
_OPENING = re.compile(
    r"(?:(?:an?|the|my|our|some|severe|mild|brand|new|used|second-hand"
    r"|now|still|(?-i:dr|mrs?|ms)\.?) )*",
    re.I,
)
_STOPS = english.STOP_WORDS - {"of", "the", "will", "may"} | {
    *("now", "today", "yesterday", "tonight", "finally", "last", "next", "since", "after", "every"),
    *("still", "again", "because", "i'm", "i've", "really", "recently", "lately", "together"),
    *("out", "up", "over", "back", "off", "most", "instead", "anymore", "all", "more", "before"),
    *("ago", "while", "until", "mostly", "something", "care", "like", "one", "favourite"),
    *("favorite", "different", "game", "games", "well", "twice", "once", "daily", "btw", "lol"),
    *("both", "another", "other", "soon", "only", "thing", "guess", "play", "student", "major"),
    *("allergy", "dear", "people", "severe", "mild", "according"),
    *("take", "taken", "taking", "suppose", "properly", "same"),
    *map(str.lower, WEEKDAY_NAMES),
}
_WITHIN_A_NAME = {"of", "the", "de", "da", "do", "van", "von", "upon", "&"}
_CLEAR_CUE = re.compile(r"\b(?:in|at|to|is|for|with|called|named) $")
_NEXT_IN_LIST = re.compile(r"(?:,| and|, and) (?=[\w-]+(?: [\w-]+)?(?:[,.!]|$| and ))")


def of(sentence: str, slot: Slot, attribute: Attribute) -> list[str]:
    """Shortest first. A proper name is taken whole, so there is then only one."""
    words = (
        _before(sentence, slot.position) if slot.comes_before else _after(sentence, slot.position)
    )
    # A phone gives "I" its capital by itself, so after a clear cue that one tells nothing.
    is_clear = slot.is_sure and _CLEAR_CUE.search(sentence, 0, slot.position)
    has_capitals = uses_capitals(sentence) if is_clear else not sentence.islower()
    if (attribute.named or slot.comes_before) and has_capitals:
        return _name(
            sentence, words, slot.comes_before, attribute.name in ("car", "phone", "laptop")
        )
    runs = [
        _text(sentence, words[: n + 1]) for n, w in enumerate(words) if w[0] not in _WITHIN_A_NAME
    ]
    return runs[:1] if slot.comes_before else runs


def starts(sentence: str) -> list[int]:
    """Where each word begins that could be the first of a value."""
    idle = _STOPS | _WITHIN_A_NAME
    return [
        word.start()
        for word in _WORD.finditer(sentence)
        if word[0].lower().replace("’", "'").split("'")[0] not in idle
    ]


def may_start(sentence: str, position: int, attribute: Attribute) -> bool:
    """Not in the middle of a name, nor at a plain word where a name is wanted."""
    if not (attribute.named and uses_capitals(sentence)):
        return True
    word, before = _after(sentence, position), _before(sentence, position)
    continues = bool(before) and before[0].start() > 0 and not before[0][0].islower()
    continues |= bool(before) and before[0][0] in ("Dr", "Dr.", "Mr.", "Mrs.", "Ms.")
    return bool(word) and word[0].start() == position and not word[0][0].islower() and not continues


def next_in_list(sentence: str, slot: Slot, value: str) -> int | None:
    """Where "German" starts, after "French" in "I speak French and German"."""
    joint = _NEXT_IN_LIST.match(sentence, sentence.find(value, slot.position) + len(value))
    return joint.end() if joint and not slot.comes_before else None


def uses_capitals(sentence: str) -> bool:
    """Somebody who writes without any gives no sign of what is a name."""
    return not re.sub(r"\bI\b", "i", sentence).islower()


def _after(sentence: str, position: int) -> list[re.Match[str]]:
    opening = _OPENING.match(sentence, position)
    position = opening.end() if opening else position
    words: list[re.Match[str]] = []
    for word in _WORD.finditer(sentence, position):
        # A town follows its street after a comma.
        gap = sentence[position : word.start()].strip()
        is_joined = not gap or (gap == "," and bool(words) and words[0][0].isdigit())
        if not is_joined or word[0].lower() in _STOPS or len(words) == _LONGEST_WORDS:
            break
        words.append(word)
        position = word.end()
    return words


def _before(sentence: str, position: int) -> list[re.Match[str]]:
    words: list[re.Match[str]] = []
    for word in [*_WORD.finditer(sentence, 0, position)][::-1][:_LONGEST_WORDS]:
        if sentence[word.end() : position].strip() or word[0].lower() in _STOPS:
            break
        words.append(word)
        position = word.start()
    return words


def _name(sentence: str, words: list[re.Match[str]], backwards: bool, is_model: bool) -> list[str]:
    def is_part(word: str) -> bool:
        return not word.islower() and word not in MONTH_NAMES

    # A make may follow its colour or its age.
    first = next((n for n, w in enumerate(words[: 3 if is_model else 1]) if is_part(w[0])), None)
    name = []
    for word in words[first:] if first is not None else ():
        if not is_part(word[0]) and (backwards or word[0] not in _WITHIN_A_NAME):
            break
        name.append(word)
    # In "Saw Dr Ito, my dentist" only its place gives the first word a capital.
    if (
        backwards
        and len(name) > 1
        and name[-1].start() == 0
        and english.is_past(name[-1][0].lower())
    ):
        name.pop()
    while name and name[-1][0] in _WITHIN_A_NAME:
        name.pop()
    text = _text(sentence, name) if name else ""
    # "My daughter Sara's birthday".
    text = re.sub(r"['’]s$", "", text) if len(name) < len(words) and not backwards else text
    return [text] if text != text.lower() else []


def _text(sentence: str, words: list[re.Match[str]]) -> str:
    return sentence[min(word.start() for word in words) : max(word.end() for word in words)]
