"""What there is to know about a person: its name, and the words that stand for it or ask it."""

import re
from dataclasses import dataclass

INSTRUCTION = "instruction"
_FIRM = "isp|company|provider|supplier|utility|internet|energy|brand"


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    # What follows "my" in speaking of it.
    nouns: str = ""
    # What the model may call a value of it.
    kinds: str = ""
    # Several values can be true at once.
    many: bool = False
    # Its value is a proper name.
    named: bool = False
    # A verb phrase for "you", and one for anybody else. Without them: "your dentist is".
    verbs: tuple[str, str] | None = None
    # Questions about it, with the person asked about replaced by "@".
    asked: str | None = None


def _person(name: str, nouns: str, *, many: bool = False, asked: str | None = None) -> Attribute:
    return Attribute(
        name, nouns, f"person|name|professional|{nouns}", many, named=True, asked=asked
    )


KNOWN = (
    Attribute(
        "home",
        "home(?! insur)|address",
        "city|town|village|country|suburb|neighbou?rhood|state|address|island|region|capital",
        named=True,
        verbs=("live in", "lives in"),
        asked=r"(?:where|(?:in )?(?:what|which) (?:city|town|country)) \w+ @ (?:live|living|based)",
    ),
    Attribute(
        "employer",
        "employers?|company|workplace",
        "company|employer|firm|software|brand|hospital|agency|supermarket|retailer|business|startup",
        named=True,
        verbs=("work at", "works at"),
        asked=r"where \w+ @ work(?:ing)?|who \w+ @ work for|(?:what|which) company \w+ @ work",
    ),
    Attribute(
        "job",
        "job title|job|title|role|profession|occupation",
        "job|profession|occupation",
        verbs=("work as", "works as"),
        asked=r"what \w+ @ do for (?:a living|work)",
    ),
    Attribute(
        "car",
        "car(?! insur)|van(?! insur)",
        "car|vehicle|van|truck|suv",
        named=True,
        verbs=("drive", "drives"),
        asked=r"(?:what|which)(?: car)? \w+ @ drive",
    ),
    Attribute("phone", "phone(?! number)|mobile(?! number)", "phone|device", named=True),
    Attribute("laptop", "laptop", "laptop|computer", named=True),
    Attribute("bank", "bank(?:ing)?", "bank|financ", named=True, asked=r"(?:where|who) \w+ @ bank"),
    Attribute("gym", "gym", "gym|fitness|health club|organi[sz]ation", named=True),
    Attribute("internet provider", "broadband|internet(?: provider)?|isp", _FIRM, named=True),
    Attribute(
        "energy supplier", "(?:energy|electricity)(?: supplier| provider)?", _FIRM, named=True
    ),
    Attribute(
        "commute",
        "commute",
        "transport|vehicle|bi(?:ke|cycle)|train|bus|tram|ferry",
        verbs=("commute by", "commutes by"),
        asked=r"how \w+ @ (?:commute|get to work)",
    ),
    Attribute("insurer", "insurer", "insur", many=True, named=True),
    Attribute("diet", "diet", "diet", verbs=("are", "is")),
    Attribute(
        "studies",
        "degree|major|course|diploma|master'?s|phd",
        "subject|degree|field|science|major|course|education|job",
        verbs=("study", "studies"),
        asked=r"what \w+ @ study(?:ing)?",
    ),
    Attribute(
        "project",
        "project(?: at work)?",
        "project|team",
        named=True,
        asked=r"what(?: project)? \w+ @ working on",
    ),
    _person(
        "partner",
        "partner|husband|wife|spouse|boyfriend|girlfriend|gf|bf|fianc[eé]e?",
        asked=r"who \w+ @ (?:dating|married to|seeing)",
    ),
    _person("doctor", "doctor|gp|physician"),
    _person("dentist", "dentist"),
    _person("therapist", "therapist|counsell?or"),
    _person("hairdresser", "hairdresser|barber|stylist"),
    Attribute("landlord", "landlord|landlady", "person|name|landl|company", named=True),
    *(_person(role, role) for role in ("vet", "accountant", "lawyer")),
    _person("flatmate", "flatmate|roommate|housemate", many=True),
    _person("manager", "manager|boss|supervisor"),
    _person("mother", "mother(?! tongue)|mum|mom"),
    _person("father", "father|dad"),
    _person("child", "son|daughter|kid|child|children", many=True),
    _person("sibling", "brother|sister|sibling", many=True),
    _person("friend", "friend|buddy", many=True),
    _person("colleague", "colleague|co-?worker", many=True),
    Attribute(
        "pet",
        "pet|cat|dog|puppy|pup|kitten|rabbit|hamster|parrot|turtle|snake|guinea pig|horse",
        "pet|cat|dog|name|animal|bird|tortoise|rabbit",
        many=True,
        named=True,
    ),
    Attribute(
        "hobby",
        "hobby|hobbies",
        "hobby|sport|game|instrument|craft|dance|exercise",
        many=True,
        asked=r"what \w+ @ do for fun",
    ),
    Attribute(
        "liking",
        "liking",
        "food|drink|dish|dessert|music|genre|band|author|movie|film|series",
        many=True,
        verbs=("like", "likes"),
    ),
    Attribute(
        "allergy",
        "allergy|allergies",
        many=True,
        verbs=("are allergic to", "is allergic to"),
        asked=r"what \w+ @ allergic to",
    ),
    Attribute("condition", "diagnosis|condition", many=True, verbs=("have", "has")),
    Attribute(
        "medication",
        "medication|medicine|meds|prescription",
        "medic|drug|pill",
        many=True,
        verbs=("take", "takes"),
        asked=r"(?:what|which) (?:medications?|medicines?|meds) \w+ @ (?:take|taking|on)",
    ),
    Attribute(
        "language",
        "language",
        "language",
        many=True,
        named=True,
        verbs=("speak", "speaks"),
        asked=r"(?:what|which) languages? \w+ @ speak",
    ),
    Attribute(
        "lessons",
        "lessons",
        "language|instrument",
        many=True,
        verbs=("are learning", "is learning"),
        asked=r"(?:what|which)(?: languages?)? \w+ @ learning",
    ),
)
_BY_NAME = {attribute.name: attribute for attribute in KNOWN}
_ANY_NOUN = re.compile(rf"(?:{'|'.join(a.nouns for a in KNOWN if a.named)})(?:'s)?")


def of(name: str) -> Attribute:
    """Any name will do: "favourite colour" and "locker code" have one value at a time."""
    return _BY_NAME.get(name) or Attribute(name, many=name == INSTRUCTION)


def named(words: str) -> Attribute:
    """The attribute that a person means by "GP" or "favorite color"."""
    words = re.sub(r"\bfav(?:e|orite)?\b", "favourite", words).replace("color", "colour")
    return next((a for a in KNOWN if re.fullmatch(f"(?:{a.nouns})s?", words)), None) or of(words)


def is_a_noun(words: str) -> bool:
    """As "car" and "father" are, which say what a thing is and not which."""
    return bool(_ANY_NOUN.fullmatch(words))
