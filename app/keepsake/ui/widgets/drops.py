"""Files that are dragged onto the window."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QDropEvent


def paths(event: QDropEvent) -> list[str]:
    return [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]


def accept_as_copy(event: QDropEvent) -> None:
    # If a move were accepted, the file manager would delete the originals.
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()
