"""The line by the message box that says where a message goes, if it goes anywhere."""

from PySide6.QtCore import Qt, QTimer, Signal

from keepsake.records import ModelServer
from keepsake.ui.tasks import LatestRead
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import POLL_MS, Workspace


class ServerNotice(Label):
    # Whether a server is in use.
    looked = Signal(bool)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(look="small", wrap=True)
        self.setObjectName("serverNotice")
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hide()
        self._server = workspace.vault.models.server
        self._read = LatestRead(workspace.tasks, self)
        workspace.changed.connect(self._look)
        # Another process can choose a server, and that is no change to the vault.
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._look_if_in_use)
        self._timer.start()
        self._look()

    def _look_if_in_use(self) -> None:
        if (page := self.parentWidget()) and page.isVisible():
            self._look()

    def _look(self) -> None:
        # With a setting that cannot be read, nothing is sent, and sending says why.
        self._read.run_next(self._server, self._show, lambda _: self._show(None))

    def _show(self, server: ModelServer | None) -> None:
        self.setText(server.notice if server else "")
        self.setVisible(server is not None)
        self.looked.emit(server is not None)
