"""Exports and verifies audits, with progress in the sidebar."""

from datetime import date
from functools import partial

from PySide6.QtWidgets import QFileDialog, QWidget

from keepsake.jobs import Job
from keepsake.records import AuditSummary, Filter, Verification
from keepsake.ui import wording
from keepsake.ui.audit.choosing import Scope, ask_for_scope, choices_in
from keepsake.ui.runner import Runner
from keepsake.ui.tasks import LatestRead
from keepsake.ui.widgets.controls import Button, Glyph, Handler, menu
from keepsake.ui.widgets.dialogs import Dialog, ask_for_paths, ask_where_to_save
from keepsake.ui.widgets.layouts import STRETCH, column, row
from keepsake.ui.widgets.text import Label, one_line
from keepsake.ui.workspace import Workspace


class Auditor(Runner):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, "auditProgress")
        self._audit = workspace.vault.audit
        self._parent = parent
        self._read = LatestRead(workspace.tasks, self)

    def button(self) -> Button:
        entries: dict[str, Handler] = {
            "Export audit…": partial(self.export, Scope()),
            "Verify an audit…": self._choose_file_to_verify,
            "Verify the history": self._verify,
        }
        button = Button("Memory audit", look="menu", name="audit")
        button.setMenu(menu(button, entries))
        return button

    def export(self, scope: Scope) -> None:
        ask = partial(ask_for_scope, self._parent, scope, self._choose_file_to_write)
        self._read.run(partial(choices_in, self._workspace.vault), ask)

    def _choose_file_to_write(self, about: str, where: Filter, suffix: str) -> None:
        def write(file: str) -> None:
            export = partial(self._audit.export, file, about=about or None, where=where)
            self._start("Exporting the audit", lambda job: export(job=job), self._exported)

        name = f"Keepsake audit {date.today()}.{suffix}"
        ask_where_to_save(self._parent, "Export audit", name, write)

    def _exported(self, summary: AuditSummary) -> None:
        held = f"{wording.memories(summary.memories)} and {wording.count(summary.facts, 'fact')}"
        self._say_saved(summary.file, held)

    def _choose_file_to_verify(self) -> None:
        ask_for_paths(
            self._parent,
            "Verify an audit",
            QFileDialog.FileMode.ExistingFile,
            lambda paths: self._verify(paths[0]),
            "JSON audits (*.json)",
        )

    def _verify(self, file: str | None = None) -> None:
        def verify(job: Job) -> Verification:
            found = self._audit.verify(file)
            job.raise_if_cancelled()
            return found

        self._start("Verifying", verify, self._verified)

    def _verified(self, found: Verification) -> None:
        if found.ok:
            title, text = "Verified", "Every check passed."
        elif found.problems:
            title, text = "Not verified", "Something does not match."
        else:
            title, text = "Not verified", "Not everything could be checked."
        lines = [
            row(
                column(Glyph(icon, color=color), STRETCH),
                label := Label(one_line(sentence, 600), wrap=True),
                gap=10,
                grow=label,
            )
            for sentences, icon, color in (
                (found.problems, "warning", "danger"),
                (found.unchecked, "info", "muted"),
                (found.checked, "check", "accent"),
            )
            for sentence in sentences
        ]
        Dialog(self._parent, title, text, *lines, cancel="Close").open()
