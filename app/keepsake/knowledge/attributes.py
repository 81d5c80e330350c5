"""What there is to know about a person, and the words that tell or ask it.

A cue only says that a sentence is worth the model's time, and which attributes it may choose from.
"""

import re
from dataclasses import dataclass

INSTRUCTION = "instruction"

# The speaker as the subject of a verb. A diary leaves the pronoun out.
I = (  # noqa: E741
    r"(?:\b(?:i|we)(?:'ve|'m|'re|ve|m| have| am| are)? |^|\band |, )"
    r"(?:(?:\w+ly|just|now|still|also|all|both|been|don't|do not|no longer|used to|had to) )*"
)
_AM = r"\b(?:i|we)(?:'m|m|'re| am| are|'ve been| have been)(?: \w+ly| now| still| no longer| not)* "
_MY = r"\b(?:my|our) (?:\w+ )?"


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    cue: str
    # Several values can be true at once.
    many: bool = False
    # Its value is a proper name.
    named: bool = False
    # Says that it has ended, without naming the value.
    ends: str | None = None
    # A verb phrase for "you", and one for anybody else. Without them: "your dentist is".
    verbs: tuple[str, str] | None = None
    # Questions about it, with the person asked about replaced by "@".
    asked: str | None = None
    synonyms: str | None = None


def _role(name: str, synonyms: str, *, many: bool = False, verbs: str = "") -> Attribute:
    """Somebody in one's life."""
    cue = rf"(?:{_MY}|\bnew )(?:{synonyms})s?\b(?!'s)" + (f"|{I}(?:{verbs})" if verbs else "")
    return Attribute(name, cue, many=many, named=True, synonyms=synonyms)


def _carer(name: str, synonyms: str) -> Attribute:
    """Somebody one goes to, and can change."""
    cue = rf"(?:{_MY}|\b(?:new|switched|changed|changing) )(?:{synonyms})s?\b"
    return Attribute(name, cue, named=True, synonyms=synonyms)


KNOWN = (
    Attribute(
        "home",
        rf"{I}(?:lived?|living|moved|relocated|settled|settling|based)\b(?! on\b| for\b| by\b)"
        r"|\b(?:my|our) (?:new )?(?:home|address) is|\bis (?:my |our )?(?:new )?home\b"
        r"|\b(?:my|our|the) new (?:flat|house|apartment|place|home) in\b|^(?:life|living) (?:here )?in",
        named=True,
        verbs=("live in", "lives in"),
        asked=r"(?:where|(?:in )?(?:what|which) (?:city|town|country)) \w+ @ (?:live|living|based)",
        synonyms="home|address|city|town",
    ),
    Attribute(
        "employer",
        rf"{I}(?:(?:work|working|employed)(?: as [\w -]+)? (?:at|for|by)|started (?:work(?:ing)? )?at"
        r"|joined|(?:quit|left|resigned|retired)|got hired)\b"
        r"|\b(?:job|role|position|first (?:day|week|month)|last day|shift) (?:[\w ]+ )?(?:at|with)\b"
        rf"|{_MY}employer",
        named=True,
        ends=r"\b(?:quit|left|lost) my job\b|\bi (?:have |'ve )?(?:retired|got (?:fired|laid off))",
        verbs=("work at", "works at"),
        asked=r"where \w+ @ work(?:ing)?|who \w+ @ work for|(?:what|which) company \w+ @ work",
        synonyms="employer|company|workplace",
    ),
    Attribute(
        "job",
        rf"{_AM}(?:an?|the|head of) |\b(?:work|working|job|role|started|career) as\b|\bpromoted\b"
        rf"|{_MY}(?:job|title|role|profession) is|{I}(?:became|qualified as|got made)\b|\bnew title",
        verbs=("work as", "works as"),
        asked=r"what \w+ @ do for (?:a living|work)",
        synonyms="job|job title|title|role|profession|occupation",
    ),
    Attribute(
        "partner",
        rf"{_MY}(?:partner|husband|wife|boyfriend|girlfriend|fianc[eé]e?)\b(?!'s)"
        rf"|{I}(?:dating|seeing|married|engaged|got (?:married|engaged)|going out|started (?:dating"
        r"|seeing))\b|\b(?:broke|split|broken) up\b|\band i (?:got|are) (?:married|engaged|together)",
        named=True,
        asked=r"who \w+ @ (?:dating|married to|seeing)",
        synonyms="partner|husband|wife|boyfriend|girlfriend|spouse",
    ),
    Attribute(
        "car",
        rf"{I}(?:drive|driving)\b(?! to| home| back| past)|(?:{_MY}|\bnew )(?:car|van)\b|\btraded\b",
        ends=r"\bsold (?:my|our|the) car\b",
        verbs=("drive", "drives"),
        asked=r"(?:what|which)(?: car)? \w+ @ drive",
    ),
    Attribute("phone", rf"(?:{_MY}|\bnew )phone\b(?! number)|\b(?:iphone|pixel \d|galaxy \w\d)"),
    Attribute(
        "bank",
        rf"(?:{_MY}|\b(?:new|switched|changed) )banks?\b|{I}bank\b|\b(?:current|checking) account",
        named=True,
        asked=r"(?:where|who) \w+ @ bank",
    ),
    Attribute(
        "gym",
        rf"(?:{_MY}|\b(?:new|switched|changed) )gyms?\b|\bgym membership|{I}(?:train|work out) at",
        named=True,
    ),
    Attribute(
        "diet",
        r"\b(?:vegan|vegetarian|pescatarian|keto|paleo|gluten.free|dairy.free|low.carb|diet)\b",
        verbs=("are", "is"),
    ),
    Attribute(
        "studies",
        rf"{I}(?:study|studying|majoring|enrolled)\b|{_MY}(?:degree|major|master'?s|phd|course)\b",
        verbs=("study", "studies"),
        asked=r"what \w+ @ study(?:ing)?",
        synonyms="degree|major|course",
    ),
    Attribute(
        "project",
        rf"(?:{_MY}|\bnew )project\b|{I}working on\b",
        asked=r"what(?: project)? \w+ @ working on",
    ),
    _carer("doctor", "doctor|gp|physician"),
    _carer("dentist", "dentist"),
    _carer("therapist", "therapist|counsell?or"),
    _carer("landlord", "landlord|landlady"),
    _role("manager", "manager|boss|supervisor", verbs="report(?:ing)? to"),
    _role("mother", "mother|mum|mom"),
    _role("father", "father|dad"),
    _role("child", "son|daughter|kid|child|children", many=True),
    _role("sibling", "brother|sister|sibling", many=True),
    Attribute(
        "pet",
        rf"{_MY}(?:cat|dog|puppy|pup|kitten|rabbit|hamster|parrot|turtle|snake|guinea pig|pet)s?\b"
        rf"|{I}adopted\b|\b(?:cat|dog|puppy|kitten|rabbit),? (?:called|named)",
        many=True,
        named=True,
        synonyms="pet",
    ),
    Attribute(
        "hobby",
        rf"{I}(?:took up|taken up|taking up|got into|into|play|practi[sc]e|collect|gave up|given up"
        r"|(?:love|enjoy|started|stopped|quit|go) \w+ing|learning to)\b|\bhobb(?:y|ies)\b",
        many=True,
        asked=r"what \w+ @ do for fun",
        synonyms="hobby|hobbies",
    ),
    Attribute(
        "allergy",
        rf"{_AM}(?:\w+ )?(?:allergic|intolerant)|{_MY}allergy|{I}have an? \w+ allergy",
        many=True,
        verbs=("are allergic to", "is allergic to"),
        asked=r"what \w+ @ allergic to",
        synonyms="allergy|allergies",
    ),
    Attribute(
        "condition",
        rf"{I}(?:(?:was|got|been) )?(?:diagnosed|suffer(?:ing)? from)\b",
        many=True,
        verbs=("have", "has"),
    ),
    Attribute(
        "medication",
        r"\b(?:\d+ ?mg|prescribed|prescription|medication|meds|tablets|pills|put me on)\b",
        many=True,
        verbs=("take", "takes"),
        asked=r"(?:what|which) (?:medications?|medicines?|meds) \w+ @ (?:take|taking|on)",
        synonyms="medication|medicine|meds",
    ),
    Attribute(
        "language",
        rf"{I}(?:speak|fluent)\b",
        many=True,
        named=True,
        verbs=("speak", "speaks"),
        asked=r"(?:what|which) languages? \w+ @ speak",
    ),
)
BY_NAME = {attribute.name: attribute for attribute in KNOWN}

