"""The words and phrases in a text that could name its subject.

There is no tagger, so nouns are told by their company: a capital, or a word such as "the" before.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from keepsake.recall import english

_NOT_PROSE = re.compile(r"```.*?(?:```|$)|`[^`\n]*`|(?<!\S)\S*(?:://|@|www\.)\S*|\[\w+:", re.DOTALL)
# Whoever is greeted or spoken to is not the subject: "Dear Ms Pellam," and "Thanks, Mel!"
_ADDRESSED = re.compile(
    r"\b(?i:hi|hey|hello|dear|thanks|wow|yeah|oh),? (?:[A-Z]\w+\.? ?){1,2}|, [A-Z]\w+(?=[!?.]| -)"
)
# A word with the apostrophes and hyphens inside it, or else any one mark.
_TOKEN = re.compile(r"\w+(?:['’-]\w+)*|[^\w ]")
_WRITTEN_WORD = re.compile(r"[^\W\d_]{2}(?:[^\W\d_]|-){0,22}")
_SENTENCE_BREAKS = frozenset('\n.!?:*#-–—•"“([|')
_BEFORE_NOUNS = frozenset(
    english.words("a an the my your our his her their this these those some new")
    + english.words("of for about with at in on from into")
)
# Greetings, and words that turn up whatever the subject is.
_EVERYDAY = """
hi hey hello dear bye goodbye thanks thank cheers regards wishes sincerely sorry congrats
congratulations welcome yes yeah yep yup nope ok okay oh ah aw aww wow whoa woah woohoo yay haha
lol lmao omg tho til ppl pls idk tmrw cant wont dont didnt isnt thats shes hes youre ill plus
hmm btw gonna wanna gotta kinda cuz mr mrs ms dr re fwd etc

all another both each either every few less least more most none other others own same several
ourselves yourselves anyone anything everyone everybody everything nobody nothing someone
something one ones lot lots above across after against along among around before behind below
between beyond down during except like near off out over past per since through throughout till
towards under until up upon via within without although because however nor though unless
whatever whenever whether while yet again ago ahead almost already always anyway anywhere away
back else enough even ever far further instead later maybe never now often once only perhaps
quite rather sometimes somewhere soon still together twice well cannot

two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred
thousand first second third half last next today tomorrow tonight yesterday morning afternoon
evening night minute minutes hour hours day days week weeks weekend month months year years time
times monday tuesday wednesday thursday friday saturday sunday january february march april june
july august september october november december pm

add ask asked doing letting sitting standing holding wanting matters set become bring brings
call called came check come comes coming consider create done enjoy ensure feel feeling feels
felt find found gave get gets getting give given gives go goes going gone got happen happened
hear heard help helped helpful helping helps hope include including keep keeping keeps kept knew
know knows left let lets look looked looking looks love loved loves made make makes making mean
means need needed needs provide put remember said saw say says see seeing seem seems seen send
sent share sharing show shows sound sounds start started stay take taken takes taking talk tell
think thinking thought told took tried try trying use used uses using wait want wanted wants
went wish agree appreciate bet believe catch happening meet hate choose read

able amazing awesome bad beautiful best better big bit cool current cute different easy excited
exciting fantastic favorite favourite fine free full fun glad good gorgeous great happy hard
huge important incredible inspiring interesting little long lovely lucky new nice old perfect
possible pretty proud ready real right short simple small special specific stoked super sure
tough true whole wonderful worth wrong key recent young busy main open

approach end example examples idea ideas image kind kinds luck moment moments part people person
photo photos pic pics picture pictures place point name type top sort man woman difference step
steps stuff thing things tips way ways care worries impact
"""
_EMPTY = english.STOP_WORDS | frozenset(english.words(_EVERYDAY))
_LONGEST_NAME = 3
_NOT_NOUN_ENDINGS = ("ed", "ful", "ous", "ive", "less")
_NOUNS_IN_LY = frozenset(
    english.words("family italy supply assembly butterfly jelly rally lily ally")
)


class Phrase(NamedTuple):
    written: str
    # How sure it is that this names a thing, up to 1.
    confidence: float


def find(text: str, ignored: frozenset[str] = frozenset()) -> Iterator[Phrase]:
    """Every telling word, every two in a row, and every proper name."""
    tokens = _TOKEN.findall(_ADDRESSED.sub(".", _NOT_PROSE.sub(".", text)))
    before = "."
    for telling, group in groupby(tokens, lambda token: _is_telling(token, ignored)):
        run = list(group)
        if telling:
            yield from _in_run([re.sub("['’]s$", "", word) for word in run], before.lower())
        before = run[-1]


def _is_telling(token: str, ignored: frozenset[str]) -> bool:
    word = token.lower().removesuffix("'s").removesuffix("’s")
    if word in _EMPTY or word in ignored or not _WRITTEN_WORD.fullmatch(word):
        return False
    if word.endswith("ly") and word not in _NOUNS_IN_LY:
        return False
    return len(word) > 2 or token.isupper() or not word.isascii()


def _in_run(run: list[str], before: str) -> Iterator[Phrase]:
    follows_noun_marker = before in _BEFORE_NOUNS
    # The capital that opens a sentence says nothing, unless the next word has one too.
    if before in _SENTENCE_BREAKS and run[0].istitle() and not "".join(run[1:2]).istitle():
        names = [False, *(not word.islower() for word in run[1:])]
    else:
        names = [not word.islower() for word in run]
    for is_name, group in groupby(zip(run, names, strict=True), itemgetter(1)):
        words = [word for word, _ in group]
        if is_name:
            if 1 < len(words) <= _LONGEST_NAME:
                yield Phrase(" ".join(words), 1)
            yield from (Phrase(word, 1 if len(words) == 1 else 0.7) for word in words)
            continue
        for position, word in enumerate(words):
            is_head = position == len(words) - 1
            confidence = (0.5 if is_head else 0.25) * (2 if follows_noun_marker else 1)
            if word.endswith(_NOT_NOUN_ENDINGS):
                confidence /= 5
            yield Phrase(word, confidence)
            if position and not words[position - 1].endswith(("ed", "s")):
                yield Phrase(f"{words[position - 1]} {word}", confidence)
