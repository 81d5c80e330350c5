"""Having the chat model read a sentence, under a grammar of the sentence's own words."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from keepsake.days import MONTH_NAMES, WEEKDAY_NAMES
from keepsake.errors import Cancelled
from keepsake.jobs import Job
from keepsake.knowledge import sentences
from keepsake.knowledge.attributes import Attribute
from keepsake.knowledge.sentences import Candidate
from keepsake.models import LanguageModel, Message
from keepsake.recall import english

_LONGEST_VALUE_WORDS = 5
_MOST_FACTS = 3
_REPLY_TOKENS = 60
_WORD = re.compile(r"(?:Dr|Mrs?|Ms|St)\.|[£$€+]?\w+(?:[-'’&.@/:,]\w+)*|&")
_NO_VALUE = english.STOP_WORDS | {
    *("new", "old", "now", "today", "yesterday", "finally", "called", "named", "i'm", "i've"),
    *("last", "week", "month", "year", "years", "still", "since", "after", "up", "out", "really"),
    *("started", "switched", "moved", "got", "bought", "favourite", "favorite", "remember"),
    *map(str.lower, WEEKDAY_NAMES),
}
_MONTHS = set(map(str.lower, MONTH_NAMES))
_JOINING = {"and", "or", "but", "so", "because", "is", "was", "i", "my", "at", "to", "from", "with"}
_JOINING |= {"for", "since", "now", "last", "this", "today", "on", "as"}

_SYSTEM = (
    "You note lasting facts about the writer of a sentence, as JSON, in the sentence's own words. "
    "If it states no lasting fact about the writer, reply {}."
)
_EXAMPLES = (
    ("We moved from Graz to Tampere last week.", '{"home": "Tampere"}'),
    ("I moved the meeting to Friday.", "{}"),
    ("I'm a welder at Norrsteel these days.", '{"job": "welder", "employer": "Norrsteel"}'),
    ("I'm a huge fan of rainy days.", "{}"),
    ("Dr Amadi is my new vet, and she is lovely.", '{"vet": "Dr Amadi"}'),
    ("My brother flew to Oslo.", "{}"),
    ("Switched to a Fairphone 5 after the old one broke.", '{"phone": "Fairphone 5"}'),
    ("I bought some flowers for Ines.", "{}"),
    ("I took up archery and I still play chess.", '{"hobby": "archery", "hobby": "chess"}'),
    ("I love seeing the kids so happy.", "{}"),
    ("Took our dog Bruno to the beach.", '{"pet": "Bruno"}'),
    ("My car broke down again.", "{}"),
    ("I no longer take ramipril.", '{"medication": "ramipril"}'),
)
_OPENING = [
    Message("system", _SYSTEM),
    *(
        message
        for sentence, reply in _EXAMPLES
        for message in (Message("user", sentence), Message("assistant", reply))
    ),
]


class Finding(NamedTuple):
    attribute: str
    # Empty when the sentence ends whatever the value was.
    value: str
    quote: str


def read(model: LanguageModel, candidate: Candidate, job: Job) -> list[Finding]:
    sentence = candidate.sentence
    options = {a.name: values for a in candidate.attributes if (values := _values(sentence, a))}
    findings = [
        Finding(attribute.name, "", sentence)
        for attribute in candidate.attributes
        if attribute.ends
        and (end := re.search(attribute.ends, sentences.plain(sentence)))
        and sentences.stance(sentence, end[0])
    ]
    if not options:
        return findings
    completion = model.generate(
        [*_OPENING, Message("user", sentence)],
        max_tokens=_REPLY_TOKENS,
        grammar=_grammar(options),
        job=job,
    )
    if completion.stopped:
        raise Cancelled
    for name, value in _pairs(completion.text):
        # Checked although the grammar promises it: nothing enters on a model's word alone.
        if value in options.get(name, ()) and not any(
            value in known.value or (known.value and known.value in value) for known in findings
        ):
            findings.append(Finding(name, value, sentence))
    return findings


def _pairs(reply: str) -> list[tuple[str, str]]:
    try:
        pairs = json.loads(reply, object_pairs_hook=tuple)
    except ValueError:
        return []
    is_object = isinstance(pairs, tuple)
    return [pair for pair in pairs if isinstance(pair[1], str)] if is_object else []


def _grammar(options: dict[str, list[str]]) -> str:
    def literal(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    facts = (
        f"{literal(literal(name) + ': ')} ({' | '.join(literal(literal(v)) for v in values)})"
        for name, values in options.items()
    )
    return (
        f'root ::= "{{" (fact (", " fact){{0,{_MOST_FACTS - 1}}})? "}}"\n'
        f"fact ::= {' | '.join(facts)}\n"
    )


def _values(sentence: str, attribute: Attribute) -> list[str]:
    """The runs of its words that could be the attribute's value."""
    own_words = re.compile(rf"(?:{attribute.synonyms or re.escape(attribute.name)})s?")
    # Somebody who writes without capitals gives no sign of what is a name.
    needs_capital = attribute.named and not sentence.replace("I", "i").islower()
    values = []
    for start, end, words in _runs(sentence):
        lowered = [sentences.plain(word) for word in words]
        if (
            _NO_VALUE.isdisjoint((lowered[0], lowered[-1]))
            and not any(map(own_words.fullmatch, [*lowered, " ".join(lowered)]))
            and not (attribute.cue and _MONTHS.intersection(lowered))
            and not (needs_capital and not (words[0][0].isupper() and words[-1][0].isupper()))
            and sentences.stance(sentence, sentence[start:end])
        ):
            values.append(sentence[start:end])
    return list(dict.fromkeys(values))


def _runs(sentence: str) -> Iterator[tuple[int, int, list[str]]]:
    words = list(_WORD.finditer(sentence))
    for position, first in enumerate(words):
        run: list[str] = []
        end = first.start()
        for word in words[position : position + _LONGEST_VALUE_WORDS]:
            if sentence[end : word.start()].strip() or word[0].lower() in _JOINING:
                break
            run, end = [*run, word[0]], word.end()
            yield first.start(), end, run
