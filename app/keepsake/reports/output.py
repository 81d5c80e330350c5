"""Where an audit may be written, and writing it whole or not at all."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

from keepsake.errors import KeepsakeError
from keepsake.reports import as_csv, as_html, as_json, as_pdf
from keepsake.reports.contents import Contents
from keepsake.store import auditing, files
from keepsake.store.database import Database

_WRITERS: dict[str, Callable[[Contents, IO[bytes]], None]] = {
    ".html": as_html.write,
    ".pdf": as_pdf.write,
    ".json": as_json.write,
    ".csv": as_csv.write,
}


def checked_target(database: Database, file: str | Path) -> Path:
    target = Path(file).expanduser().resolve()
    # Some file systems ignore case.
    if Path(str(target).casefold()).is_relative_to(str(database.folder).casefold()):
        raise KeepsakeError("An audit cannot be saved in the vault's own folder. Choose another.")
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
    try:
        # Beside the target, so that the text goes to no other disk. Only its owner can read it.
        handle, draft = tempfile.mkstemp(".part", ".audit-", target.parent)
        try:
            with os.fdopen(handle, "wb") as stream:
                _WRITERS[target.suffix.lower()](contents, stream)
                stream.flush()
                os.fsync(handle)
            contents.job.raise_if_cancelled()
            Path(draft).replace(target)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise KeepsakeError(f"{target} cannot be written: {error.strerror}.") from error
