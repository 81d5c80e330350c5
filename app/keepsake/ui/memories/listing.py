"""The list of memories, which keeps its place as the vault changes under it."""

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView

from keepsake.ui.memories.model import MemoryModel
from keepsake.ui.memories.rows import ROW_HEIGHT, RowPainter
from keepsake.ui.workspace import Workspace


class MemoryList(QTableView):
    """A table of one column: QListView calls into Python for every row when it lays itself out."""

    # The person moved to the memory with this id.
    chosen = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(showGrid=False)
        self._selecting = False
        self._open: str | None = None
        self.rows = MemoryModel(workspace)
        self.painter = RowPainter(self.rows, self)
        self.setObjectName("memoryList")
        self.setAccessibleName("Memories")
        self.setModel(self.rows)
        self.setItemDelegate(self.painter)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(ROW_HEIGHT // 3)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.verticalHeader().hide()
        self.selectionModel().selectionChanged.connect(self._announce)

    def show_ids(self, ids: list[str], *, keep_place: bool) -> None:
        bar = self.verticalScrollBar()
        position = bar.value() if keep_place else 0
        if ids != self.rows.ids:
            # At the very top nothing is held, so that new memories come into view.
            top, offset = divmod(position, ROW_HEIGHT)
            anchor = self.rows.ids[top] if position else None
            self.rows.set_ids(ids)
            self.updateGeometries()
            if (row := self.rows.row_of(anchor)) is not None:
                position = row * ROW_HEIGHT + offset
        bar.setValue(position)
        self.viewport().update()

    def select(self, memory_id: str | None, *, scroll: bool = False) -> None:
        """Mark a memory as the open one, without announcing it as `chosen`."""
        if len(self.selected_ids()) > 1 and memory_id == self._open and not scroll:
            return
        self._open = memory_id
        row = self.rows.row_of(memory_id)
        self._selecting = True
        self.setAutoScroll(False)
        if row is None:
            self.selectionModel().clear()
        else:
            only = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.selectionModel().setCurrentIndex(self.rows.index(row), only)
            if scroll:
                self.scrollTo(self.rows.index(row), QTableView.ScrollHint.PositionAtCenter)
        self.setAutoScroll(True)
        self._selecting = False

    def selected_ids(self) -> list[str]:
        spans = sorted(
            (span.top(), span.bottom()) for span in self.selectionModel().selection().toList()
        )
        return [each for top, bottom in spans for each in self.rows.ids[top : bottom + 1]]

    def keyboardSearch(self, search: str) -> None:
        """Off, as Qt's would read every row."""

    def _announce(self) -> None:
        if not self._selecting and len(ids := self.selected_ids()) == 1:
            self.chosen.emit(ids[0])
