"""The backups that Keepsake takes by itself, before it migrates or replaces a vault."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from keepsake.errors import Unwritable, VaultError
from keepsake.jobs import Job
from keepsake.store import backup_file, drafts
from keepsake.store.folder import DATABASE_FILE, SNAPSHOTS, connect, explaining_errors

KEPT = 3
# Besides the snapshot, for the migration's own writes.
_SPARE_BYTES = 1 << 20


def folder_in(vault: Path) -> Path:
    (folder := vault / SNAPSHOTS).mkdir(mode=0o700, exist_ok=True)
    return folder


def take(vault: Path, key: str | None, target: Path, job: Job) -> None:
    """It holds no key file, or a passphrase that was changed would still open the vault."""
    with closing(connect(vault / DATABASE_FILE, key)) as source, drafts.of(target) as draft:
        backup_file.write(source, draft, bool(key), {}, job)


@contextmanager
def around_migration(vault: Path, key: str | None, version: int) -> Iterator[None]:
    """Named by the format, so that a migration which fails at every start crowds no other out."""
    _require_room(vault)
    target = folder_in(vault) / f"format-{version}{backup_file.SUFFIX}"
    take(vault, key, target, Job())
    prune(vault)
    try:
        with explaining_errors(vault):
            yield
    except Unwritable:
        raise
    except Exception as error:
        raise VaultError(
            f"The vault in {vault} could not be brought up to date from format {version}: "
            f"{error.__cause__ or error}. Nothing is lost, and {target} holds the vault as it was."
        ) from error


def _require_room(vault: Path) -> None:
    """Every read tries the migration again, and must not fill the disk to see it fail."""
    needed = (vault / DATABASE_FILE).stat().st_size + _SPARE_BYTES
    if shutil.disk_usage(vault).free < needed:
        raise Unwritable(
            f"The vault in {vault} cannot be written, as its disk is full: bringing it up to date "
            f"takes {needed / 1e6:,.1f} MB for a snapshot. Make room and try again."
        )


def prune(vault: Path) -> None:
    taken = [path for path in folder_in(vault).iterdir() if not path.name.startswith(drafts.PREFIX)]
    for old in sorted(taken, key=lambda path: path.stat().st_mtime_ns)[:-KEPT]:
        if old.is_dir():
            shutil.rmtree(old)
        else:
            old.unlink()
