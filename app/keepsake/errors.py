"""Errors whose message is written for the person, and can be shown as it is."""


class KeepsakeError(Exception):
    """Something could not be done; the message names the cause."""


class NotFound(KeepsakeError):
    """There is no memory or conversation with that id."""


class VaultError(KeepsakeError):
    """The vault cannot be opened or written."""


class Locked(VaultError):
    """The vault needs its passphrase, or that was not it."""


class Unwritable(VaultError):
    """The vault's disk is full, or its folder is read-only. It can still be read."""


class Damaged(VaultError):
    """The vault's database is not as it was written."""


class ModelError(KeepsakeError):
    """A model cannot be downloaded, converted or loaded."""


class OriginalMissing(KeepsakeError):
    """A memory's file is not where it was, or is not what it was. The memory itself is whole."""


class Cancelled(KeepsakeError):
    """The person stopped the job. What it had finished is kept."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")
