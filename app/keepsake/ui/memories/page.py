"""Search, filters, the list and the open memory, working together."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QKeySequence

from keepsake.errors import KeepsakeError
from keepsake.records import Filter, Hit
from keepsake.ui import wording
from keepsake.ui.audit.choosing import Scope
from keepsake.ui.erasing.eraser import Eraser
from keepsake.ui.memories.detail import MemoryDetail
from keepsake.ui.memories.filters import FilterBar
from keepsake.ui.memories.finding import MOST_MATCHES, Found, by_meaning, by_words
from keepsake.ui.memories.listing import MemoryList
from keepsake.ui.sources.importer import Importer
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.controls import Button, Handler, SearchField, menu, shortcut
from keepsake.ui.widgets.feedback import Action, EmptyState
from keepsake.ui.widgets.layouts import STRETCH, column, frame, row, side_by_side
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Screen, Workspace

DEBOUNCE_MS = 150


class MemoriesPage(Screen):
    audit_requested = Signal(Scope)

    def __init__(self, workspace: Workspace, importer: Importer, eraser: Eraser) -> None:
        super().__init__(workspace, "memoriesPage")
        self._importer = importer
        self._eraser = eraser
        self._found: Found | None = None
        self._wanted: str | None = None
        self._outdated = False
        self._meaning_wanted = False
        self._just_erased = False
        self._finding = self.latest_read()
        self._faceting = self.latest_read()
        self._debounce = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)

        self.search = SearchField(
            "Search memories", "Search, or ask and press Enter", name="search"
        )
        self.filters = FilterBar()
        self.count = Label(look="small", wrap=True)
        self.match_words = Button(
            "Match words", partial(self._want_meaning, False), look="link", name="matchWords"
        )
        self.match_words.hide()
        self.audit = Button("Export audit…", self._audit, look="link", name="auditThese")
        self.audit.hide()
        self.empty_trash = Button("Empty the trash…", eraser.trash, look="link", name="emptyTrash")
        self.empty_trash.hide()
        self.erase = self._erase_button()
        self.list = MemoryList(workspace)
        self.list.setSelectionMode(MemoryList.SelectionMode.ExtendedSelection)
        self.empty = EmptyState("noMemories", "search")
        self.detail = MemoryDetail(workspace, eraser)
        self._lay_out()

        self._debounce.timeout.connect(self._find)
        self.search.textChanged.connect(self._typed)
        self.search.returnPressed.connect(self._entered)
        self.filters.changed.connect(self._find)
        self.list.chosen.connect(self._open)
        self.detail.moved.connect(self._move_on)
        self.detail.holding.connect(self._follow_detail)
        self.detail.occasion.memory_requested.connect(self.reveal)
        self.detail.occasion.browse_requested.connect(self.browse)
        shortcut("Down", self.search, self._enter_list, focused=True)
        shortcut(QKeySequence.StandardKey.Delete, self.list, self._trash_selected, focused=True)
        shortcut("Shift+Delete", self.list, self._erase_selected, focused=True)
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

    def let_go(self) -> None:
        if self._found:
            self._found = replace(self._found, hits={})
        self._meaning_wanted, self._just_erased = False, True
        self.filters.let_go()
        self.detail.let_go()

    def focus_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def browse(self, where: Filter) -> None:
        # Not `clear`, which could be undone.
        self.search.setText("")
        self.filters.set_filter(where)

    def reveal(self, hit: Hit) -> None:
        """Open a cited memory at its passage, among its neighbours in time."""
        self._found = None
        self._wanted = hit.memory.id
        self.browse(Filter(trashed=hit.memory.trashed))
        self.detail.open(hit.memory.id, hit)

    def _lay_out(self) -> None:
        note = Button("New note", self.detail.new_note, look="primary", icon="plus", name="newNote")
        top = row(Label("Memories", "title"), 12, STRETCH, self.search, self.erase, note)
        top.setStretchFactor(self.search, 100)
        header = column(top, self.filters, gap=12, margins=(24, 20, 24, 14))
        self.count.setContentsMargins(0, 5, 0, 5)
        caption = row(
            self.count,
            self.match_words,
            self.audit,
            self.empty_trash,
            margins=(24, 6, 12, 2),
            grow=self.count,
        )
        results = column(self.list, self.empty, gap=0)
        left = frame(column(caption, results, gap=0, grow=results))
        left.setMinimumWidth(296)
        self.detail.setMinimumWidth(330)
        splitter = side_by_side(left, self.detail)
        self.setLayout(column(header, frame(look="rule"), splitter, gap=0, grow=splitter))

    def _erase_button(self) -> Button:
        eraser = self._eraser
        entries: dict[str, Handler] = {
            "The selected memories…": self._erase_selected,
            "Everything that holds some text…": lambda: eraser.choose_text(self.search.text()),
            "Everything from a person…": lambda: eraser.choose_person(
                self.filters.filter.person or ""
            ),
            "Empty the trash…": eraser.trash,
            "Receipts": eraser.show_receipts,
        }
        button = Button("Erase", look="menu", name="eraseMenu")
        button.setMenu(ways := menu(button, entries))
        selected = ways.actions()[0]
        ways.aboutToShow.connect(lambda: selected.setEnabled(bool(self.list.selected_ids())))
        return button

    def _erase_selected(self) -> None:
        self._eraser.memories(self.list.selected_ids())

    def _trash_selected(self) -> None:
        if len(ids := self.list.selected_ids()) > 1:
            trash = partial(self.workspace.change, partial(self.vault.memories.trash, ids))
            self.detail.settle(trash)
        else:
            self.detail.move_to_trash()

    def _typed(self) -> None:
        self._meaning_wanted = False
        self._debounce.start()

    def _entered(self) -> None:
        text, shown = self.search.text().strip(), self._found
        if text and not (shown and shown.by_meaning and shown.text == text):
            self._want_meaning(True)
        else:
            self._enter_list()

    def _want_meaning(self, wanted: bool) -> None:
        self._meaning_wanted = wanted
        self._find()

    def _find(self) -> None:
        self._debounce.stop()
        text, where = self.search.text().strip(), self.filters.filter
        if self._meaning_wanted:
            self._find_by_meaning(text, where)
        else:
            self._finding.run(
                partial(by_words, self.vault, text, where), self._matched, self._failed
            )

    def _matched(self, found: Found) -> None:
        just_erased, self._just_erased = self._just_erased, False
        if just_erased and not found.ids:
            # What was searched for may be the very words or name that were erased.
            self.browse(Filter(trashed=found.where.trashed))
        elif found.text and not found.ids:
            self._find_by_meaning(found.text, found.where)
        else:
            self._show(found)

    def _find_by_meaning(self, text: str, where: Filter) -> None:
        if not self._found or self._found.view != (text, where, True):
            self.count.setText("Searching…")
        look = partial(by_meaning, self.vault, text, where)
        self._finding.run(look, self._show, self._failed, Lane.SEARCH)

    def _show(self, found: Found) -> None:
        before, self._found = self._found, found
        same_view = before is not None and before.view == found.view
        spans = {each: (hit.start, hit.end) for each, hit in found.hits.items()}
        # Marking a question's words would light up every "the".
        self.list.painter.set_search("" if found.by_meaning else found.text, spans)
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

    def _summarise(self, found: Found) -> None:
        number = len(found.ids)
        self.match_words.setVisible(found.by_meaning and self._meaning_wanted)
        is_narrowed = bool(found.text) or found.where != Filter()
        is_trash = not found.text and found.where == Filter(trashed=True)
        self.audit.setVisible(is_narrowed and number > 0 and not (found.by_meaning or is_trash))
        self.empty_trash.setVisible(is_trash and number > 0)
        if found.by_meaning and number:
            reason = "" if self._meaning_wanted else "No words match."
            self.count.setText(f"{reason} The closest in meaning. {found.caveat}".strip())
        elif not found.text:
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
                f"Drop {wording.FORMATS} on this window, or write a note.",
                Action("Import files", self._importer.choose_files),
            )
        elif is_trash:
            self.empty.explain("The trash is empty", "What you trash waits here.", show_all)
        else:
            self.empty.explain("Nothing matches", "Try other words or fewer filters.", show_all)

    def _audit(self) -> None:
        self.audit_requested.emit(Scope(self.search.text().strip(), self.filters.filter))

    def _arrange(self, *, listed: bool) -> None:
        if not listed and self.list.hasFocus():
            self.setFocus()
        self.list.setVisible(listed)
        self.empty.setVisible(not listed)
        self.detail.setVisible(listed or self.detail.memory is not None)

    def _failed(self, error: KeepsakeError) -> None:
        self._arrange(listed=False)
        self.count.clear()
        self.empty.explain(
            "Memories could not be read", str(error), Action("Try again", self._find)
        )

    def _open(self, memory_id: str) -> None:
        self._wanted = memory_id
        hit = self._found.hits.get(memory_id) if self._found else None
        # Marking all of a short memory would say nothing.
        partial_hit = hit if hit and hit.passage.strip() != hit.memory.body.strip() else None
        self.detail.open(memory_id, partial_hit)

    def _follow_detail(self, memory_id: str | None) -> None:
        self._wanted = memory_id
        self.list.select(memory_id)
        self._arrange(listed=not self.list.isHidden())

    def _enter_list(self) -> None:
        if self.list.rows.ids:
            self.list.setFocus()
            self.list.selectRow(0)
