"""`keepsake.Lock`: a vault's passphrase. It works from outside, as a locked vault is not open."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from keepsake import paths
from keepsake.errors import KeepsakeError, Locked
from keepsake.records import SHORTEST_PASSPHRASE
from keepsake.store import keys, locking, remembering
from keepsake.store.database import Database
from keepsake.store.folder import explaining_errors, setup_lock


class Lock:
    """Wherever the current passphrase is asked for, the recovery key will do."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = paths.chosen_vault(folder)

    @property
    def is_set(self) -> bool:
        return keys.is_locked(self.folder)

    @property
    def has_recovery_key(self) -> bool:
        return self.is_set and (self.folder / keys.RECOVERY_FILE).exists()

    @property
    def is_remembered(self) -> bool:
        return remembering.is_remembered(self.folder)

    def set(self, passphrase: str) -> str:
        """Encrypts the vault, which nothing may have open. Returns the recovery key."""
        _check_new(passphrase)
        if not self.is_set:
            Database(self.folder).close()
        with self._changing():
            if self.is_set:
                raise KeepsakeError(f"The vault in {self.folder} has a passphrase already.")
            return locking.encrypt(self.folder, passphrase)

    def remove(self, passphrase: str) -> None:
        """Decrypts the vault, which nothing may have open."""
        with self._opened(passphrase) as key:
            remembering.forget(self.folder)
            locking.decrypt(self.folder, key)

    def opens(self, passphrase: str) -> bool:
        try:
            with self._opened(passphrase):
                return True
        except Locked:
            return False

    def change(self, passphrase: str, new: str) -> None:
        _check_new(new)
        with self._opened(passphrase) as key:
            keys.set_passphrase(self.folder, key, new)

    def new_recovery_key(self, passphrase: str) -> str:
        """The earlier one stops working."""
        with self._opened(passphrase) as key:
            return keys.new_recovery_key(self.folder, key)

    def remember(self, passphrase: str) -> None:
        """Keeps the key in the system's keyring, so that the vault opens without asking."""
        with self._opened(passphrase) as key:
            remembering.remember(self.folder, key)

    def forget(self) -> None:
        with explaining_errors(self.folder):
            remembering.forget(self.folder)

    @contextmanager
    def _opened(self, passphrase: str) -> Iterator[str]:
        """Never by the keyring: whoever sits down at the machine must not be able to do these."""
        if not self.is_set:
            raise KeepsakeError(f"The vault in {self.folder} has no passphrase.")
        if not passphrase:
            raise Locked("The passphrase is empty.")
        with self._changing():
            yield keys.read_key(self.folder, passphrase)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with explaining_errors(self.folder), setup_lock(self.folder):
            locking.settle(self.folder)
            yield


def _check_new(passphrase: str) -> None:
    if len(keys.checked(passphrase)) < SHORTEST_PASSPHRASE:
        raise KeepsakeError(f"A passphrase needs at least {SHORTEST_PASSPHRASE} characters.")
