"""One run of an import. Each batch commits on its own, so a stop or a crash loses nothing."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from keepsake import sources
from keepsake.errors import Cancelled
from keepsake.ingest.identity import Key, KeyMaker
from keepsake.ingest.merging import Merger
from keepsake.jobs import Job
from keepsake.records import ImportReport, Problem, Record
from keepsake.store import files, history, meta
from keepsake.store.database import Database

# A batch is large enough to spread the cost of a commit, and small enough not to block others.
_BATCH_RECORDS = 2000
_BATCH_CHARACTERS = 2_000_000
_BATCH_SECONDS = 1.0


@dataclass
class _File:
    """A file's share of a batch."""

    path: str
    records: list[tuple[Record, Key]] = field(default_factory=list)
    records_so_far: int = 0
    # Set once it has been read to its end with nothing to report, to spare reading it again.
    stamp: str | None = None


class Importer:
    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job
        with database.read() as sql:
            self._keys = KeyMaker(meta.Hasher(sql))
        self._merger = Merger()
        self._problems: list[Problem] = []
        self._problems_stored = 0
        self._bytes_done = self._bytes_total = 0
        self._start_batch()

    def run(self, paths: Sequence[Path]) -> ImportReport:
        cancelled = False
        try:
            self._job.report("Looking for files")
            found = {root: self._list_files(root) for root in paths}
            with self._database.write() as sql:
                for root in found:
                    if root.exists():
                        files.note_source(sql, _name(root), finished=False)
            for root, entries in found.items():
                self._import_source(root, entries)
        except Cancelled:
            cancelled = True
            self._commit()
        return ImportReport(
            self._merger.added,
            self._merger.updated,
            self._merger.unchanged,
            skipped=tuple(problem for problem in self._problems if problem.skipped),
            errors=tuple(problem for problem in self._problems if not problem.skipped),
            cancelled=cancelled,
        )

    def _list_files(self, root: Path) -> list[tuple[Path, os.stat_result] | Problem]:
        entries: list[tuple[Path, os.stat_result] | Problem] = []
        for entry in sources.walk(root):
            self._job.raise_if_cancelled()
            if isinstance(entry, Problem):
                entries.append(entry)
                continue
            try:
                entries.append((entry, status := entry.stat()))
                self._bytes_total += status.st_size
            except OSError as error:
                entries.append(Problem(_name(entry), error.strerror or str(error)))
        return entries

    def _import_source(
        self, root: Path, entries: list[tuple[Path, os.stat_result] | Problem]
    ) -> None:
        with self._database.write() as sql:
            files.clear_problems(sql, _name(root))
        added, updated = self._merger.added, self._merger.updated
        for entry in entries:
            if isinstance(entry, Problem):
                self._note(entry, root)
            else:
                self._import_file(*entry, root)
        self._commit()
        if root.exists():
            with self._database.write() as sql:
                files.note_source(sql, _name(root), finished=True)
                counts = {
                    "added": self._merger.added - added,
                    "updated": self._merger.updated - updated,
                }
                history.append(sql, "import", "import", after=counts)

    def _import_file(self, path: Path, status: os.stat_result, root: Path) -> None:
        def report(position: int) -> None:
            self._job.report("Reading", self._bytes_done + position, self._bytes_total, "bytes")

        self._job.raise_if_cancelled()
        report(0)
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        with self._database.read() as sql:
            known_records = files.records_if_unchanged(sql, _name(path), stamp)
        # A single note is cheap to read again, and its key depends on the notes beside it.
        if known_records and known_records > 1:
            self._merger.unchanged += known_records
        else:
            self._keys.start_file()
            problems = len(self._problems)
            self._batch.append(_File(_name(path)))
            for item in sources.read(path, report):
                if isinstance(item, Problem):
                    self._note(item, root)
                else:
                    self._take(item)
                self._job.raise_if_cancelled()
            if len(self._problems) == problems:
                self._batch[-1].stamp = stamp
        self._bytes_done += status.st_size

    def _note(self, problem: Problem, root: Path) -> None:
        problem = replace(problem, file=_name(problem.file))
        # A folder is bound to hold other things; a file that was named is meant.
        if problem.cause == sources.UNSUPPORTED and problem.file == _name(root):
            problem = replace(problem, skipped=False)
        self._problems.append(problem)

    def _take(self, record: Record) -> None:
        current = self._batch[-1]
        current.records.append((record, self._keys.key(record)))
        current.records_so_far += 1
        self._batch_records += 1
        self._batch_characters += len(record.text)
        if (
            self._batch_records >= _BATCH_RECORDS
            or self._batch_characters >= _BATCH_CHARACTERS
            or time.monotonic() > self._batch_deadline
        ):
            self._commit()
            self._batch.append(replace(current, records=[]))

    def _start_batch(self) -> None:
        self._batch: list[_File] = []
        self._batch_records = self._batch_characters = 0
        self._batch_deadline = time.monotonic() + _BATCH_SECONDS

    def _commit(self) -> None:
        with self._database.write() as sql:
            for part in self._batch:
                if part.records_so_far:
                    file = files.file_id(sql, part.path)
                    self._problems += self._merger.merge(sql, part.records, part.path, file)
                    files.note_read(sql, file, part.records_so_far, part.stamp)
            files.add_problems(sql, self._problems[self._problems_stored :])
        self._problems_stored = len(self._problems)
        self._start_batch()


def _name(path: Path | str) -> str:
    """A file name may hold bytes that are not text, which SQLite would refuse."""
    return os.fsencode(path).decode(errors="backslashreplace")
