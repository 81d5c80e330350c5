"""The parsers, each as a function of bytes that raises if the parser is at fault."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from random import Random
from xml.etree.ElementTree import ParseError

from benchmarks.fuzz.mutation import misshapen, mutated
from keepsake import sources
from keepsake.chat import evidence, grounding, intent
from keepsake.knowledge import questions, sentences, slots
from keepsake.recall import periods, timeframe
from keepsake.records import Problem, Record
from keepsake.sources import Unreadable, times
from keepsake.sources.documents import wordml
from keepsake.sources.media import names, xmp

Parser = Callable[[bytes], object]

_TODAY = date(2026, 3, 14)
# `read` turns any exception into a problem. These kinds are slips of ours, not a file's damage.
_SLIP = re.compile(
    r"damaged \((Attribute|Type|Key|Index|Overflow|Value|ZeroDivision|Assertion|Unicode\w+|Memory)"
    r"Error(?!: Missing dimensions)"  # That one is Pillow's word on a broken TIFF.
)


class Fault(Exception):
    pass


def read(path: Path, data: bytes) -> list[Record]:
    """A slip may cost the record that caused it, but not the rest of its file."""
    path.write_bytes(data)
    items = list(sources.read(path))
    for item in items:
        if isinstance(item, Problem) and not item.where and _SLIP.search(item.cause):
            raise Fault(item.cause)
    records = [item for item in items if isinstance(item, Record)]
    for record in records:
        record.text.encode()
        if record.time and record.time.tzinfo:
            record.time.timestamp()
    return records


def spoilt(data: bytes, chance: Random) -> bytes:
    """Most changes to JSON's bytes only break its syntax, so its shape is changed as well."""
    with suppress(ValueError, RecursionError):
        if chance.random() < 0.7:
            return json.dumps(misshapen(json.loads(data), chance)).encode()
    return mutated(data, chance)


def _of_text(parse: Callable[[str], object], data: bytes) -> None:
    with suppress(Unreadable):
        parse(data.decode(errors="replace"))


def _periods(text: str) -> None:
    for today in (_TODAY, date.min, date.max):
        evidence.with_dates_resolved(text, today)
        for period in periods.find(text, today):
            if period.first > period.last:
                raise Fault(f"{text[period.start : period.end]!r} ends before it starts")
            periods.describe(period)
    timeframe.landmark(text)


def _sentence(text: str) -> None:
    sentence = text[: sentences._LONGEST_SENTENCE]
    for slot in slots.find(sentences.plain(sentence), any_attribute=True):
        for attribute in slot.attributes:
            sentences.stated(sentence, slot, attribute)
    sentences.is_instruction(sentence)
    questions.understand(text, _TODAY)


def _message(text: str) -> None:
    intent.classify(text)
    grounding.declines(text)
    grounding.without_inventions(text, grounding.Known([text]))


def _word_part(data: bytes) -> None:
    from lxml import etree

    with suppress(etree.XMLSyntaxError, Unreadable):
        wordml.text_of(etree.fromstring(data, etree.XMLParser(resolve_entities=False)))


def _xmp(data: bytes) -> None:
    with suppress(ParseError, Unreadable):
        xmp.details(data)


PARSERS: dict[str, Parser] = {
    "times": partial(_of_text, times.parse_time),
    "names": partial(_of_text, names.details_in_name),
    "periods": partial(_of_text, _periods),
    "sentences": partial(_of_text, _sentence),
    "messages": partial(_of_text, _message),
    "wordml": _word_part,
    "xmp": _xmp,
}
