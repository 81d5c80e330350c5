"""One restore. The backup is checked, copied and made ready beside the vault, then swapped in."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import sqlcipher3

from keepsake.api import erased_since
from keepsake.errors import KeepsakeError, Locked, VaultError
from keepsake.ingest.topics import organise
from keepsake.jobs import Job
from keepsake.records import Backup
from keepsake.store import (
    backup_copying,
    backup_file,
    disk,
    drafts,
    keys,
    listing,
    locking,
    meta,
    schema,
    scrubbing,
    snapshots,
)
from keepsake.store.backup_copying import opened
from keepsake.store.chroma import ChromaIndex
from keepsake.store.database import Database, Sql
from keepsake.store.folder import DATABASE_FILE, SNAPSHOTS, explaining_errors, setup_lock


@dataclass(frozen=True, slots=True)
class _Key:
    value: str | None = None
    # None if it came from the keyring.
    passphrase: str | None = None
    # Those that a vault needs to be locked with it.
    files: Mapping[str, bytes] | None = None


class Restore:
    def __init__(self, file: Path, vault: Path, passphrases: Sequence[str], job: Job) -> None:
        self._file, self._vault, self._passphrases, self._job = file, vault, passphrases, job
        self._live = vault / DATABASE_FILE
        job.report("Checking the backup")
        self._manifest = backup_file.checked_manifest(file, schema.FORMAT_VERSION, job)
        self._key = self._backup_key = _Key()

    def run(self, may_replace: bool) -> Backup:
        with explaining_errors(self._vault):
            if locking.is_unsettled(self._vault):
                with setup_lock(self._vault):
                    locking.settle(self._vault)
            self._find_keys()
            if fault := backup_copying.fault_in(self._file, self._backup_key.value, self._job):
                raise KeepsakeError(f"{self._file} is damaged: {fault}.")
            if not self._live.exists() or not self._live.stat().st_size:
                return self._into_new()
            if backup_copying.fault_in(self._live, self._key.value, self._job, thorough=False):
                self._require(may_replace, "is damaged")
                return self._over_damaged()
            with self._database() as database, database.read() as sql:
                is_empty = not listing.any_memories(sql)
            self._require(may_replace or is_empty, "holds memories")
            if not self._key.value and (self._backup_key.value or (is_empty and self._passphrases)):
                self._lock_existing()
            with self._database() as database:
                return self._over_existing(database, may_replace)

    def _require(self, is_allowed: bool, state: str) -> None:
        if not is_allowed:
            raise KeepsakeError(
                f"The vault in {self._vault} {state}. Restore into a new folder, or use --replace."
            )

    def _database(self) -> closing[Database]:
        return closing(Database(self._vault, self._key.passphrase))

    def _find_keys(self) -> None:
        if keys.is_locked(self._vault):
            self._key = self._unlock(self._vault, f"The vault in {self._vault}")
        if not self._manifest.locked:
            return
        # The key outlasts a change of passphrase, so today's opens all of this vault's backups.
        if self._key.value and backup_copying.opens(self._file, self._key.value):
            self._backup_key = self._key
            return
        files = self._manifest.key_files
        if not files and self._file.parent.name == SNAPSHOTS:
            files = backup_file.key_files_in(self._file.parents[1])
        if keys.KEY_FILE not in files:
            raise KeepsakeError(f"{self._file} is a snapshot, which only its own vault can open.")
        with tempfile.TemporaryDirectory() as scratch:
            _put_key_files(files, Path(scratch))
            self._backup_key = replace(self._unlock(Path(scratch), str(self._file)), files=files)

    def _unlock(self, folder: Path, named: str) -> _Key:
        for passphrase in (*self._passphrases, None):
            with suppress(Locked):
                return _Key(keys.read_key(folder, passphrase), passphrase)
        if self._passphrases:
            raise Locked(f"{named} is locked, and that passphrase does not open it.")
        raise Locked(f"{named} is locked. Set KEEPSAKE_PASSPHRASE to open it.")

    def _key_to_lock_with(self) -> _Key:
        """The backup's, so that its recovery key holds too."""
        if self._backup_key.value or not self._passphrases:
            return self._backup_key
        key, passphrase = keys.new_key(), self._passphrases[0]
        with tempfile.TemporaryDirectory() as scratch:
            keys.set_passphrase(Path(scratch), key, passphrase)
            return _Key(key, passphrase, backup_file.key_files_in(Path(scratch)))

    def _lock_existing(self) -> None:
        key = self._key_to_lock_with()
        assert key.value and key.files  # noqa: PT018
        with setup_lock(self._vault):
            try:
                locking.stage(self._vault, None, key.value)
                _put_key_files(key.files, self._vault)
            except VaultError as error:
                raise VaultError(f"The restored vault must be locked. {error}") from error
            finally:
                locking.settle(self._vault)
        self._key = key
        self._job.notice("The vault is now locked.")

    def _into_new(self) -> Backup:
        self._vault.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(self._vault.iterdir()):
            self._vault.chmod(0o700)
        with setup_lock(self._vault):
            if self._live.exists() and self._live.stat().st_size:
                raise VaultError(f"Another program has just made a vault in {self._vault}.")
            if not self._key.value:
                self._key = self._key_to_lock_with()
            with self._staged() as file:
                result = self._make_ready(file, None)
                # An empty file under a new key is an empty vault, so a crash here does no harm.
                _put_key_files(self._key.files or {}, self._vault)
                for log in self._vault.glob(f"{DATABASE_FILE}-*"):
                    log.unlink()
                disk.replace(file, self._live)
        return result

    def _over_existing(self, database: Database, may_replace: bool) -> Backup:
        index = ChromaIndex(database)
        if not scrubbing.scrub(database, index, self._job):
            raise VaultError("Another program holds up an erasure. Close it, and try again.")
        kept: Path | None = None

        def keep_what_is_there() -> None:
            nonlocal kept
            with database.read() as sql:
                if meta.epoch(sql) != epoch:
                    raise VaultError("Something was erased meanwhile. Restore it again.")
                if not listing.any_memories(sql):
                    return
            self._require(may_replace, "holds memories")
            self._job.report("Keeping a snapshot")
            kept = self._name_to_keep("replaced", backup_file.SUFFIX)
            snapshots.take(self._vault, self._key.value, kept, self._job)

        # An erasure would otherwise clear away the draft, and miss the snapshot.
        with database.turn("scrub", self._job), self._staged() as file:
            with database.read() as live:
                epoch = meta.epoch(live)
                result = self._make_ready(file, live)
            with (
                opened(self._live, self._key.value) as live,
                opened(file, self._key.value) as staged,
            ):
                backup_copying.overwrite(live, staged, keep_what_is_there, self._job)
            snapshots.prune(self._vault)
        index.discard_if_stale()
        if result.erased:
            organise(database, Job())
        return replace(result, snapshot=str(kept) if kept else None)

    def _over_damaged(self) -> Backup:
        """No snapshot can be taken, so its files are set aside as they are."""
        if self._backup_key.value and not self._key.value:
            raise VaultError(
                f"The vault in {self._vault} is damaged, so it cannot be locked as the backup is. "
                "Restore into a new folder."
            )
        with setup_lock(self._vault):
            if backup_copying.is_open_elsewhere(self._live, self._key.value):
                raise VaultError(f"The vault in {self._vault} is damaged. Close it to replace it.")
            with self._staged() as file:
                try:
                    with opened(self._live, self._key.value) as live:
                        result = self._make_ready(file, live)
                except sqlcipher3.DatabaseError as error:
                    if not backup_copying.is_damage(error):
                        raise
                    self._job.notice("Whatever you have erased since the backup is back.")
                    result = self._make_ready(file, None)
                (kept := self._name_to_keep("damaged")).mkdir(mode=0o700)
                for part in sorted(self._vault.glob(f"{DATABASE_FILE}*")):
                    part.rename(kept / part.name)
                disk.replace(file, self._live)
            snapshots.prune(self._vault)
        return replace(result, snapshot=str(kept))

    def _name_to_keep(self, label: str, suffix: str = "") -> Path:
        name = f"{label}-{datetime.now():%Y-%m-%d-%H%M%S}{suffix}"
        return drafts.unused(snapshots.folder_in(self._vault) / name)

    @contextmanager
    def _staged(self) -> Iterator[Path]:
        """Among the snapshots, so that erasing and locking clear away what a crash leaves."""
        self._job.report("Copying the backup")
        with drafts.inside(snapshots.folder_in(self._vault)) as folder:
            file, key = folder / DATABASE_FILE, self._key.value
            backup_copying.copy(self._file, self._backup_key.value, file, key, self._job)
            with opened(file, key) as staged:
                schema.migrations.apply(staged)
            yield file

    def _make_ready(self, file: Path, live: Sql | None) -> Backup:
        erased, is_changed, key = 0, False, self._key.value
        with opened(file, key) as staged, staged.atomic():
            if live:
                erased, is_changed = erased_since.apply(live, staged, self._job)
                backup_copying.count_on_from(live, staged)
            backup_copying.begin_epoch(staged)
            count = listing.count_all(staged)
        if is_changed:
            with drafts.of(file) as draft, opened(file, key) as staged:
                staged.execute("VACUUM INTO ?", [str(draft)])
        self._job.raise_if_cancelled()
        size = self._file.stat().st_size
        return Backup(str(self._file), self._manifest.time, count, bool(key), size, erased)


def _put_key_files(files: Mapping[str, bytes], folder: Path) -> None:
    """The passphrase's last, as its coming is what locks a vault."""
    for name in backup_file.KEY_FILES:
        if name in files:
            with drafts.of(folder / name) as draft:
                draft.write_bytes(files[name])
