"""Splitting a memory's text into passages, and noting what each says and which days it means."""

import re
from collections.abc import Iterator

from keepsake.recall import english, periods
from keepsake.records import Memory, Record
from keepsake.store.passages import Analysis, Piece, Trait
from keepsake.store.words import UNSPACED

# About 150 tokens: well inside any embedder, and a second or two of reading for a CPU model.
PASSAGE_CHARACTERS = 640

# Where a passage may end, best first.
_BREAKS = [re.compile(p) for p in (r"\n\s*\n", r"[.!?][\"'”’)]*\s|[。！？]", r"\n", r"\s")]
_NON_SPACE = re.compile(r"\S")
_DIGIT = re.compile(r"\d")
_NAME = re.compile(r"[a-z] [\"“]?[A-Z][a-z]")
_WORD_TRAITS = {
    Trait.FIRST_PERSON.value: english.FIRST_PERSON,
    Trait.SECOND_PERSON.value: english.SECOND_PERSON,
    Trait.PAST_TENSE.value: english.IRREGULAR_PAST,
}


def analyse(memory: Record | Memory) -> Analysis:
    analysis = Analysis([], set())
    # A file's modification time says nothing about the day that "yesterday" was written on.
    today = memory.time.date() if memory.time and memory.time_origin != "file" else None
    for start, end in split(memory.text):
        text = memory.text[start:end]
        found = periods.find(text, today or periods.UNKNOWN_DAY)
        analysis.pieces.append(Piece(start, end, _traits(text, mentions_time=bool(found))))
        analysis.days.update((p.first, p.last) for p in found if today or not p.relative)
    return analysis


def split(text: str) -> Iterator[tuple[int, int]]:
    """Spans that cover all but the white space between them; at least one."""
    if len(text) * 3 <= PASSAGE_CHARACTERS:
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


def _traits(text: str, mentions_time: bool) -> int:
    words = set(english.words(text))
    return (
        sum(trait for trait, members in _WORD_TRAITS.items() if not members.isdisjoint(words))
        | Trait.PAST_TENSE.value * ("ed " in text)
        | Trait.ENDS_IN_QUESTION.value * text.endswith("?")
        | Trait.ASKS.value * ("?" in text)
        | Trait.MENTIONS_TIME.value * mentions_time
        | Trait.HAS_NUMBER.value * bool(_DIGIT.search(text))
        | Trait.HAS_NAME.value * bool(_NAME.search(text))
    )
