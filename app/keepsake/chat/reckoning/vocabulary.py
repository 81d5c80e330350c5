"""The words by which a question and a memory are seen to speak of the same thing."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from keepsake.recall import english
from keepsake.store import words

# The stemmer knows only regular endings.
_IRREGULAR = (
    "go went gone,get got gotten,take took taken,make made,see saw seen,meet met,buy bought,"
    "begin began begun,find found,give gave given,come came,win won,lose lost,leave left,run ran,"
    "write wrote written,tell told,say said,feel felt,pay paid,send sent,spend spent,build built,"
    "bring brought,choose chose chosen,drive drove driven,eat ate eaten,fly flew flown,sell sold,"
    "draw drew drawn,break broke broken,fall fell fallen,swim swam swum,ride rode ridden,"
    "sing sang sung,speak spoke spoken,teach taught,catch caught,throw threw thrown,hold held,"
    "hear heard,become became,drink drank drunk,sleep slept,wear wore worn,grow grew grown,"
    "steal stole stolen,lend lent,lead led,shoot shot,hang hung,learn learnt,forget forgot,"
    "wake woke,ring rang,die died,tear tore torn,know knew known,keep kept,fight fought"
)
_BASE_FORMS = {form: verb.split()[0] for verb in _IRREGULAR.split(",") for form in verb.split()[1:]}
_SAME = (
    "start begin,finish complete,buy purchase,mother mom mum,father dad,grandmother grandma gran,"
    "grandfather grandpa grandad,child children kid kids,family fam,photo picture pic,"
    "friend buddy pal,injure injury hurt,movie film,holiday vacation,marry married wedding,"
    "ticket citation"
)
_USUAL_WORDS = {word: group.split()[0] for group in _SAME.split(",") for word in group.split()[1:]}
# A question's verb is seldom the memory's: one "attends" what one "went to".
_VAGUE = (
    "go get take make attend visit happen occur participate part plan place up out off over new "
    "receive experience own first last next time recently recent ever together due come decide "
    "mention say tell during after before around back one again held hold"
)


def terms(texts: Sequence[str]) -> list[list[str]]:
    """For each text, its telling words in a form that all their inflections share."""
    return words.terms_of([" ".join(map(_usual, telling_words(text))) for text in texts])


def telling_words(text: str) -> list[str]:
    return [word for word in english.words(text) if word not in english.STOP_WORDS]


def as_indexed(term: str) -> list[str]:
    """The full-text index's terms for all the words that give this one."""
    return [term, *_other_forms().get(term, [])]


def singulars(plural: str) -> list[str]:
    """What one of them may be called. Some of these are no words, and so match nothing."""
    forms = [plural[:-1], plural.removesuffix("es"), re.sub("ies$", "y", plural)]
    same = [word for word, usual in _USUAL_WORDS.items() if usual in forms]
    return [form for form in (*forms, *same) if form != plural]


def without_vague(some: Iterable[str]) -> frozenset[str]:
    return frozenset(some) - _vague_terms()


def weight(term: str) -> float:
    return 0.25 if term in _vague_terms() else 1.0


def is_past(word: str) -> bool:
    return word in _BASE_FORMS or (english.is_past(word) and not word.endswith("eed"))


def _usual(word: str) -> str:
    if word.endswith("s") and (word[:-1] in _BASE_FORMS or word[:-1] in _USUAL_WORDS):
        word = word[:-1]  # Or "shots" would not meet "shot".
    word = _BASE_FORMS.get(word, word)
    return _USUAL_WORDS.get(word, word)


@cache
def _vague_terms() -> frozenset[str]:
    return frozenset(terms([_VAGUE])[0])


@cache
def _other_forms() -> dict[str, list[str]]:
    forms = [*_BASE_FORMS, *_USUAL_WORDS]
    found: dict[str, list[str]] = {}
    for (usual,), indexed in zip(terms(forms), words.terms_of(forms), strict=True):
        found.setdefault(usual, []).extend(indexed)
    return found
