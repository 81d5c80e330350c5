"""`vault.exports`: the memories in formats that need no Keepsake."""

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import TypeVar

from keepsake.errors import KeepsakeError
from keepsake.jobs import Job
from keepsake.records import EVERYTHING, Export, Filter, Memory
from keepsake.reports import export_lines, export_markdown
from keepsake.reports.export_markdown import Chats
from keepsake.store import auditing, disk, drafts, exporting, files, listing
from keepsake.store.database import Database, Sql

T = TypeVar("T")

_LINES, _MARKDOWN = ".jsonl", ".md"
_BETWEEN_REPORTS = 200


class Exports:
    def __init__(self, database: Database) -> None:
        self._database = database

    def write(
        self, target: str | Path, *, where: Filter = EVERYTHING, job: Job | None = None
    ) -> Export:
        """To a `.jsonl` or `.md` file, or a folder of Markdown files. None of it is encrypted."""
        job = job or Job()
        path = drafts.outside_vault(target, self._database.folder)
        with self._database.read() as sql, drafts.explaining_errors(path):
            _refuse_if_imported(sql, path)
            if path.is_dir() or not path.suffix or str(target).endswith(("/", os.sep)):
                return _write_folder(sql, path, where, job)
            if path.suffix.lower() not in (_LINES, _MARKDOWN):
                raise KeepsakeError(f"Export to a {_LINES} file, a {_MARKDOWN} file or a folder.")
            is_whole = path.suffix.lower() == _LINES and where == EVERYTHING
            numbers = exporting.every_number(sql) if is_whole else listing.numbers(sql, where)
            with drafts.of(path) as draft, draft.open("wb") as stream:
                if path.suffix.lower() == _LINES:
                    lines = exporting.whole(sql, sorted(numbers), is_whole)
                    export_lines.write(_reported(lines, len(numbers), job), stream)
                else:
                    export_markdown.write_file(*_for_reading(sql, numbers, where, job), stream)
            return Export(str(path), len(numbers), 1, path.stat().st_size)


def _refuse_if_imported(sql: Sql, path: Path) -> None:
    if auditing.is_original(sql, files.name(path)):
        raise KeepsakeError(f"Memories were imported from {path}. Choose another name.")
    if folder := next(filter(path.is_relative_to, files.watched_paths(sql)), None):
        raise KeepsakeError(f"{folder} is watched, so an export in it would be imported again.")


def _write_folder(sql: Sql, path: Path, where: Filter, job: Job) -> Export:
    """Never among other files: a folder that holds some gets a new one inside it."""
    if path.exists() and any(path.iterdir()):
        path = drafts.unused(path / f"keepsake-{date.today()}")
    numbers, is_new = listing.numbers(sql, where), not path.exists()
    with drafts.inside(path.parent if is_new else path) as scratch:
        (draft := scratch / "draft").mkdir(mode=0o700)
        count = export_markdown.write_folder(*_for_reading(sql, numbers, where, job), draft)
        size = sum(file.stat().st_size for file in draft.glob("*/*"))
        if is_new:
            disk.replace(draft, path)
        else:
            for shelf in sorted(draft.iterdir()):
                disk.replace(shelf, path / shelf.name)
    return Export(str(path), len(numbers), count, size)


def _for_reading(
    sql: Sql, numbers: Sequence[int], where: Filter, job: Job
) -> tuple[Iterator[Memory], Chats]:
    ordered = (number for group in exporting.by_thread(sql, numbers) for number in group)
    found = (line.memory for line in exporting.as_stored(sql, ordered))
    # A reply, or a chat's title, may tell of memories that the filter leaves out.
    is_whole = where == EVERYTHING
    chats = Chats(exporting.chat_titles(sql), exporting.replies(sql)) if is_whole else Chats({}, {})
    return _reported(found, len(numbers), job), chats


def _reported(items: Iterable[T], total: int, job: Job) -> Iterator[T]:
    for done, item in enumerate(items):
        if done % _BETWEEN_REPORTS == 0:
            job.report("Exporting", done, total)
        job.raise_if_cancelled()
        yield item
