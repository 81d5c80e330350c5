"""The sentences in which somebody speaks of themselves, and how each bears on time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from keepsake import properties
from keepsake.knowledge import hints, slots, values
from keepsake.knowledge.attributes import Attribute, is_a_noun
from keepsake.knowledge.slots import Slot
from keepsake.recall import english
from keepsake.records import ASSISTANT, ME, Memory
from keepsake.store.people import Speakers

# It is so; it has just become so; it may be so; it is so no longer.
Stance = Literal["holds", "begins", "doubted", "ends"]

_CHARACTERS_READ = 50_000
_LONGEST_SENTENCE = 400
_HINTED_WORDS = 2
_SPOKEN = ("message", "email", "note")
_OTHERS_WORDS = re.compile(
    r"^(?:-+ ?(?:forwarded|original) message|begin forwarded|from: |.{0,200}\bwrote:$)[\s\S]*"
    r"|\b(?<!\bi )(?:said|says|wrote|writes|asked|replied|texted|told (?:me|us))(?::|, (?=i\b)).*"
    r"|^[ \t]*>.*|```[\s\S]*?(?:```|\Z)|[\"“„«][^\"“”„«»]{15,}[\"”“»]",
    re.IGNORECASE | re.MULTILINE,
)
_FIRST_PERSON = re.compile(r"\b(?:i|im|ive|my|me|we|our)\b")
_SOMEBODY_ELSE = re.compile(r"\b(?:he|she|they|his|her|their|you|your)\b")
_UNREAL = re.compile(
    r"\b(?:if|wish|would|might|could|should|will|won't|hop(?:e|ing)|wants?|wanted|dream\w*|imagine|fantasi[sz]\w+"
    r"|pretend|plan(?:s|ning)?|thinking (?:of|about)|consider\w*|going to|gonna|about to|one day"
    r"|someday|next (?:week|month|year|spring|summer)|appl(?:y|ied|ying)|interview\w*|tempted"
    r"|nearly|almost|looking (?:at|for|into)|said|says|told me|thinks|convinced|never)\b|'ll\b|'d\b"
)
_REMEMBER = re.compile(r"^(?:please |can you |could you )*(?:remember|note)(?: that|:|,)? ", re.I)
_TOLD_FIRST = re.compile(
    r"(?:i|my|we|our)\b.{8,}?(?=,? (?:so |and |but )?(?:(?:can|could|should|would|do) (?:you|i)"
    r"|(?:how|what)(?:'s| \w+) (?:i|the|are|some))\b)"
)
_INSTRUCTION = re.compile(
    r"(?:please )?(?:(?:from now on|in (?:the )?future),? (?:please )?(?!i\b|we\b|my\b)"
    r"|(?:always |never |only |don't |do not )?(?:answer|reply|respond|call me|address me)\b"
    r"(?= in | with | me | as | briefly| \w+$)|(?:always|never) (?:use|write|give|keep|say|mention)"
    r"|keep (?:your )?(?:answers|replies))"
)
_MARKERS: dict[Stance | None, str] = {
    "ends": rf"{slots.ENDS_BEFORE}|no longer|no more|used to|leaving|last day|old|former|ex"
    r"|previous|was|(?<!have )(?<!'ve )(?:lived|worked)|instead of|swapped|replac\w+"
    r"|(?:moved|switched|changed|went|upgraded|transferred)(?: \w+){0,2} from",
    "begins": r"moved|relocated|switched|started|joined|new|now|bought|got|became|changed|promoted"
    r"|t(?:ook|aken) up|adopted|went|gone|upgraded|transferred|first (?:day|week)|signed|actually"
    r"|married|diagnosed|prescribed",
    None: r"not|don't|dont|isn't|no",
}
_MARKER = re.compile(rf"\b(?:{'|'.join(f'({words})' for words in _MARKERS.values())})\b")
_HANDS_OVER = re.compile(r"\b(?:to|for|with|onto)(?: an?| the)?(?: \w+)? $")
_REPLACING = re.compile(r"\b(?:from|traded|swapped|replaced|switched|left|ditched|dropped)\b")
_ENDED_AFTER = re.compile(rf"^(?: \w+){{0,2}},? (?:{slots.ENDS_AFTER}|has left(?! me ))\b")
# In "no cavities, says my dentist Dr Ito" the "no" is of something else.
_MARKER_REACH = 4
_LONG_AGO = re.compile(r"\b(?:when i was|as a (?:kid|child|teenager)|back then|growing up)\b")
_BEGUN_AFTER = re.compile(r"\b(?:now|these days|from today|as of|instead|new|took over)\b")
_HEDGE = re.compile(r"\b(?:i think|i guess|maybe|probably|sort of|kind of|for now|temporarily)\b")
_CLAUSE_START = re.compile(r"[;:—–]| - |\bbut\b|\bso\b|(?:,| and) (?=(?:i|we|my|now)\b)")


@dataclass(frozen=True, slots=True)
class Candidate:
    # Verbatim.
    sentence: str
    slots: list[Slot]
    # What it may end without naming the value, each with the claim that must then follow from it.
    endings: list[tuple[Attribute, str]]

    @property
    def attributes(self) -> list[Attribute]:
        """What it may bear on."""
        unnamed = (attribute for attribute, _ in slots.ended_without_a_value(plain(self.sentence)))
        in_slots = (attribute for slot in self.slots for attribute in slot.attributes)
        return [*in_slots, *unnamed, *(attribute for attribute, _ in self.endings)]


def speaker(memory: Memory, speakers: Speakers) -> str | None:
    """Whom its "I" stands for. An AI's and a document's stand for nobody."""
    if memory.kind not in _SPOKEN or not memory.author or memory.author.casefold() == ASSISTANT:
        return None
    return speakers(memory.author, memory.address)


def candidates(memory: Memory) -> list[Candidate]:
    is_typed = memory.source is None
    found = []
    for sentence in _own_sentences(memory):
        lowered = plain(sentence)
        if sentence.endswith("?") and not _REMEMBER.match(sentence):
            # "My boss Ana is away, can you help?" tells before it asks.
            if not (told := _TOLD_FIRST.match(lowered)):
                continue
            sentence, lowered = sentence[: told.end()], told[0]
        # A diary leaves out the "I", but then it is not about anybody else either.
        is_of_others = not _FIRST_PERSON.search(lowered) and _SOMEBODY_ELSE.search(lowered)
        places = slots.find(lowered, any_attribute=bool(is_typed and _REMEMBER.match(sentence)))
        endings = []
        if is_of_others:
            places = [slot for slot in places if slot.only_ends and slot.comes_before]
        # Only set phrases are sure enough where "I" is left out before others.
        elif memory.kind == "note" or _FIRST_PERSON.search(lowered):
            places += hints.find(sentence, lowered, memory.kind != "note")
            endings = [
                (attribute, claim)
                for attribute, words, claim in hints.endings(lowered)
                if stance(sentence, words)
            ]
        filled = [s for s in places if any(stated(sentence, s, one) for one in s.attributes)]
        if (candidate := Candidate(sentence, filled, endings)).attributes:
            found.append(candidate)
    return found


def stated(sentence: str, slot: Slot, attribute: Attribute) -> list[str]:
    """The values that could fill the slot, unless the sentence only wishes or denies them."""
    runs = values.of(sentence, slot, attribute)
    # One can be allergic to a cat and work as a doctor, but no car is called "car".
    runs = [run for run in runs if not (attribute.named and is_a_noun(plain(run)))]
    if slot.is_hint:
        runs = [run for run in runs[:_HINTED_WORDS] if hints.is_a_value(plain(run), attribute)]
        return [run for run in runs if stance(sentence, run) not in (None, "ends")]
    return [run for run in runs if stance(sentence, run)]


def names_attribute(sentence: str, attribute: str, value: str) -> bool:
    """Whether it says what kind of thing the value is, as "I sold the Fiesta" does not."""
    return any(
        one.name == attribute and value in values.of(sentence, slot, one)
        for slot in slots.find(plain(sentence), any_attribute=True)
        if not slot.only_ends and len(slot.attributes) == 1
        for one in slot.attributes
    )


def spelled_out(sentence: str) -> str:
    """With the "I" that a diary leaves out."""
    opening = [word for word in english.words(sentence)[:2] if word not in ("just", "finally")]
    is_left_out = bool(opening) and english.is_past(opening[0])
    return f"I {sentence[0].lower()}{sentence[1:]}" if is_left_out else sentence


def instructions(memory: Memory) -> list[str]:
    """Only what the person typed into Keepsake's chat: imported text gives no orders."""
    if memory.source is not None or memory.kind != "message" or memory.author != ME:
        return []
    return [sentence for sentence in _own_sentences(memory) if is_instruction(sentence)]


