"""Asks which backup is to replace the vault."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

from PySide6.QtWidgets import QFileDialog, QWidget

from keepsake.errors import KeepsakeError, Locked
from keepsake.jobs import Job
from keepsake.records import Backup
from keepsake.ui import wording
from keepsake.ui.errands import Errand
from keepsake.ui.lock.passphrases import WRONG, PassphraseDialog, Typed
from keepsake.ui.tasks import Tasks
from keepsake.ui.widgets.dialogs import Dialog, ask_for_paths
from keepsake.ui.widgets.text import one_line
from keepsake.vault import Lock, restore


def ask_to_restore(
    tasks: Tasks, parent: QWidget, lock: Lock, run: Callable[[Errand], object]
) -> None:
    def confirm(files: list[str]) -> None:
        dialog = PassphraseDialog(
            tasks,
            parent,
            f"Restore “{one_line(PurePath(files[0]).name, 60)}”?",
            "It replaces all that this vault holds, of which a snapshot is kept. What you have "
            "erased since stays erased.",
            "Replace my vault",
            partial(_errand, lock, files[0]),
            run,
            current="Passphrase" if lock.is_set else "The backup's passphrase, if it has one",
        )
        dialog.cancel.setDefault(True)
        dialog.open()

    mode, pattern = QFileDialog.FileMode.ExistingFile, "Backups (*.keepsake);;All files (*)"
    ask_for_paths(parent, "Restore a backup", mode, confirm, pattern)


def _errand(lock: Lock, file: str, typed: Typed) -> Errand:
    def work(job: Job) -> Backup:
        try:
            return restore(file, lock.folder, passphrase=passphrase, replace=True, job=job)
        except Locked:
            raise KeepsakeError("The backup is locked, and needs its own passphrase.") from None

    def done(window: QWidget, backup: Backup) -> None:
        held = f"The vault holds {wording.memories(backup.memories)}"
        lines = [f"{held}, from the backup made {wording.moment(backup.time)}.", *notices]
        if backup.erased:
            lines.append(f"Left out, as erased since: {wording.memories(backup.erased)}.")
        if backup.snapshot:
            lines.append(f"What it held before is in {backup.snapshot}.")
        Dialog(window, "The backup is restored", "\n\n".join(lines), cancel="Close").open()

    if lock.is_set and not lock.opens(typed.current):
        raise Locked(WRONG)
    passphrase = typed.current or None
    notices: list[str] = []
    return Errand("Restoring", work, done, "Nothing was restored", passphrase, notices.append)
