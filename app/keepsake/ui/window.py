"""The window itself: which vault is open, files dropped on it, and closing."""

from collections.abc import Callable
from concurrent.futures import wait
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from keepsake.errors import KeepsakeError
from keepsake.paths import vault_folder
from keepsake.ui import theme
from keepsake.ui.shell import Shell
from keepsake.ui.tasks import Lane, Tasks
from keepsake.ui.widgets import drops
from keepsake.ui.widgets.controls import shortcut
from keepsake.ui.widgets.feedback import EmptyState
from keepsake.vault import Vault

# Seconds to wait at exit for cancelled work, and again for the vault to close.
PATIENCE = 1.5


class Window(QMainWindow):
    def __init__(self, vault: Vault) -> None:
        super().__init__()
        self.setObjectName("window")
        self.setWindowTitle("Keepsake")
        self.setMinimumSize(860, 560)
        self.resize(self.screen().availableSize().boundedTo(QSize(1180, 780)))
        self.setAcceptDrops(True)
        self.tasks = Tasks()
        self._own_folder = vault_folder().resolve() if vault.is_demo else vault.folder
        # The one read on the UI thread: made later, it would show a flash of the wrong colours.
        theme.current().choose(vault.settings.get(theme.SETTING, "system"))
        self._drop_hint = EmptyState("dropHint", "download")
        self._drop_hint.setParent(self)
        self._drop_hint.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        shortcut("Ctrl+Q", self, self.close)
        self._show(vault)

    def shut_down(self) -> bool:
        """Stop all work and close the vault. False if a worker thread could not be stopped."""
        # Hidden, a player lets go of its recording.
        self.hide()
        self.shell.workspace.stop_watching()
        return self.tasks.shut_down(self.vault.close, PATIENCE)

    def closeEvent(self, event: QCloseEvent) -> None:
        detail = self.shell.memories.detail
        if detail.has_edits:
            event.ignore()
            detail.settle(partial(QTimer.singleShot, 0, self, self.close))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if drops.paths(event):
            drops.accept_as_copy(event)
            area, advice = (
                self.rect().adjusted(10, 10, -10, -10),
                "Your files are read, and never changed.",
            )
            if (composer := self.shell.chat.composer).isVisible():
                area.setBottom(composer.mapTo(self, QPoint()).y() - 12)
                advice += " To send them with a message, drop them on the box below."
            self._drop_hint.setGeometry(area)
            self._drop_hint.explain("Drop to import", advice)
            self._drop_hint.raise_()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._drop_hint.hide()

    def dropEvent(self, event: QDropEvent) -> None:
        self._drop_hint.hide()
        drops.accept_as_copy(event)
        self.shell.importer.start(drops.paths(event))

    def _show(self, vault: Vault) -> None:
        self.vault = vault
        # With KEEPSAKE_VAULT naming the sample's own folder, there is no other vault to go to.
        leave = partial(self._switch, partial(Vault, self._own_folder), "your vault")
        has_own = vault.folder != self._own_folder
        self.shell = Shell(vault, self.tasks, leave if has_own else None)
        sample = partial(Vault.demo, _sample_folder(self._own_folder))
        self.shell.sample_requested.connect(partial(self._switch, sample, "the sample life"))
        self.setCentralWidget(self.shell)

    def _switch(self, open_vault: Callable[[], Vault], name: str) -> None:
        def begin() -> None:
            self.shell.setEnabled(False)
            self.shell.toast.say(f"Opening {name}…")
            self.tasks.run(Lane.WRITE, self, open_vault, self._replace_vault, failed)

        def failed(error: KeepsakeError) -> None:
            self.shell.setEnabled(True)
            self.shell.toast.say(str(error))

        self.shell.memories.detail.settle(begin)

    def _replace_vault(self, vault: Vault) -> None:
        previous, unfinished = self.vault, self.tasks.abandon()

        def close() -> None:
            wait(unfinished)
            previous.close()

        self.shell.workspace.stop_watching()
        self.tasks.run(Lane.BACKGROUND, self, close)
        self._show(vault)


def _sample_folder(own: Path) -> Path | None:
    """None for the usual place; beside the person's vault if they keep that somewhere else."""
    # KEEPSAKE_VAULT makes every name resolve to one folder.
    overridden = vault_folder("one") == vault_folder("another")
    usual = not overridden and own == vault_folder().resolve()
    return None if usual else own.with_name(f"{own.name}-sample")
