"""Makes backups and exports, and has the vault checked, with progress in the sidebar."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from keepsake.errors import KeepsakeError
from keepsake.records import Backup, Export, Finding
from keepsake.ui import wording
from keepsake.ui.runner import Runner
from keepsake.ui.safekeeping.findings import show_findings
from keepsake.ui.widgets.dialogs import Dialog, ask_for_paths, ask_where_to_save
from keepsake.ui.workspace import Workspace


class Safekeeper(Runner):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, "safekeepingProgress")
        self._vault = workspace.vault
        self._parent = parent

    def back_up(self) -> None:
        def create(file: str) -> None:
            work = partial(self._vault.backups.create, file)
            self._start("Backing up", work, made, partial(self._explain, "No backup was made"))

        def made(backup: Backup) -> None:
            state = "encrypted" if backup.locked else "not encrypted"
            self._say_saved(backup.file, f"{wording.memories(backup.memories)}, {state}")

        ask_where_to_save(self._parent, "Back up", f"{_name('backup')}.keepsake", create)

    def export_to_file(self, suffix: str) -> None:
        name = f"{_name('export')}.{suffix}"
        self._warn(partial(ask_where_to_save, self._parent, "Export", name, self._export))

    def export_to_folder(self) -> None:
        def export(folders: list[str]) -> None:
            self._export(str(Path(folders[0], _name("export"))))

        mode = QFileDialog.FileMode.Directory
        self._warn(partial(ask_for_paths, self._parent, "Export into a folder", mode, export))

    def check(self) -> None:
        def checked(findings: list[Finding]) -> None:
            self._workspace.changed.emit()
            show_findings(self._parent, findings)

        self._start("Checking", lambda job: self._vault.doctor.examine(job=job), checked)

    def _warn(self, go_on: Callable[[], None]) -> None:
        Dialog(
            self._parent,
            "An export is not encrypted",
            "Anybody who gets hold of it can read all your memories, even if this vault has a "
            "passphrase. Erasing a memory later does not reach it.",
            verb="Choose where to save",
            then=go_on,
        ).open()

    def _export(self, target: str) -> None:
        def written(export: Export) -> None:
            self._say_saved(export.file, f"{wording.memories(export.memories)}, not encrypted")

        write, failed = self._vault.exports.write, partial(self._explain, "Nothing was exported")
        self._start("Exporting", lambda job: write(target, job=job), written, failed)

    def _explain(self, title: str, error: KeepsakeError) -> None:
        """Not in a toast: whoever missed it would believe that they have a copy."""
        Dialog(self._parent, title, str(error), cancel="Close").open()


def _name(what: str) -> str:
    return f"Keepsake {what} {date.today()}"
