"""Splitting a memory's text into passages, and noting what each says and which days it means."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress, pairwise

from keepsake import moments
from keepsake.recall import english, periods
from keepsake.records import RECORDINGS, Kind, Memory, Record
from keepsake.store.passages import Analysis, Piece, Trait
from keepsake.store.words import UNSPACED

# About 150 tokens: well inside any embedder, and a second or two of reading for a CPU model.
PASSAGE_CHARACTERS = 640

# Where a passage may end, best first.
_BREAKS = [re.compile(p) for p in (r"\n\s*\n", r"[.!?][\"'”’)]*\s|[。！？]", r"\n", r"\s")]
_NON_SPACE = re.compile(r"\S")
_NAME = re.compile(r" (?<=[a-z] )[\"“]?[A-Z][a-z]")
_TRAITS = tuple(trait.value for trait in Trait)


def analyse(memory: Record | Memory) -> Analysis:
    analysis = Analysis([], set())
    # A file's modification time says nothing about the day that "yesterday" was written on.
    today = memory.time.date() if memory.time and memory.time_origin != "file" else None
    body = memory.body
    for start, end in _split_at_pages_and_moments(body, memory.kind):
        text = body[start:end]
        words = set(english.words(text))
        found = periods.find(text, today or periods.UNKNOWN_DAY, words)
        analysis.pieces.append(Piece(start, end, _traits(text, words, bool(found))))
        for period in found:
            if today or not period.relative:
                analysis.days.add((period.first, period.last))
    return analysis


def _split_at_pages_and_moments(body: str, kind: Kind) -> Iterable[tuple[int, int]]:
    """So that each passage has one page or moment to be cited by."""
    if kind in RECORDINGS:
        starts = [mark.start() for mark in moments.MARK.finditer(body)]
    elif "\f" in body:
        starts = [feed.end() for feed in re.finditer("\f", body)]
    else:
        return split(body)
    spans = [
        (offset + start, offset + end)
        for offset, limit in pairwise([0, *starts, len(body)])
        if (section := body[offset:limit].rstrip())
        for start, end in split(section)
    ]
    return spans or [(0, 0)]


def split(text: str) -> Iterator[tuple[int, int]]:
    """Spans that cover all but the white space between them; at least one."""
    if len(text) <= (PASSAGE_CHARACTERS if text.isascii() else PASSAGE_CHARACTERS // 3):
        yield 0, len(text)
        return
    position = 0
    while (opening := _NON_SPACE.search(text, position)) or not position:
        start = opening.start() if opening else len(text)
        position = _passage_end(text, start)
        yield start, start + len(text[start:position].rstrip())


def _passage_end(text: str, start: int) -> int:
    window = text[start : start + PASSAGE_CHARACTERS]
    # In unspaced scripts each character is a token.
    dense = not window.isascii() and sum(map(len, UNSPACED.findall(window))) * 4 > len(window)
    size = PASSAGE_CHARACTERS // 3 if dense else PASSAGE_CHARACTERS
    remaining = len(text) - start
    if remaining <= size:
        return len(text)
    for pattern in _BREAKS:
        ends = [match.end() for match in pattern.finditer(text, start + size // 3, start + size)]
        if ends:
            # Two even passages rather than a full one and a stub.
            target = start + (remaining // 2 if remaining < size * 1.5 else size)
            return min(ends, key=lambda end: abs(end - target))
    return start + size


def _traits(text: str, words: set[str], mentions_time: bool) -> int:
    # In the order of `Trait`, whose own operators are too slow for an import.
    present = (
        text.endswith("?"),
        "?" in text,
        not english.FIRST_PERSON.isdisjoint(words),
        not english.SECOND_PERSON.isdisjoint(words),
        mentions_time,
        not all(map(str.isalpha, words)),
        _NAME.search(text),
        "ed " in text or not english.IRREGULAR_PAST.isdisjoint(words),
    )
    return sum(compress(_TRAITS, present))
