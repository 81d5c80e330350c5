"""Search, filters, the list and the open memory, working together."""

from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QSplitter

from keepsake.errors import KeepsakeError
from keepsake.records import Filter, Hit
from keepsake.ui import wording
from keepsake.ui.memories.detail import MemoryDetail
from keepsake.ui.memories.filters import FilterBar
from keepsake.ui.memories.listing import MemoryList
from keepsake.ui.sources.importer import Importer
from keepsake.ui.widgets.controls import Button, Field, Glyph, shortcut
from keepsake.ui.widgets.feedback import Action, EmptyState
from keepsake.ui.widgets.layouts import STRETCH, column, frame, row
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Screen, Workspace
from keepsake.vault import Vault

DEBOUNCE_MS = 150
MOST_MATCHES = 500


@dataclass(frozen=True, slots=True)
class _Found:
    text: str
    where: Filter
    ids: list[str]
    hits: dict[str, Hit] = field(default_factory=dict)


class MemoriesPage(Screen):
    def __init__(self, workspace: Workspace, importer: Importer) -> None:
        super().__init__(workspace, "memoriesPage")
        self._importer = importer
        self._found: _Found | None = None
        self._wanted: str | None = None
        self._outdated = False
        self._finding = self.latest_read()
        self._faceting = self.latest_read()
        self._debounce = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)

        self.search = Field("Search memories", name="search")
        self.search.setMaximumWidth(420)
        self.search.setTextMargins(22, 0, 0, 0)
        self.search.setLayout(row(Glyph("search", 16), STRETCH, margins=(10, 0, 0, 0)))
        self.filters = FilterBar()
        self.count = Label(look="small")
        self.list = MemoryList(workspace)
        self.empty = EmptyState("noMemories", "search")
        self.detail = MemoryDetail(workspace)
        self._lay_out()

        self._debounce.timeout.connect(self._find)
        self.search.textChanged.connect(lambda: self._debounce.start())
        self.search.returnPressed.connect(self._enter_list)
        self.filters.changed.connect(self._find)
        self.list.chosen.connect(self._open)
        self.detail.moved.connect(self._move_on)
        self.detail.holding.connect(self._follow_detail)
        shortcut("Down", self.search, self._enter_list, focused=True)
        shortcut("Escape", self.search, self.search.clear, focused=True)
        shortcut(
            QKeySequence.StandardKey.Delete, self.list, self.detail.move_to_trash, focused=True
        )
        shortcut("Ctrl+D", self, self.detail.toggle_pin)

    def refresh(self) -> None:
        self.list.rows.expire()
        self.detail.refresh()
        # During an import, changes can come faster than a large vault is listed.
        self._outdated = self._finding.pending
        if not self._outdated:
            self._find()
        if not self._faceting.pending:
            self._faceting.run(self.vault.memories.facets, self.filters.set_facets)

    def focus_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def browse(self, where: Filter) -> None:
        self.search.clear()
        self.filters.set_filter(where)

    def reveal(self, hit: Hit) -> None:
        """Open a cited memory at its passage, among its neighbours in time."""
        self._found = None
        self._wanted = hit.memory.id
        self.browse(Filter(trashed=hit.memory.trashed))
        self.detail.open(hit.memory.id, hit)

    def _lay_out(self) -> None:
        note = Button("New note", self.detail.new_note, look="primary", icon="plus", name="newNote")
        top = row(Label("Memories", "title"), 12, STRETCH, self.search, note)
        top.setStretchFactor(self.search, 100)
        header = column(
            top, row(self.filters, self.count, grow=self.filters), gap=12, margins=(24, 20, 24, 14)
        )
        left = frame(column(self.list, self.empty, gap=0, margins=(0, 6, 0, 0)))
        left.setMinimumWidth(296)
        self.detail.setMinimumWidth(330)
        splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        splitter.addWidget(left)
        splitter.addWidget(self.detail)
        splitter.setSizes([4200, 5800])
        self.setLayout(column(header, frame(look="rule"), splitter, gap=0, grow=splitter))

    def _find(self) -> None:
        self._debounce.stop()
        look = partial(_look_up, self.vault, self.search.text().strip(), self.filters.filter)
        self._finding.run(look, self._show, self._failed)

    def _show(self, found: _Found) -> None:
        before, self._found = self._found, found
        same_view = before is not None and (before.text, before.where) == (found.text, found.where)
        spans = {each: (hit.start, hit.end) for each, hit in found.hits.items()}
        self.list.painter.set_search(found.text, spans)
        self.list.show_ids(found.ids, keep_place=same_view)
        self.list.select(self._wanted, scroll=before is None)
        self._summarise(found)
        if self._outdated:
            self._outdated = False
            self._find()

    def _move_on(self) -> None:
        """Open the neighbour of a memory that is about to leave the list."""
        ids, row = self.list.rows.ids, self.list.rows.row_of(self._wanted)
        if row is None:
            return
        if len(ids) > 1:
            self._open(ids[row + 1 if row + 1 < len(ids) else row - 1])
        else:
            self.detail.close_memory()

    def _summarise(self, found: _Found) -> None:
        number = len(found.ids)
        if not found.text:
            self.count.setText(wording.memories(number))
        elif number < MOST_MATCHES:
            self.count.setText(wording.count(number, "match", "matches"))
        else:
            self.count.setText(f"The best {number} matches")
        self._arrange(listed=number > 0)
        show_all = Action("Show all memories", partial(self.browse, Filter()))
        if number:
            return
        if not found.text and found.where == Filter():
            self.empty.explain(
                "No memories yet",
                "Drop files or folders on this window, or write a note.",
                Action("Import files", self._importer.choose_files),
            )
        elif not found.text and found.where == Filter(trashed=True):
            self.empty.explain("The trash is empty", "What you trash waits here.", show_all)
        else:
            self.empty.explain("Nothing matches", "Try other words or fewer filters.", show_all)

    def _arrange(self, *, listed: bool) -> None:
        if not listed and self.list.hasFocus():
            self.setFocus()
        self.list.setVisible(listed)
        self.empty.setVisible(not listed)
        self.detail.setVisible(listed or self.detail.memory is not None)

    def _failed(self, error: KeepsakeError) -> None:
        self._arrange(listed=False)
        self.empty.explain(
            "Memories could not be read", str(error), Action("Try again", self._find)
        )

    def _open(self, memory_id: str) -> None:
        self._wanted = memory_id
        hit = self._found.hits.get(memory_id) if self._found else None
        # Marking all of a short memory would say nothing.
        partial_hit = hit if hit and hit.passage.strip() != hit.memory.text.strip() else None
        self.detail.open(memory_id, partial_hit)

    def _follow_detail(self, memory_id: str | None) -> None:
        self._wanted = memory_id
        self.list.select(memory_id)
        self._arrange(listed=not self.list.isHidden())

    def _enter_list(self) -> None:
        if self.list.rows.ids:
            self.list.setFocus()
            self.list.selectRow(0)


def _look_up(vault: Vault, text: str, where: Filter) -> _Found:
    if not text:
        return _Found(text, where, vault.memories.ids(where))
    hits = {hit.memory.id: hit for hit in vault.memories.find(text, where, MOST_MATCHES)}
    return _Found(text, where, list(hits), hits)
