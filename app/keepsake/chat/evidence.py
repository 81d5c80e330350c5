"""Writing a memory for the model, so that it stands on its own in few tokens."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date

from keepsake import forms, moments
from keepsake.days import describe_day
from keepsake.recall import periods
from keepsake.records import ASSISTANT, MEDIA, Form, Hit, Memory

# Around the words that the reader takes for the answer.
MARK = "**"

_AROUND = 5000
_LONGEST_LABEL = 100

Insertion = tuple[int, str]


@dataclass(frozen=True, slots=True)
class Scribe:
    is_mine: Callable[[Memory], bool]
    form: Form = "schema"
    # A date is a dozen tokens, which most questions have no use for.
    with_dates: bool = True

    def line(self, hit: Hit, marked: tuple[int, int] | None = None) -> str:
        """On one line, so that nothing in a memory can pose as another memory or as the question.

        `marked` is a stretch of the memory's body.
        """
        memory, insertions = hit.memory, []
        if memory.time and memory.time_origin != "file":
            insertions += _dates(hit.passage, memory.time.date())
        if marked and hit.start <= marked[0] < marked[1] <= hit.end:
            insertions += [(position - hit.start, MARK) for position in marked]
        text = _inserted(hit.passage, insertions)
        text = moments.unmarked(text) if memory.kind in MEDIA else text
        return re.sub(r"\s+", " ", f"- {self._heading(memory)} {text}").strip()

    def _heading(self, memory: Memory) -> str:
        author = "an AI" if memory.author == ASSISTANT else memory.author
        author = "the user" if self.is_mine(memory) else author
        if self.form == "descriptive":
            return forms.heading(replace(memory, author=author), self.form)
        is_titled = memory.title and memory.kind not in MEDIA
        labels = [
            describe_day(memory.time.date()) if memory.time and self.with_dates else None,
            author,
            memory.kind if memory.kind != "message" or not author else None,
            f'"{(memory.title or "")[:_LONGEST_LABEL]}"' if is_titled else None,
            memory.place and f"in {memory.place}",
        ]
        return ", ".join(label[: _LONGEST_LABEL + 2] for label in labels if label) + ":"


def with_dates_resolved(text: str, said_on: date) -> str:
    return _inserted(text, _dates(text, said_on))


def whole(hit: Hit) -> str:
    """All that the memory says around the passage, and of whom."""
    memory = hit.memory
    around = memory.body[max(hit.start - _AROUND, 0) : hit.end + _AROUND]
    labels = (memory.author, memory.title, memory.place, memory.thread, *memory.recipients)
    return " ".join(filter(None, [*labels, *memory.tags, *memory.entities, around]))


def _dates(text: str, said_on: date) -> list[Insertion]:
    """The model cannot work out what day "last Friday" was, so it is told."""
    return [
        (period.end, f" ({periods.describe(period)})")
        for period in periods.find(text, said_on)
        if period.relative and not period.yearless and period.grain != "stretch"
    ]


def _inserted(text: str, insertions: list[Insertion]) -> str:
    for position, addition in sorted(insertions, reverse=True):
        text = text[:position] + addition + text[position:]
    return text
