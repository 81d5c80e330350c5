"""Choosing the memories that the model reads, and writing each so that it stands on its own."""

import math
import re
from collections.abc import Callable, Sequence

from keepsake.jobs import Job
from keepsake.models import Models
from keepsake.recall import periods
from keepsake.recall.wording import passage_for_model
from keepsake.records import ASSISTANT, ME, Hit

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


def line(hit: Hit, is_me: bool) -> str:
    """On one line, so that nothing in a memory can pose as another memory or as the question."""
    memory = hit.memory
    author = "the user" if is_me else "an AI" if memory.author == ASSISTANT else memory.author
    labels = [
        periods.describe_day(memory.time.date()) if memory.time else None,
        f"{memory.kind} by {author}" if author and author != ME else memory.kind,
        memory.title and f'"{memory.title[:_LONGEST_LABEL]}"',
        memory.place and f"in {memory.place}",
    ]
    heading = ", ".join(label[: _LONGEST_LABEL + 2] for label in labels if label)
    return re.sub(r"\s+", " ", f"- ({heading}) {with_dates_resolved(hit)}").strip()


def with_dates_resolved(hit: Hit) -> str:
    """The model cannot work out what day "last Friday" was, so it is told."""
    text, time = hit.passage, hit.memory.time
    if time is None or hit.memory.time_origin == "file":
        return text
    for period in reversed(periods.find(text, time.date())):
        if period.relative and not period.yearless and period.grain != "stretch":
            text = f"{text[: period.end]} ({periods.describe(period)}){text[period.end :]}"
    return text


def whole(hit: Hit) -> str:
    """All that the memory says around the passage, and of whom."""
    memory = hit.memory
    around = memory.text[max(hit.start - _AROUND, 0) : hit.end + _AROUND]
    labels = (memory.author, memory.title, memory.place, memory.thread, *memory.recipients)
    return " ".join(filter(None, [*labels, *memory.tags, around]))


def relevance(question: str, hits: Sequence[Hit], models: Models, job: Job) -> float:
    """How well the best of the hits answers the question, in the reranker's view."""
    if not hits:
        return -math.inf
    texts = [passage_for_model(hit.memory, hit.start, hit.end) for hit in hits[:MOST_MEMORIES]]
    # The reranker reads English only. Without its verdict, the chat model is the judge.
    if not models.reranks or not models.ready("reranker"):
        return 0.0
    return float(models.reranker(job).score(question, texts).max())
