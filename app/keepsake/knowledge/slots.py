"""The places in a sentence where a value may stand, known by the words beside them.

A small model that is asked for a sentence's facts misses plain ones and invents others. Shown the
place, it is good at telling where the value ends and what kind of thing it is.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from keepsake.knowledge import attributes
from keepsake.knowledge.attributes import Attribute
from keepsake.recall import english

# The speaker as the subject of a verb. A diary leaves the pronoun out.
_I = (
    r"(?:\b(?:i|we)(?:'ve|'m|'re|ve|m| have| am| are)? |^|\band |, )"
    r"(?:(?:\w+ly|just|now|still|also|both|been|don't|do not|no longer|used to|had to) )*"
)
_AM = r"\b(?:i|we)(?:'m|m|'re| am| are|'ve been| have been)(?: \w+ly| now| still| no longer)* "
_FEW = r"(?:[\w'-]+ ){0,4}?"
_MY = r"\b(?:my|our) (?:(?!(?:and|is|to|for|with|in)\b)[\w-]+ ){0,2}?"
_CHANGED = r"(?:switched|changed|moved|transferred|upgraded|swapped|traded|replaced)"
_DWELLING = r"(?:flat|house|apartment|place|home|room)"
_DIETS = "vegan|vegetarian|pescatarian|keto|paleo|gluten.free|dairy.free|low.carb|carnivore"

# The value comes next. With one attribute the words leave no doubt; with a "?" or several, the
# model must say what kind of thing the value is.
_LEADS = (
    ("home", rf"{_I}(?:lived?|living|based|settled|settling)(?: here| out| back)? (?:in|at) "),
    (
        "home",
        rf"{_I}relocated {_FEW}to |{_I}moved (?:house |in(?:to)? {_FEW}{_DWELLING} )(?:in|to) ",
    ),
    ("home", rf"\b(?:my|our|the new) (?:new )?{_DWELLING} (?:here |is )?in "),
    ("home bank gym", rf"{_I}moved (?:back |over |up |down |from {_FEW})?to "),
    (
        "employer",
        rf"{_I}(?:work|worked|working|employed)(?: as {_FEW}| (?:full|part).time | )(?:at|for|by) ",
    ),
    ("employer", rf"(?:\bmy (?:new )?|^new |{_I}(?:got|have) an? (?:new )?)(?:job|role) {_FEW}at "),
    ("employer", rf"\b(?:first|last) (?:day|week) {_FEW}at "),
    (
        "employer gym",
        rf"{_I}(?:joined|started (?:work |working )?(?:at|with)|got hired (?:at|by)) ",
    ),
    ("employer?", rf"{_AM}(?:an?|the) {_FEW}at "),
    ("job", rf"{_I}(?:work|working|started|qualified) (?:at {_FEW})?as (?!a team|usual)"),
    ("job", rf"\bmy (?:new )?(?:job|role) as |\bpromoted me to |{_I}(?:got )?promoted to "),
    (
        "job?",
        rf"{_AM}(?=(?:an?|the) (?!(?:\w+ ){{0,3}}(?:fan|member)\b)|head of )|{_I}became (?=an? )",
    ),
    ("job?", r"\b(?:made|appointed|named) me "),
    ("commute", rf"{_I}commut(?:e|ing) (?:by|on) "),
    ("commute?", rf"{_I}(?:take|ride|get|catch) (?=(?:the|my|a) [\w-]+ to (?:work|the office))"),
    ("pet?", r"\b(?:got|adopted|have) an? \w+[,;]? (?:(?:his|her|its) name is|named|called) "),
    ("partner", rf"{_I}(?:started )?(?:dating|going out with|(?:got )?(?:married|engaged) to) "),
    ("partner?", rf"{_AM}seeing |{_I}(?:started seeing|married) "),
    ("manager", rf"{_I}report(?:ing)? (?:in )?to "),
    ("car?", rf"{_I}(?:drive|driving) (?=an? )"),
    (
        "car phone laptop",
        rf"{_I}(?:bought|got|picked up|use|using|have|own) (?=an? |the )|\bmy (?:new )?",
    ),
    ("bank", rf"{_I}bank(?:ing)? (?:with|at) "),
    ("bank?", r"\baccount (?:is )?(?:with|at) "),
    ("gym?", rf"{_I}(?:a member (?:at|of)|train at|training at|work out at|signed up (?:at|to)) "),
    (
        "diet",
        rf"(?:{_AM}(?:an? |on )?|{_I}(?:gone|went|became|eat|doing) (?:an? )?)(?=(?:{_DIETS})\b)",
    ),
    ("studies?", rf"{_I}(?:study|studying|majoring in) "),
    (
        "studies",
        r"\b(?:my|(?:started|starting|begun|doing|taking|for) an?) "
        r"(?:degree|master'?s|phd|diploma|[bm](?:a|sc)) in ",
    ),
    ("project", rf"{_I}(?:working|moved(?: on)?|assigned|lead|leading) (?:on|to|onto) project "),
    ("project?", rf"{_I}working on "),
    (
        "pet",
        rf"{_I}(?:adopted|got|have) {_FEW}(?:{attributes.of('pet').nouns}),? (?:called|named) ",
    ),
    ("hobby", rf"{_I}(?:took|taken|taking) up "),
    ("hobby?", rf"{_I}(?:(?:started|love|enjoy) )?(?:play|(?<= )playing|practi[sc]e|collect) "),
    ("hobby?", rf"{_I}(?:go|love|like|enjoy|started) (?!playing|being)(?=\w+ing\b)"),
    ("hobby?", rf"(?:{_I}(?:got|getting)|{_AM}(?:super |very |so )?) ?(?:into|passionate about) "),
    ("hobby liking", rf"{_AM}an? (?:big |huge )?fan of |{_I}(?:love|adore) (?!\w+ing\b)"),
    ("allergy", rf"{_AM}(?:\w+ )?(?:allergic|intolerant) to "),
    ("allergy", rf"(?:\bmy |{_I}have an? )(?=(?:[a-z-]+ ){{1,2}}allergy\b)"),
    ("condition", rf"{_I}(?:(?:was|got) )?(?:diagnosed with|suffer(?:ing)? from) "),
    (
        "medication?",
        rf"{_I}(?:(?<= )tak(?:e|ing)|started(?: on| taking)?|(?:was )?prescribed) |{_AM}on ",
    ),
    ("medication?", rf"\b(?:put|started|switched|moved) me {_FEW}(?:on|to|onto) |prescribed me "),
    ("language?", rf"{_I}(?:speak|fluent in) "),
    ("studies?", rf"{_AM}an? (?=[a-z]+ (?:student|major)\b)"),
    ("lessons?", rf"{_I}(?:(?:started|begun) )?learning (?!to\b|how\b)"),
    ("home gym studies project", rf"{_I}(?!moved){_CHANGED} (?:from {_FEW}|over )?to "),
    ("car phone laptop bank medication", rf"{_I}(?!moved){_CHANGED} {_FEW}(?:to|for|with) "),
)
_NOUNS = "|".join(attribute.nouns for attribute in attributes.KNOWN)
_FAVOURITE = r"fav(?:ou?rite|e)? (?!(?:thing|part|way|memor|moment)|(?:is|was|and|one|of)\b)[a-z]+"
# "My day is long" tells no fact. These make an attribute of the words up to them.
_LASTING = (
    rf"{_FAVOURITE}|(?:[a-z-]+ ){{0,2}}?(?:name|number|code|size|birthday"
    r"|anniversary|provider|network|supplier|salary|rent|insurance|school|university|bike"
    r"|camera|coach|mechanic|plumber|pharmacy|email|password|blood type|best friend)"
)
_IS = (
    r"(?:'s name| now)?(?: is| has changed to|'s(?= an? ))"
    r"(?: now| called| named| with| at| through| still)* "
)
# In these the attribute is named, and the value comes next.
_OWNED = (
    rf"{_MY}(?P<noun>{_NOUNS})s?(?:{_IS}|,? (?:called |named )?)",
    rf"\b(?:my|our) (?:new |current |all-time |old )?(?P<noun>{_LASTING}){_IS}",
    rf"{_I}{_CHANGED} (?:all )?(?:my |our )?(?P<noun>{_LASTING}|{_NOUNS})s?,? "
    rf"(?:(?:from|and|over|now|so|i|im|i'm) {_FEW})?(?:to|with|see) ",
    rf"(?:^|\bthe |{_I}(?:have|got|met|saw|found|switched to) an? )new (?P<noun>{_NOUNS})"
    r"(?: is|,|:| called) ",
)
_ANYTHING_OWNED = re.compile(rf"\b(?:my|our) (?:new )?(?P<noun>(?:[a-z-]+ ){{0,2}}?[a-z-]+){_IS}")
_OWNED_AFTER = re.compile(
    rf"(?:(?P<comma>,)| (?:is|are|has been)(?: now)?) (?:my|our) (?:[\w-]+ ){{0,2}}?"
    rf"(?P<noun>{_FAVOURITE}|{_NOUNS})\b(?!'s| insur)"
    # In "Dear Ana, my boss is away" the comma only ends the greeting.
    r"(?(comma)(?=[,.!;)]|$| (?:of|for|since|from|in|and|who)\b))"
)
# These two lists also decide a value's stance.
ENDS_BEFORE = (
    r"quit|stopped|g[ai]ven? up|sold|left|resigned|(?:broke|broken|split) up|cancell?ed|closed"
    r"|outgr[eo]wn?|buried|shelved|abandoned|rehomed?|divorced|ditched|dropped|finished|withdrew"
    r"|(?:came|come|took me|taken me|pulled|fully) off|traded(?: in)?"
)
ENDS_AFTER = (
    r"died|passed away|put (?:to sleep|down)|(?:laid me off|let me go|fired me|dumped me|left me$)"
    r"|(?:has |have |is |are |was )(?:finally |now )?(?:ended|over|closed|lapsed|sold|cancell?ed)"
    r"|(?:has )?(?:retired|moved out)|any ?more|any longer"
    r"|and i (?:have |are )?(?:broken?|split|ended|separated|divorced|over)"
)
_ENDS_NEXT = re.compile(
    rf"(?:{_I}(?:{ENDS_BEFORE})(?! \w+ (?:early|late|at))(?: on| from| with)? "
    rf"|{_I}(?:don't|no longer) (?:do|play|take|see|use|have|go to) "
    rf"|\b(?:(?:took|taken) me off|instead of|no more|{_CHANGED} (?:me )?from) )"
    r"(?:(?:playing|doing|taking|going to|seeing|learning|eating|using|project) )?"
)
_ENDED = re.compile(rf"(?: (?:account|membership|policy|days))? (?:{ENDS_AFTER})\b")
_ENDABLE = (
    "employer car phone laptop bank gym diet partner pet hobby medication therapist project "
    "lessons allergy studies insurer doctor dentist hairdresser"
)
_OUT_OF_WORK = re.compile(
    rf"\bi (?:(?:quit|left|lost) my job|retired|got (?:fired|laid off))\b|{_AM}unemployed\b"
    r"|^no job\b"
)
_ENDS_WITHOUT_A_VALUE = {
    "employer": _OUT_OF_WORK,
    "job": _OUT_OF_WORK,
    "car": re.compile(rf"{_I}sold (?:my|our|the) car\b"),
}
_ANOTHER_SUBJECT = re.compile(r"\b(?:he|she|they|you|who)\b|^(?:my|our|the|his|her|their|an?)\b")
_PATTERNS = [(names, re.compile(pattern)) for names, pattern in _LEADS]
_OWNED_PATTERNS = [re.compile(pattern) for pattern in _OWNED]


@dataclass(frozen=True, slots=True)
class Slot:
    # Where the value starts or, if it comes before its cue, where it ends.
    position: int
    attributes: tuple[Attribute, ...]
    is_sure: bool
    comes_before: bool = False
    # Something has ended, which the sentence need not say the kind of: "Pepper died".
    only_ends: bool = False
    # No phrase leads up to it: it is only a word in a sentence on the subject.
    is_hint: bool = False


def find(sentence: str, any_attribute: bool = False) -> list[Slot]:
    """In a sentence in lower case. With `any_attribute`, "my X is" makes an attribute of any X."""
    found: dict[tuple[int, bool, bool], Slot] = {}
    for slot in _slots(sentence, any_attribute):
        key = (slot.position, slot.comes_before, slot.only_ends)
        if (known := found.get(key)) and not (known.is_sure or slot.is_sure):
            slot = Slot(slot.position, (*known.attributes, *slot.attributes), is_sure=False)
        if not (known and known.is_sure):
            found[key] = slot
    return list(found.values())


def ended_without_a_value(sentence: str) -> Iterator[tuple[Attribute, str]]:
    """As in "I quit my job", with the words that say so."""
    for name, pattern in _ENDS_WITHOUT_A_VALUE.items():
        if (match := pattern.search(sentence)) and _is_the_speakers(match):
            yield attributes.of(name), match[0]


def _slots(sentence: str, any_attribute: bool) -> Iterator[Slot]:
    for pattern in [*_OWNED_PATTERNS, *[_ANYTHING_OWNED] * any_attribute]:
        for match in filter(_is_the_speakers, pattern.finditer(sentence)):
            attribute = attributes.named(match["noun"])
            # "My dog Biscuit" names the dog, where "my job search" names no job.
            if attribute.named or re.search(r"\b(?:is|to) ", match[0]):
                # "My job is" may go on with "stressful".
                is_sure = attribute.named or not attribute.kinds or match[0].endswith(" to ")
                yield Slot(match.end(), (attribute,), is_sure)
    for match in _OWNED_AFTER.finditer(sentence):
        yield Slot(match.start(), (attributes.named(match["noun"]),), True, comes_before=True)
    for names, pattern in _PATTERNS:
        for match in filter(_is_the_speakers, pattern.finditer(sentence)):
            yield Slot(match.end(), _listed(names), is_sure=names.isalpha())
    for match in filter(_is_the_speakers, _ENDS_NEXT.finditer(sentence)):
        yield Slot(match.end(), _listed(_ENDABLE), is_sure=False, only_ends=True)
    for match in _ENDED.finditer(sentence):
        yield Slot(match.start(), _listed(_ENDABLE), False, comes_before=True, only_ends=True)


def _listed(names: str) -> tuple[Attribute, ...]:
    return tuple(map(attributes.of, names.rstrip("?").split()))


def _is_the_speakers(match: re.Match[str]) -> bool:
    """In "Ana quit and moved to Porto" the second verb is Ana's too."""
    if not match[0].startswith(("and ", ", ")):
        return True
    before = match.string[: match.start()]
    first = next(iter(english.words(before)), "")
    opens_with_them = english.is_past(first) or first in ("i", "we", "quit", "just", "finally")
    return opens_with_them and not _ANOTHER_SUBJECT.search(before)
