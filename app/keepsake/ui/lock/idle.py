"""Notices that a locked vault's window has been left alone."""

import time

from PySide6.QtCore import QObject, QTimer, Signal

from keepsake.ui.tasks import LatestRead
from keepsake.ui.upkeep.presence import Presence
from keepsake.ui.workspace import POLL_MS, Workspace
from keepsake.vault import Vault

SETTING = "idle_minutes"
DEFAULT_MINUTES = 10


def idle_minutes(vault: Vault) -> int:
    """0 for never."""
    return int(vault.settings.get(SETTING, DEFAULT_MINUTES)) if vault.lock.is_set else 0


class IdleWatch(QObject):
    went_idle = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.minutes = 0
        # By the wall clock, as the monotonic one stands still while the computer sleeps.
        self.last_input = time.time()
        self._vault = workspace.vault
        self._read = LatestRead(workspace.tasks, self)
        timer = QTimer(self, interval=POLL_MS)
        timer.timeout.connect(self._check)
        timer.start()
        Presence(self).noticed.connect(self._note_input)
        workspace.changed.connect(self._read_minutes)
        self._read_minutes()

    def restart(self) -> None:
        self.last_input = time.time()

    def _read_minutes(self) -> None:
        def keep(minutes: int) -> None:
            self.minutes = minutes

        self._read.run_next(lambda: idle_minutes(self._vault), keep, lambda _: None)

    def _note_input(self) -> None:
        # The key that wakes the computer may come before the timer does.
        self._check()
        self.restart()

    def _check(self) -> None:
        if self.minutes and time.time() - self.last_input >= 60 * self.minutes:
            self.went_idle.emit()
