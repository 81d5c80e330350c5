"""What every screen shares: the open vault, its writes with undo, and news of changes."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from keepsake.records import Changes
from keepsake.ui import thumbnails
from keepsake.ui.tasks import Failed, Lane, LatestRead, Tasks
from keepsake.ui.widgets.feedback import Action, Toast
from keepsake.vault import Vault

T = TypeVar("T")

POLL_MS = 1000


class Workspace(QObject):
    # The vault was written to, by this window or by another process.
    changed = Signal()
    # Something was erased, here or by another process. Whoever holds a copy must let go of it.
    erased = Signal()

    def __init__(self, vault: Vault, tasks: Tasks, toast: Toast, parent: QObject) -> None:
        super().__init__(parent)
        self.vault = vault
        self.tasks = tasks
        self.toast = toast
        # Touched only in the write lane, so an undo always follows the write it takes back.
        self._undo: list[Changes] = []
        self._redo: list[Changes] = []
        self._version: int | None = None
        self._poll = LatestRead(tasks, self)
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self.look_for_changes)
        self._timer.start()
        self.look_for_changes()
        self._last_receipt: int | None = None
        self._reading_receipts = LatestRead(tasks, self)
        self.changed.connect(self._look_for_erasures)
        self._look_for_erasures()

    def stop_watching(self) -> None:
        self._timer.stop()

    def look_for_changes(self) -> None:
        if not self._poll.pending:
            # A failure is not reported: it would be again each second, and the next read tells.
            self._poll.run(self.vault.version, self._saw_version, lambda _: None)

    def saw_erasure(self, receipt: int) -> None:
        known, self._last_receipt = self._last_receipt, max(receipt, self._last_receipt or 0)
        if known is not None and receipt > known:
            self.tasks.run(Lane.WRITE, self, self._forget_undo)
            self.toast.clear()
            thumbnails.forget()
            self.erased.emit()

    def write(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Failed | None = None,
    ) -> None:
        def finish(outcome: tuple[T, int]) -> None:
            result, self._version = outcome
            if done:
                done(result)
            self.changed.emit()

        self.tasks.run(Lane.WRITE, self, lambda: (work(), self.vault.version()), finish, failed)

    def change(
        self,
        work: Callable[[], Changes],
        done: Callable[[], object] | None = None,
        failed: Failed | None = None,
    ) -> None:
        """A write that the person is offered to undo."""

        def record() -> Changes:
            if changes := work():
                self._undo.append(changes)
                self._redo.clear()
            return changes

        def announce(changes: Changes) -> None:
            if changes:
                self.toast.say(changes.description, Action("Undo", self.undo))
            if done:
                done()

        self.write(record, announce, failed)

    def undo(self) -> None:
        self._reverse(self._undo, self._redo, "Undone", Action("Redo", self.redo))

    def redo(self) -> None:
        self._reverse(self._redo, self._undo, "Redone", Action("Undo", self.undo))

    def _reverse(
        self, source: list[Changes], target: list[Changes], verb: str, back: Action
    ) -> None:
        def reverse() -> Changes | None:
            if not source:
                return None
            changes = source.pop()
            target.append(replace(self.vault.undo(changes), description=changes.description))
            return changes

        def announce(changes: Changes | None) -> None:
            if changes:
                self.toast.say(f"{verb}: {changes.description}", back)

        self.write(reverse, announce)

    def _forget_undo(self) -> None:
        self._undo.clear()
        self._redo.clear()

    def _look_for_erasures(self) -> None:
        def latest() -> int:
            return max((receipt.id for receipt in self.vault.erasures.receipts()), default=0)

        self._reading_receipts.run_next(latest, self.saw_erasure, lambda _: None)

    def _saw_version(self, version: int) -> None:
        known, self._version = self._version, version
        if known not in (None, version):
            self.changed.emit()


class Screen(QWidget):
    """A widget that reads the vault when it is shown, and again on each change while it is."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.workspace = workspace
        self.vault = workspace.vault
        self._reads: list[LatestRead] = []
        workspace.changed.connect(self._refresh_if_visible)
        workspace.erased.connect(self._start_afresh)

    def refresh(self) -> None:
        raise NotImplementedError

    def let_go(self) -> None:
        """After an erasure, drops whatever the `refresh` that follows would not replace."""

    def latest_read(self) -> LatestRead:
        self._reads.append(read := LatestRead(self.workspace.tasks, self))
        return read

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _start_afresh(self) -> None:
        for read in self._reads:
            read.drop()
        self.let_go()
        # Also while hidden, or what was erased would be there when it is next shown.
        self.refresh()

    def _refresh_if_visible(self) -> None:
        if self.isVisible():
            self.refresh()
