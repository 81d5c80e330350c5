"""Contact cards (vCard 2.1, 3.0 and 4.0), each as a few labelled lines."""

import re
from collections.abc import Callable, Iterator
from datetime import date

from keepsake.days import describe_day
from keepsake.records import Problem, Record
from keepsake.sources.file import File, LeftOut, Unreadable, problem
from keepsake.sources.organisers.content_lines import CUT_SHORT, Component, Line, begins, components
from keepsake.sources.organisers.wording import day_and_month, joined, labelled

_DAY = re.compile(r"(\d{4}|--)-?(\d\d)-?(\d\d)(?:T.*)?")
# Apple writes this year when the person gave none.
_NO_YEAR = 1604
_APPLE_LABEL = re.compile(r"_\$!<(.*)>!\$_")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_UNTOLD_TYPES = {"", "pref", "internet", "voice", "other", "postal", "parcel", "quoted-printable"}
_EVERYONE = {"mycontacts", "my contacts"}
# Android's numbers for its kinds of relation and date.
_ANDROID_RELATIONS = (
    *("Assistant", "Brother", "Child", "Partner", "Father", "Friend", "Manager"),
    *("Mother", "Parent", "Partner", "Referred by", "Relative", "Sister", "Spouse"),
)
_ANDROID_LABELS = {
    "relation": {str(number): label for number, label in enumerate(_ANDROID_RELATIONS, 1)},
    "contact_event": {"1": "Anniversary", "3": "Birthday"},
}


def recognises(file: File) -> bool:
    return begins(file, "VCARD", {".vcf", ".vcard"})


def read(file: File) -> Iterator[Record | Problem]:
    for card in components(file, {"VCARD"}):
        try:
            yield _contact(card)
            if not card.ended:
                raise Unreadable(CUT_SHORT)
        except Unreadable as error:
            yield problem(file.path, error, card.where)


def _contact(card: Component) -> Record:
    name = card.text("FN") or _name_from_parts(card)
    details = [(label, value) for label, value in _details(card) if value]
    if not name and not details:
        raise LeftOut("The card is empty.")
    return Record(
        joined("\n", [name, *(labelled(label, value) for label, value in details)]),
        kind="contact",
        source_id=card.text("UID") or card.text("X-ABUID") or None,
        title=name or details[0][1].partition("\n")[0],
        entities=(name,) if name else (),
        tags=tuple(tag for tag in card.categories() if tag.lower() not in _EVERYONE),
    )


def _name_from_parts(card: Component) -> str:
    line = card.first("N")
    family, given, middle, prefix, suffix, *_ = [*(line.items(";") if line else []), *[""] * 5]
    return " ".join(filter(None, (prefix, given, middle, family, suffix)))


def _details(card: Component) -> Iterator[tuple[str, str]]:
    # A card filed as "Mum" is found by her real name too.
    if (full := _name_from_parts(card)) and (shown := card.text("FN")):
        yield "Name", "" if all(word in shown for word in re.findall(r"\w+", full)) else full
    own_labels = {line.group: _own_label(line) for line in card.all("X-ABLABEL") if line.group}
    for line in card.all(*filter(card.lines.__contains__, _FIELDS)):
        label, spell = _FIELDS[line.name]
        if kind := own_labels.get(line.group or "") or _types(line):
            label = kind[0].upper() + kind[1:] if label in _VAGUE else f"{label} ({kind})"
        yield label, spell(line)
    yield from map(_android_detail, card.all("X-ANDROID-CUSTOM"))


def _own_label(line: Line) -> str:
    label = line.text()
    standard = _APPLE_LABEL.fullmatch(label)
    return _WORD_START.sub(" ", standard[1]).lower() if standard else label


def _types(line: Line) -> str:
    types = (kind.removeprefix("x-") for kind in line.parameter("TYPE").lower().split(","))
    told = ("mobile" if kind == "cell" else kind for kind in types if kind not in _UNTOLD_TYPES)
    return joined(" ", told)


def _android_detail(line: Line) -> tuple[str, str]:
    address, value, number, own_label, *_ = [*line.items(";"), "", "", ""]
    kind = address.rpartition("/")[2]
    label = own_label or _ANDROID_LABELS.get(kind, {}).get(number)
    match kind:
        case "nickname":
            return "Nickname", value
        case "relation":
            return label or "Related", value
        case "contact_event":
            return label or "Date", _in_words(value)
    return "", ""


def _in_words(spelling: str) -> str:
    """A date in any other spelling is shown as it was written."""
    parts = _DAY.fullmatch(spelling)
    if not parts:
        return spelling
    try:
        day = date(int(parts[1].strip("-") or 0) or _NO_YEAR, int(parts[2]), int(parts[3]))
    except ValueError:
        return spelling
    return day_and_month(day) if day.year == _NO_YEAR else describe_day(day)


def _day(line: Line) -> str:
    return _in_words(line.text())


def _parts(line: Line) -> str:
    rows = (row.strip(" ,") for part in line.items(";") for row in part.splitlines())
    return joined(", ", rows)


def _address(line: Line) -> str:
    return _parts(line) or line.parameter("LABEL").replace("\\n", ", ").replace("^n", ", ")


def _number(line: Line) -> str:
    return line.text().removeprefix("tel:").removeprefix("mailto:")


def _relative(line: Line) -> str:
    name = line.text()
    return "" if name.startswith("urn:") else name


# Labels that say nothing once the line has one of its own: "Spouse: Jenny".
_VAGUE = {"Related", "Date"}
_MESSENGERS = ("IMPP", "X-JABBER", "X-SKYPE", "X-SKYPE-USERNAME", "X-AIM", "X-ICQ", "X-MSN", "X-QQ")
# In the order they are shown. Photos, logos, sounds and keys are not among them.
_FIELDS: dict[str, tuple[str, Callable[[Line], str]]] = {
    "NICKNAME": ("Nickname", Line.text),
    "X-MAIDENNAME": ("Maiden name", Line.text),
    "ORG": ("Organisation", _parts),
    "TITLE": ("Job title", Line.text),
    "ROLE": ("Role", Line.text),
    "TEL": ("Phone", _number),
    "EMAIL": ("Email", _number),
    "ADR": ("Address", _address),
    "BDAY": ("Birthday", _day),
    "BIRTHPLACE": ("Place of birth", Line.text),
    "DEATHDATE": ("Died", _day),
    **dict.fromkeys(
        ["ANNIVERSARY", "X-ANNIVERSARY", "X-MS-ANNIVERSARY", "X-EVOLUTION-ANNIVERSARY"],
        ("Anniversary", _day),
    ),
    "X-ABDATE": ("Date", _day),
    **dict.fromkeys(["RELATED", "X-ABRELATEDNAMES"], ("Related", _relative)),
    **dict.fromkeys(["X-SPOUSE", "X-MS-SPOUSE", "X-EVOLUTION-SPOUSE"], ("Spouse", Line.text)),
    "X-MS-CHILD": ("Child", Line.text),
    **dict.fromkeys(["X-MANAGER", "X-MS-MANAGER"], ("Manager", Line.text)),
    **dict.fromkeys(["X-ASSISTANT", "X-MS-ASSISTANT"], ("Assistant", Line.text)),
    "URL": ("Website", Line.text),
    **dict.fromkeys(["SOCIALPROFILE", "X-SOCIALPROFILE"], ("Profile", Line.text)),
    **dict.fromkeys(_MESSENGERS, ("Chat", Line.text)),
    "NOTE": ("Note", Line.text),
}
