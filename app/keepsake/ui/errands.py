"""Work that can be done only while the vault is closed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtWidgets import QWidget

from keepsake.jobs import Job
from keepsake.ui.lock.passphrases import RecoveryKeyDialog
from keepsake.vault import Lock


@dataclass(frozen=True, slots=True)
class Errand:
    step: str
    work: Callable[[Job], Any]
    # Given the window, and what `work` returned.
    done: Callable[[QWidget, Any], object]
    # The heading over an error.
    failure: str
    # What opens the vault afterwards.
    passphrase: str | None = field(default=None, repr=False)
    on_notice: Callable[[str], object] = lambda _: None


def locking(lock: Lock, passphrase: str) -> Errand:
    return Errand(
        "Encrypting your vault",
        lambda _: lock.set(passphrase),
        lambda window, key: RecoveryKeyDialog(window, key).open(),
        "The vault was not locked",
        passphrase,
    )
