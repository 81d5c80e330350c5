"""One window for each vault: a second asks the first to come forward."""

import hashlib
import os
import tempfile
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from PySide6.QtCore import QObject, QStandardPaths, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

PATIENCE_MS = 1000


class Instance(QObject):
    """Connecting is the whole message: nothing is sent, and nothing is read."""

    summoned = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._folder: Path | None = None
        self._lock: BaseFileLock | None = None
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._answer)

    def claim(self, folder: Path) -> bool:
        """False if another window has this vault, which is then summoned."""
        if folder == self._folder:
            return True
        name = address(folder)
        # The system drops this lock when its holder dies, whereas the socket's file would stay.
        lock = FileLock(f"{name}.lock", mode=0o600)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            socket = QLocalSocket()
            socket.connectToServer(name)
            socket.waitForConnected(PATIENCE_MS)
            return False
        self.release()
        self._folder, self._lock = folder, lock
        QLocalServer.removeServer(name)
        self._server.listen(name)
        return True

    def release(self) -> None:
        self._server.close()
        if self._lock:
            self._lock.release()
        self._folder = self._lock = None

    def _answer(self) -> None:
        while self._server.hasPendingConnections():
            self._server.nextPendingConnection().deleteLater()
        self.summoned.emit()


def address(folder: Path) -> str:
    """Not in the vault, whose path may be too long for a socket."""
    runtime = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.RuntimeLocation)
    digest = hashlib.blake2b(os.fsencode(folder), digest_size=8).hexdigest()
    return f"{runtime or tempfile.gettempdir()}/keepsake-{digest}"
