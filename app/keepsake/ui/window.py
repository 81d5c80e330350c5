"""The window itself: files dropped on it, coming forward, and closing."""

from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from keepsake.ui import theme
from keepsake.ui.doorkeeper import Doorkeeper
from keepsake.ui.tasks import Tasks
from keepsake.ui.widgets import drops
from keepsake.ui.widgets.controls import shortcut
from keepsake.ui.widgets.feedback import EmptyState


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("window")
        self.setWindowTitle("Keepsake")
        self.setMinimumSize(860, 560)
        self.resize(self.screen().availableSize().boundedTo(QSize(1180, 780)))
        self.setAcceptDrops(True)
        # The person's own choice is in the vault, which is not open yet.
        theme.current().choose("system")
        self.tasks = Tasks()
        self.door = Doorkeeper(self.tasks)
        self.setCentralWidget(self.door)
        self.door.instance.summoned.connect(self._come_forward)
        self._drop_hint = EmptyState("dropHint", "download")
        self._drop_hint.setParent(self)
        self._drop_hint.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        shortcut("Ctrl+L", self, self.door.lock_now)
        shortcut("Ctrl+Q", self, self.close)

    def shut_down(self) -> bool:
        """Stop all work and close the vault. False if a worker thread could not be stopped."""
        # Hidden, a player lets go of its recording.
        self.hide()
        return self.door.shut_down()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.door.has_errand:
            # Its outcome, such as a recovery key, would never be seen.
            event.ignore()
        elif (shell := self.door.shell) and shell.memories.detail.has_edits:
            event.ignore()
            shell.memories.detail.settle(partial(QTimer.singleShot, 0, self, self.close))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if (shell := self.door.shell) and not self.door.is_covered and drops.paths(event):
            drops.accept_as_copy(event)
            area, advice = (
                self.rect().adjusted(10, 10, -10, -10),
                "Your files are read, and never changed.",
            )
            if (composer := shell.chat.composer).isVisible() and not shell.chat.off_the_record:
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
        if shell := self.door.shell:
            shell.importer.start(drops.paths(event))

    def _come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.raise_()
        self.activateWindow()
