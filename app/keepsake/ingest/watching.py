"""Keeping up with watched folders: all that changed while nobody looked, then each change."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from keepsake.ingest.importer import Importer
from keepsake.jobs import Job
from keepsake.records import ImportReport
from keepsake.store import files
from keepsake.store.database import Database

# A file that is still being copied would be read by halves.
_SETTLE_SECONDS = 2.0
# Network drives send no events.
_RESCAN_SECONDS = 3600
_TICK_MS = 1000


def watch(database: Database, job: Job, on_import: Callable[[ImportReport], None]) -> None:
    """Until the job is cancelled. A folder that is missing is taken up when it returns."""
    while not job.cancelled:
        roots = _present_roots(database)
        unsettled: dict[Path, float] = {}
        rescan_at = time.monotonic() + _RESCAN_SECONDS
        for tick, changed in enumerate(_ticks(roots, job)):
            # By the first tick events are being collected, so none falls between the two.
            if roots and not tick:
                on_import(Importer(database, job).run(roots))
            now = time.monotonic()
            unsettled |= {p: now for p in changed if _is_wanted(p, roots, database.folder)}
            settled = [path for path, at in unsettled.items() if now - at >= _SETTLE_SECONDS]
            unsettled = {path: at for path, at in unsettled.items() if now - at < _SETTLE_SECONDS}
            if paths := _outermost([path for path in settled if path.exists()]):
                on_import(Importer(database, job).refresh(paths))
            if now > rescan_at or _present_roots(database) != roots:
                break


def _present_roots(database: Database) -> list[Path]:
    with database.read() as sql:
        return _outermost([path for path in map(Path, files.watched_paths(sql)) if path.exists()])


def _ticks(roots: Sequence[Path], job: Job) -> Iterator[set[Path]]:
    """About once a second, the paths that have changed."""
    from watchfiles import Change, watch

    if not roots:
        while not job.wait(_TICK_MS / 1000):
            yield set()
        return
    for changes in watch(
        *roots,
        watch_filter=None,
        debounce=_TICK_MS,
        step=_TICK_MS // 4,
        rust_timeout=_TICK_MS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        if job.cancelled:
            return
        paths = ((change, Path(path)) for change, path in changes)
        # A folder counts as modified whenever anything in it is, and that is reported too.
        yield {path for change, path in paths if change == Change.added or not path.is_dir()}


def _is_wanted(path: Path, roots: Sequence[Path], vault: Path) -> bool:
    inside = next((path.relative_to(root) for root in roots if path.is_relative_to(root)), None)
    is_hidden = inside is None or any(part.startswith(".") for part in inside.parts)
    return not is_hidden and not path.is_relative_to(vault)


def _outermost(paths: Sequence[Path]) -> list[Path]:
    given = set(paths)
    return sorted(path for path in given if given.isdisjoint(path.parents))