_CUES = [(attribute, re.compile(attribute.cue)) for attribute in KNOWN]
# "Switched to Monzo" leaves it to the reader to know what Monzo is.
_SWITCH = re.compile(
    rf"{I}(?:switched|swapped|changed|upgraded|transferred|replaced|bought|signed up)\b"
    r"|\b(?:switched|moved) me\b"
)
_SWITCHABLE = ("car", "phone", "bank", "gym", "studies", "project", "medication")
_OPEN = re.compile(
    r"\b(?:my|our) (?:new |current |all-time )?(?P<name>(?:[a-z-]+ ){0,2}?[a-z-]+)"
    r" (?:is|has changed to|changed to)\b"
    r"|\bis (?:now )?my (?:new )?(?P<after>favou?rite [a-z]+)"
)
# "My day is long" tells no fact. These make an attribute of any words before them.
_LASTING = re.compile(
    r"^favou?rite \w|\b(?:name|number|code|size|type|birthday|anniversary|address|provider|network"
    r"|insurer|supplier|salary|rent|school|university|team|laptop|computer|bike|bicycle|camera|vet"
    r"|hairdresser|barber|accountant|lawyer|teacher|coach|trainer|mechanic|plumber|pharmacy|editor"
    r"|flatmate|roommate|best friend|email|password|plate|nationality)$"
)


def of(name: str) -> Attribute:
    """Any name will do: "favourite colour" and "locker code" have one value at a time."""
    return BY_NAME.get(name) or Attribute(name, "", many=name == INSTRUCTION)


def named(words: str) -> Attribute:
    """The attribute that a person means by "GP" or "favorite color"."""
    words = words.replace("favorite", "favourite").replace("color", "colour")
    for attribute in KNOWN:
        if re.fullmatch(f"(?:{attribute.synonyms or attribute.name})s?", words):
            return attribute
    return of(words)


def cued(sentence: str, any_attribute: bool = False) -> list[Attribute]:
    """What the sentence, in lower case, might tell about its speaker."""
    found = [attribute for attribute, cue in _CUES if cue.search(sentence)]
    for match in _OPEN.finditer(sentence):
        attribute = named(match["name"] or match["after"])
        if attribute.cue or any_attribute or _LASTING.search(attribute.name):
            found.append(attribute)
    if not found and _SWITCH.search(sentence):
        found = [BY_NAME[name] for name in _SWITCHABLE]
    return list(dict.fromkeys(found))
