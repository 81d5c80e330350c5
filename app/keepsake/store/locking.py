"""Encrypting or decrypting a whole vault. Call these under its set-up lock.

The new database is written beside the old. The key file's coming or going then decides which of
the two counts, so that after a crash the vault is wholly the one or the other.
"""

import shutil
from contextlib import closing, suppress
from pathlib import Path

import sqlcipher3

from keepsake.errors import VaultError
from keepsake.store import disk, keys
from keepsake.store.folder import DATABASE_FILE, INDEX, SNAPSHOTS, connect

# By whether it is encrypted.
_STAGED = {True: "encrypted.new", False: "decrypted.new"}


def encrypt(folder: Path, passphrase: str) -> str:
    """Returns the recovery key."""
    key = keys.new_key()
    try:
        stage(folder, None, key)
        recovery_key = keys.new_recovery_key(folder, key)
        keys.set_passphrase(folder, key, passphrase)
    finally:
        settle(folder)
    return recovery_key


def decrypt(folder: Path, key: str) -> None:
    try:
        stage(folder, key, None)
        (folder / keys.KEY_FILE).unlink()
        disk.sync(folder)
    finally:
        settle(folder)


def is_unsettled(folder: Path) -> bool:
    return any((folder / name).exists() for name in _STAGED.values())


def settle(folder: Path) -> None:
    """Completes or abandons what was begun."""
    if not is_unsettled(folder):
        return
    is_locked = keys.is_locked(folder)
    if not is_locked:
        (folder / keys.RECOVERY_FILE).unlink(missing_ok=True)
    for file in folder.glob(f"{_STAGED[not is_locked]}*"):
        file.unlink()
    if (staged := folder / _STAGED[is_locked]).exists():
        for name in (INDEX, SNAPSHOTS):
            with suppress(FileNotFoundError):
                shutil.rmtree(folder / name)
        disk.replace(staged, folder / DATABASE_FILE)


def stage(folder: Path, old_key: str | None, new_key: str | None) -> None:
    staged = folder / _STAGED[bool(new_key)]
    with closing(connect(folder / DATABASE_FILE, old_key)) as connection:
        if not is_alone(connection):
            raise VaultError(
                f"The vault in {folder} is open in a window or another program. Close that first."
            )
        recrypt(connection, staged, new_key)
    with closing(connect(staged, new_key)) as connection:
        if connection.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
            raise VaultError(f"The vault in {folder} is damaged. Run `keepsake doctor` first.")


def is_alone(connection: sqlcipher3.Connection) -> bool:
    """Leaves WAL mode, which folds the log in and works only for the sole connection."""
    try:
        connection.execute("PRAGMA busy_timeout = 2000")
        connection.execute("PRAGMA journal_mode = DELETE")
    except sqlcipher3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_BUSY":
            raise
        return False
    return True


def recrypt(source: sqlcipher3.Connection, target: Path, key: str | None) -> None:
    """Row by row from one key to the other, so that no plain text is written on the way."""
    target.touch(mode=0o600)
    source.execute("PRAGMA foreign_keys = OFF")
    source.execute("ATTACH ? AS staged KEY ?", [str(target), f"x'{key}'" if key else ""])
    source.execute("SELECT sqlcipher_export('staged')")
    (version,) = source.execute("PRAGMA main.user_version").fetchone()
    source.execute(f"PRAGMA staged.user_version = {version}")
