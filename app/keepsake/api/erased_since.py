"""Erasing from a backup's copy, before it is restored, what the person has erased since."""

from typing import Any, NamedTuple

from keepsake.erasure import deleting
from keepsake.ingest import tombstones, writing
from keepsake.ingest.identity import content_of
from keepsake.jobs import Job
from keepsake.knowledge import settling
from keepsake.records import Memory
from keepsake.store import backup_erasures as compared
from keepsake.store import erasing, history, memories, meta, scrubbing
from keepsake.store import tombstones as marks
from keepsake.store.database import Sql

_WORDED = ("text", "title", "author", "place", "tags", "entities", "summary", "description", "ocr")


class Outcome(NamedTuple):
    memories: int
    # Whether any row went, whose bytes are then still in the copy.
    is_changed: bool


def apply(live: Sql, staged: Sql, job: Job) -> Outcome:
    has_later_erasure = compared.has_later_erasure(live, staged)
    if not has_later_erasure and not marks.exist(live):
        return Outcome(0, False)
    job.report("Leaving out what you have erased")
    hasher, before = meta.Hasher(live), compared.rows_changed(staged)
    gone = erasing.existing(
        staged,
        [
            memory.id
            for memory in memories.each(staged, compared.only_in(staged, live))
            if tombstones.covers_id(live, memory.id)
            or marks.among(live, [content_of(hasher, memory)])
        ],
    )
    if gone:
        deleting.delete(staged, gone, None, None)
    is_same_vault = meta.get(live, "secret") == meta.get(staged, "secret")
    if is_same_vault and has_later_erasure:
        _erase_traces(live, staged)
    is_changed = compared.rows_changed(staged) > before
    if is_same_vault:
        compared.copy_tombstones(live, staged)
    else:
        job.notice(
            "The backup is of another vault, which does not know all that was erased in this one. "
            "Importing those files again would bring it back."
        )
    return Outcome(len(gone), is_changed)


def _erase_traces(live: Sql, staged: Sql) -> None:
    """Erasing by text also takes replies, and the earlier versions of memories that stay."""
    compared.erase_history_and_replies(live, staged)
    revised = compared.revised_since(live, staged)
    with scrubbing.deleting_words(staged, len(revised)):
        for number, number_now in revised:
            if values := _in_place_of_erased(live, number_now, compared.stored(staged, number)):
                memories.update(staged, number, values)
                writing.reindex(staged, number, memories.get(staged, number))
                compared.forget_claims(staged, number)
    settling.settle(staged)


def _in_place_of_erased(live: Sql, number: int, then: Memory) -> dict[str, Any]:
    """Today's values, for the fields whose value in the backup the history no longer holds."""
    now, earlier = compared.stored(live, number), history.of_memory(live, number)
    values = {
        name: getattr(now, name)
        for name in _WORDED
        if (value := getattr(then, name))
        and value != getattr(now, name)
        and not any(revision.before.get(name) == value for revision in earlier)
    }
    return values and values | {"edited": tuple(sorted({*then.edited, *now.edited}))}
