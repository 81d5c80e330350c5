"""The open memory's picture or recording."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from keepsake.errors import KeepsakeError, OriginalMissing
from keepsake.records import RECORDINGS, Memory
from keepsake.ui.media.picture import Enlargement, Picture
from keepsake.ui.media.player import Player
from keepsake.ui.tasks import Lane, LatestRead
from keepsake.ui.widgets.layouts import column
from keepsake.ui.widgets.text import Label, one_line, tooltip
from keepsake.ui.workspace import Workspace


class MediaView(QWidget):
    _image_changed = Signal(QImage)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._media = workspace.vault.media
        self._memory: Memory | None = None
        self._reading = LatestRead(workspace.tasks, self)
        self.picture = Picture("Enlarge the picture")
        self.player = Player(workspace)
        self.remark = Label(look="small", wrap=True)
        self.setLayout(column(self.picture, self.player, self.remark, margins=(7, 0, 7, 0)))
        self.picture.clicked.connect(self._enlarge)
        self._image_changed.connect(self.picture.set_image)
        self.player.framed.connect(self._show_image)
        self.player.failed.connect(self._without_original)
        self.player.inaudible.connect(partial(self._say, "This computer has no sound output."))

    def show_memory(self, memory: Memory | None, thumbnail: QImage | None) -> None:
        """The one that is already shown plays on undisturbed, unless its file has moved."""
        before, self._memory = self._memory, memory
        if memory and before and (memory.id, memory.source) == (before.id, before.source):
            return
        self._reading.drop()
        self._say("")
        recording = memory if memory and memory.kind in RECORDINGS else None
        # A document with text of its own is for reading.
        is_pictured = memory and thumbnail and not (memory.kind == "document" and memory.text)
        self.picture.set_image(thumbnail if is_pictured and thumbnail else QImage())
        self.picture.setVisible(bool(is_pictured))
        self.player.set_memory(recording)
        self.setVisible(bool(is_pictured or recording))
        if memory and is_pictured and not recording:
            read = partial(self._read_picture, memory.id)
            self._reading.run(read, self._show_image, self._without_original, Lane.MEDIA)

    def _read_picture(self, memory_id: str) -> QImage:
        return QImage.fromData(self._media.picture(memory_id) or b"")

    def _show_image(self, image: QImage) -> None:
        if not image.isNull():
            self._image_changed.emit(image)

    def _enlarge(self) -> None:
        enlargement = Enlargement(self, self.picture.image)
        self._image_changed.connect(enlargement.picture.set_image)
        enlargement.open()

    def _without_original(self, error: KeepsakeError) -> None:
        if not isinstance(error, OriginalMissing):
            self._say(str(error))
        elif self.player.isHidden():
            self._say("The original is not at hand, so this is your vault's small copy.", error)
        else:
            self._say("The original is not at hand to play. The memory itself is whole.", error)

    def _say(self, text: str, cause: KeepsakeError | None = None) -> None:
        self.remark.setText(one_line(text))
        self.remark.setToolTip(tooltip(str(cause)) if cause else "")
        self.remark.setVisible(bool(text))
