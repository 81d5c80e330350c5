"""Where an audit may be written, and writing it whole or not at all."""

from collections.abc import Callable
from pathlib import Path
from typing import IO

from keepsake.errors import KeepsakeError
from keepsake.reports import as_csv, as_html, as_json, as_pdf
from keepsake.reports.contents import Contents
from keepsake.store import auditing, drafts, files
from keepsake.store.database import Database

_WRITERS: dict[str, Callable[[Contents, IO[bytes]], None]] = {
    ".html": as_html.write,
    ".pdf": as_pdf.write,
    ".json": as_json.write,
    ".csv": as_csv.write,
}


def checked_target(database: Database, file: str | Path) -> Path:
    target = drafts.outside_vault(file, database.folder)
    if target.suffix.lower() not in _WRITERS:
        raise KeepsakeError(f"An audit's name must end in one of: {', '.join(_WRITERS)}.")
    with database.read() as sql:
        if auditing.is_original(sql, files.name(target)):
            raise KeepsakeError(f"Memories were imported from {target}. Choose another name.")
        # It would be imported, and the vault would hold everything twice.
        if folder := next(filter(target.is_relative_to, files.watched_paths(sql)), None):
            raise KeepsakeError(f"An audit cannot be saved in {folder}, which is watched.")
    return target


def write(contents: Contents, target: Path) -> None:
    with drafts.explaining_errors(target), drafts.of(target) as draft, draft.open("wb") as stream:
        _WRITERS[target.suffix.lower()](contents, stream)
        contents.job.raise_if_cancelled()
