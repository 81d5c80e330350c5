"""A locked vault's key in the system's keyring, which is asked only if the person put it there."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

from keepsake.errors import KeepsakeError

_SERVICE = "Keepsake"
# Holds the name of the keyring's entry, so that the vault can be moved.
_MARKER = "remembered"


def is_remembered(folder: Path) -> bool:
    return (folder / _MARKER).exists()


def remember(folder: Path, key: str) -> None:
    entry = _entry(folder) or f"vault-{secrets.token_hex(8)}"
    with _keyring() as keyring:
        keyring.set_password(_SERVICE, entry, key)
    (folder / _MARKER).touch(mode=0o600)
    (folder / _MARKER).write_text(entry)


def recalled(folder: Path) -> str | None:
    """None also if the keyring cannot be reached, as over SSH: the passphrase still serves."""
    if entry := _entry(folder):
        with suppress(KeepsakeError), _keyring() as keyring:
            key: str | None = keyring.get_password(_SERVICE, entry)
            return key
    return None


def forget(folder: Path) -> None:
    if entry := _entry(folder):
        with _keyring() as keyring:
            if keyring.get_password(_SERVICE, entry):
                keyring.delete_password(_SERVICE, entry)
    (folder / _MARKER).unlink(missing_ok=True)


def _entry(folder: Path) -> str | None:
    return (folder / _MARKER).read_text() if is_remembered(folder) else None


@contextmanager
def _keyring() -> Iterator[ModuleType]:
    import keyring
    import keyring.errors

    try:
        yield keyring
    except keyring.errors.NoKeyringError:
        raise KeepsakeError("This system has no keyring that Keepsake can reach.") from None
    except keyring.errors.KeyringError as error:
        raise KeepsakeError(f"The system's keyring cannot be used: {error}") from error
