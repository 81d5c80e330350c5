"""Having the chat model fill a sentence's slots, under a JSON grammar of its own words."""

import json
import re
from dataclasses import replace
from typing import Any, NamedTuple

from keepsake.errors import Cancelled
from keepsake.jobs import Job
from keepsake.knowledge import hints, sentences, slots, values
from keepsake.knowledge.attributes import Attribute
from keepsake.knowledge.sentences import Candidate
from keepsake.knowledge.slots import Slot
from keepsake.models import ChatModel, Checker, Message

_MOST_SLOTS = 6
_REPLY_TOKENS = 40
# How sure the checker must be of what a phrase leaves open, of a hint that is of the right kind,
# and of what it decides alone.
_POSSIBLE, _PROBABLE, _SURE = 0.15, 0.8, 0.9
_HINTS_TRIED, _AS_SURE = 3, 0.02
_REPLY_START = '{"words":'

_SYSTEM = "Name the thing at the ^ in the sentence, in its own words, and say what kind it is."
_EXAMPLES = (
    ("We moved to ^Tampere last week.", "Tampere", "city"),
    ("I'm ^a senior welder based in town.", "senior welder", "job"),
    ("I'm ^a huge fan of rainy days.", "huge fan", "attitude"),
    ("Switched to ^Revolut for the low fees.", "Revolut", "bank"),
    ("I love ^seeing the kids so happy.", "seeing the kids", "feeling"),
    ("I go ^rock climbing twice a week.", "rock climbing", "sport"),
    ("I take ^ramipril daily.", "ramipril", "medicine"),
    ("I started ^thinking things through.", "thinking things through", "thought"),
    ("I joined ^Norrsteel as a trainee.", "Norrsteel", "company"),
    ("I enjoy ^knitting warm socks.", "knitting", "hobby"),
    ("I joined ^Greenpeace.", "Greenpeace", "charity"),
    ("Bought ^a Kia Ceed.", "Kia Ceed", "car"),
)
_OPENING = [
    Message("system", _SYSTEM),
    *(
        message
        for sentence, words, kind in _EXAMPLES
        for message in (
            Message("user", sentence),
            Message("assistant", json.dumps({"words": words, "kind": kind})),
        )
    ),
]


class Finding(NamedTuple):
    attribute: str
    # Empty when the sentence ends whatever the value was.
    value: str
    quote: str


def read(
    model: ChatModel, checker: Checker | None, candidate: Candidate, job: Job
) -> list[Finding]:
    sentence = candidate.sentence
    findings = [
        Finding(attribute.name, "", sentence)
        for attribute, words in slots.ended_without_a_value(sentences.plain(sentence))
        if sentences.stance(sentence, words)
    ]
    pending = [slot for slot in candidate.slots if not slot.is_hint]
    for _ in range(_MOST_SLOTS):
        if not pending:
            break
        slot = pending.pop(0)
        if slot.only_ends:
            findings += _endings(sentence, slot)
        elif found := _fill(model, checker, sentence, slot, job):
            findings.append(found)
            attribute = next(a for a in slot.attributes if a.name == found.attribute)
            if attribute.many and (more := values.next_in_list(sentence, slot, found.value)):
                pending.append(replace(slot, position=more, is_sure=not attribute.kinds))
    if checker:
        findings += _hinted(model, checker, candidate, findings, job)
        told = {finding.attribute for finding in findings}
        endings = [ending for ending in candidate.endings if ending[0].name not in told]
        chances = _chances(checker, sentence, [claim for _, claim in endings], job)
        findings += [
            Finding(attribute.name, "", sentence)
            for (attribute, _), chance in zip(endings, chances, strict=True)
            if chance >= _SURE
        ]
    return list(dict.fromkeys(findings))


