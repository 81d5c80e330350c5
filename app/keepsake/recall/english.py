"""The small closed classes of English words that recall and chat go by."""

import re

WORD = re.compile(r"[^\W_]+")
SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=\w)|(?<=\b[DMS][rst])\.|(?<=\bMrs)\.)+[.!?]*")
FIGURE = re.compile(
    r"\d|^(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundreds?|thousands?|dozens?|half|quarters?"
    r"|once|twice|couple|few|several|free|nothing|none)$",
    re.IGNORECASE,
)

_ASCII_WORDS = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FIRST_PERSON = _set("i me my mine myself we us our ours im ive")
SECOND_PERSON = _set("you your yours yourself u ur")
THIRD_PERSON = _set("he him his she her hers it its they them their theirs")
QUESTION_WORDS = _set("what when where who whom whose which why how whats")
AUXILIARIES = _set(
    "am is are was were be been being do does did have has had having can could will would shall "
    "should may might must"
)
IRREGULAR_PAST = _set(
    "was were had did went got took made saw met bought began found gave came won lost left ran "
    "wrote told said felt paid sent spent built brought chose drove ate flew sold"
)
STOP_WORDS = (
    FIRST_PERSON
    | SECOND_PERSON
    | THIRD_PERSON
    | QUESTION_WORDS
    | AUXILIARIES
    | _set(
        "a an the and or but if so as of at by for from in into on onto to with about that this "
        "these those there here than then also too very just not no any some such much many s t d "
        "m ll re ve don didn doesn isn wasn himself herself itself themselves please"
    )
)
# Common in English, and not words of its neighbours as "a", "in", "so" and "was" are.
ENGLISH_ONLY = STOP_WORDS - _set(
    "a am an as do d he her i im in is m me no of on or s so t u us was we will also"
)


def words(text: str) -> list[str]:
    # The same result, four times as fast, for the text that makes up most of an import.
    return text.translate(_ASCII_WORDS).split() if text.isascii() else WORD.findall(text.lower())


def is_past(word: str) -> bool:
    return word in IRREGULAR_PAST or word.endswith("ed")


def is_english(text: str) -> bool | None:
    """None if the text is too short to tell."""
    found = [word for word in words(text) if word.isalpha()]
    letters = "".join(found)
    if len(letters) >= 8 and sum(letter > "\u036f" for letter in letters) > len(letters) / 2:
        return False
    if len(found) < 8:
        return None
    return not ENGLISH_ONLY.isdisjoint(found)
