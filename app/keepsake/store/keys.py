"""A locked vault's key. It is random, and kept in small databases that a secret opens.

So the slow key derivation runs once instead of for each connection, and a new passphrase does not
mean encrypting the whole vault again.
"""

import base64
import re
import secrets
import textwrap
import unicodedata
from contextlib import closing
from pathlib import Path

import sqlcipher3

from keepsake.errors import KeepsakeError, Locked
from keepsake.store import disk, remembering

KEY_FILE, RECOVERY_FILE = "key.db", "recovery.db"

_LONGEST_PASSPHRASE = 1000
# Base 32 has no 0, 1 or 8, so whoever types them means these.
_LOOKALIKES = str.maketrans("018", "OIB")


def is_locked(folder: Path) -> bool:
    return (folder / KEY_FILE).exists()


def new_key() -> str:
    """In hexadecimal."""
    return secrets.token_hex(32)


def checked(passphrase: str) -> str:
    if not passphrase:
        raise KeepsakeError("The passphrase is empty.")
    if len(passphrase) > _LONGEST_PASSPHRASE:
        raise KeepsakeError(f"A passphrase is at most {_LONGEST_PASSPHRASE:,} characters long.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in passphrase):
        raise KeepsakeError("The passphrase holds a character that is not text.")
    return passphrase


def set_passphrase(folder: Path, key: str, passphrase: str) -> None:
    _wrap(folder / KEY_FILE, key, checked(passphrase))


def new_recovery_key(folder: Path, key: str) -> str:
    """Any earlier one stops working."""
    secret = base64.b32encode(secrets.token_bytes(20)).decode()
    _wrap(folder / RECOVERY_FILE, key, secret)
    return "-".join(textwrap.wrap(secret, 4))


def read_key(folder: Path, secret: str | None) -> str:
    """By the passphrase or the recovery key or, with neither, from the system's keyring."""
    if not secret:
        if key := remembering.recalled(folder):
            return key
        raise Locked(f"The vault in {folder} is locked. Set KEEPSAKE_PASSPHRASE to open it.")
    key = _unwrap(folder / KEY_FILE, checked(secret))
    as_recovery_key = re.sub(r"[\W_]", "", secret).upper().translate(_LOOKALIKES)
    if not key and len(as_recovery_key) == 32 and (folder / RECOVERY_FILE).exists():
        key = _unwrap(folder / RECOVERY_FILE, as_recovery_key)
    if not key:
        raise Locked(f"That passphrase does not open the vault in {folder}.")
    return key


def _wrap(file: Path, key: str, secret: str) -> None:
    draft = file.with_suffix(".new")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    with closing(_connect(draft, secret)) as connection:
        connection.execute("PRAGMA journal_mode = MEMORY")
        connection.execute("CREATE TABLE vault (key TEXT NOT NULL)")
        connection.execute("INSERT INTO vault VALUES (?)", [key])
    disk.replace(draft, file)


def _unwrap(file: Path, secret: str) -> str | None:
    with closing(_connect(file, secret)) as connection:
        try:
            return str(connection.execute("SELECT key FROM vault").fetchone()[0])
        except sqlcipher3.DatabaseError:
            return None


def _connect(path: Path, secret: str) -> sqlcipher3.Connection:
    connection = sqlcipher3.connect(path, isolation_level=None)
    connection.execute("PRAGMA cipher_log_level = NONE")
    # Keyboards differ in how they spell an accent, and a pragma takes no parameters.
    quoted = unicodedata.normalize("NFC", secret).replace("'", "''")
    connection.execute(f"PRAGMA key = '{quoted}'")
    return connection