def _hinted(
    model: ChatModel, checker: Checker, candidate: Candidate, known: list[Finding], job: Job
) -> list[Finding]:
    """The checker goes first, as it weighs twenty claims while the chat model reads one."""
    sentence = candidate.sentence
    taken = [one for one in known if one.value and sentences.stance(sentence, one.value) != "ends"]

    def is_open(attribute: Attribute, value: str) -> bool:
        return not any(
            value in one.value
            or one.value in value
            or (one.attribute == attribute.name and not attribute.many)
            for one in taken
        )

    options = [
        (slot, attribute, value)
        for slot in candidate.slots
        if slot.is_hint
        for attribute in slot.attributes
        for value in sentences.stated(sentence, slot, attribute)
        if is_open(attribute, value)
    ]
    chances = _chances(checker, sentence, [hints.claim(*option[1:]) for option in options], job)
    ranked = sorted(
        (pair for pair in zip(chances, options, strict=True) if pair[0] >= _PROBABLE),
        key=lambda pair: -pair[0],
    )
    found = []
    for chance, (slot, attribute, value) in ranked[:_HINTS_TRIED]:
        # "Chef" follows from a sentence just as surely as "head chef".
        is_part = any(
            value != other and value in other and its_chance > chance - _AS_SURE
            for its_chance, (*_, other) in ranked
        )
        if is_open(attribute, value) and not is_part:
            named = _name(model, sentence, slot.position, [value], True, job)
            if named and _is_of_kind(attribute, named[1]):
                found.append(Finding(attribute.name, value, sentence))
                taken.append(found[-1])
    return found


def _endings(sentence: str, slot: Slot) -> list[Finding]:
    """For every attribute that it might be of. They can end a known value, and make no new one."""
    return [
        Finding(attribute.name, value, sentence)
        for attribute in slot.attributes
        for value in values.of(sentence, slot, attribute)[:2]
        if sentences.stance(sentence, value) == "ends"
    ]


def _fill(
    model: ChatModel, checker: Checker | None, sentence: str, slot: Slot, job: Job
) -> Finding | None:
    options = {a: sentences.stated(sentence, slot, a) for a in slot.attributes}
    if not (allowed := list(dict.fromkeys(value for some in options.values() for value in some))):
        return None
    first = slot.attributes[0]
    # Without capitals, "i live in fear" looks just like "i live in leeds".
    is_sure = slot.is_sure and not (first.named and allowed[0].islower())
    at = sentence.find(allowed[0]) if slot.comes_before else slot.position
    if not (named := _name(model, sentence, at, allowed, not is_sure, job)):
        return None
    value, kind = named
    for attribute, fitting in options.items():
        if value in fitting and (is_sure or _is_of_kind(attribute, kind)):
            if checker and not slot.is_sure and sentences.stance(sentence, value) != "ends":
                (chance,) = _chances(checker, sentence, [hints.claim(attribute, value)], job)
                if chance < _POSSIBLE:
                    continue
            return Finding(attribute.name, value, sentence)
    return None


def _is_of_kind(attribute: Attribute, kind: str) -> bool:
    return bool(re.search(attribute.kinds or attribute.name, kind.lower()))


def _chances(checker: Checker, sentence: str, claims: list[str], job: Job) -> list[float]:
    return checker.supports(sentences.spelled_out(sentence), claims, job)


def _name(
    model: ChatModel, sentence: str, at: int, allowed: list[str], with_kind: bool, job: Job
) -> tuple[str, str] | None:
    """Which of the allowed values stands at that place, and what kind of thing it is."""
    completion = model.generate(
        [*_OPENING, Message("user", f"{sentence[:at]}^{sentence[at:]}")],
        max_tokens=_REPLY_TOKENS,
        reply_start=_REPLY_START,
        grammar=_grammar(allowed, with_kind),
        schema=_schema(allowed, with_kind),
        job=job,
    )
    if completion.stopped:
        raise Cancelled
    try:
        reply = json.loads(completion.text)
        value, kind = reply["words"], str(reply.get("kind"))
    except (ValueError, TypeError, KeyError):
        return None
    # Checked although the grammar promises it: nothing enters on a model's word alone.
    return (value, kind) if value in allowed else None


def _schema(allowed: list[str], with_kind: bool) -> dict[str, Any]:
    """The same form as `_grammar`, for a server."""
    fields: dict[str, Any] = {"words": {"type": "string", "enum": allowed}}
    if with_kind:
        fields["kind"] = {"type": "string", "pattern": "^[a-zA-Z ]{2,24}$"}
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def _grammar(allowed: list[str], with_kind: bool) -> str:
    """For what follows `_REPLY_START`."""

    def literal(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    words = " | ".join(literal(f" {literal(value)}") for value in allowed)
    kind = r'", \"kind\": \"" [a-zA-Z ]{2,24} "\""' if with_kind else ""
    return f'root ::= ({words}) {kind} "}}"'
