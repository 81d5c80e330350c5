"""The files of a vault's folder, and how they are opened."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlcipher3
from filelock import FileLock

from keepsake.errors import Damaged, Unwritable, VaultError

DATABASE_FILE, INDEX, SNAPSHOTS = "keepsake.db", "index", "snapshots"
BUSY_SECONDS = 60

# With less than this free, a write that failed is put down to a full disk.
_FULL_BYTES = 1 << 20
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_REFUSED = (errno.EACCES, errno.EPERM, errno.EROFS)
_VFS_WITHOUT_LOCKS = "win32-none" if os.name == "nt" else "unix-none"


def connect(file: Path, key: str | None) -> sqlcipher3.Connection:
    return _connect(file, "", key)


def connect_without_writing(file: Path, key: str | None) -> sqlcipher3.Connection:
    """For one short read where SQLite cannot make its side files, and so nobody is writing."""
    log = file.with_name(f"{file.name}-wal")
    # A crash leaves its last commits in the log, which an immutable database would ignore.
    options = f"mode=ro&vfs={_VFS_WITHOUT_LOCKS}" if log.exists() else "immutable=1"
    return _connect(file, options, key, "locking_mode = EXCLUSIVE")


def _connect(file: Path, options: str, key: str | None, *pragmas: str) -> sqlcipher3.Connection:
    connection = sqlcipher3.connect(
        f"{file.absolute().as_uri()}?{options}" if options else file,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        uri=bool(options),
    )
    if key:
        connection.execute("PRAGMA cipher_log_level = NONE")
        connection.execute(f"PRAGMA key = \"x'{key}'\"")
    try:
        for pragma in (*pragmas, "foreign_keys = ON", "secure_delete = ON", "cache_size = -16000"):
            connection.execute(f"PRAGMA {pragma}")
    except BaseException:
        connection.close()
        raise
    return connection


def setup_lock(folder: Path) -> FileLock:
    """Held to create, open, migrate or encrypt the vault."""
    return FileLock(folder / "setup.lock", mode=0o600)


@contextmanager
def explaining_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlcipher3.DatabaseError, OSError) as error:
        raise _explained(folder, error) from error


def is_read_only(folder: Path) -> bool:
    """A vault that is yet to be made goes by the folder that it is to be made in."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))  # noqa: PTH110
    paths = [nearest, *nearest.glob(f"{DATABASE_FILE}*")]
    return not all(os.access(path, os.W_OK) for path in paths)


def way_back(folder: Path) -> str:
    """What to do about a database that cannot be repaired."""
    advice = (
        "Keep a copy of the folder, then bring back your latest backup with "
        "`keepsake --vault NEW_FOLDER restore FILE`."
    )
    if snapshots := sorted((folder / SNAPSHOTS).glob("*")):
        return f"{advice} This snapshot from before an update will also do: {snapshots[-1]}"
    return f"{advice} With no backup, import your originals into a new vault."


def _explained(folder: Path, error: Exception) -> VaultError:
    code, number = getattr(error, "sqlite_errorname", ""), getattr(error, "errno", None)
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return Damaged(
            f"The vault in {folder} is damaged ({error}). If `keepsake doctor` cannot repair it: "
            + way_back(folder)
        )
    is_refusal = number in _REFUSED or code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN"))
    if is_refusal and is_read_only(folder):
        return Unwritable(
            f"The vault in {folder} cannot be written, as its folder or disk is read-only. "
            "Give yourself permission to write there, or copy the folder to another place."
        )
    # By the message, since copying a database to encrypt it loses the code.
    is_refused_by_disk = str(error) == "disk I/O error"
    has_failed = is_refused_by_disk or number in _NO_ROOM or code == "SQLITE_CANTOPEN"
    if str(error) == "database or disk is full" or (has_failed and _is_full(folder)):
        return Unwritable(
            f"The vault in {folder} cannot be written, as its disk is full. "
            "Make room and try again. What was saved before is safe."
        )
    # SQLite does not tell a quota or a limit on a file's size from a fault in the disk.
    if is_refused_by_disk:
        return Unwritable(
            f"The vault in {folder} got an error from its disk. "
            "Your quota may be full, or the disk may be failing or unplugged."
        )
    return VaultError(f"The vault in {folder} cannot be used: {error}")


def _is_full(folder: Path) -> bool:
    with suppress(OSError):
        return shutil.disk_usage(folder).free < _FULL_BYTES
    return False
