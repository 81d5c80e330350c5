"""The backups that Keepsake takes by itself, before it migrates or replaces a vault."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from keepsake.errors import VaultError
from keepsake.jobs import Job
from keepsake.store import backup_file, drafts
from keepsake.store.folder import DATABASE_FILE, SNAPSHOTS, connect

KEPT = 3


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
    target = folder_in(vault) / f"format-{version}{backup_file.SUFFIX}"
    take(vault, key, target, Job())
    prune(vault)
    try:
        yield
    except Exception as error:
        raise VaultError(
            f"The vault in {vault} could not be brought up to date from format {version}: {error}. "
            f"Nothing is lost, and {target} holds the vault as it was."
        ) from error


def prune(vault: Path) -> None:
    taken = [path for path in folder_in(vault).iterdir() if not path.name.startswith(drafts.PREFIX)]
    for old in sorted(taken, key=lambda path: path.stat().st_mtime_ns)[:-KEPT]:
        if old.is_dir():
            shutil.rmtree(old)
        else:
            old.unlink()
