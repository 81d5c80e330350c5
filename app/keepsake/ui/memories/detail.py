"""The open memory: edit, pin, trash or restore it, or read its history."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import PurePath

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QImage, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QStackedWidget

from keepsake.errors import KeepsakeError, NotFound
from keepsake.records import ME, MEDIA, PICTURES, RECORDINGS, Hit, Memory, Revision, Stage
from keepsake.ui import wording
from keepsake.ui.erasing.eraser import Eraser
from keepsake.ui.media.view import MediaView
from keepsake.ui.memories.form import Draft, MemoryForm, arguments
from keepsake.ui.memories.history import HistoryView
from keepsake.ui.memories.occasion import OccasionView, company_of
from keepsake.ui.memories.text_field import TextField
from keepsake.ui.tasks import LatestRead
from keepsake.ui.widgets.controls import Button, Glyph, Handler, add_entry, shortcut
from keepsake.ui.widgets.feedback import Action, Callout, EmptyState
from keepsake.ui.widgets.layouts import STRETCH, centered, column, frame, row, scrolling
from keepsake.ui.widgets.text import ElidedLabel, Label, one_line, tooltip
from keepsake.ui.workspace import Workspace

# The id of a note that has not been saved yet.
UNSAVED = ""
_BLANK = Memory(UNSAVED, "", "note")
# Of the pane's height.
PICTURE_SHARE = 0.38


@dataclass(frozen=True, slots=True)
class _Opened:
    memory: Memory
    thumbnail: QImage | None = None
    waiting_for: tuple[Stage, ...] = ()
    digest: str | None = None


class MemoryDetail(QFrame):
    """Edits are saved when the person moves on. If they cannot be, it stays and says why."""

    # The id of the memory it now holds, or still holds after refusing to leave.
    holding = Signal(object)
    refused = Signal()
    # The person has moved it into the trash, or out of it.
    moved = Signal()
    # The person has asked for the models to take it in again.
    queued = Signal()

    def __init__(self, workspace: Workspace, eraser: Eraser) -> None:
        super().__init__()
        self.setObjectName("memoryDetail")
        self.memory: Memory | None = None
        self._workspace = workspace
        self._eraser = eraser
        self._memories = workspace.vault.memories
        self._opened: _Opened | None = None
        # The page that a citation opened it at.
        self._cited_at = ""
        self._saving = False
        self._after_saving: Handler | None = None
        self._opening = LatestRead(workspace.tasks, self)
        self._refreshing = LatestRead(workspace.tasks, self)
        self._reading_topics = LatestRead(workspace.tasks, self)
        self._reading_history = LatestRead(workspace.tasks, self)
        self._reading_occasion = LatestRead(workspace.tasks, self)

        self.media = MediaView(workspace)
        self.form = MemoryForm()
        self.occasion = OccasionView(workspace)
        self.waiting = ElidedLabel(look="small")
        self.waiting.setContentsMargins(7, 0, 0, 0)
        self.digest = Label(look="small", wrap=True)
        self.digest.setContentsMargins(7, 0, 7, 4)
        self.history = HistoryView()
        self.error = Callout("editError", error=True)
        self.in_trash = Callout("inTrash")
        self._glyph = Glyph("note", color="accent")
        self._context = ElidedLabel(look="small")
        self._origin = ElidedLabel(look="small")
        self._origin.setMinimumHeight(34)
        self.again = Button(
            "Look again", self._look_again, look="icon", icon="again", name="lookAgain"
        )
        self.pin = Button("Pin", self.toggle_pin, look="icon", icon="pin", name="pin")
        self.past = Button("History", self._show_history, look="icon", icon="history", name="past")
        self.trash = Button(
            "Move to trash", self.move_to_trash, look="icon", icon="trash", name="trash"
        )
        self.erase = Button("Erase for good", look="icon", icon="erase", name="eraseOpen")
        self._erase_menu = QMenu(self)
        self._erase_menu.aboutToShow.connect(self._offer_erasures)
        self.erase.setMenu(self._erase_menu)
        self.pin.setCheckable(True)
        self.past.setCheckable(True)
        self._discard = Button("Discard", self.discard, look="quiet", name="discard")
        self._save = Button("Save", self.save, look="primary", name="save")

        # A photo scrolls away with its fields; a player stays above the transcript.
        self._scrolled, self._pinned = column(self.media), column()
        self._views = QStackedWidget()
        self._page = scrolling(
            column(
                self._scrolled, self.waiting, self.form, self.digest, self.occasion, STRETCH, gap=6
            )
        )
        self._views.addWidget(self._page)
        self._views.addWidget(self.history)
        tools = (self.again, self.pin, self.past, self.trash, self.erase)
        body = column(
            row(7, self._glyph, 4, self._context, *tools, gap=2, grow=self._context),
            self.in_trash,
            self._pinned,
            self._views,
            self.error,
            row(7, self._origin, self._discard, self._save, gap=4, grow=self._origin),
            grow=self._views,
        )
        self._body = frame(centered(body, 820, margins=(16, 12, 16, 10)))
        self._empty = EmptyState("noMemoryOpen", "memories")
        self.setLayout(column(self._body, self._empty, gap=0))
        self._empty.explain("Choose a memory", "Read it here, correct it, tag it or pin it.")
        self.form.edited.connect(self._show_save_buttons)
        self.form.save_requested.connect(self.save)
        self.form.moment_clicked.connect(self.media.player.play_from)
        shortcut("Ctrl+K", self.media.player, self.media.player.toggle)
        shortcut(QKeySequence.StandardKey.Save, self, self.save)
        self._present(None)

    @property
    def memory_id(self) -> str | None:
        return self.memory.id if self.memory else None

    @property
    def has_edits(self) -> bool:
        return self.memory is not None and bool(self.form.unsaved())

    def open(self, memory_id: str, hit: Hit | None = None) -> None:
        def show(opened: _Opened) -> None:
            self._present(opened)
            if hit:
                self._point_at(hit, opened.memory)

        self._opening.run(
            partial(self._read, memory_id), lambda opened: self.settle(partial(show, opened))
        )

    def new_note(self) -> None:
        def begin() -> None:
            now = datetime.now().astimezone()
            self._present(_Opened(Memory(UNSAVED, "", "note", time=now, author=ME)))
            self.form.text.setFocus()

        self._opening.drop()
        self.settle(begin)

    def close_memory(self) -> None:
        self.settle(partial(self._present, None))

    def refresh(self) -> None:
        if self.memory_id and not self._saving:
            get = partial(self._read, self.memory_id)
            self._refreshing.run(get, partial(self._present, keep_edits=True), self._unreadable)

    def let_go(self) -> None:
        """After an erasure. The `refresh` that follows closes the memory, if it is gone."""
        for read in (self._opening, self._reading_occasion, self._reading_history):
            read.drop()
        if not self._saving:
            self._after_saving = None
        self.history.clear()
        self.occasion.show_company(None)
        self._erase_menu.clear()

    def save(self) -> None:
        self.settle(lambda: None)

    def settle(self, then: Handler) -> None:
        """Save any edits and carry on with `then`; or say why not, and emit `refused`."""
        if self._saving:
            self._after_saving = then
        elif self.memory and (draft := self.form.unsaved()):
            self._after_saving = then
            try:
                self._store(self.memory, draft)
            except KeepsakeError as error:
                self._not_saved(error)
        else:
            then()

    def discard(self) -> None:
        self._present(self._opened if self.memory_id else None)
        self.refresh()

    def toggle_pin(self) -> None:
        if self.memory and self.memory.id:
            pin = partial(self._memories.pin, [self.memory.id], pinned=not self.memory.pinned)
            self.pin.setChecked(self.memory.pinned)
            self._workspace.change(pin)

    def move_to_trash(self) -> None:
        if self.memory_id:
            trash = partial(self._memories.trash, [self.memory_id])
            self.settle(partial(self._workspace.change, trash, self.moved.emit))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.media.picture.setFixedHeight(round(PICTURE_SHARE * self.height()))
        # Beside the text there is room for the title, the short fields and the way to Details.
        self.form.set_room(max(self.height() - 330, 160))

    def _read(self, memory_id: str) -> _Opened:
        vault = self._workspace.vault
        memory, jpeg = vault.memories.get(memory_id), vault.media.thumbnails(memory_id)
        thumbnail = QImage.fromData(jpeg[memory_id]) if jpeg else None
        awaited = tuple(vault.enrichment.waiting_for(memory_id))
        return _Opened(memory, thumbnail, awaited, vault.memories.digest(memory_id))

    def _point_at(self, hit: Hit, memory: Memory) -> None:
        # The text may have been edited since the passage was found.
        passage, body = hit.passage, memory.body
        if not passage or passage not in body:
            return
        start = hit.start if body[hit.start : hit.end] == passage else body.index(passage)
        hit = Hit(memory, start, start + len(passage))
        if hit.second is not None:
            self.media.player.cue(hit.second)
        elif hit.page:
            self._cited_at = wording.position(hit)
            self._describe(memory)
        # Where the whole of a picture is cited, the picture is what was meant.
        if memory.kind in PICTURES and passage == body:
            return
        if field := self.form.highlight(memory, hit.start, hit.end):
            # Once the fields have their new heights.
            QTimer.singleShot(0, self, partial(self._scroll_to_cursor, field))

    def _scroll_to_cursor(self, field: TextField) -> None:
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        field.centerCursor()
        cursor = self.form.pos() + field.viewport().mapTo(self.form, field.cursorRect().center())
        self._page.ensureVisible(cursor.x(), cursor.y(), 0, self._page.height() // 3)

    def _offer_erasures(self) -> None:
        def offer(text: str, ask: Handler) -> None:
            add_entry(self._erase_menu, text, ask)

        self._erase_menu.clear()
        if not (memory := self.memory):
            return
        eraser = self._eraser
        offer("Erase this memory…", partial(eraser.memories, [memory.id]))
        if memory.thread:
            offer("Erase its whole conversation…", partial(eraser.conversation, memory.thread))
        if memory.author and memory.author != ME:
            whom = one_line(memory.author, 30)
            offer(f"Erase everything from {whom}…", partial(eraser.person, memory.author))

    def _look_again(self) -> None:
        if self.memory_id:
            redo = partial(self._workspace.vault.enrichment.redo, self.memory_id)
            self._workspace.write(redo, lambda _: self.queued.emit())

    def _restore(self, memory_id: str) -> None:
        self._workspace.change(partial(self._memories.restore, [memory_id]), self.moved.emit)

    def _store(self, memory: Memory, draft: Draft) -> None:
        if memory.id == UNSAVED:
            fields = {"time": memory.time} | arguments({"text": ""} | draft, memory)
            self._workspace.write(
                partial(self._create, fields), partial(self._created, draft), self._not_saved
            )
        else:
            edit = partial(self._memories.edit, memory.id, **arguments(draft, memory))
            self._workspace.change(edit, partial(self._saved, draft), self._not_saved)
        self._saving = True
        self._refreshing.drop()

    def _create(self, fields: Draft) -> Memory:
        note = self._workspace.vault.remember(fields.pop("text"), time=fields.pop("time"))
        if fields:
            self._memories.edit(note.id, **fields)
        return note

    def _created(self, draft: Draft, note: Memory) -> None:
        self.memory, self._opened = note, _Opened(note)
        self.holding.emit(note.id)
        self._workspace.toast.say("Note saved")
        self._saved(draft)

    def _saved(self, draft: Draft) -> None:
        self._saving = False
        self.error.hide()
        self.form.mark_saved(draft)
        if self._after_saving:
            self.settle(self._after_saving)

    def _not_saved(self, error: KeepsakeError) -> None:
        self._saving = False
        self.error.say(f"Not saved. {error}")
        self.holding.emit(self.memory_id)
        self.refused.emit()

    def _unreadable(self, error: KeepsakeError) -> None:
        # It has been erased, and an edit of it must not keep it on screen.
        if isinstance(error, NotFound):
            self._present(None)
        else:
            self.error.say(str(error))

    def _present(self, opened: _Opened | None, *, keep_edits: bool = False) -> None:
        memory = opened.memory if opened else None
        if not (memory and memory.id == self.memory_id):
            self.form.show_topics(())
            self._reading_occasion.drop()
            self.occasion.show_company(None)
            self._page.verticalScrollBar().setValue(0)
        self.memory, self._opened = memory, opened
        place = self._pinned if memory and memory.kind in RECORDINGS else self._scrolled
        if place.indexOf(self.media) < 0:
            place.addWidget(self.media)
        self.media.show_memory(memory, opened.thumbnail if opened else None)
        self._body.setVisible(memory is not None)
        self._empty.setVisible(memory is None)
        if not keep_edits:
            self._cited_at = ""
            self._refreshing.drop()
            self.error.hide()
            self.past.setChecked(False)
            self.holding.emit(self.memory_id)
        self.form.load(memory or _BLANK, keep_edits=keep_edits)
        self._describe(memory or _BLANK)
        self._show_history()
        self._show_topics()
        self._show_occasion()

    def _describe(self, memory: Memory) -> None:
        stored = memory.id != UNSAVED
        recipients = f"to {', '.join(memory.recipients)}" if memory.recipients else None
        kind = wording.kind(memory) if stored else "New note"
        self._glyph.set_icon(memory.kind)
        # The thread of a message typed in Chat is only an id.
        thread = memory.thread if memory.source and memory.thread != memory.title else None
        standing = wording.MARKS.get(memory.mark or ""), "Cold" if memory.tier == "cold" else None
        self._context.setText(wording.joined(kind, self._cited_at, *standing, recipients or thread))
        digest = self._opened and self._opened.digest
        whole = "The conversation, in short" if memory.kind == "message" else "In short"
        self.digest.setText(f"{whole}: {digest}" if digest else "")
        self.digest.setVisible(bool(digest))
        origin = f"From {PurePath(memory.source).name}" if memory.source else "Written in Keepsake"
        self._origin.setText(wording.joined(origin, "edited by you" if memory.edited else None))
        self._origin.setToolTip(tooltip(memory.source or origin))
        awaited = self._opened.waiting_for if self._opened else ()
        self.waiting.setText(wording.awaited(awaited) if awaited else "")
        self.waiting.setVisible(bool(awaited))
        has_media = memory.kind in MEDIA or bool(memory.ocr)
        self.again.setVisible(has_media and not awaited and not memory.trashed)
        self.pin.setChecked(memory.pinned)
        self.pin.relabel("Unpin" if memory.pinned else "Pin")
        self.past.setVisible(stored)
        self.erase.setVisible(stored)
        for button in (self.pin, self.trash):
            button.setVisible(stored and not memory.trashed)
        if memory.trashed:
            restore = Action("Restore", partial(self._restore, memory.id))
            self.in_trash.say("In the trash, and left out of answers.", restore)
        else:
            self.in_trash.hide()

    def _show_topics(self) -> None:
        self._reading_topics.drop()
        if self.memory_id:
            path = partial(self._workspace.vault.topics.path, self.memory_id)
            self._reading_topics.run(path, self.form.show_topics, self._unreadable)

    def _show_occasion(self) -> None:
        # In a large vault, changes can come faster than an occasion is worked out.
        if self.memory_id and not self._reading_occasion.pending:
            company = partial(company_of, self._workspace.vault, self.memory_id)
            self._reading_occasion.run(company, self.occasion.show_company, self._unreadable)

    def _show_history(self) -> None:
        self._reading_history.drop()
        if self.past.isChecked() and self.memory_id:
            self._reading_history.run(
                partial(self._memories.history, self.memory_id), self._list_revisions
            )
        else:
            self._views.setCurrentWidget(self._page)

    def _list_revisions(self, revisions: list[Revision]) -> None:
        self.history.show_revisions(revisions)
        self._views.setCurrentWidget(self.history)

    def _show_save_buttons(self) -> None:
        for button in (self._discard, self._save):
            button.setVisible(self.memory_id == UNSAVED or self.has_edits)
