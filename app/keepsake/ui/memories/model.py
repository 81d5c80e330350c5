"""The rows of the memory list: every id, but only the memories near the ones on screen."""

from functools import partial

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QImage

from keepsake.records import Memory
from keepsake.ui import thumbnails, wording
from keepsake.ui.tasks import LatestRead
from keepsake.ui.widgets.text import one_line
from keepsake.ui.workspace import Workspace

Index = QModelIndex | QPersistentModelIndex

# How many rows either side of a missing one are fetched with it.
REACH = 60
MOST_KEPT = 1200
THUMBNAIL_SIDE = 58
_ROOT = QModelIndex()


class MemoryModel(QAbstractListModel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.ids: list[str] = []
        self.loaded: dict[str, Memory] = {}
        self.thumbnails: dict[str, QImage] = {}
        self._vault = workspace.vault
        self._fresh: set[str] = set()
        self._read = LatestRead(workspace.tasks, self)
        workspace.erased.connect(self._let_go)

    def set_ids(self, ids: list[str]) -> None:
        self.beginResetModel()
        self.ids = ids
        self.endResetModel()

    def expire(self) -> None:
        """Fetch rows again as they are drawn; until then the old text stays, so nothing blinks."""
        self._read.drop()
        self._fresh.clear()
        self._redraw()

    def row_of(self, memory_id: str | None) -> int | None:
        try:
            return self.ids.index(memory_id or "")
        except ValueError:
            return None

    def memory(self, row: int) -> Memory | None:
        """The row's memory if it has arrived. It never waits."""
        # One fetch at a time, so dragging the scroll bar does not queue pages already passed.
        if self.ids[row] not in self._fresh and not self._read.pending:
            near = self.ids[max(0, row - REACH) : row + REACH]
            wanted = [each for each in near if each not in self._fresh]
            self._read.run(partial(self._fetch, wanted), partial(self._arrived, near))
        return self.loaded.get(self.ids[row])

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role == Qt.ItemDataRole.AccessibleTextRole and (memory := self.memory(index.row())):
            text = one_line(memory.body[wording.body_start(memory) :])
            return wording.joined(wording.heading(memory), wording.day(memory.time), text)
        return None

    def _let_go(self) -> None:
        self.loaded, self.thumbnails = {}, {}
        self.expire()

    def _fetch(self, ids: list[str]) -> tuple[list[Memory], dict[str, QImage]]:
        images = thumbnails.squares(self._vault, ids, THUMBNAIL_SIDE)
        return self._vault.memories.get_many(ids), images

    def _arrived(self, near: list[str], fetched: tuple[list[Memory], dict[str, QImage]]) -> None:
        memories, images = fetched
        if len(self.loaded) > MOST_KEPT:
            self.loaded = {each: self.loaded[each] for each in near if each in self.loaded}
            self.thumbnails = {k: v for k, v in self.thumbnails.items() if k in self.loaded}
            self._fresh.clear()
        self.thumbnails |= images
        self.loaded.update((memory.id, memory) for memory in memories)
        self._fresh.update(near)
        self._redraw()

    def _redraw(self) -> None:
        if self.ids:
            self.dataChanged.emit(self.index(0), self.index(len(self.ids) - 1))
