"""`vault.backups` and `keepsake.restore`: the whole vault in one file, and back."""

import os
from contextlib import closing
from datetime import datetime
from pathlib import Path

import sqlcipher3

from keepsake import paths
from keepsake.api.restoring import Restore
from keepsake.errors import Damaged, KeepsakeError, VaultError
from keepsake.jobs import Job
from keepsake.records import Backup
from keepsake.store import backup_copying, backup_file, drafts, listing, meta
from keepsake.store.database import Database
from keepsake.store.folder import DATABASE_FILE, SNAPSHOTS, connect, connect_without_writing
from keepsake.store.schema import FORMAT_VERSION


class Backups:
    def __init__(self, database: Database) -> None:
        self._database = database
        # A restore that crashed may have left a copy of what is erased.
        drafts.remove_abandoned(database.folder / SNAPSHOTS)

    def create(self, file: str | Path, job: Job | None = None) -> Backup:
        """In a folder, it gets a name with the date. The extension is `.keepsake`."""
        job = job or Job()
        vault, key = self._database.folder, self._database.key
        if self._database.locked and not key:
            raise VaultError("The vault has been closed.")
        # A full or read-only disk is just when a backup is wanted.
        opener = connect if self._database.is_writable() else connect_without_writing
        target = drafts.outside_vault(file, vault)
        with drafts.explaining_errors(target):
            target = _free_or_backup(target, is_folder=str(file).endswith(("/", os.sep)))
            try:
                with drafts.of(target) as draft:
                    job.report("Copying the vault")
                    key_files = backup_file.key_files_in(vault)
                    with closing(opener(vault / DATABASE_FILE, key)) as source:
                        backup_file.write(source, draft, bool(key), key_files, job)
                    job.report("Checking the backup")
                    made = backup_file.checked_manifest(draft, FORMAT_VERSION, job)
                    if fault := backup_copying.fault_in(draft, key, job):
                        raise _damaged(vault, fault)
                    with backup_copying.opened(draft, key) as sql:
                        count = listing.count_all(sql)
                        # A mistyped or unplugged vault opens as a new one.
                        if target.exists() and not meta.revision(sql):
                            raise KeepsakeError(
                                f"The vault in {vault} has never held a memory, "
                                f"so {target} is kept as it is."
                            )
                    job.raise_if_cancelled()
            except sqlcipher3.DatabaseError as error:
                if backup_copying.is_damage(error):
                    raise _damaged(vault, str(error)) from error
                raise KeepsakeError(f"{target} cannot be written: {error}.") from error
            return Backup(str(target), made.time, count, made.locked, target.stat().st_size)


def restore(
    file: str | Path,
    folder: str | Path | None = None,
    *,
    passphrase: str | None = None,
    replace: bool = False,
    job: Job | None = None,
) -> Backup:
    """Raises `Locked` if the backup or the vault needs a passphrase, or another one."""
    # Each is tried on both, as the backup's need not be the vault's.
    passphrases = [*filter(None, (passphrase, os.environ.get("KEEPSAKE_PASSPHRASE")))]
    source = Path(file).expanduser().resolve()
    return Restore(source, paths.chosen_vault(folder), passphrases, job or Job()).run(replace)


def _free_or_backup(target: Path, is_folder: bool) -> Path:
    if is_folder or target.is_dir():
        target.mkdir(mode=0o700, exist_ok=True)
        return drafts.unused(target / f"keepsake-{datetime.now():%Y-%m-%d}{backup_file.SUFFIX}")
    if target.exists() and not (target.is_file() and backup_file.manifest(target)):
        raise KeepsakeError(f"{target} exists and is not a backup. Choose another name.")
    return target


def _damaged(vault: Path, fault: str) -> Damaged:
    return Damaged(
        f"No backup was made, because the vault in {vault} is damaged ({fault}). "
        "Run `keepsake doctor`."
    )
