"""Opening a vault, and the transactions in which all reading and writing is done."""

import errno
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlite_utils import Database as Sql

from keepsake.errors import Unwritable, VaultError
from keepsake.jobs import Job
from keepsake.store import keys, locking, snapshots
from keepsake.store.folder import (
    BUSY_SECONDS,
    DATABASE_FILE,
    connect,
    connect_without_writing,
    explaining_errors,
    is_read_only,
    setup_lock,
)
from keepsake.store.schema import FORMAT_VERSION, migrations, read_as_current

__all__ = ["Database", "Sql"]

_READER_PATIENCE_SECONDS = 10


class Database:
    """Any number of threads read at once, each from a snapshot; one at a time writes."""

    def __init__(self, folder: Path, passphrase: str | None = None) -> None:
        self.folder = folder
        self._write_lock = threading.Lock()
        self._watch_lock = threading.Lock()
        self._idle_readers: list[Sql] = []
        self._closed = False
        # False while a full or read-only disk lets it be read and no more.
        self._is_attached = False
        try:
            with explaining_errors(self.folder):
                self._open(passphrase)
        except Unwritable:
            if not self._opens_for_reading(passphrase):
                raise

    @contextmanager
    def read(self) -> Iterator[Sql]:
        is_writable = self.is_writable()
        with explaining_errors(self.folder):
            try:
                sql = self._idle_readers.pop()
            except IndexError:
                sql = self._connect(is_writable)
            try:
                if not is_writable:
                    read_as_current(sql)
                sql.begin()
                yield sql
            finally:
                sql.rollback()
                if self._closed or not is_writable:
                    sql.close()
                else:
                    self._idle_readers.append(sql)

    @contextmanager
    def write(self) -> Iterator[Sql]:
        with self._write_lock, explaining_errors(self.folder):
            self._attach_again()
            # A deferred transaction fails without waiting if another process writes meanwhile.
            self._writer.execute("BEGIN IMMEDIATE")
            try:
                yield self._writer
                self._writer.commit()
            finally:
                self._writer.rollback()

    @contextmanager
    def turn(self, name: str, job: Job) -> Iterator[None]:
        """Waits until no other thread or process is at the work of that name."""
        lock = FileLock(self.folder / f"{name}.lock", mode=0o600)
        while not lock.is_locked:
            job.raise_if_cancelled()
            with explaining_errors(self.folder), suppress(Timeout):
                lock.acquire(timeout=0.2)
        try:
            yield
        finally:
            lock.release()

    def is_writable(self) -> bool:
        """False from being opened on a full or read-only disk until that is put right."""
        if not self._is_attached:
            with self._write_lock, suppress(Unwritable), explaining_errors(self.folder):
                self._attach_again()
        return self._is_attached

    def version(self) -> int:
        """Changes with each commit, by this process or another."""
        if not self.is_writable():
            return 0
        with self._watch_lock, explaining_errors(self.folder):
            return int(self._watcher.execute("PRAGMA data_version").fetchone()[0])

    def compact(self) -> bool:
        """Rewrites the file and empties its log. False if a reader keeps the old pages in use.

        `secure_delete` is not enough: a page that was split keeps copies of the rows that left it.
        """
        with self._write_lock, explaining_errors(self.folder):
            self._attach_again()
            run = self._writer.execute
            # The copy would otherwise be held in memory, or in a folder that is not the vault.
            run("PRAGMA temp_store = FILE")
            run(f"PRAGMA temp_store_directory = {self._writer.quote(str(self.folder))}")
            try:
                run("VACUUM")
                run(f"PRAGMA busy_timeout = {1000 * _READER_PATIENCE_SECONDS}")
                return not run("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]
            finally:
                run("PRAGMA temp_store = MEMORY")
                run(f"PRAGMA busy_timeout = {1000 * BUSY_SECONDS}")

    def close(self) -> None:
        with self._write_lock, self._watch_lock:
            self._closed, self.key = True, None
            while self._idle_readers:
                self._idle_readers.pop().close()
            if self._is_attached:
                self._watcher.close()
                self._writer.close()

    def _open(self, passphrase: str | None) -> None:
        file = self.folder / DATABASE_FILE
        if not file.exists():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # A folder with other things in it is not ours to close off; the files are private.
            if not any(self.folder.iterdir()):
                self.folder.chmod(0o700)
        with setup_lock(self.folder):
            locking.settle(self.folder)
            if not file.exists():
                if passphrase and not keys.is_locked(self.folder):
                    keys.set_passphrase(self.folder, keys.new_key(), passphrase)
                # SQLite gives its journal files the mode of this one.
                file.touch(mode=0o600)
            self._unlock(passphrase)
            self._attach()

    def _opens_for_reading(self, passphrase: str | None) -> bool:
        with explaining_errors(self.folder):
            if not (self.folder / DATABASE_FILE).exists() or locking.is_unsettled(self.folder):
                return False
            self._unlock(passphrase)
            with closing(self._connect(is_writable=False)) as sql:
                return bool(0 < sql.execute("PRAGMA user_version").fetchone()[0] <= FORMAT_VERSION)

    def _unlock(self, passphrase: str | None) -> None:
        self.locked = keys.is_locked(self.folder)
        self.key = keys.read_key(self.folder, passphrase) if self.locked else None

    def _attach(self) -> None:
        # SQLite would carry on, and leave side files as read-only as the database.
        if is_read_only(self.folder):
            raise PermissionError(errno.EACCES, "Permission denied")
        self._writer = self._connect()
        try:
            self._migrate()
            self._watcher = self._connect()
        except BaseException:
            self._writer.close()
            raise
        self._is_attached = True

    def _attach_again(self) -> None:
        if not self._is_attached:
            with setup_lock(self.folder):
                self._attach()

    def _connect(self, is_writable: bool = True) -> Sql:
        if self._closed:
            raise VaultError("The vault has been closed.")
        opener = connect if is_writable else connect_without_writing
        return Sql(opener(self.folder / DATABASE_FILE, self.key), execute_plugins=False)

    def _migrate(self) -> None:
        version = self._writer.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise VaultError(
                f"The vault in {self.folder} was written by a newer Keepsake (format {version}; "
                f"this one reads up to {FORMAT_VERSION}). Update Keepsake to open it. "
                "Nothing was changed."
            )
        self._writer.enable_wal()
        if version == 0:
            migrations.apply(self._writer)
        elif version < FORMAT_VERSION:
            with snapshots.around_migration(self.folder, self.key, version):
                migrations.apply(self._writer)
        # Only once it has read in WAL mode does a connection show others that the vault is open.
        self._writer.execute("PRAGMA user_version").fetchall()
