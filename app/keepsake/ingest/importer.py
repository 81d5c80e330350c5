"""One run of an import. Each batch commits on its own, so a stop or a crash loses nothing."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from keepsake import sources
from keepsake.errors import Cancelled
from keepsake.exported import ExportedRecord
from keepsake.ingest import moving_in, tombstones
from keepsake.ingest.identity import Key, KeyMaker
from keepsake.ingest.merging import Merger
from keepsake.jobs import Job
from keepsake.records import ERASED, PICTURES, STAGES, DateOrder, ImportReport, Problem, Record
from keepsake.sources import Entry
from keepsake.store import files, history, media, meta
from keepsake.store.database import Database, Sql
from keepsake.store.media import Scope

# A batch is large enough to spread the cost of a commit, and small enough not to block others.
_BATCH_RECORDS = 2000
_BATCH_CHARACTERS = 2_000_000
_BATCH_SECONDS = 1.0
_SMALL_FILE_BYTES = 16 * 1024


@dataclass
class _File:
    """A file's share of a batch."""

    path: str
    records: list[tuple[Record, Key]] = field(default_factory=list)
    exported: list[tuple[Record, Key]] = field(default_factory=list)
    records_so_far: int = 0
    # Set once it has been read to its end with no error, to spare reading it again.
    stamp: str | None = None


