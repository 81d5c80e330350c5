"""Opening a vault, and the transactions in which all reading and writing is done."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlcipher3
from filelock import FileLock, Timeout
from sqlite_utils import Database as Sql

from keepsake.errors import VaultError
from keepsake.jobs import Job
from keepsake.store import keys
from keepsake.store.schema import FORMAT_VERSION, migrations

__all__ = ["Database", "Sql"]

DATABASE_FILE = "keepsake.db"
_BUSY_SECONDS = 60


class Database:
    """Any number of threads read at once, each from a snapshot; one at a time writes."""

    def __init__(self, folder: Path, passphrase: str | None = None) -> None:
        self.folder = folder
        self._write_lock = threading.Lock()
        self._watch_lock = threading.Lock()
        self._idle_readers: list[Sql] = []
        self._closed = False
        with self._explaining_errors():
            if not (folder / DATABASE_FILE).exists():
                self._create(passphrase)
            self.locked = keys.is_locked(folder)
            self._key = keys.read_key(folder, passphrase) if self.locked else None
            self._writer = self._connect()
            try:
                self._migrate()
            except BaseException:
                self._writer.close()
                raise
            self._watcher = self._connect()

    @contextmanager
    def read(self) -> Iterator[Sql]:
        with self._explaining_errors():
            try:
                sql = self._idle_readers.pop()
            except IndexError:
                sql = self._connect()
            try:
                sql.begin()
                yield sql
            finally:
                sql.rollback()
                if self._closed:
                    sql.close()
                else:
                    self._idle_readers.append(sql)

    @contextmanager
    def write(self) -> Iterator[Sql]:
        with self._write_lock, self._explaining_errors():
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
            with self._explaining_errors(), suppress(Timeout):
                lock.acquire(timeout=0.2)
        try:
            yield
        finally:
            lock.release()

    def version(self) -> int:
        """Changes with each commit, by this process or another."""
        with self._watch_lock, self._explaining_errors():
            return int(self._watcher.execute("PRAGMA data_version").fetchone()[0])

    def close(self) -> None:
        with self._write_lock, self._watch_lock:
            self._closed = True
            while self._idle_readers:
                self._idle_readers.pop().close()
            self._watcher.close()
            self._writer.close()

    def _create(self, passphrase: str | None) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that holds other things is not ours to close off; the files are private anyway.
        if not any(self.folder.iterdir()):
            self.folder.chmod(0o700)
        with self._setup_lock():
            if (self.folder / DATABASE_FILE).exists():
                return
            if passphrase and not keys.is_locked(self.folder):
                keys.create_key(self.folder, passphrase)
            # SQLite gives its journal files the mode of this one.
            (self.folder / DATABASE_FILE).touch(mode=0o600)

    def _connect(self) -> Sql:
        if self._closed:
            raise VaultError("The vault has been closed.")
        connection = sqlcipher3.connect(
            self.folder / DATABASE_FILE,
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        if self._key:
            connection.execute(f"PRAGMA key = \"x'{self._key}'\"")
        for pragma in ("foreign_keys = ON", "secure_delete = ON", "cache_size = -16000"):
            connection.execute(f"PRAGMA {pragma}")
        return Sql(connection, execute_plugins=False)

    def _migrate(self) -> None:
        version = self._writer.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise VaultError(
                f"The vault in {self.folder} was written by a newer Keepsake (format {version}; "
                f"this one reads up to {FORMAT_VERSION}). Update Keepsake to open it. "
                "Nothing was changed."
            )
        if version < FORMAT_VERSION:
            with self._setup_lock():
                self._writer.enable_wal()
                migrations.apply(self._writer)

    def _setup_lock(self) -> FileLock:
        return FileLock(self.folder / "setup.lock", mode=0o600)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlcipher3.DatabaseError, OSError) as error:
            raise VaultError(f"The vault in {self.folder} cannot be used: {error}") from error
