"""Merging a file's records into the vault: each is new, known, or a new version of a known one."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from keepsake import sources
from keepsake.ingest import stages, writing
from keepsake.ingest.analysis import analyse
from keepsake.ingest.identity import Key, is_new_version, replaces_file
from keepsake.records import Memory, Record
from keepsake.store import files, media, memories
from keepsake.store.database import Sql

# Fields that go with one the person may have edited.
_COMPANIONS = {
    "time_origin": "time",
    "address": "author",
    "latitude": "place",
    "longitude": "place",
}
_WEAKEST_FIRST = ("file", "name", "source", "person")


class Merger:
    def __init__(self) -> None:
        self.added = self.updated = self.unchanged = 0
        # The memory that each record became or already was.
        self.numbers = array("q")
        # Notes that were met again under another name, with the file they were met in.
        self._copies: dict[int, int] = {}

    def merge(self, sql: Sql, records: Sequence[tuple[Record, Key]], path: str, file: int) -> None:
        seen = files.versions_seen(sql, {key.identity for _, key in records})
        new: dict[tuple[bytes, bytes], Record] = {}
        known: list[int] = []
        # A second telling within the batch waits until the first is stored.
        retold: list[tuple[Record, Key]] = []
        fingerprinted: set[bytes] = set()
        for record, key in records:
            versions = seen.get(key.identity, {})
            if number := versions.get(key.content):
                known.append(number)
                self.unchanged += 1
                if record.whole_file:
                    self._copies[number] = file
            elif key[:2] in new:
                self.unchanged += 1
            elif key.identity in fingerprinted:
                retold.append((record, key))
            elif record.fingerprint and (number := _same_thing(sql, record, versions, path)):
                known.append(number)
                self._complete(sql, number, record, key)
            elif number := self._earlier_version(sql, record, key, versions.values(), path, file):
                self._update(sql, number, record, key, file)
            else:
                new[key[:2]] = record
                if record.fingerprint:
                    fingerprinted.add(key.identity)
        if new:
            numbers = writing.add(sql, [(r, analyse(r)) for r in new.values()], file)
            files.add_keys(sql, ((*key, n) for key, n in zip(new, numbers, strict=True)))
            self.added += len(new)
            self.numbers.extend(numbers)
        if known:
            self.numbers.extend(known)
            for old_path, moved in files.other_files_of(sql, known, file).items():
                if not sources.exists(Path(old_path)):
                    files.move(sql, moved, file)
        if retold:
            self.merge(sql, retold, path, file)

    def _earlier_version(
        self,
        sql: Sql,
        record: Record,
        key: Key,
        same_identity: Iterable[int | None],
        path: str,
        file: int,
    ) -> int | None:
        if record.whole_file:
            candidates = [files.latest_memory_from(sql, file)]
        else:
            candidates = [] if key.id_reused or record.fingerprint else list(same_identity)
        if not any(candidates):
            return None
        for number, memory in memories.by_number(sql, filter(None, candidates)).items():
            if self._copies.get(number, file) != file:
                # The old note was filed away under another name, and this one took its place.
                files.move(sql, [number], self._copies[number])
            # If the person and the source have both changed the text, both texts are kept.
            elif "text" not in memory.edited and (
                replaces_file(record, memory)
                if record.whole_file
                else is_new_version(record, path, memory)
            ):
                return number
        return None

    def _update(self, sql: Sql, number: int, record: Record, key: Key, file: int) -> None:
        values = _unedited(record, memories.get(sql, number))
        writing.revise(sql, number, values, "import", "update")
        media.remove(sql, number)
        media.add(sql, [(number, record)])
        self.numbers.append(number)
        files.move(sql, [number], file)
        if record.whole_file:
            # The earlier text may turn up again, as this note or another, and is then news.
            files.remove_keys(sql, number)
        files.add_keys(sql, [(key.identity, key.content, number)])
        self.updated += 1

    def _complete(self, sql: Sql, number: int, record: Record, key: Key) -> None:
        """Takes what the record adds, and nothing away: the fuller telling may have come first."""
        memory = memories.get(sql, number)
        values = {name: value for name, value in _unedited(record, memory).items() if value}
        weaker = _WEAKEST_FIRST.index(record.time_origin) < _WEAKEST_FIRST.index(memory.time_origin)
        if not record.time or (memory.time and (weaker or record.time_origin == "file")):
            values.pop("time", None)
            values.pop("time_origin", None)
        for name in ("source_id", "title", "thread", "author", "address"):
            if getattr(memory, name):
                values.pop(name, None)
        if "tags" in values:
            values["tags"] = tuple(dict.fromkeys([*memory.tags, *record.tags]))
        if "text" in values and record.media:
            transcript = memory.text[stages.transcript_start(memory.text) :]
            values["text"] = stages.with_transcript(record.text, transcript)
        if writing.revise(sql, number, values, "import", "update"):
            self.updated += 1
            if not record.media:
                # The earlier telling may come back as a correction of the order of day and month.
                files.remove_keys(sql, number)
        else:
            self.unchanged += 1
        files.add_keys(sql, [(key.identity, key.content, number)])


def _unedited(record: Record, memory: Memory) -> dict[str, Any]:
    return {
        name: getattr(record, name)
        for name in memories.RECORD_FIELDS
        if _COMPANIONS.get(name, name) not in memory.edited
    }


def _same_thing(
    sql: Sql, record: Record, versions: Mapping[bytes, int | None], path: str
) -> int | None:
    """The memory with this fingerprint, unless it is of 3 April and the record of 4 March."""
    if not versions:
        return None
    for number, memory in memories.by_number(sql, filter(None, versions.values())).items():
        days = {time.date() for time in (record.time, memory.time) if time}
        if record.media or memory.source == path or len(days) < 2 or "time" in memory.edited:
            return number
    return None
