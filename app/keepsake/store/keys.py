"""A locked vault's key. It is random, and kept in a small database that the passphrase opens.

So the slow key derivation runs once instead of for each connection, and a new passphrase does not
mean encrypting the whole vault again.
"""

import secrets
import unicodedata
from contextlib import closing
from pathlib import Path

import sqlcipher3

from keepsake.errors import VaultError

KEY_FILE = "key.db"


def is_locked(folder: Path) -> bool:
    return (folder / KEY_FILE).exists()


def create_key(folder: Path, passphrase: str) -> None:
    draft = folder / f"{KEY_FILE}.new"
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    with closing(_connect(draft, passphrase)) as connection, connection:
        connection.execute("CREATE TABLE vault (key TEXT NOT NULL)")
        connection.execute("INSERT INTO vault VALUES (?)", [secrets.token_hex(32)])
    draft.replace(folder / KEY_FILE)


def read_key(folder: Path, passphrase: str | None) -> str:
    """The key in hexadecimal."""
    if not passphrase:
        raise VaultError(f"The vault in {folder} is locked. Set KEEPSAKE_PASSPHRASE to open it.")
    with closing(_connect(folder / KEY_FILE, passphrase)) as connection:
        try:
            return str(connection.execute("SELECT key FROM vault").fetchone()[0])
        except sqlcipher3.DatabaseError:
            raise VaultError(f"That passphrase does not open the vault in {folder}.") from None


def _connect(path: Path, passphrase: str) -> sqlcipher3.Connection:
    connection = sqlcipher3.connect(path)
    connection.execute("PRAGMA cipher_log_level = NONE")
    # Keyboards differ in how they spell an accent, and a pragma takes no parameters.
    quoted = unicodedata.normalize("NFC", passphrase).replace("'", "''")
    connection.execute(f"PRAGMA key = '{quoted}'")
    return connection
