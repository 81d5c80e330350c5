"""Merging a file's records into the vault: each is new, known, or a new version of a known one."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from keepsake.ingest import writing
from keepsake.ingest.analysis import analyse
from keepsake.ingest.identity import Key, is_new_version
from keepsake.records import Problem, Record
from keepsake.store import files, memories
from keepsake.store.database import Sql

# Fields that go with one the person may have edited.
_COMPANIONS = {"time_origin": "time", "address": "author"}


class Merger:
    def __init__(self) -> None:
        self.added = self.updated = self.unchanged = 0
        # Notes that were met again under another name, with the file they were met in.
        self._copies: dict[int, int] = {}

    def merge(
        self, sql: Sql, records: Sequence[tuple[Record, Key]], path: str, file: int
    ) -> list[Problem]:
        seen = files.versions_seen(sql, {key.identity for _, key in records})
        new: dict[tuple[bytes, bytes], Record] = {}
        known: list[int] = []
        erased: list[Problem] = []
        for record, key in records:
            versions = seen.get(key.identity, {})
            if number := versions.get(key.content):
                known.append(number)
                self.unchanged += 1
                if record.whole_file:
                    self._copies[number] = file
            elif key.content in versions:
                erased.append(Problem(path, "You erased this memory.", skipped=True))
            elif key[:2] in new:
                self.unchanged += 1
            elif number := self._earlier_version(sql, record, key, versions.values(), path, file):
                self._update(sql, number, record, key, file)
            else:
                new[key[:2]] = record
        if new:
            numbers = writing.add(sql, [(r, analyse(r)) for r in new.values()], file)
            files.add_keys(sql, ((*key, n) for key, n in zip(new, numbers, strict=True)))
            self.added += len(new)
        if known:
            for old_path, moved in files.other_files_of(sql, known, file).items():
                if not Path(old_path).exists():
                    files.move(sql, moved, file)
        return erased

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
            candidates = [] if key.id_reused else list(same_identity)
        if not any(candidates):
            return None
        for number, memory in memories.by_number(sql, filter(None, candidates)).items():
            if self._copies.get(number, file) != file:
                # The old note was filed away under another name, and this one took its place.
                files.move(sql, [number], self._copies[number])
            # If the person and the source have both changed the text, both texts are kept.
            elif "text" not in memory.edited and (
                record.whole_file or is_new_version(record, path, memory)
            ):
                return number
        return None

    def _update(self, sql: Sql, number: int, record: Record, key: Key, file: int) -> None:
        edited = memories.get(sql, number).edited
        values = {
            name: getattr(record, name)
            for name in memories.RECORD_FIELDS
            if _COMPANIONS.get(name, name) not in edited
        }
        writing.revise(sql, number, values, "import", "update")
        files.move(sql, [number], file)
        if record.whole_file:
            # The earlier text may turn up again, as this note or another, and is then news.
            files.remove_keys(sql, number)
        files.add_keys(sql, [(key.identity, key.content, number)])
        self.updated += 1