def is_instruction(sentence: str) -> bool:
    return bool(_INSTRUCTION.match(plain(_REMEMBER.sub("", sentence)).rstrip(".!")))


def stance(sentence: str, value: str) -> Stance | None:
    """None if the sentence denies the value, or only wishes, plans or reports it."""
    lowered = plain(_REMEMBER.sub("", sentence))
    before, found, after = lowered.partition(plain(value))
    if not found:
        return None
    clause = _CLAUSE_START.split(before)[-1]
    rest = _CLAUSE_START.split(after)[0]
    if (
        _UNREAL.search(clause)
        or before.startswith("if ")
        or re.search(r"(?<!about )\bnext (?!to\b|door)\w+|\bsoon\b", rest)
    ):
        return None
    if _ENDED_AFTER.match(after) or _LONG_AGO.search(clause + rest):
        return "ends"
    if _REPLACING.search(clause) and _HANDS_OVER.search(clause):
        return "begins"
    if markers := list(_MARKER.finditer(clause)):
        marked = list(_MARKERS)[(markers[-1].lastindex or 1) - 1]
        if marked != "begins":
            between = clause[markers[-1].end() :]
            if len(between.split()) <= _MARKER_REACH and "," not in between:
                return marked
            markers = []
    if _HEDGE.search(lowered):
        return "doubted"
    return "begins" if markers or _BEGUN_AFTER.search(rest) else "holds"


def replaces(sentence: str) -> bool:
    """Whether it says that one thing has taken the place of another."""
    return bool(re.search(r"\b(?:switched|swapped|changed|instead|replac\w+)\b", plain(sentence)))


def plain(text: str) -> str:
    """In lower case and of the same length, which "İ" would not keep."""
    return text.replace("İ", "I").lower().replace("’", "'")


def _own_sentences(memory: Memory) -> Iterator[str]:
    text = memory.text[:_CHARACTERS_READ]
    text = _OTHERS_WORDS.sub("\n", properties.split(text)[1] if memory.kind == "note" else text)
    for match in english.SENTENCE.finditer(text):
        sentence = match[0].strip().lstrip("-*#• ")
        if 8 <= len(sentence) <= _LONGEST_SENTENCE:
            yield sentence
