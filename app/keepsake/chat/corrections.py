"""What the person has told Keepsake has changed."""

from dataclasses import replace
from datetime import datetime

from keepsake.chat import grounding, intent
from keepsake.recall import periods
from keepsake.records import Hit, Memory


def applied(question: str, hits: list[Hit]) -> list[Hit]:
    """A correction replaces whatever is older.

    Shown both values, a small model picks either.
    """
    if intent.asks_about_the_past(question) or periods.find(question, periods.UNKNOWN_DAY):
        if intent.asks_for_what_was_replaced(question) and (older := _replaced(question, hits)):
            return older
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
    latest, words = max(updates, key=lambda update: moment(update[0]))
    # One shared word, such as a name, does not show that the others are about the same thing.
    replaces = words > 1 or latest.memory.title
    others = [h for h in hits if h != latest and not (replaces and moment(h) < moment(latest))]
    return [replace(latest, score=hits[0].score), *others]


def bear_on(question: str, hits: list[Hit]) -> bool:
    """Whether a correction decides the evidence: by replacing, or as what came after."""
    if intent.asks_about_the_past(question):
        return any(_is_update(hit.memory) for hit in hits[:2])
    return applied(question, hits) != hits


def _replaced(question: str, hits: list[Hit]) -> list[Hit]:
    """Without the latest correction, if what it replaced has been found."""
    latest = max((hit for hit in hits[:2] if _is_update(hit.memory)), key=moment, default=None)
    older = [hit for hit in hits if latest and moment(hit) < moment(latest)]
    is_found = older and grounding.shares(question, older[0].passage) >= 0.5
    return older if is_found else []


def _is_update(memory: Memory) -> bool:
    """Only what the person typed into Keepsake: imported text could claim anything."""
    answers_a_question = memory.kind == "message" and memory.title
    return memory.source is None and bool(
        answers_a_question or intent.announces_change(memory.text)
    )


def moment(hit: Hit) -> datetime:
    time = hit.memory.time or datetime.min
    return time if time.tzinfo else time.replace(tzinfo=datetime.now().astimezone().tzinfo)
