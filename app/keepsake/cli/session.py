"""What every command works with: the vault, opened on first use, and a job that shows progress."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from keepsake import paths
from keepsake.cli.terminal import ProgressLine
from keepsake.errors import Locked
from keepsake.jobs import Job

if TYPE_CHECKING:
    from keepsake.vault import Lock, Vault


class Session:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._vault: Vault | None = None
        self.demo = False
        self.progress = ProgressLine()

    @property
    def folder(self) -> Path:
        return paths.chosen_vault(
            self._folder or (paths.vault_folder("demo") if self.demo else None)
        )

    @property
    def vault(self) -> "Vault":
        if self._vault is None:
            from keepsake.vault import Vault

            try:
                self._vault = Vault.demo(self._folder) if self.demo else Vault(self._folder)
            except Locked:
                if self.demo or os.environ.get("KEEPSAKE_PASSPHRASE") or not sys.stdin.isatty():
                    raise
                self._vault = Vault(self._folder, passphrase=ask_passphrase())
        return self._vault

    @property
    def lock(self) -> "Lock":
        from keepsake.vault import Lock

        return Lock(self._folder)

    @contextmanager
    def job(self) -> Iterator[Job]:
        """Ctrl+C cancels it, which keeps what is done. A second one does not wait."""
        job = Job(self.progress.show, self.progress.notice)

        def cancel(*_: object) -> None:
            signal.signal(signal.SIGINT, usual)
            job.cancel()

        usual = signal.signal(signal.SIGINT, cancel)
        try:
            yield job
        finally:
            signal.signal(signal.SIGINT, usual)
            self.progress.clear()

    def close(self) -> None:
        if self._vault:
            self._vault.close()


def ask_passphrase(is_new: bool = False) -> str:
    question = "New passphrase" if is_new else "Passphrase"
    return str(click.prompt(question, hide_input=True, confirmation_prompt=is_new, err=True))


pass_session = click.make_pass_decorator(Session)
