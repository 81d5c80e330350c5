"""`vault.backups` and `keepsake.restore`: the whole vault in one file, and back."""

from pathlib import Path

from keepsake.jobs import Job
from keepsake.records import Backup
from keepsake.store.database import Database


class Backups:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, file: str | Path, job: Job | None = None) -> Backup:
        """In a folder, it gets a name with the date. The extension is `.keepsake`."""
        raise NotImplementedError


def restore(
    file: str | Path,
    folder: str | Path | None = None,
    *,
    passphrase: str | None = None,
    replace: bool = False,
    job: Job | None = None,
) -> Backup:
    """Raises `Locked` if the backup or the vault needs a passphrase, or another one."""
    raise NotImplementedError
