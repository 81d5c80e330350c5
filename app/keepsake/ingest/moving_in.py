"""Importing an export, whose memories keep their ids and all their fields.

A file can claim anything. So what speaks for the person (their names, chats and verdicts, and that
they typed something) and the paths of originals are taken only when they move in: when they name
the file themselves, and the vault is empty. No file ever gives a standing instruction.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import PurePosixPath, PureWindowsPath

from keepsake.exported import Exchange, Exported, ExportedRecord
from keepsake.ingest import tombstones
from keepsake.ingest.analysis import analyse
from keepsake.ingest.identity import Key, content_of
from keepsake.ingest.merging import Merger
from keepsake.jobs import Job
from keepsake.knowledge import attributes, sentences
from keepsake.records import Answer, Explanation, Hit, Memory, Record
from keepsake.store import (
    conversations,
    erasing,
    exporting,
    files,
    listing,
    memories,
    meta,
    passages,
    people,
    ratings,
)
from keepsake.store.database import Sql

# A hash of the export's path until it is read to its end, so that a stopped import can resume.
_MOVING_IN = "moving_in"
_HAS_EXPORTED = "has_exported"


class Mover:
    """Keeps its counts in the import's merger."""

    def __init__(self, counts: Merger, job: Job, erased_too: bool) -> None:
        self._counts = counts
        self._job = job
        self._erased_too = erased_too

    def merge(
        self, sql: Sql, records: Sequence[tuple[Record, Key]], path: str, is_named: bool
    ) -> int:
        """Returns how many it took, new or not. The others are erased."""
        moves_in = is_named and _may_move_in(sql, path)
        lines = {line_of(record).memory.id: (record, key) for record, key in records}
        held = exporting.numbers_of(sql, [*lines])
        unknown = [pair for memory_id, pair in lines.items() if memory_id not in held]
        allowed = [
            (record, key)
            for record, key in tombstones.sift(sql, unknown, path, self._erased_too)
            if self._erased_too or not tombstones.covers_id(sql, line_of(record).memory.id)
        ]
        # Another vault may have the same things from the same originals, under ids of its own.
        seen = {} if moves_in else files.versions_seen(sql, {key.identity for _, key in allowed})
        twins = [seen.get(key.identity, {}).get(key.content) for _, key in allowed]
        new = [pair for pair, twin in zip(allowed, twins, strict=True) if not twin]
        self._counts.numbers.extend([*held.values(), *filter(None, twins)])
        if new:
            self._add(sql, new, path, moves_in)
        taken = len(records) - len(unknown) + len(allowed)
        self._counts.added += len(new)
        self._counts.unchanged += taken - len(new)
        return taken

    def _add(self, sql: Sql, new: Sequence[tuple[Record, Key]], path: str, moves_in: bool) -> None:
        lines, file_id = [line_of(record) for record, _ in new], cache(partial(files.file_id, sql))
        sources = [self._source(line.memory, path) if moves_in else path for line in lines]
        numbers = exporting.insert(
            sql,
            [(line, file_id(s) if s else None) for line, s in zip(lines, sources, strict=True)],
        )
        numbered = list(zip(numbers, lines, strict=True))
        passages.add(sql, ((n, line.memory, analyse(line.memory)) for n, line in numbered))
        hasher = meta.Hasher(sql)
        files.add_keys(sql, ((*key[:2], n) for n, (_, key) in zip(numbers, new, strict=True)))
        files.add_keys(sql, ((_telling(hasher, line.memory), hasher(n), n) for n, line in numbered))
        meta.put(sql, _HAS_EXPORTED, 1)
        self._counts.numbers.extend(numbers)
        for number, line in numbered:
            if moves_in:
                _take_belongings(sql, number, line)
            elif line.me or line.turns or line.verdicts:
                self._job.notice(
                    "Your names, Keepsake's replies and your say on facts were left out. "
                    "They are taken only from an export that you import into an empty vault."
                )

    def _source(self, memory: Memory, path: str) -> str | None:
        if memory.source is not None:
            return memory.source if _is_local(memory.source) else path
        if not sentences.instructions(memory):
            return None
        self._job.notice(
            "A file cannot give standing instructions. Say yours again in a chat to have them back."
        )
        return path


def finish(sql: Sql, path: str) -> None:
    if meta.get(sql, _MOVING_IN) == _mark(sql, path):
        meta.put(sql, _MOVING_IN, "")


def recognise_originals(sql: Sql, records: Sequence[tuple[Record, Key]]) -> None:
    """An export lacks the fingerprints that readers give. Its memories learn them here."""
    if meta.get(sql, _HAS_EXPORTED):
        hasher = meta.Hasher(sql)
        for record, key in records:
            if record.fingerprint and not record.media:
                exporting.hand_over_key(sql, _telling(hasher, record), key.identity, key.content)


def _telling(hasher: meta.Hasher, told: Record | Memory) -> bytes:
    return hasher("exported", content_of(hasher, told).hex(), told.thread)


def line_of(record: Record) -> Exported:
    assert isinstance(record, ExportedRecord) and record.exported  # noqa: PT018
    return record.exported


def _mark(sql: Sql, path: str) -> str:
    return meta.Hasher(sql)(_MOVING_IN, path).hex()


def _may_move_in(sql: Sql, path: str) -> bool:
    if not listing.any_memories(sql):
        meta.put(sql, _MOVING_IN, _mark(sql, path))
    return bool(meta.get(sql, _MOVING_IN) == _mark(sql, path))


def _is_local(path: str) -> bool:
    """Windows would connect to a server merely to see whether a file on its share exists."""
    is_absolute = PurePosixPath(path).is_absolute() or PureWindowsPath(path).is_absolute()
    return is_absolute and not path.replace("\\", "/").startswith(("//", "/??/"))


def _take_belongings(sql: Sql, number: int, line: Exported) -> None:
    if line.me:
        people.set_own_names(sql, [*dict.fromkeys([*people.own_names(sql), *line.me])])
    for claim in line.claims:
        if claim.attribute != attributes.INSTRUCTION:
            is_reworded = claim.reworded or claim.quote not in line.memory.text
            exporting.add_claim(sql, number, replace(claim, reworded=is_reworded))
    for verdict in line.verdicts:
        if verdict.attribute != attributes.INSTRUCTION:
            exporting.add_verdict(sql, number, verdict)
    for turn in line.turns:
        _add_turn(sql, turn)


def _add_turn(sql: Sql, turn: Exchange) -> None:
    found = memories.by_id(sql, [turn.message, *(use.memory for use in turn.uses)])
    if turn.message not in found:
        return
    message = memories.number_of(sql, turn.message)
    number = conversations.begin_turn(sql, turn.conversation, turn.title, message, turn.time)
    uses = [use for use in turn.uses if use.memory in found]
    cited, shown = (
        tuple(Hit(found[use.memory], use.start, use.end) for use in uses if use.cited == is_cited)
        for is_cited in (True, False)
    )
    why = Explanation(turn.reason, model=turn.model)
    answer = Answer(
        "", turn.reply, turn.abstained, cited, turn.stopped, general=turn.general, why=why
    )
    conversations.finish_turn(sql, number, answer, shown)
    if turn.erased or len(uses) < len(turn.uses):
        erasing.blank_replies(sql, {number})
    if turn.feedback:
        conversations.set_feedback(sql, number, turn.feedback)
        ratings.rate(sql, number, conversations.cited_by(sql, number), turn.feedback)
