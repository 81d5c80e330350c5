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
        _stage(folder, None, key)
        recovery_key = keys.new_recovery_key(folder, key)
        keys.set_passphrase(folder, key, passphrase)
    finally:
        settle(folder)
    return recovery_key


def decrypt(folder: Path, key: str) -> None:
    try:
        _stage(folder, key, None)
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


def _stage(folder: Path, old_key: str | None, new_key: str | None) -> None:
    staged = folder / _STAGED[bool(new_key)]
    with closing(connect(folder / DATABASE_FILE, old_key)) as connection:
        try:
            # Leaving WAL mode folds the log in, and works only for the sole connection.
            connection.execute("PRAGMA busy_timeout = 2000")
            connection.execute("PRAGMA journal_mode = DELETE")
        except sqlcipher3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
            raise VaultError(
                f"The vault in {folder} is open in a window or another program. Close that first."
            ) from None
        staged.touch(mode=0o600)
        connection.execute("PRAGMA foreign_keys = OFF")
        connection.execute(
            "ATTACH ? AS staged KEY ?", [str(staged), f"x'{new_key}'" if new_key else ""]
        )
        connection.execute("SELECT sqlcipher_export('staged')")
        (version,) = connection.execute("PRAGMA main.user_version").fetchone()
        connection.execute(f"PRAGMA staged.user_version = {version}")
    with closing(connect(staged, new_key)) as connection:
        if connection.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
            raise VaultError(f"The vault in {folder} is damaged. Run `keepsake doctor` first.")
