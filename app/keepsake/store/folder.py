"""The files of a vault's folder, and how they are opened."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlcipher3
from filelock import FileLock

from keepsake.errors import VaultError

DATABASE_FILE, INDEX, SNAPSHOTS = "keepsake.db", "index", "snapshots"
BUSY_SECONDS = 60


def connect(file: Path, key: str | None) -> sqlcipher3.Connection:
    connection = sqlcipher3.connect(
        file, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    if key:
        connection.execute("PRAGMA cipher_log_level = NONE")
        connection.execute(f"PRAGMA key = \"x'{key}'\"")
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "cache_size = -16000"):
        connection.execute(f"PRAGMA {pragma}")
    return connection


def setup_lock(folder: Path) -> FileLock:
    """Held to create, open, migrate or encrypt the vault."""
    return FileLock(folder / "setup.lock", mode=0o600)


@contextmanager
def explaining_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlcipher3.DatabaseError, OSError) as error:
        raise VaultError(f"The vault in {folder} cannot be used: {error}") from error
