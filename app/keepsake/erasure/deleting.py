"""One transaction that deletes memories, and rewrites whatever drew on them."""

from collections.abc import Set
from dataclasses import asdict

from keepsake.chat import conversation
from keepsake.erasure.choosing import Wording
from keepsake.ingest import tombstones, writing
from keepsake.knowledge import settling
from keepsake.records import ME, Tally
from keepsake.store import (
    erasing,
    explanations,
    history,
    leftovers,
    memories,
    meta,
    people,
    scrubbing,
)
from keepsake.store.database import Sql

_QUESTION_CHARACTERS = 20


def tally(sql: Sql, numbers: Set[int], wording: Wording | None) -> Tally:
    questions = erasing.questions_answered_from(sql, numbers)
    gone = numbers | questions
    return Tally(
        memories=len(numbers),
        questions=len(questions),
        answers=len(erasing.replies_drawing_on(sql, gone)),
        facts=erasing.count_facts(sql, gone),
        summaries=erasing.count_summaries(sql, gone),
        traces=leftovers.count(sql, wording, gone) if wording else 0,
    )


def delete(sql: Sql, numbers: Set[int], wording: Wording | None, source: str | None) -> int:
    """Returns the receipt's place in the history. The files still have to be scrubbed."""
    counted = tally(sql, numbers, wording)
    gone = numbers | erasing.questions_answered_from(sql, numbers)
    tombstones.raise_for(sql, gone)
    attributes, chats = erasing.attributes_of(sql, gone), erasing.chats_of(sql, gone)
    _untitle_corrections(sql, gone)
    erasing.blank_replies(sql, erasing.replies_drawing_on(sql, gone))
    erasing.forget_summaries_near(sql, gone)
    with scrubbing.deleting_words(sql, len(gone)):
        paths = erasing.delete(sql, gone)
    tombstones.raise_for_files(sql, erasing.forget_files(sql, paths, source))
    if wording:
        tombstones.raise_for_files(sql, leftovers.failed_files(sql, wording))
        leftovers.remove(sql, wording)
        explanations.forget_wording(sql, wording)
        chats |= leftovers.chats_titled(sql, wording)
    settling.settle(sql)
    erasing.forget_reasons(sql, attributes)
    for chat in chats:
        opening = erasing.opening_of(sql, chat)
        erasing.retitle(sql, chat, opening and conversation.title(opening))
    _forget_names(sql, wording)
    meta.next_revision(sql)
    receipt = history.append(sql, ME, "erase", after=asdict(counted))
    scrubbing.note_due(sql, receipt)
    return receipt


def _untitle_corrections(sql: Sql, gone: Set[int]) -> None:
    """A bare correction has the question that it answers for its title."""
    for number, title, question in erasing.titled_after(sql, gone):
        if " ".join(question.split())[:_QUESTION_CHARACTERS] in title:
            memories.update(sql, number, {"title": None})
            writing.reindex(sql, number, memories.get(sql, number))


def _forget_names(sql: Sql, wording: Wording | None) -> None:
    """Names are copied into the settings when the person is asked which of them they are."""
    if offered := people.offered_names(sql):
        people.set_offered_names(sql, erasing.still_named(sql, offered))
    if wording and any(map(wording, own := people.own_names(sql))):
        people.set_own_names(sql, [name for name in own if not wording(name)])
