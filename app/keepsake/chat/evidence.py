"""Choosing the memories that the model reads, and writing each so that it stands on its own."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime

from keepsake import forms, moments
from keepsake.chat import grounding, intent
from keepsake.days import describe_day
from keepsake.jobs import Job
from keepsake.models import Models
from keepsake.recall import english, periods
from keepsake.recall.wording import passage_for_model
from keepsake.records import ASSISTANT, ME, MEDIA, Form, Hit, Memory

# A small model answers as well from a few memories as from ten, and reads them far sooner.
MOST_MEMORIES = 5
# A memory this much less likely than the best only distracts.
_SCORE_MARGIN = 2.0
_AROUND = 5000
_LONGEST_LABEL = 100


def select(hits: Sequence[Hit], cost: Callable[[Hit], int], budget: int) -> list[Hit]:
    """The best hits that fit into the budget."""
    chosen = []
    for hit in hits[:MOST_MEMORIES]:
        tokens = cost(hit)
        if tokens <= budget and hit.score >= hits[0].score - _SCORE_MARGIN:
            chosen.append(hit)
            budget -= tokens
    return chosen


def with_corrections_applied(question: str, hits: list[Hit]) -> list[Hit]:
    """What the person has told Keepsake has changed replaces whatever is older.

    Shown both values, a small model picks either.
    """
    if intent.asks_about_the_past(question) or periods.find(question, periods.UNKNOWN_DAY):
        # What was corrected may be just what is wanted, so the correction must not crowd it out.
        corrected = len(hits) > 1 and _is_update(hits[0].memory)
        return [replace(hits[0], score=hits[1].score), *hits[1:]] if corrected else hits
    updates = [
        (hit, words)
        for hit in hits
        if _is_update(hit.memory)
        and (words := grounding.covers(question, f"{hit.memory.title or ''} {hit.passage}"))
    ]
    if not updates:
        return hits
    latest, words = max(updates, key=lambda update: _moment(update[0]))
    # One shared word, such as a name, does not show that the others are about the same thing.
    replaces = words > 1 or latest.memory.title
    others = [h for h in hits if h != latest and not (replaces and _moment(h) < _moment(latest))]
    return [replace(latest, score=hits[0].score), *others]


def _is_update(memory: Memory) -> bool:
    """Only what the person typed into Keepsake: imported text could claim anything."""
    answers_a_question = memory.kind == "message" and memory.title
    return memory.source is None and bool(
        answers_a_question or intent.announces_change(memory.text)
    )


def _moment(hit: Hit) -> datetime:
    time = hit.memory.time or datetime.min
    return time if time.tzinfo else time.replace(tzinfo=datetime.now().astimezone().tzinfo)


def line(hit: Hit, is_me: bool, form: Form) -> str:
    """On one line, so that nothing in a memory can pose as another memory or as the question."""
    memory = hit.memory
    author = "the user" if is_me else "an AI" if memory.author == ASSISTANT else memory.author
    text = moments.unmarked(hit.passage) if memory.kind in MEDIA else hit.passage
    if memory.time and memory.time_origin != "file":
        text = with_dates_resolved(text, memory.time.date())
    if form == "descriptive":
        heading = forms.heading(replace(memory, author=author), form)
    else:
        heading = f"({_fields(memory, author)})"
    return re.sub(r"\s+", " ", f"- {heading} {text}").strip()


def _fields(memory: Memory, author: str | None) -> str:
    labels = [
        describe_day(memory.time.date()) if memory.time else None,
        f"{memory.kind} by {author}" if author and author != ME else memory.kind,
        f'"{memory.title[:_LONGEST_LABEL]}"' if memory.title and memory.kind not in MEDIA else None,
        memory.place and f"in {memory.place}",
    ]
    return ", ".join(label[: _LONGEST_LABEL + 2] for label in labels if label)


def with_dates_resolved(text: str, said_on: date) -> str:
    """The model cannot work out what day "last Friday" was, so it is told."""
    for period in reversed(periods.find(text, said_on)):
        if period.relative and not period.yearless and period.grain != "stretch":
            text = f"{text[: period.end]} ({periods.describe(period)}){text[period.end :]}"
    return text


def whole(hit: Hit) -> str:
    """All that the memory says around the passage, and of whom."""
    memory = hit.memory
    around = memory.body[max(hit.start - _AROUND, 0) : hit.end + _AROUND]
    labels = (memory.author, memory.title, memory.place, memory.thread, *memory.recipients)
    return " ".join(filter(None, [*labels, *memory.tags, *memory.entities, around]))


def relevance(
    question: str, hits: Sequence[Hit], today: date, form: Form, models: Models, job: Job
) -> float:
    """How well the best of the hits answers the question, in the reranker's view."""
    if not hits:
        return -math.inf
    # No one memory answers a question that joins two, so the reranker cannot judge it.
    if any(hit.is_clue for hit in hits):
        return 0.0
    texts = [passage_for_model(h.memory, h.start, h.end, form) for h in hits[:MOST_MEMORIES]]
    # Short questions get low marks from the reranker even where every word of them is met.
    if grounding.covers(question, texts[0]) or _asks_only_what_happened(question, hits[0], today):
        return math.inf
    # The reranker reads English only. Without its verdict, the chat model is the judge.
    if not models.reranks or not models.ready("reranker"):
        return 0.0
    return float(models.reranker(job).score(question, texts).max())


def _asks_only_what_happened(question: str, best: Hit, today: date) -> bool:
    """As in "What did I do last spring?", which any memory of that time answers."""
    day = best.memory.time and best.memory.time.date()
    for period in periods.find(question, today):
        if day and period.first <= day <= period.last:
            rest = english.words(question[: period.start] + " " + question[period.end :])
            return set(rest) <= english.STOP_WORDS | {"happened", "up", "go", "doing"}
    return False