class Importer:
    def __init__(
        self,
        database: Database,
        job: Job,
        date_order: DateOrder | None = None,
        reread: bool = False,
        erased_too: bool = False,
    ) -> None:
        self._database = database
        self._job = job
        self._date_order = date_order
        self._reread = reread or erased_too or date_order is not None
        self._erased_too = erased_too
        with database.read() as sql:
            self._keys = KeyMaker(meta.Hasher(sql))
        self._merger = Merger()
        self._mover = moving_in.Mover(self._merger, job, erased_too)
        self._problems: list[Problem] = []
        self._problems_stored = 0
        # Of files that are wholly erased, which are reported but not noted in the vault.
        self._unnoted: list[Problem] = []
        self._bytes_done = self._bytes_total = 0
        self._chosen: list[str] = []
        self._start_batch()

    @property
    def numbers(self) -> list[int]:
        """The memories that the records are, new or not. Complete only when it rereads."""
        return list(dict.fromkeys(self._merger.numbers))

    def run(self, paths: Sequence[Path]) -> ImportReport:
        """Imports what the person chose, and lists it among the sources."""
        self._chosen = [files.name(path) for path in paths]
        return self.refresh(paths)

    def refresh(self, paths: Sequence[Path]) -> ImportReport:
        """Imports parts of a source."""
        cancelled = False
        try:
            self._job.report("Looking for files")
            found = {files.name(root): self._list_files(root) for root in paths}
            with self._database.write() as sql:
                # Answering a question about one of a source's files does not make it a source.
                listed = {
                    name
                    for path, name in zip(paths, self._chosen, strict=False)
                    if path.exists() and not (self._date_order and files.is_part(sql, name))
                }
                for root in listed:
                    _note_source(sql, root, finished=False)
            for root, entries in found.items():
                self._import_source(root, entries, root in listed)
        except Cancelled:
            cancelled = True
            self._commit()
        return ImportReport(
            self._merger.added,
            self._merger.updated,
            self._merger.unchanged,
            skipped=(*(problem for problem in self._problems if problem.skipped), *self._unnoted),
            errors=tuple(problem for problem in self._problems if not problem.skipped),
            cancelled=cancelled,
        )

    def _list_files(self, root: Path) -> list[Entry | Problem]:
        entries = []
        for entry in sources.walk(root):
            self._job.raise_if_cancelled()
            entries.append(entry)
            self._bytes_total += 0 if isinstance(entry, Problem) else entry.size
        return entries

    def _import_source(self, root: str, entries: list[Entry | Problem], is_listed: bool) -> None:
        skipped: defaultdict[str, list[Problem]] = defaultdict(list)
        with self._database.write() as sql:
            for problem in files.problems(sql, root):
                if problem.skipped:
                    skipped[problem.file].append(problem)
            files.clear_problems(sql, root)
        added, updated = self._merger.added, self._merger.updated
        for entry in entries:
            if isinstance(entry, Problem):
                self._note(entry)
            elif not self._import_file(entry):
                again = skipped[files.name(entry.path)]
                self._problems += again
                self._merger.unchanged -= sum(problem.cause == ERASED for problem in again)
        self._commit()
        counts = {"added": self._merger.added - added, "updated": self._merger.updated - updated}
        with self._database.write() as sql:
            media.note_back(sql, Scope(STAGES, paths=[root]))
            moving_in.finish(sql, root)
            if is_listed:
                _note_source(sql, root, finished=True)
            if any(counts.values()):
                history.append(sql, "import", "import", after=counts)

    def _import_file(self, entry: Entry) -> bool:
        """Whether it had to be read."""

        def report(position: int) -> None:
            self._job.report("Reading", start + position, self._bytes_total, "bytes")

        self._job.raise_if_cancelled()
        path, start = files.name(entry.path), self._bytes_done
        self._bytes_done += entry.size
        report(0)
        with self._database.read() as sql:
            stamp, records, date_order = files.last_reading(sql, path)
        # A small note is cheap to read again, and its key depends on the notes beside it.
        is_worth_sparing = records > 1 or entry.size > _SMALL_FILE_BYTES
        if stamp == entry.stamp and is_worth_sparing and not self._reread:
            self._merger.unchanged += records
            return False
        self._keys.start_file()
        self._batch.append(_File(path))
        is_final = True
        for item in sources.read(entry, report, self._date_order or date_order):
            if isinstance(item, Problem):
                self._note(item)
                is_final &= item.skipped
            else:
                self._take(item)
                # Its sidecar may be in a part of the export that is yet to be unpacked.
                is_final &= not (item.kind in PICTURES and item.time_origin == "file")
            self._job.raise_if_cancelled()
        if is_final:
            self._batch[-1].stamp = entry.stamp
        return True

    def _note(self, problem: Problem) -> None:
        problem = replace(problem, file=files.name(problem.file))
        # A folder is bound to hold other things; a file that was named is meant.
        if problem.cause == sources.UNSUPPORTED and problem.file in self._chosen:
            problem = replace(problem, skipped=False)
        self._problems.append(problem)

    def _take(self, record: Record) -> None:
        current = self._batch[-1]
        # An export that is attached to a mail is somebody else's, and is read like any file.
        is_own = isinstance(record, ExportedRecord) and files.name(record.within) == current.path
        exported = moving_in.line_of(record) if is_own else None
        (current.exported if exported else current.records).append((record, self._keys.key(record)))
        current.records_so_far += 1
        self._batch_records += 1
        self._batch_characters += len(record.text)
        if (held := exported.media if exported else record.media) and held.content:
            self._batch_characters += len(held.content) // 10
        if (
            self._batch_records >= _BATCH_RECORDS
            or self._batch_characters >= _BATCH_CHARACTERS
            or time.monotonic() > self._batch_deadline
        ):
            self._commit()
            self._batch.append(replace(current, records=[], exported=[]))

    def _start_batch(self) -> None:
        self._batch: list[_File] = []
        self._batch_records = self._batch_characters = 0
        self._batch_deadline = time.monotonic() + _BATCH_SECONDS

    def _commit(self) -> None:
        with self._database.write() as sql:
            for part in self._batch:
                if part.records_so_far:
                    self._store(sql, part)
            new = self._problems[self._problems_stored :]
            unnamed = {path for path in {p.file for p in new} if tombstones.covers_file(sql, path)}
            files.add_problems(sql, [problem for problem in new if problem.file not in unnamed])
        self._problems_stored = len(self._problems)
        self._start_batch()

    def _store(self, sql: Sql, part: _File) -> None:
        moving_in.recognise_originals(sql, part.records)
        kept = tombstones.sift(sql, part.records, part.path, self._erased_too)
        taken = len(kept)
        if part.exported:
            taken += self._mover.merge(sql, part.exported, part.path, part.path in self._chosen)
        left_out = len(part.records) + len(part.exported) - taken
        erased = [Problem(part.path, ERASED, skipped=True)] * left_out
        if not taken and not files.is_known(sql, part.path):
            self._unnoted += erased
            return
        self._problems += erased
        file = files.file_id(sql, part.path)
        self._merger.merge(sql, kept, part.path, file)
        files.note_read(sql, file, part.records_so_far, part.stamp)
        if self._date_order:
            files.note_date_order(sql, file, self._date_order)


def _note_source(sql: Sql, path: str, finished: bool) -> None:
    if not tombstones.covers_file(sql, path):
        files.note_source(sql, path, finished=finished)
